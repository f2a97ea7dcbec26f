#include <memory>
#include <new>
#include <span>

#include <jfr/native.h>

#include "native/native_stack.hpp"
#include "os/system.hpp"
#include "recorder/failure.hpp"
#include "recorder/recorder_state.hpp"
#include "recorder/thread_finder.hpp"
#include "unwind/symbols.hpp"

namespace jfr::detail::native {
namespace {

/// The walker for native programs. It installs no fault guard, so the program keeps SIGSEGV to
/// itself. The stack is read directly and unwind rules are cached, so only code that is met for the
/// first time costs system calls.
struct NativeWalker {
  explicit NativeWalker(recorder::RecorderState& recorder) : finder(recorder) {}

  unwind::Libraries libraries;
  unwind::Symbols symbols;
  recorder::ThreadFinder finder;
  bool finds_threads = false;
};

void destroy_native_walker(void* context) {
  const std::unique_ptr<NativeWalker> walker(static_cast<NativeWalker*>(context));
  walker->finder.stop();
}

bool show(const unwind::Symbols::Place& place, jfr_walk* walk) {
  jfr_frame frame{};
  frame.class_name = place.library.empty() ? "[unknown]" : place.library.c_str();
  frame.method = place.function.empty() ? "[unknown]" : place.function.c_str();
  frame.line = -1;
  frame.kind = JFR_FRAME_NATIVE;
  return jfr_walk_frame(walk, &frame, false);
}

void name_native_frames(NativeWalker& walker, jfr_capture& capture, jfr_walk* walk) {
  walker.libraries.refresh();
  walker.symbols.refresh();
  const auto place_of = [&](const jfr_raw_frame& raw) -> const unwind::Symbols::Place& {
    return walker.symbols.place_of(frame_of(raw).code_address());
  };
  std::span<const jfr_raw_frame> frames(capture.frames, capture.count);
  // Where a walk went astray, its last "return addresses" are mostly in no library.
  while (frames.size() > 1 && place_of(frames.back()).library.empty())
    frames = frames.first(frames.size() - 1);

  unwind::Memory memory;
  for (const jfr_raw_frame& raw : frames) {
    if (!show(place_of(raw), walk)) return;
    // Following the frame pointer skips callers if the code does not keep one. Its library is known
    // by now, so the unwind table can say whether it does.
    if ((raw.position & kCallerGuessed) != 0 &&
        !unwind::keeps_frame_pointer(walker.libraries, memory, frame_of(raw))) {
      capture.flags |= JFR_STACK_TRUNCATED;
    }
  }
}

jfr_walker callbacks_of(NativeWalker* native) {
  jfr_walker walker{};
  walker.context = native;
  walker.attach = [](void* context) -> void* {
    // A new thread often runs code from a new library. If this refresh runs out of memory, a later
    // one finds the library.
    base::ignoring_exceptions([&] { static_cast<NativeWalker*>(context)->libraries.refresh(); });
    return new (std::nothrow) NativeThread{os::current_stack(), os::current_thread_id()};
  };
  walker.release = [](void*, void* thread) { delete static_cast<NativeThread*>(thread); };
  walker.capture = [](void* context, void* thread, const jfr_origin* origin, jfr_capture* capture) {
    // The stack bounds of a thread that never attached are unknown, so every read of its stack is
    // checked.
    capture_native_stack(static_cast<NativeWalker*>(context)->libraries,
                         thread != nullptr ? *static_cast<NativeThread*>(thread) : NativeThread(),
                         *origin, *capture);
  };
  walker.resolve = [](void* context, void*, jfr_capture* capture, jfr_walk* walk) {
    capture->flags &= ~std::uint32_t{JFR_STACK_BIASED};
    const Status named = base::without_exceptions([&] {
      return name_native_frames(*static_cast<NativeWalker*>(context), *capture, walk), Status();
    });
    if (!named) capture->flags |= JFR_STACK_TRUNCATED;
  };
  walker.destroy = destroy_native_walker;
  return walker;
}

}  // namespace
}  // namespace jfr::detail::native

jfr_status jfr_native_install(jfr_recorder* recorder) {
  using namespace jfr::detail;
  return recorder::for_c([&]() -> jfr::Status {
    if (recorder == nullptr) return recorder::null_argument();
    auto walker = std::make_unique<native::NativeWalker>(*recorder->state);
    jfr::Status set = recorder->state->set_walker(native::callbacks_of(walker.get()));
    if (set)
      static_cast<void>(
          walker.release());  // NOLINT(bugprone-unused-return-value): destroy frees it
    return set;
  });
}

jfr_status jfr_native_sample_all_threads(jfr_recorder* recorder) {
  using namespace jfr::detail;
  return recorder::for_c([&]() -> jfr::Status {
    if (recorder == nullptr) return recorder::null_argument();
    recorder::RecorderState& state = *recorder->state;
    const jfr::Status started = state.with_walker([&](const jfr_walker& walker) -> jfr::Status {
      if (walker.destroy != native::destroy_native_walker)
        return jfr::Error{jfr::ErrorCode::invalid_argument, "call jfr_native_install first"};
      auto& native = *static_cast<native::NativeWalker*>(walker.context);
      if (native.finds_threads) return {};
      state.allow_samples_of_own_threads();
      jfr::Status finding = native.finder.start([&native] { native.libraries.refresh(); }, true);
      native.finds_threads = static_cast<bool>(finding);
      return finding;
    });
    // The recorder's own threads start to accept the sampling signal at the next change of
    // settings, so make an empty change.
    return started ? state.configure("") : started;
  });
}
