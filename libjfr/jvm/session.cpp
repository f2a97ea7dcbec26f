#include "jvm/session.hpp"

#include <array>
#include <mutex>
#include <set>
#include <string>
#include <utility>

#include "base/exceptions.hpp"
#include "jvm/extension.hpp"
#include "jvm/java_context.hpp"
#include "sampling/walk.hpp"

namespace jfr::detail::jvm {
namespace {

std::atomic<const char*> fallback_text = nullptr;

struct AllSessions {
  std::mutex mutex;
  std::array<std::shared_ptr<JvmSession>, session_slots.size()> by_slot;
  std::set<std::string> fallbacks;  ///< Callers may keep pointers to these.
};

// Never destroyed, since the JVM's threads outlive static destructors.
AllSessions& all_sessions() {
  static auto* const all = new AllSessions;
  return *all;
}

std::shared_ptr<JvmSession>& entry_of(const SessionSlot& slot) {
  return all_sessions().by_slot.at(static_cast<std::size_t>(&slot - session_slots.data()));
}

std::shared_ptr<JvmSession> replace_session(const SessionSlot& slot,
                                            std::shared_ptr<JvmSession> next) {
  const std::lock_guard lock(all_sessions().mutex);
  return std::exchange(entry_of(slot), std::move(next));
}

SessionSlot* take_free_slot() {
  for (SessionSlot& slot : session_slots) {
    if (auto state = SessionSlot::State::free;
        slot.state.compare_exchange_strong(state, SessionSlot::State::opening))
      return &slot;
  }
  return nullptr;
}

bool is_live(jvmtiEnv* jvmti) {
  jvmtiPhase phase = JVMTI_PHASE_DEAD;
  return jvmti->GetPhase(&phase) == JVMTI_ERROR_NONE && phase == JVMTI_PHASE_LIVE;
}

JvmSession& session_of(void* context) { return *static_cast<JvmSession*>(context); }

}  // namespace

JvmSession::Environment::~Environment() {
  JNIEnv* jni = is_live(jvmti) ? jni_of(vm) : nullptr;
  const bool attached =
      jni == nullptr && is_live(jvmti) && (jni = attach_as_daemon(vm, "jfr-stop")) != nullptr;
  if (jni != nullptr) GlobalRef::free_retired(jni);
  jvmti->DisposeEnvironment();
  if (attached) vm->DetachCurrentThread();
}

JvmSession::JvmSession(SessionSlot& slot, JavaVM* vm, jvmtiEnv* jvmti,
                       std::shared_ptr<recorder::RecorderState> recorder, const JvmOptions& options)
    : slot_(slot),
      environment_(vm, jvmti),
      recorder_(std::move(recorder)),
      source_(vm, jvmti, options),
      threads_(jvmti, *recorder_, slot.threads),
      other_threads_(*recorder_),
      namer_(jvmti, source_, threads_, virtual_threads_),
      outlasts_other_callbacks_(options.is_for_other_agent && source_.is_hotspot()) {}

std::shared_ptr<JvmSession> JvmSession::in(const SessionSlot& slot) {
  if (slot.state == SessionSlot::State::free) return nullptr;
  const std::lock_guard lock(all_sessions().mutex);
  return entry_of(slot);
}

const char* JvmSession::fallback() noexcept { return fallback_text; }

void JvmSession::announce_method() {
  slot_.walks_in_requests = source_.method() != StackSource::Method::deferred;
  const std::string text = source_.fallback();
  const std::lock_guard lock(all_sessions().mutex);
  fallback_text = text.empty() ? nullptr : all_sessions().fallbacks.insert(text).first->c_str();
}

Result<std::shared_ptr<recorder::RecorderState>> JvmSession::open(JavaVM* vm, JvmOptions options) {
  all_sessions();  // so that it cannot fail later
  SessionSlot* const slot = take_free_slot();
  if (slot == nullptr)
    return Error{ErrorCode::invalid_argument, "this JVM has four recordings already"};
  std::shared_ptr<recorder::RecorderState> recorder;
  std::shared_ptr<JvmSession> session;
  bool ends_with_recorder = false;
  const Status started = base::without_exceptions([&]() -> Status {
    if (Status made =
            config::assign(recorder::RecorderState::start(std::move(options.recorder)), recorder);
        !made)
      return made;
    void* jvmti = nullptr;
    if (vm->GetEnv(&jvmti, JVMTI_VERSION_1_1) != JNI_OK)
      return Error{ErrorCode::no_resources, "the JVM has no JVMTI"};
    session =
        std::make_shared<JvmSession>(*slot, vm, static_cast<jvmtiEnv*>(jvmti), recorder, options);
    Status set = recorder->set_walker(
        session->walker(), [raw = session.get()](void* data) { return raw->may_interrupt(data); },
        {is_mounted, capture_running_thread});
    if (!set) return set;
    recorder->keep_execution_samples_to_java();
    recorder->allow_samples_of_own_threads();
    ends_with_recorder = true;
    replace_session(*slot, session);
    slot->jvmti = session->jvmti();
    slot->recorder = recorder.get();
    return session->start(options);
  });
  if (started) return recorder;
  if (recorder) static_cast<void>(recorder->stop());
  if (!ends_with_recorder) slot->state = SessionSlot::State::free;
  return started.error();
}

Status JvmSession::start(const JvmOptions& options) {
  Status status = recorder_->hold_back(options.delay != 0);
  if (status && (options.delay != 0 || options.duration != 0))
    status =
        config::assign(Timetable::start(recorder_, options.delay, options.duration), timetable_);
  if (status) status = listen_to_jvm(jvmti(), source_.method());
  if (!status) return status;
  announce_method();
  virtual_threads_.start(jvmti());
  if (JNIEnv* const jni = is_live(jvmti()) ? jni_of(vm()) : nullptr) come_alive(jni);
  if (Status published = recorder_->publish(); !published) return published;

  // Nothing from here on can fail. The JVM may have died meanwhile.
  if (auto state = SessionSlot::State::opening; slot_.jvmti == jvmti())
    slot_.state.compare_exchange_strong(state, SessionSlot::State::open);
  if (options.extension) offer_extension(jvmti());
  if (timetable_) timetable_->begin();
  return {};
}

void JvmSession::come_alive(JNIEnv* jni) {
  const LocalFrame frame(jni);
  jthread current = nullptr;
  jvmti()->GetCurrentThread(&current);
  virtual_threads_.find_class(jni);
  const bool is_platform_thread = current != nullptr && !virtual_threads_.is_virtual(jni, current);
  if (source_.method() == StackSource::Method::own) listen_to_stubs(jvmti());
  source_.come_alive(jni, is_platform_thread ? current : virtual_threads_.carrier_of(current));
  announce_method();
  listen_to_classes(jvmti(), source_.method());
  if (source_.method() == StackSource::Method::async_call_trace)
    source_.async_call_trace().make_all_ids(jvmti(), jni);
  bind_loaded_context_classes(jvmti(), jni);
  if (is_platform_thread) threads_.add_current(jni, current);
  threads_.add_running(jni, vm_threads(), virtual_threads_);
  // If that thread cannot start, Java threads are still sampled.
  if (OwnWalker* const walker = source_.own_walker()) {
    static_cast<void>(other_threads_.start([walker] { walker->libraries().refresh(); },
                                           source_.wants_native_frames()));
  }
  live_ = true;
}

// A thread in native code gets no signal, since a signal makes some blocking system calls fail. Its
// Java frames do not change meanwhile, so they can be walked without one.
bool JvmSession::may_interrupt(void* thread_data) const {
  const JavaThread* const wanted = java_thread_of(thread_data);
  if (wanted == nullptr || source_.method() == StackSource::Method::deferred) return false;
  bool harmless = false;
  slot_.threads.visit(wanted->key, [&](const JavaThread& thread) {
    const VmThreads::State state = vm_threads().state_of(thread.jni);
    harmless = state != VmThreads::State::in_native && state != VmThreads::State::unknown;
  });
  return harmless;
}

JNIEnv* JvmSession::walker_jni() {
  if (walker_jni_ == nullptr && live_) {
    threads_.set_own(true);
    walker_jni_ = attach_as_daemon(vm(), "jfr-walker");
  }
  return walker_jni_;
}

void JvmSession::resolve(JavaThread* thread, jfr_capture& capture, jfr_walk* walk) noexcept {
  const Mount::Share mount = take_mount(capture.note);
  const Status named = base::without_exceptions([&] {
    if (JNIEnv* const jni = walker_jni()) {
      GlobalRef::free_retired(jni);
      namer_.resolve(jni, thread, mount.get(), capture, walk);
    } else if (!live_) {
      walk->mark_stack_as_empty();  // so that a slow start gives no failed wall-clock samples
    }
    return Status();
  });
  if (!named) capture.flags |= JFR_STACK_TRUNCATED;
  if (OwnWalker* const walker = source_.own_walker()) {
    if ((capture.note & kOwnFrames) != 0)
      walker->cache().release((capture.note & kSecondGeneration) == 0 ? 0 : 1);
    walker->cache().renew();
  }
}

jfr_walker JvmSession::walker() {
  jfr_walker walker{};
  walker.context = this;
  walker.attach = [](void* self) -> void* { return session_of(self).threads_.share_current(); };
  walker.release = [](void*, void* data) { delete static_cast<JavaThreadData*>(data); };
  walker.capture = [](void* self, void* data, const jfr_origin* origin, jfr_capture* capture) {
    session_of(self).source_.capture_java_stack(java_thread_of(data), *origin, *capture);
  };
  walker.resolve = [](void* self, void* data, jfr_capture* capture, jfr_walk* walk) {
    session_of(self).resolve(java_thread_of(data), *capture, walk);
  };
  walker.leave = [](void* self) {
    JvmSession& session = session_of(self);
    if (std::exchange(session.walker_jni_, nullptr) != nullptr) session.vm()->DetachCurrentThread();
    session.threads_.set_own(false);
  };
  walker.destroy = [](void* self) { session_of(self).end(); };
  return walker;
}

// Disposing of the environment turns its events off.
void JvmSession::end() noexcept {
  if (timetable_) timetable_->cancel();
  other_threads_.stop();
  threads_.remove_all();
  source_.end();
  base::ignoring_exceptions([&] {
    if (const std::string cause = recorder_->why_no_samples(); !cause.empty())
      recorder_->options().say("the recording has no samples: " + cause);
  });
  slot_.jvmti = nullptr;
  slot_.recorder = nullptr;
  const std::shared_ptr<JvmSession> self = replace_session(slot_, nullptr);
  slot_.state = SessionSlot::State::free;
}

}  // namespace jfr::detail::jvm
