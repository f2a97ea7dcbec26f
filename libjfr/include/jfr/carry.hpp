// Constants that are encoded inside their event. A Recorder interns them later, on its flusher
// thread, so an emit needs no lock and no reference can go stale. Everything here is signal-safe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include <jfr/encoding.hpp>
#include <jfr/jdk.hpp>
#include <jfr/stack.hpp>

namespace jfr {

struct StackInfo {
  std::span<const FrameInfo> frames = {};  ///< Innermost first.
  bool truncated = false;
};

struct ClassInfo {
  std::string_view name = {};  ///< In any of the forms that jfr_class takes.
};

namespace wire {

/// Reserved constant-pool keys, which say what kind of value follows them in the thread's buffer.
/// They never reach a file.
inline constexpr std::uint64_t kCarriedValue = ~std::uint64_t{0};
inline constexpr std::uint64_t kCarriedStack = kCarriedValue - 1;
inline constexpr std::uint64_t kCarriedThread = kCarriedValue - 2;
inline constexpr std::uint64_t kEmittingThread = kCarriedValue - 3;
inline constexpr std::uint64_t kEmittersStack = kCarriedValue - 4;
inline constexpr std::uint64_t kCarriedClass = kCarriedValue - 5;

/// jfr::kCurrentStack adds this to its event's size. No real event is as large, so the recorder can
/// tell from the size alone that it has to walk the stack, and other events pay nothing for it.
inline constexpr std::size_t kWalkMark = (SIZE_MAX >> 2) + 1;
inline constexpr Carrier kWalkCarrier = {
    [](const void* /*value*/) noexcept { return kWalkMark; },
    [](std::uint8_t* out, const void* /*value*/) noexcept { return out; }};

template <class T>
inline constexpr Carrier kCarrier = {
    [](const void* value) noexcept { return wire::max_size(*static_cast<const T*>(value)); },
    [](std::uint8_t* out, const void* value) noexcept {
      return wire::put(out, *static_cast<const T*>(value));
    }};

}  // namespace wire

/// The fields that identify the method come first, so the flusher can look their bytes up as one
/// key.
template <>
struct Encoding<FrameInfo> {
  static std::size_t max_size(const FrameInfo& frame) noexcept {
    return 8 * wire::kMaxVarintSize + frame.class_name.size() + frame.method.size() +
           frame.descriptor.size() + frame.class_loader.size();
  }
  static std::uint8_t* put(std::uint8_t* out, const FrameInfo& frame) noexcept {
    *out++ = static_cast<std::uint8_t>(frame.kind) | 0x80U;  // never the 0 that ends the frames
    for (const Text text : {frame.class_name, frame.method, frame.descriptor, frame.class_loader})
      out = wire::put(out, text);
    for (const std::int32_t number : {frame.modifiers, frame.line, frame.bytecode_index})
      out = wire::put(out, number);
    return out;
  }
};

template <>
struct Encoding<StackInfo> {
  static constexpr std::size_t kEndSize = 2;
  static std::uint8_t* put_end(std::uint8_t* out, bool truncated) noexcept {
    *out++ = 0;
    return wire::put(out, truncated);
  }
  static std::size_t max_size(const StackInfo& stack) noexcept {
    return wire::max_size(stack.frames) + kEndSize;
  }
  static std::uint8_t* put(std::uint8_t* out, const StackInfo& stack) noexcept {
    for (const FrameInfo& frame : stack.frames) out = wire::put(out, frame);
    return put_end(out, stack.truncated);
  }
};

template <>
struct Encoding<ThreadInfo> {
  static std::size_t max_size(const ThreadInfo& thread) noexcept {
    return 3 * wire::kMaxVarintSize + wire::max_size(thread.os_name) +
           wire::max_size(thread.java_name) + wire::max_size(thread.group);
  }
  static std::uint8_t* put(std::uint8_t* out, const ThreadInfo& thread) noexcept {
    out = wire::put(wire::put(out, thread.os_name), thread.os_id);
    out = wire::put(wire::put(out, thread.java_name), thread.java_id);
    return wire::put(wire::put(out, thread.group), thread.is_virtual);
  }
};

template <>
struct Encoding<ClassInfo> {
  static std::size_t max_size(const ClassInfo& type) noexcept {
    return wire::max_size(Text(type.name));
  }
  static std::uint8_t* put(std::uint8_t* out, const ClassInfo& type) noexcept {
    return wire::put(out, Text(type.name));
  }
};

/// Makes the value of a pooled field. Like a string_view the result only points at `value`, which
/// must stay alive until the emit returns.
template <class T>
  requires(!Encoding<T>::kEvent)
Ref<T> carry(const T& value) noexcept {
  return {wire::kCarriedValue, &value, &wire::kCarrier<T>};
}
inline Ref<jdk::StackTrace> carry(const StackInfo& stack) noexcept {
  return {wire::kCarriedStack, &stack, &wire::kCarrier<StackInfo>};
}
inline Ref<jdk::Thread> carry(const ThreadInfo& thread) noexcept {
  return {wire::kCarriedThread, &thread, &wire::kCarrier<ThreadInfo>};
}
inline Ref<jdk::Class> carry(const ClassInfo& type) noexcept {
  return {wire::kCarriedClass, &type, &wire::kCarrier<ClassInfo>};
}

/// Use this as a field's value for the stack of the emit, as jfr_current_stack() is in C.
inline constexpr Ref<jdk::StackTrace> kCurrentStack = {wire::kEmittersStack, nullptr,
                                                       &wire::kWalkCarrier};
/// Use this as a field's value to refer to the thread that emits the event.
inline constexpr Ref<jdk::Thread> kThisThread = {wire::kEmittingThread};

}  // namespace jfr
