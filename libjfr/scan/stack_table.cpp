#include "scan/stack_table.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>

#include "format/strings.hpp"
#include "scan/flat_fields.hpp"

namespace jfr::detail::scan {
namespace {

constexpr std::size_t kMaxVarintFrameFields = 8;

// The frames of every known producer are such a short row of varints.
bool has_varint_frames(const read::Node& frames) {
  const std::vector<model::Slot>& slots = frames.type->slots;
  return !frames.pooled && !read::is_wrapper(*frames.type) && !slots.empty() &&
         slots.size() <= kMaxVarintFrameFields && std::ranges::all_of(slots, is_one_varint);
}

}  // namespace

std::size_t StackTable::Hash::operator()(std::string_view text) const noexcept {
  return XXH3_64bits_withSeed(text.data(), text.size(), read::KeyHash::seed());
}

std::size_t StackTable::Hash::operator()(const NamedFrame& frame) const noexcept {
  const std::array<std::uint64_t, 6> words = {
      std::uint64_t{frame.class_name} << 32 | frame.method_name,
      std::uint64_t{frame.descriptor} << 32 | frame.frame_type,
      static_cast<std::uint64_t>(frame.line),
      static_cast<std::uint64_t>(frame.bytecode_index),
      static_cast<std::uint64_t>(frame.modifiers),
      frame.hidden ? 1U : 0U};
  return XXH3_64bits_withSeed(words.data(), sizeof words, read::KeyHash::seed());
}

std::size_t StackTable::Hash::operator()(const NamedStack& stack) const noexcept {
  return XXH3_64bits_withSeed(stack.frames.data(), stack.frames.size() * sizeof(std::uint32_t),
                              read::KeyHash::seed());
}

std::uint64_t StackTable::size_limit(const Limits& limits, std::uint64_t recording_size) {
  constexpr std::uint64_t kBytesPerRecordedByte = 64;
  return std::min(limits.event_size, UINT64_MAX / 2) + kBytesPerRecordedByte * recording_size;
}

Error StackTable::size_error(const std::string& recording) {
  return {ErrorCode::limit,
          recording +
              ": its stacks and names come to far more than its own size (the limit "
              "\"event-size\")"};
}

void StackNamer::start(const read::Chunk& chunk) {
  if (over_limit() || chunk_position_ == chunk.place().position) return;
  chunk_position_ = chunk.place().position;
  limit_ = StackTable::size_limit(chunk.limits(), chunk.position_of(chunk.end()));
  paths_.type = nullptr;
  read::clear_and_shrink(stacks_);
  read::clear_and_shrink(texts_);
}

std::uint32_t StackNamer::text(const read::Node& node) {
  const bool is_text =
      read::is_a(node, model::Kind::string) || read::is_a(node, model::Kind::character);
  if (!is_text || over_limit()) return StackTable::kEmptyText;
  const auto [entry, added] = texts_.try_emplace(read::address_of(node));
  if (added) entry.value() = text(read::text_of(node, scratch_));
  return entry->second;
}

std::uint32_t StackNamer::text(std::string_view made) {
  used_ += made.size();
  return add(table_.texts_, &NamedStacks::texts,
             format::without_surrogates(made, format::kReplacementCharacter, scratch_));
}

void StackNamer::compile_paths(const model::Layout& frame_type) {
  if (paths_.type == &frame_type) return;
  const FrameDetail& detail = table_.detail_;
  const auto path = [&](std::string_view text, bool wanted = true) {
    return wanted ? FieldPath(frame_type, text) : FieldPath();
  };
  paths_ = {.type = &frame_type,
            .method = path("method"),
            .class_name = path("method.type.name"),
            .method_name = path("method.name"),
            .descriptor = path("method.descriptor", detail.descriptors),
            .modifiers = path("method.modifiers", detail.bytecode),
            .hidden = path("method.hidden", detail.bytecode),
            .frame_type = path("type", detail.frame_types),
            .line = path("lineNumber", detail.lines),
            .bytecode_index = path("bytecodeIndex", detail.bytecode)};
  read::clear_and_shrink(frames_);
  recent_frames_.clear();
}

std::uint32_t StackNamer::name_frame(const read::Node& frame) {
  if (!read::is_a(frame, model::Kind::structure))
    return add(table_.frames_, &NamedStacks::frames, NamedFrame{});
  compile_paths(*frame.type);
  // The method is looked up once for all the paths that go through it.
  const read::Node method = paths_.method.in(frame);
  return add(table_.frames_, &NamedStacks::frames,
             NamedFrame{.class_name = text(paths_.class_name.after_first(method)),
                        .method_name = text(paths_.method_name.after_first(method)),
                        .descriptor = text(paths_.descriptor.after_first(method)),
                        .frame_type = text(paths_.frame_type.in(frame)),
                        .line = read::integer_of(paths_.line.in(frame)),
                        .bytecode_index = read::integer_of(paths_.bytecode_index.in(frame)),
                        .modifiers = read::integer_of(paths_.modifiers.after_first(method)),
                        .hidden = read::truth_of(paths_.hidden.after_first(method))});
}

// Recognizes a frame by its varints, so that only the first of many equal frames is looked up.
void StackNamer::add_varint_frames(const read::Node& frames) {
  compile_paths(*frames.type);
  const std::size_t fields = frames.type->slots.size();
  // A field that is missing or not wanted reads the element after the last field, which stays 0.
  const auto position = [&](const FieldPath& path) {
    return path.exists() ? path.first() : fields;
  };
  const std::size_t method = position(paths_.method);
  const std::size_t line = position(paths_.line);
  const std::size_t type = position(paths_.frame_type);
  const std::size_t bytecode_index = position(paths_.bytecode_index);
  std::array<std::uint64_t, kMaxVarintFrameFields + 1> values{};

  format::Cursor cursor = read::cursor_at(frames);
  stack_.frames.resize(cursor.count());
  // Each frame's address depends on the frame before, so it is kept where it stays in a register.
  const std::uint8_t* next = cursor.at();
  for (std::uint32_t& number : stack_.frames) {
    const std::uint8_t* const at = next;
    const VarintRun run = VarintRun::peek({at, cursor.end()}, fields);
    if (const std::uint32_t* const known = recent_frames_.find(run)) {
      next += run.size;
      number = *known;
      continue;
    }
    cursor = {at, cursor.end()};
    for (std::size_t field = 0; field < fields; ++field) values[field] = cursor.varint();
    next = cursor.at();
    const FrameKey key{values[method], values[line], values[type], values[bytecode_index]};
    auto found = frames_.find(key);
    if (found == frames_.end())
      found = frames_.emplace(key, name_frame(read::element_at(frames, at))).first;
    recent_frames_.remember(run, static_cast<std::size_t>(next - at), found->second);
    number = found->second;
  }
}

void StackNamer::add_frames(const read::Node& frames) {
  const std::size_t count = read::length_of(frames);
  used_ += count * sizeof(std::uint32_t);
  if (count == 0 || over_limit()) return;
  if (has_varint_frames(frames)) {
    add_varint_frames(frames);
    return;
  }
  read::for_each_element(frames, [&](std::size_t /*index*/, const read::Node& frame) {
    stack_.frames.push_back(name_frame(frame));
    return true;
  });
}

const NamedStack& StackNamer::frames_of(const read::Node& trace) {
  stack_.truncated = read::truth_of(read::field(trace, "truncated"));
  stack_.frames.clear();
  add_frames(read::field(trace, "frames"));
  return stack_;
}

std::uint32_t StackNamer::stack(const read::Node& trace) {
  const auto [entry, added] = stacks_.try_emplace(read::address_of(trace));
  if (added) entry.value() = add(table_.stacks_, &NamedStacks::stacks, frames_of(trace));
  return entry->second;
}

}  // namespace jfr::detail::scan
