// The JVMTI events that a session needs.
#include <string>

#include "base/exceptions.hpp"
#include "jvm/java_context.hpp"
#include "jvm/session.hpp"

namespace jfr::detail::jvm {
namespace {

// The event may be a late one for a session that has ended.
template <class Work>
void in_session(jvmtiEnv* jvmti, Work work) noexcept {
  const SessionSlot* const slot = slot_of(jvmti);
  const std::shared_ptr<JvmSession> session = slot != nullptr ? JvmSession::in(*slot) : nullptr;
  if (session && session->jvmti() == jvmti) base::ignoring_exceptions([&] { work(*session); });
}

void stop_recording(JvmSession& session) { static_cast<void>(session.recorder().stop()); }

// HotSpot calls environments in the order in which they were made, also one that is made while it
// does so. This makes the last one, and returns false if it cannot.
bool stop_after_other_callbacks(const JvmSession& session) {
  void* made = nullptr;
  if (session.vm()->GetEnv(&made, JVMTI_VERSION_1_1) != JNI_OK) return false;
  auto* const last = static_cast<jvmtiEnv*>(made);
  jvmtiEventCallbacks on{};
  on.VMDeath = [](jvmtiEnv* own, JNIEnv*) {
    void* first = nullptr;
    own->GetEnvironmentLocalStorage(&first);
    in_session(static_cast<jvmtiEnv*>(first), stop_recording);
  };
  return last->SetEnvironmentLocalStorage(session.jvmti()) == JVMTI_ERROR_NONE &&
         last->SetEventCallbacks(&on, sizeof on) == JVMTI_ERROR_NONE &&
         last->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, nullptr) ==
             JVMTI_ERROR_NONE;
}

void on_vm_death(JvmSession& session, JNIEnv* jni) {
  if (!session.outlasts_other_callbacks() || !stop_after_other_callbacks(session))
    return stop_recording(session);
  // The JVM has reported this thread's end already, and those callbacks run on it.
  const LocalFrame frame(jni);
  jthread current = nullptr;
  if (session.jvmti()->GetCurrentThread(&current) == JVMTI_ERROR_NONE && current != nullptr &&
      !session.virtual_threads().is_virtual(jni, current))
    session.threads().add_current(jni, current);
}

jvmtiEventCallbacks session_callbacks() {
  jvmtiEventCallbacks on{};
  on.VMStart = [](jvmtiEnv* jvmti, JNIEnv* jni) {
    in_session(jvmti, [&](JvmSession& session) { session.threads().add_current(jni, nullptr); });
  };
  on.VMInit = [](jvmtiEnv* jvmti, JNIEnv* jni, jthread) {
    in_session(jvmti, [&](JvmSession& session) { session.come_alive(jni); });
  };
  on.VMDeath = [](jvmtiEnv* jvmti, JNIEnv* jni) {
    in_session(jvmti, [&](JvmSession& session) { on_vm_death(session, jni); });
  };
  on.ThreadStart = [](jvmtiEnv* jvmti, JNIEnv* jni, jthread thread) {
    in_session(jvmti, [&](JvmSession& session) { session.threads().add_current(jni, thread); });
  };
  on.ThreadEnd = [](jvmtiEnv* jvmti, JNIEnv* jni, jthread thread) {
    in_session(jvmti, [&](JvmSession& session) { session.threads().remove_current(jni, thread); });
    GlobalRef::free_retired(jni);
  };
  on.ClassPrepare = [](jvmtiEnv* jvmti, JNIEnv* jni, jthread, jclass type) {
    in_session(jvmti, [&](JvmSession& session) {
      bind_if_context_class(jvmti, jni, type);
      if (session.source().method() == StackSource::Method::async_call_trace)
        session.source().async_call_trace().make_ids(jvmti, type);
    });
  };
  on.DynamicCodeGenerated = [](jvmtiEnv* jvmti, const char* name, const void* code, jint size) {
    const auto begin = reinterpret_cast<std::uintptr_t>(code);
    in_session(jvmti, [&](JvmSession& session) {
      session.source().stub_names().add(real_text(name), begin,
                                        begin + static_cast<std::uintptr_t>(size));
    });
  };
  // AsyncGetCallTrace refuses to work unless somebody listens to this.
  on.ClassLoad = [](jvmtiEnv*, JNIEnv*, jthread, jclass) {};
  // While somebody listens to this, the compilers keep track of inlined methods between safepoints.
  on.CompiledMethodLoad = [](jvmtiEnv*, jmethodID, jint, const void*, jint,
                             const jvmtiAddrLocationMap*, const void*) {};
  return on;
}

Status check_jvmti(jvmtiError error, const char* step) {
  if (error == JVMTI_ERROR_NONE) return {};
  return Error{ErrorCode::no_resources, std::string("the JVM refuses ") + step + " (JVMTI error " +
                                            std::to_string(error) + ")"};
}

// It does without what the JVM cannot give.
Status add_capabilities(jvmtiEnv* jvmti, jvmtiCapabilities& wanted) {
  jvmtiCapabilities possible{};
  jvmti->GetPotentialCapabilities(&possible);
  for (std::size_t i = 0; i < sizeof wanted; ++i)
    reinterpret_cast<unsigned char*>(&wanted)[i] &= reinterpret_cast<unsigned char*>(&possible)[i];
  return check_jvmti(jvmti->AddCapabilities(&wanted), "the capabilities");
}

}  // namespace

Status listen_to_jvm(jvmtiEnv* jvmti, StackSource::Method method) {
  jvmtiCapabilities wanted{};
  wanted.can_get_line_numbers = 1;
  wanted.can_generate_compiled_method_load_events = method != StackSource::Method::deferred ? 1 : 0;
  VirtualThreads::want(wanted);
  Status status = add_capabilities(jvmti, wanted);
  const jvmtiEventCallbacks callbacks = session_callbacks();
  if (status)
    status = check_jvmti(jvmti->SetEventCallbacks(&callbacks, sizeof callbacks), "the callbacks");
  const auto enable = [&](jvmtiEvent event) {
    if (status)
      status =
          check_jvmti(jvmti->SetEventNotificationMode(JVMTI_ENABLE, event, nullptr), "an event");
  };
  // ThreadEnd is enabled before ThreadStart, so a thread whose start is reported has its end
  // reported too.
  for (const jvmtiEvent event :
       {JVMTI_EVENT_VM_DEATH, JVMTI_EVENT_THREAD_END, JVMTI_EVENT_THREAD_START,
        JVMTI_EVENT_VM_START, JVMTI_EVENT_VM_INIT}) {
    enable(event);
  }
  if (wanted.can_generate_compiled_method_load_events != 0)
    enable(JVMTI_EVENT_COMPILED_METHOD_LOAD);
  return status;
}

void listen_to_stubs(jvmtiEnv* jvmti) {
  jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_DYNAMIC_CODE_GENERATED, nullptr);
  jvmti->GenerateEvents(JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
}

void listen_to_classes(jvmtiEnv* jvmti, StackSource::Method method) {
  jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_CLASS_PREPARE, nullptr);
  if (method == StackSource::Method::async_call_trace)
    jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_CLASS_LOAD, nullptr);
}

}  // namespace jfr::detail::jvm
