#include "arrow/stack_ids.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace jfr::detail::arrow {
namespace {

constexpr std::uint64_t kMaxKeptBytes = std::uint64_t{4} << 20;

// Hashes the words as little-endian bytes. On a big-endian processor it swaps them in place.
std::uint64_t hash_of(std::vector<std::uint64_t>& words) {
  if constexpr (std::endian::native == std::endian::big) {
    for (std::uint64_t& word : words) word = __builtin_bswap64(word);
  }
  return XXH3_64bits(words.data(), words.size() * sizeof(std::uint64_t));
}

}  // namespace

std::shared_ptr<SharedStackIds::OfChunk> SharedStackIds::of(const read::Chunk& chunk) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(by_position_, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<OfChunk>& entry = by_position_[chunk.place().position];
  std::shared_ptr<OfChunk> ids = entry.lock();
  if (!ids) entry = ids = std::make_shared<OfChunk>();
  return ids;
}

void StackIds::start(const read::Chunk& chunk) {
  if (std::exchange(chunk_position_, chunk.place().position) != chunk.place().position) {
    known_ = shared_.of(chunk);
    if (state_->bytes > kMaxKeptBytes && !over_limit()) state_ = std::make_unique<State>();
  }
  state_->namer.start(chunk);
}

std::uint64_t StackIds::id_of(const read::Node& trace) {
  const std::uintptr_t address = read::address_of(trace);
  std::unique_lock lock(known_->mutex);
  if (const auto known = known_->by_address.find(address); known != known_->by_address.end())
    return known->second;
  lock.unlock();
  const std::uint64_t id = hash_stack(trace);
  lock.lock();
  // Over the limit, the id comes from incomplete frames. It is not shared, because a thread with an
  // earlier slice could deliver it before this slice fails.
  if (!over_limit()) known_->by_address.emplace(address, id);
  return id;
}

std::uint64_t StackIds::hash_stack(const read::Node& trace) {
  const scan::NamedStack& stack = frames_of(trace);
  if (state_->frame_hashes.size() < names().frames.size()) hash_new_frames();
  words_.resize(1 + stack.frames.size());
  words_[0] = stack.truncated ? 1 : 0;
  std::ranges::transform(stack.frames, words_.begin() + 1,
                         [&](std::uint32_t frame) { return state_->frame_hashes[frame]; });
  return hash_of(words_);
}

void StackIds::hash_new_frames() {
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
}

}  // namespace jfr::detail::arrow
