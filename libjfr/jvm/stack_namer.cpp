#include "jvm/stack_namer.hpp"

#include "os/fast_clock.hpp"
#include "sampling/walk.hpp"

namespace jfr::detail::jvm {
namespace {

// Threads get new names, of which no event tells.
constexpr std::int64_t kNameLifetime = 10'000'000;

}  // namespace

// The carrier may have mounted another virtual thread by the time that the JVM answers. In that
// case the carrier set the reference when it unmounted the first one, and set() here does nothing.
jthread StackNamer::virtual_thread_of(JNIEnv* jni, const JavaThread* carrier, Mount& mount) const {
  if (mount.thread.get() == nullptr && carrier != nullptr)
    mount.thread.set(jni, virtual_threads_.mounted_on(carrier->object.get()));
  return mount.thread.get();
}

bool StackNamer::walk_now(jthread thread, jfr_capture& capture) {
  walked_.resize(capture.capacity);
  jint count = 0;
  // From depth 0: a negative depth crashes JDK 21 and 25 if the thread is virtual and parked.
  const bool walked =
      thread != nullptr && jvmti_->GetStackTrace(thread, 0, static_cast<jint>(walked_.size()),
                                                 walked_.data(), &count) == JVMTI_ERROR_NONE;
  walked_.resize(walked ? static_cast<std::size_t>(count) : 0);
  if (walked_.size() == capture.capacity) capture.flags |= JFR_STACK_TRUNCATED;
  return walked;
}

bool StackNamer::split_at_carrier(Frames& frames, bool mounted, jfr_capture& capture) {
  using enum JavaMethod::Landmark;
  const auto outermost = [&](JavaMethod::Landmark landmark) {
    std::size_t count = frames.size();
    while (count > 0 && frames[count - 1].method->landmark != landmark) --count;
    return count;  // of the frames up to it, so 0 if there is none
  };
  const std::size_t boundary = outermost(enter_special);
  // With no boundary it is the carrier that runs, just before or after, or the walk broke off.
  if (!mounted || (boundary == 0 && outermost(run_continuation) != 0)) {
    frames = frames.subspan(boundary);
    return false;
  }
  if (boundary != 0) frames = frames.first(boundary - 1);
  // After a yield, the outer frames stay in the heap until they are returned to.
  const bool whole = !frames.empty() && frames.back().method->landmark == enter;
  capture.flags =
      (capture.flags & ~std::uint32_t{JFR_STACK_TRUNCATED}) | (whole ? 0 : JFR_STACK_TRUNCATED);
  return true;
}

void StackNamer::name_platform_thread(JNIEnv* jni, JavaThread& thread, jfr_walk* walk) {
  const std::int64_t now = os::monotonic_nanos();
  if (now - thread.identified_at > kNameLifetime) {
    auto identity = threads_.identify(jni, thread.object.get(), thread.key, false);
    // One that has ended no longer tells its group, so it keeps what it had.
    if (identity && identity->info().group != nullptr) thread.identity = std::move(identity);
    thread.identified_at = now;
  }
  if (thread.identity) jfr_walk_thread(walk, &thread.identity->info());
}

void StackNamer::show_walked(OwnWalker& walker, jfr_walk* walk) {
  // Only this thread empties a generation, so it need not hold one.
  const unsigned generation = walker.cache().acquire();
  walker.cache().release(generation);
  own_frames_.clear();
  unwind::Memory memory;
  for (const jvmtiFrameInfo& frame : walked_)
    own_frames_.push_back(walker.frame_of(frame, generation, memory));
  frame_names_.show(own_frames_, walk);
}

StackNamer::Frames StackNamer::name_by_ids(JNIEnv* jni, const jfr_capture& capture) {
  methods_.set_time(os::monotonic_nanos());
  named_.clear();
  for (const jvmtiFrameInfo& frame : walked_)
    named_.push_back(
        {&methods_.find(jni, frame.method), static_cast<std::int32_t>(frame.location)});
  for (const jfr_raw_frame& frame : std::span(capture.frames, capture.count)) {
    auto* const id = static_cast<jmethodID>(frame.method);
    named_.push_back({&methods_.find(jni, source_.async_call_trace().is_known(id) ? id : nullptr),
                      frame.position});
  }
  return named_;
}

void StackNamer::resolve(JNIEnv* jni, JavaThread* thread, Mount* mount, jfr_capture& capture,
                         jfr_walk* walk) {
  const LocalFrame locals(jni);
  const bool later = (capture.note & kWalkLater) != 0;
  Mount mounted_now;
  if (mount == nullptr && later && thread != nullptr && thread->mounted) mount = &mounted_now;
  jthread virtual_thread = mount == nullptr ? nullptr : virtual_thread_of(jni, thread, *mount);

  walked_.clear();
  bool succeeded = (capture.note & kOwnFrames) != 0 && capture.flags == 0;
  if (later && virtual_thread != nullptr) {
    succeeded = walk_now(virtual_thread, capture);
  } else if (later && thread != nullptr) {
    const std::lock_guard no_end(thread->walk_or_end);
    succeeded = thread->ended || walk_now(thread->object.get(), capture);
  }
  if (succeeded && walked_.empty() && capture.count == 0) walk->mark_stack_as_empty();

  OwnWalker* const walker = source_.own_walker();
  Frames frames = walker == nullptr ? name_by_ids(jni, capture) : Frames();
  bool is_virtual = virtual_thread != nullptr;
  if (walker == nullptr && !later) is_virtual = split_at_carrier(frames, is_virtual, capture);
  if (is_virtual && mount != nullptr) {
    if (!mount->identity) mount->identity = threads_.identify(jni, virtual_thread, 0, true);
    if (mount->identity) jfr_walk_thread(walk, &mount->identity->info());
  } else if (thread != nullptr) {
    name_platform_thread(jni, *thread, walk);
  }

  if (walker != nullptr && later) return show_walked(*walker, walk);
  if (walker != nullptr)
    return frame_names_.show(hotspot::room_in(capture).first(capture.count), walk);
  show_named(frames, walk);
}

void StackNamer::show_named(Frames frames, jfr_walk* walk) {
  for (const NamedFrame& each : frames) {
    const jfr_frame frame = each.method->frame(each.bytecode_index);
    if (!jfr_walk_frame(walk, &frame, each.method->hidden)) break;
  }
}

}  // namespace jfr::detail::jvm
