#include "jvm/session.hpp"

#include <mutex>
#include <utility>

#include "jvm/capture.hpp"
#include "jvm/extension.hpp"
#include "jvm/thread_directory.hpp"
#include "recorder/failure.hpp"

namespace jfr::detail::jvm {
namespace {

enum class Openness : std::uint8_t { closed, opening, deferred, exact };
std::atomic<Openness> openness = Openness::closed;

struct CurrentSession {
  std::mutex mutex;
  std::shared_ptr<JvmSession> session;
};

// Never destroyed, since the JVM's threads outlive static destructors.
CurrentSession& current_session() {
  static auto* const current = new CurrentSession;
  return *current;
}

std::shared_ptr<JvmSession> replace_current(std::shared_ptr<JvmSession> next) {
  const std::lock_guard lock(current_session().mutex);
  return std::exchange(current_session().session, std::move(next));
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

JvmSession::JvmSession(JavaVM* vm, jvmtiEnv* jvmti,
                       std::shared_ptr<recorder::RecorderState> recorder, bool exact)
    : environment_(vm, jvmti),
      recorder_(std::move(recorder)),
      hotspot_(vm, exact),
      threads_(jvmti, *recorder_),
      namer_(jvmti, threads_, virtual_threads_) {}

std::shared_ptr<JvmSession> JvmSession::current() {
  if (openness == Openness::closed) return nullptr;
  const std::lock_guard lock(current_session().mutex);
  return current_session().session;
}

bool JvmSession::is_open() noexcept { return openness >= Openness::deferred; }
bool JvmSession::is_exact() noexcept { return openness == Openness::exact; }

Result<std::shared_ptr<recorder::RecorderState>> JvmSession::open(JavaVM* vm, JvmOptions options) {
  current_session();  // so that it cannot fail later
  if (Openness closed = Openness::closed;
      !openness.compare_exchange_strong(closed, Openness::opening))
    return Error{ErrorCode::invalid_argument, "this JVM is being recorded already"};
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
        std::make_shared<JvmSession>(vm, static_cast<jvmtiEnv*>(jvmti), recorder, options.exact);
    Status set = recorder->set_walker(
        session->walker(), [raw = session.get()](void* data) { return raw->may_interrupt(data); });
    if (!set) return set;
    ends_with_recorder = true;
    replace_current(session);
    return session->start(options);
  });
  if (started) return recorder;
  if (recorder) static_cast<void>(recorder->stop());
  if (!ends_with_recorder) openness = Openness::closed;
  return started.error();
}

Status JvmSession::start(const JvmOptions& options) {
  Status status = recorder_->hold_back(options.delay != 0);
  if (status && (options.delay != 0 || options.duration != 0))
    status =
        config::assign(Timetable::start(recorder_, options.delay, options.duration), timetable_);
  if (status) status = listen_to_jvm(jvmti(), hotspot_.has_call_trace());
  if (!status) return status;
  virtual_threads_.start(jvmti());
  if (JNIEnv* const jni = is_live(jvmti()) ? jni_of(vm()) : nullptr) come_alive(jni);
  if (Status published = recorder_->publish(); !published) return published;

  // Nothing from here on can fail. The JVM may have died meanwhile.
  Openness opening = Openness::opening;
  openness.compare_exchange_strong(
      opening, hotspot_.has_call_trace() ? Openness::exact : Openness::deferred);
  if (options.extension) offer_extension(jvmti());
  if (timetable_) timetable_->begin();
  return {};
}

void JvmSession::come_alive(JNIEnv* jni) {
  const LocalFrame frame(jni);
  jthread current = nullptr;
  jvmti()->GetCurrentThread(&current);
  virtual_threads_.find_class(jni);
  if (hotspot_.has_call_trace()) make_method_ids(jvmti(), jni);
  if (current != nullptr && !virtual_threads_.is_virtual(jni, current)) {
    hotspot_.calibrate(jni, current);
    threads_.add_current(jni, current);
  }
  threads_.add_running(jni, hotspot_, virtual_threads_);
  live_ = true;
}

// A signal makes some blocking system calls fail, and a thread in native code stands still for
// Java.
bool JvmSession::may_interrupt(void* thread_data) const {
  const JavaThread* const wanted = java_thread_of(thread_data);
  if (wanted == nullptr || !hotspot_.has_call_trace()) return false;
  bool harmless = false;
  thread_directory.visit(wanted->key, [&](const JavaThread& thread) {
    const Hotspot::ThreadState state = hotspot_.state_of(thread.jni);
    harmless = state != Hotspot::ThreadState::in_native && state != Hotspot::ThreadState::unknown;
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

jfr_walker JvmSession::walker() {
  jfr_walker walker{};
  walker.context = this;
  walker.attach = [](void*) -> void* { return JavaThreads::share_current(); };
  walker.release = [](void*, void* data) { delete static_cast<JavaThreadData*>(data); };
  walker.capture = [](void* self, void* data, const jfr_origin* origin, jfr_capture* capture) {
    capture_java_stack(session_of(self).hotspot_, java_thread_of(data), *origin, *capture);
  };
  walker.resolve = [](void* self, void* data, jfr_capture* capture, jfr_walk* walk) {
    const Mount::Share mount = take_mount(capture->note);
    static_cast<void>(base::without_exceptions([&] {
      if (JNIEnv* const jni = session_of(self).walker_jni()) {
        GlobalRef::free_retired(jni);
        session_of(self).namer_.resolve(jni, java_thread_of(data), mount.get(), *capture, walk);
      }
      return Status();
    }));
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
  threads_.remove_all();
  const std::shared_ptr<JvmSession> self = replace_current(nullptr);
  openness = Openness::closed;
}

}  // namespace jfr::detail::jvm
