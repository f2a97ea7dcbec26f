#include "jvm/capture.hpp"

#include <array>
#include <optional>

#include "os/registers.hpp"
#include "os/system.hpp"

namespace jfr::detail::jvm {
namespace {

// AsyncGetCallTrace's causes.
constexpr int kCollecting = -2;
constexpr int kUnknownOutsideJava = -3;
constexpr int kUnwalkableOutsideJava = -4;
constexpr int kUnknownInJava = -5;
constexpr int kUnwalkableInJava = -6;

constexpr std::uintptr_t kWord = sizeof(std::uintptr_t);

// Its address marks an origin, as no code can have it.
char about_a_mount;

std::uint64_t share(Mount& mount) noexcept {
  mount.owners.fetch_add(1);
  return reinterpret_cast<std::uintptr_t>(&mount);
}

void walk_later(jfr_capture& capture) noexcept {
  capture.note |= kWalkLater;
  capture.flags = JFR_STACK_BIASED;
}

// Where the caller may be if the interrupted code has no whole frame: it has built none of it, it
// has a frame pointer, or it has pushed just one word. A pc of 0 is no guess.
std::array<os::Registers, 3> guess_callers(const os::Registers& at,
                                           const os::StackRange& used) noexcept {
  std::array<os::Registers, 3> guesses{};
  if (os::kHasLinkRegister)
    guesses[0] = {at.link, at.sp, at.fp};
  else if (used.has_words(at.sp, 1))
    guesses[0] = {os::stack_word(at.sp), at.sp + kWord, at.fp};
  if (used.has_words(at.fp, 2))
    guesses[1] = {os::stack_word(at.fp, 1), at.fp + 2 * kWord, os::stack_word(at.fp)};
  if (used.has_words(at.sp, 2))
    guesses[2] = {os::stack_word(at.sp, 1), at.sp + 2 * kWord, os::stack_word(at.sp)};
  return guesses;
}

class OwnStack {
 public:
  OwnStack(const Hotspot& hotspot, JavaThread& thread, JNIEnv* jni, jfr_capture& capture)
      : hotspot_(hotspot), thread_(thread), jni_(jni), capture_(capture) {}

  void capture(void* ucontext) noexcept {
    const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
    const int result = ucontext != nullptr ? walk(ucontext) : walk_from({.sp = here});
    if (result > 0 && !is_full()) thread_.root = capture_.frames[result - 1].method;
    if (ucontext != nullptr && (result == kUnknownInJava || result == kUnwalkableInJava))
      retry(os::registers_of(ucontext));
    else if (result < 0 && stands_still(result))
      walk_later(capture_);
    else if (result == kUnknownOutsideJava || result == kUnwalkableOutsideJava)
      retry_inside_jvm(thread_.stack.above(here));
    if (is_full()) capture_.flags |= JFR_STACK_TRUNCATED;
  }

 private:
  int walk(void* ucontext) noexcept {
    const int result = hotspot_.call_trace(jni_, ucontext, capture_);
    capture_.count = result > 0 ? static_cast<std::uint32_t>(result) : 0;
    return result;
  }

  int walk_from(const os::Registers& registers) noexcept {
    ucontext_t context{};
    os::set_registers(context, registers);
    return walk(&context);
  }

  // A wrong guess mostly gives a stack that breaks off, so one that reaches the root is preferred.
  void retry(const os::Registers& at) noexcept {
    const os::StackRange used = thread_.stack.above(at.sp);
    std::optional<os::Registers> rootless;
    capture_.note |= kLeafPopped;
    for (os::Registers guess : guess_callers(at, used)) {
      guess.pc = os::code_address(guess.pc);
      if (guess.pc == 0 || !used.contains(guess.sp) || walk_from(guess) <= 0) continue;
      if (reaches_root()) return;
      if (!rootless) rootless = guess;
    }
    if (rootless) walk_from(*rootless);
    capture_.flags |= JFR_STACK_TRUNCATED;
  }

  // AsyncGetCallTrace gives up on an anchor whose pc is still to be read from the stack, and on one
  // that is in a stub between compiled code and the JVM.
  void retry_inside_jvm(const os::StackRange& used) noexcept {
    const std::optional<os::Registers> anchor = hotspot_.private_anchor(jni_);
    if (os::kHasLinkRegister || !anchor || !used.has_words(anchor->sp - kWord, 1)) return;
    if (anchor->pc == 0) {
      hotspot_.set_anchor(jni_, {os::stack_word(anchor->sp - kWord), anchor->sp, anchor->fp});
      walk_from({});
    }
    if (const os::Registers caller = guess_callers(*anchor, used.above(anchor->sp))[1];
        capture_.count == 0 && caller.pc != 0) {
      hotspot_.set_anchor(jni_, caller);
      capture_.note |= kLeafPopped;
      if (walk_from({}) > 0 && !reaches_root()) capture_.flags |= JFR_STACK_TRUNCATED;
    }
    hotspot_.set_anchor(jni_, *anchor);
  }

  bool reaches_root() const noexcept {
    return is_full() || capture_.frames[capture_.count - 1].method == thread_.root;
  }
  bool is_full() const noexcept { return capture_.count == capture_.capacity; }

  bool stands_still(int cause) const noexcept {
    const Hotspot::ThreadState state = hotspot_.state_of(jni_);
    return (cause == kCollecting || cause == kUnknownOutsideJava ||
            cause == kUnwalkableOutsideJava) &&
           state != Hotspot::ThreadState::in_java && state != Hotspot::ThreadState::in_vm &&
           hotspot_.has_java_frames(jni_);
  }

  const Hotspot& hotspot_;
  JavaThread& thread_;
  JNIEnv* jni_;
  jfr_capture& capture_;
};

}  // namespace

jfr_origin origin_about(Mount& mount) noexcept {
  return {.ucontext = nullptr, .caller_pc = &about_a_mount, .caller_fp = &mount};
}

void capture_java_stack(const Hotspot& hotspot, JavaThread* thread, const jfr_origin& origin,
                        jfr_capture& capture) noexcept {
  if (origin.caller_pc == &about_a_mount) {
    capture.note = share(*static_cast<Mount*>(origin.caller_fp));
    return walk_later(capture);
  }
  if (thread == nullptr) return;
  const bool own = thread->key == os::current_thread_id();
  // Any other thread may be unmounting meanwhile, unless it is held suspended.
  if ((own || origin.ucontext != nullptr) && thread->mounted) capture.note = share(*thread->mount);
  if (!own || !hotspot.has_call_trace()) return walk_later(capture);
  if (JNIEnv* const jni = thread->jni)
    OwnStack(hotspot, *thread, jni, capture).capture(origin.ucontext);
}

}  // namespace jfr::detail::jvm
