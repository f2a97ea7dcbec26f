// Copies an emitted event field by field, and replaces each carried constant with its key.
#include "recorder/constant_resolver.hpp"

#include <jfr/carry.hpp>

#include "format/strings.hpp"
#include "write/stack_interner.hpp"

namespace jfr::detail::recorder {
namespace {

constexpr std::size_t kMaxCarriedDepth = 2 * model::kMaxInlineDepth;
constexpr std::size_t kMethodOverhead = 128;

// Replaces malformed UTF-8 with U+FFFD, so that a name cut inside a character does not lose the
// event.
std::string_view as_valid_utf8(std::string_view text, std::string& scratch) {
  if (format::is_valid_utf8(text)) return text;
  scratch.clear();
  while (!text.empty()) {
    const char32_t point = format::take_code_point(text);
    format::append_code_point(scratch,
                              format::is_surrogate(point) ? format::kReplacementCharacter : point);
  }
  return scratch;
}

Text take_text(format::Cursor& in, std::string& scratch) {
  const auto form = static_cast<wire::StringForm>(in.byte());
  if (form == wire::StringForm::null) return std::nullopt;
  return form == wire::StringForm::empty
             ? ""
             : as_valid_utf8(base::as_text(in.take(in.count())), scratch);
}

template <class T>
write::Key key_or_fail(const Result<Ref<T>>& interned, format::Cursor& in) {
  if (interned) return interned->key;
  in.fail(format::Fault::count);
  return 0;
}

write::Key intern_thread_as_valid_utf8(write::ChunkWriter& writer, ThreadInfo thread,
                                       format::Cursor& in) {
  std::array<std::string, 3> scratch;
  auto* next = scratch.data();
  for (Text* text : {&thread.os_name, &thread.java_name, &thread.group}) {
    if (*text) *text = as_valid_utf8(**text, *next++);
  }
  return key_or_fail(write::intern_thread(writer, thread), in);
}

}  // namespace

ConstantResolver::Extras ConstantResolver::take_names(format::Cursor& in) {
  Extras names;
  if (in.varint() == wire::kCarriedThread) names.thread = take_thread(in);
  if (in.varint() != wire::kCarriedStack) return names;
  const Result<const model::Layout*> type = writer_.layout_of(Encoding<jdk::StackTrace>::kType);
  if (type)
    names.stack = take_stack(**type, in);
  else
    in.fail(format::Fault::count);
  return names;
}

std::optional<base::Bytes> ConstantResolver::resolve(
    const model::Layout& event, format::Cursor cursor,
    const std::shared_ptr<const threads::ThreadIdentity>& emitter, const Extras& extras) {
  extras_ = extras;
  if (emitter != emitter_) {
    emitter_ = emitter;
    emitter_key_ = 0;
  }
  out_.clear();
  for (const model::Slot& slot : std::span(event.slots).subspan(1)) {
    const std::size_t start = out_.size();
    const bool is_left_out = extras.pads && &slot == &event.slots.back() && cursor.remaining() == 0;
    if (!is_left_out) copy_fields({&slot, 1}, cursor, 0);
    if (is_left_out || (extras.drops_stack && slot.pooled && slot.name == model::kStackTrace)) {
      out_.truncate(start);
      out_.encode_varint(0);
    }
  }
  if (!cursor.ok() || cursor.remaining() != 0) return std::nullopt;
  return out_.bytes();
}

void ConstantResolver::forget() {
  writer_.pools().forget();
  decltype(methods_)().swap(methods_);
  method_bytes_.clear();
  frame_types_ = {};
  emitter_key_ = 0;
  memory_ = 0;
}

void ConstantResolver::copy_fields(std::span<const model::Slot> slots, format::Cursor& in,
                                   std::size_t depth) {
  if (depth > kMaxCarriedDepth) return in.fail(format::Fault::count);
  for (const model::Slot& slot : slots) {
    std::size_t left = 1;
    if (slot.array) out_.encode_varint(left = in.count());
    for (; left > 0; --left) {
      if (slot.pooled)
        out_.encode_varint(take_constant(*slot.type, in, depth));
      else
        copy_value(*slot.type, in, depth);
    }
  }
}

void ConstantResolver::copy_value(const model::Layout& type, format::Cursor& in,
                                  std::size_t depth) {
  switch (type.kind) {
    case model::Kind::structure:
      return copy_fields(type.slots, in, depth + 1);
    case model::Kind::boolean:
    case model::Kind::int8:
      return out_.encode(in.byte());
    case model::Kind::float32:
      return out_.append(in.take(4));
    case model::Kind::float64:
      return out_.append(in.take(8));
    case model::Kind::string: {
      std::string scratch;
      return out_.encode(take_text(in, scratch));
    }
    default:
      return out_.encode_varint(in.varint());
  }
}

write::Key ConstantResolver::take_constant(const model::Layout& type, format::Cursor& in,
                                           std::size_t depth) {
  const write::Key key = in.varint();
  if (key == wire::kCarriedValue) {
    const std::size_t start = out_.size();
    copy_value(type, in, depth);
    return intern_from(start, type, in);
  }
  if (key == wire::kCarriedStack && type.role == model::Role::stack_trace)
    return take_stack(type, in);
  if (key == wire::kCarriedThread && type.role == model::Role::thread) return take_thread(in);
  if (key == wire::kEmittingThread && type.role == model::Role::thread)
    return extras_.thread != 0 ? extras_.thread : emitter_key(in);
  if (key == wire::kEmittersStack && type.role == model::Role::stack_trace) return extras_.stack;
  if (key == wire::kCarriedClass && type.role == model::Role::java_class) {
    std::string scratch;
    return key_or_fail(write::intern_class(writer_, take_text(in, scratch).value_or("")), in);
  }
  // A key from a Writer is not valid in a recorder.
  if (key != 0) in.fail(format::Fault::count);
  return 0;
}

// Interns the value that the output holds from `start` on, and removes it from the output.
write::Key ConstantResolver::intern_from(std::size_t start, const model::Layout& type,
                                         format::Cursor& in) {
  if (!in.ok()) return 0;
  const Result<write::Key> key = writer_.pools().intern(type, out_.bytes().subspan(start));
  out_.truncate(start);
  if (!key) in.fail(format::Fault::count);
  return key ? *key : 0;
}

write::Key ConstantResolver::take_stack(const model::Layout& type, format::Cursor& in) {
  frames_.clear();
  std::size_t count = 0;
  for (std::uint8_t kind = in.byte(); kind != 0; kind = in.byte(), ++count) {
    jdk::StackFrame frame{.type = {frame_type(kind & 0x7fU, in)}};
    frame.method.key = take_method(in);
    frame.line_number = static_cast<std::int32_t>(in.varint());
    frame.bytecode_index = static_cast<std::int32_t>(in.varint());
    frames_.encode(frame);
  }
  const std::size_t start = out_.size();
  out_.encode(in.byte());
  out_.encode_varint(count);
  out_.append(frames_.bytes());
  return intern_from(start, type, in);
}

write::Key ConstantResolver::frame_type(std::uint8_t kind, format::Cursor& in) {
  if (kind < frame_types_.size() && frame_types_[kind] != 0) return frame_types_[kind];
  const write::Key key =
      key_or_fail(write::intern_frame_type(writer_, static_cast<FrameKind>(kind)), in);
  if (key != 0) frame_types_[kind] = key;
  return key;
}

// The cursor is just past the frame's kind.
write::Key ConstantResolver::take_method(format::Cursor& in) {
  const std::uint8_t* const begin = in.at() - 1;
  for (int name = 0; name < 4; ++name) format::skip_string(in);
  in.varint();
  if (!in.ok()) return 0;
  const base::Bytes bytes(begin, in.at());
  if (const auto found = methods_.find(base::as_text(bytes)); found != methods_.end())
    return found->second;

  format::Cursor again(bytes);
  std::array<std::string, 4> scratch;
  FrameInfo frame{.kind = static_cast<FrameKind>(again.byte() & 0x7fU)};
  auto* next = scratch.data();
  for (auto* name : {&frame.class_name, &frame.method, &frame.descriptor, &frame.class_loader})
    *name = take_text(again, *next++).value_or("");
  frame.modifiers = static_cast<std::int32_t>(again.varint());
  const write::Key key = key_or_fail(write::intern_method(writer_, frame), in);
  if (key == 0) return 0;
  methods_.emplace(method_bytes_.emplace_back(base::as_text(bytes)), key);
  memory_ += bytes.size() + kMethodOverhead;
  return key;
}

write::Key ConstantResolver::take_thread(format::Cursor& in) {
  std::array<std::string, 3> scratch;
  const ThreadInfo thread{.os_name = take_text(in, scratch[0]),
                          .os_id = static_cast<std::int64_t>(in.varint()),
                          .java_name = take_text(in, scratch[1]),
                          .java_id = static_cast<std::int64_t>(in.varint()),
                          .group = take_text(in, scratch[2]),
                          .is_virtual = in.byte() != 0};
  return key_or_fail(write::intern_thread(writer_, thread), in);
}

write::Key ConstantResolver::emitter_key(format::Cursor& in) {
  if (emitter_key_ == 0)
    emitter_key_ = intern_thread_as_valid_utf8(writer_, threads::to_cpp(emitter_->info()), in);
  return emitter_key_;
}

}  // namespace jfr::detail::recorder
