#include "profile/stack_namer.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>

#include "format/strings.hpp"
#include "print/java_names.hpp"

namespace jfr::detail::profile {
namespace {

constexpr std::size_t kMaxPlainFrameFields = 8;
// Bytes of names and frames for each byte of the recording, beyond the limit "event-size".
constexpr std::uint64_t kNamesPerByte = 64;

// async-profiler's descriptors for what is not a Java method.
bool is_native_descriptor(std::string_view descriptor) {
  return descriptor.empty() || descriptor == "()L;" || descriptor == "(Lk;)L;";
}

ProfileFrame::Code code_of(std::string_view frame_type) {
  if (frame_type == "Kernel") return ProfileFrame::Code::kernel;
  return frame_type == "Native" || frame_type == "C++" ? ProfileFrame::Code::native
                                                       : ProfileFrame::Code::java;
}

}  // namespace

std::size_t NameHash::operator()(std::string_view text) const noexcept {
  return XXH3_64bits_withSeed(text.data(), text.size(), read::KeyHash::seed());
}

std::size_t NameHash::operator()(const ProfileFrame& frame) const noexcept {
  const read::KeyHash spread;
  return spread(spread((*this)(frame.name) + frame.class_size) + (*this)(frame.parameters)) +
         spread(static_cast<std::uint64_t>(frame.line));
}

std::size_t NameHash::operator()(const ProfileStack& stack) const noexcept {
  return XXH3_64bits_withSeed(stack.data(), stack.size() * sizeof stack[0], read::KeyHash::seed());
}

void StackNamer::start(const read::Chunk& chunk) {
  if (std::exchange(chunk_position_, chunk.place().position) == chunk.place().position) return;
  const std::uint64_t allowed = std::min(chunk.limits().event_size, UINT64_MAX / 2) +
                                kNamesPerByte * chunk.position_of(chunk.end());
  budget_ = allowed - spent_;
  shape_ = {};
  read::forget_all(frames_);
  read::forget_all(stacks_);
  read::forget_all(threads_);
}

bool StackNamer::spend(std::size_t bytes) {
  const std::uint64_t taken = std::min<std::uint64_t>(bytes, budget_);
  budget_ -= taken;
  spent_ += taken;
  return !exhausted();
}

std::string StackNamer::text(const read::Node& node) {
  if (exhausted()) return {};
  std::string scratch;
  const std::string_view decoded = read::text_of(node, scratch);
  spend(decoded.size());
  return std::string(format::without_surrogates(decoded, format::kReplacementCharacter, scratch));
}

std::uint32_t StackNamer::placeholder(const char* name) {
  return names_.frames.number_of({.name = name, .code = ProfileFrame::Code::none});
}

std::uint32_t StackNamer::name_frame(const read::Node& frame) {
  const read::Node method = read::field(frame, "method");
  ProfileFrame named{.name = text(read::field(read::field(method, "type"), "name"))};
  std::ranges::replace(named.name, '/', '.');
  named.class_size = named.name.size();
  const std::string method_name = text(read::field(method, "name"));
  if (!named.name.empty() && !method_name.empty()) named.name += '.';
  named.name += method_name;
  if (named.name.empty()) return placeholder("[unknown]");

  if (detail_.parameters) {
    const std::string descriptor = text(read::field(method, "descriptor"));
    if (!is_native_descriptor(descriptor))
      named.parameters = "(" + print::parameter_list(descriptor) + ")";
    spend(named.parameters.size());
  }
  if (detail_.lines)
    named.line = std::max<std::int64_t>(0, read::integer_of(read::field(frame, "lineNumber")));
  if (detail_.marks) named.code = code_of(text(read::field(frame, "type")));
  return names_.frames.number_of(named);
}

StackNamer::FrameShape StackNamer::shape_of(const model::Layout& type) const {
  const auto is_varint = [](const model::Slot& slot) {
    return !slot.array && (slot.pooled || (model::is_integer(slot.type->kind) &&
                                           slot.type->kind != model::Kind::int8));
  };
  const std::size_t none = type.slots.size();
  return {.type = &type,
          .plain = none > 0 && none <= kMaxPlainFrameFields &&
                   std::ranges::all_of(type.slots, is_varint),
          .method = type.position_of("method"),
          .line = detail_.lines ? type.position_of("lineNumber") : none,
          .frame_type = detail_.marks ? type.position_of("type") : none};
}

void StackNamer::add_frames(const read::Node& frames) {
  const std::size_t count = read::length_of(frames);
  if (count == 0 || !spend(count * sizeof stack_[0])) return;
  if (frames.type != shape_.type) {
    shape_ = shape_of(*frames.type);
    read::forget_all(frames_);
  }
  if (frames.pooled || !shape_.plain) {
    read::for_each_element(frames, [&](std::size_t /*index*/, const read::Node& frame) {
      stack_.push_back(name_frame(frame));
      return true;
    });
    return;
  }
  format::Cursor cursor = read::cursor_at(frames);
  cursor.count();
  const std::size_t fields = frames.type->slots.size();
  std::array<std::uint64_t, kMaxPlainFrameFields + 1> values{};  // the last stays 0
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint8_t* const at = cursor.at();
    for (std::size_t position = 0; position < fields; ++position)
      values[position] = cursor.varint();
    const FrameKey key{values[shape_.method], values[shape_.line], values[shape_.frame_type]};
    auto found = frames_.find(key);
    if (found == frames_.end())
      found = frames_.emplace(key, name_frame(read::element_at(frames, at))).first;
    stack_.push_back(found->second);
  }
}

StackNamer::NamedStack StackNamer::stack(const read::Node& trace) {
  const auto address = reinterpret_cast<std::uintptr_t>(trace.at);
  if (const auto found = stacks_.find(address); found != stacks_.end()) return found->second;
  const bool truncated = read::truth_of(read::field(trace, "truncated"));
  stack_.clear();
  add_frames(read::field(trace, "frames"));
  if (stack_.empty())
    stack_.push_back(placeholder("[no stack]"));
  else if (truncated && detail_.marks)
    stack_.push_back(placeholder("[truncated]"));
  std::ranges::reverse(stack_);
  return stacks_[address] = {names_.stacks.number_of(stack_), truncated};
}

std::uint32_t StackNamer::thread(const read::Node& thread) {
  const auto address = reinterpret_cast<std::uintptr_t>(thread.at);
  if (const auto found = threads_.find(address); found != threads_.end()) return found->second;
  std::string name = text(read::field(thread, "javaName"));
  if (name.empty()) name = text(read::field(thread, "osName"));
  if (name.empty())
    name = read::truth_of(read::field(thread, "virtual")) ? "[virtual]" : "[unknown]";
  return threads_[address] = names_.threads.number_of(name);
}

}  // namespace jfr::detail::profile
