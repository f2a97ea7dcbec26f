#include "jvm/frame_names.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "jvm/hotspot/methods.hpp"
#include "jvm/jvm_handles.hpp"

namespace jfr::detail::jvm {
namespace {

using hotspot::RawFrame;

constexpr const char* kUnknown = "[unknown]";

// In the order of RawFrame::Kind.
constexpr std::array kJavaKinds = {JFR_FRAME_INTERPRETED, JFR_FRAME_COMPILED, JFR_FRAME_INLINED,
                                   JFR_FRAME_UNKNOWN};

bool show_java(const RawFrame& raw, jfr_walk* walk) {
  const hotspot::MethodNames& method = raw.method();
  jfr_frame frame{.class_name = method.class_name(),
                  .method = method.name(),
                  .descriptor = method.descriptor(),
                  .class_loader = nullptr,
                  .line = raw.line,
                  .bytecode_index = raw.bytecode_index,
                  .modifiers = method.modifiers,
                  .kind = kJavaKinds.at(static_cast<std::size_t>(raw.kind))};
  // The compilers inline some native methods, as intrinsics.
  if ((method.modifiers & hotspot::kNativeModifier) != 0) frame.kind = JFR_FRAME_NATIVE;
  if (method.ascii) return jfr_walk_frame(walk, &frame, method.hidden);
  const std::array names = {real_text(frame.class_name), real_text(frame.method),
                            real_text(frame.descriptor)};
  frame.class_name = names[0].c_str();
  frame.method = names[1].c_str();
  frame.descriptor = names[2].c_str();
  return jfr_walk_frame(walk, &frame, method.hidden);
}

}  // namespace

void FrameNames::show(std::span<const RawFrame> frames, jfr_walk* walk) {
  if (std::ranges::count(frames, RawFrame::Kind::native, &RawFrame::kind) > 0) symbols_.refresh();
  for (const RawFrame& frame : frames) {
    if (!(frame.is_java() ? show_java(frame, walk) : show_native(frame, walk))) return;
  }
}

bool FrameNames::show_native(const RawFrame& raw, jfr_walk* walk) {
  jfr_frame frame{};
  frame.class_name = frame.method = kUnknown;
  frame.line = -1;
  frame.kind = JFR_FRAME_NATIVE;
  if (raw.kind == RawFrame::Kind::stub) {
    frame.class_name = "[stub]";
    if (const char* const name = stubs_.name_at(raw.subject)) frame.method = name;
  } else if (raw.kind == RawFrame::Kind::native) {
    const unwind::Symbols::Place& place = symbols_.place_of(raw.subject);
    if (!place.library.empty()) frame.class_name = place.library.c_str();
    if (!place.function.empty()) frame.method = place.function.c_str();
  }
  return jfr_walk_frame(walk, &frame, false);
}

}  // namespace jfr::detail::jvm
