#include "arrow/stack_ids.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace jfr::detail::arrow {
namespace {

constexpr std::uint64_t kMaxKeptBytes = std::uint64_t{4} << 20;

// Hashes the words in little-endian order, which changes them on other processors.
std::uint64_t hash_of(std::vector<std::uint64_t>& words) {
  if constexpr (std::endian::native == std::endian::big) {
    for (std::uint64_t& word : words) word = __builtin_bswap64(word);
  }
  return XXH3_64bits(words.data(), words.size() * sizeof(std::uint64_t));
}

}  // namespace

void StackIds::start(const read::Chunk& chunk) {
  const bool is_new =
      std::exchange(chunk_position_, chunk.place().position) != chunk.place().position;
  if (is_new && state_->bytes > kMaxKeptBytes && !over_limit()) state_ = std::make_unique<State>();
  state_->namer.start(chunk);
}

std::uint32_t StackIds::number_of(const read::Node& trace) {
  const std::uint32_t number = state_->namer.stack(trace);
  if (number >= state_->stack_hashes.size()) hash_new_values();
  return number;
}

void StackIds::hash_new_values() {
  State& state = *state_;
  const scan::NamedStacks& named = state.named;
  for (std::string text : std::span(named.texts).subspan(state.text_hashes.size())) {
    // Producers differ in whether the name of a class has slashes or dots.
    std::ranges::replace(text, '/', '.');
    state.text_hashes.push_back(XXH3_64bits(text.data(), text.size()));
    state.bytes += text.size();
  }
  for (const scan::NamedFrame& frame : std::span(named.frames).subspan(state.frame_hashes.size())) {
    words_ = {state.text_hashes[frame.class_name],
              state.text_hashes[frame.method_name],
              state.text_hashes[frame.descriptor],
              static_cast<std::uint64_t>(frame.line),
              static_cast<std::uint64_t>(frame.bytecode_index),
              state.text_hashes[frame.frame_type]};
    state.frame_hashes.push_back(hash_of(words_));
    state.bytes += sizeof frame;
  }
  for (const scan::NamedStack& stack : std::span(named.stacks).subspan(state.stack_hashes.size())) {
    words_.assign(1, stack.truncated ? 1 : 0);
    for (const std::uint32_t frame : stack.frames) words_.push_back(state.frame_hashes[frame]);
    state.stack_hashes.push_back(hash_of(words_));
    state.bytes += sizeof stack + stack.frames.size() * sizeof(std::uint32_t);
  }
}

}  // namespace jfr::detail::arrow
