#include <memory>
#include <new>
#include <span>

#include <jfr/native.h>

#include "os/registers.hpp"
#include "recorder/failure.hpp"
#include "recorder/recorder_state.hpp"
#include "unwind/frame_pointers.hpp"
#include "unwind/symbols.hpp"

namespace jfr::detail::native {
namespace {

// A return address may be the start of the next function.
std::uintptr_t call_site(const jfr_raw_frame& frame) {
  return os::code_address(unwind::address_of(frame)) - 1;
}

bool show(const unwind::Symbols::Place& place, jfr_walk* walk) {
  jfr_frame frame{};
  frame.class_name = place.library.empty() ? "[unknown]" : place.library.c_str();
  frame.method = place.function.empty() ? "[unknown]" : place.function.c_str();
  frame.line = -1;
  frame.kind = JFR_FRAME_NATIVE;
  return jfr_walk_frame(walk, &frame, false);
}

void name_native_frames(unwind::Symbols& symbols, jfr_capture& capture, jfr_walk* walk) {
  const std::span<const jfr_raw_frame> all(capture.frames, capture.count);
  if (all.empty()) return;
  const auto top_words = all.first(capture.note);
  const auto frames = all.subspan(capture.note);
  symbols.refresh();
  // Where there is no frame pointer, what looks like a caller is mostly in no file.
  const auto show_caller = [&](const jfr_raw_frame& frame) {
    const unwind::Symbols::Place& place = symbols.place_of(call_site(frame));
    return !place.library.empty() && show(place, walk);
  };

  if (!show(symbols.place_of(call_site(frames[0])), walk)) return;
  const int slot =
      top_words.empty() ? unwind::Symbols::kHasOwnFrame : symbols.return_slot(call_site(frames[0]));
  if (slot >= std::ssize(top_words))
    capture.flags |= JFR_STACK_TRUNCATED;
  else if (slot >= 0 && !show_caller(top_words[static_cast<std::size_t>(slot)]))
    return;
  for (const jfr_raw_frame& frame : frames.subspan(1)) {
    if (!show_caller(frame)) return;
  }
}

jfr_walker native_walker(unwind::Symbols* symbols) {
  jfr_walker walker{};
  walker.context = symbols;
  walker.attach = [](void*) -> void* {
    return new (std::nothrow) os::StackRange(os::current_stack());
  };
  walker.release = [](void*, void* stack) { delete static_cast<os::StackRange*>(stack); };
  walker.capture = [](void*, void* stack, const jfr_origin* origin, jfr_capture* capture) {
    if (stack != nullptr)
      unwind::capture_frame_pointers(*static_cast<os::StackRange*>(stack), *origin, *capture);
  };
  walker.resolve = [](void* context, void*, jfr_capture* capture, jfr_walk* walk) {
    const Status named = base::without_exceptions([&] {
      return name_native_frames(*static_cast<unwind::Symbols*>(context), *capture, walk), Status();
    });
    if (!named) capture->flags |= JFR_STACK_TRUNCATED;
  };
  walker.destroy = [](void* context) { delete static_cast<unwind::Symbols*>(context); };
  return walker;
}

}  // namespace
}  // namespace jfr::detail::native

jfr_status jfr_native_install(jfr_recorder* recorder) {
  using namespace jfr::detail;
  return recorder::for_c([&]() -> jfr::Status {
    if (recorder == nullptr) return recorder::null_argument();
    auto symbols = std::make_unique<unwind::Symbols>();
    jfr::Status set = recorder->state->set_walker(native::native_walker(symbols.get()));
    if (set)
      static_cast<void>(symbols.release());  // NOLINT(bugprone-unused-return-value): the walker's
    return set;
  });
}
