// The calls of <jfr/jvm.h>.
#include "jvm/c_jvm.hpp"

#include <algorithm>
#include <new>
#include <optional>

#include <jfr/jvm.h>

#include "jvm/session.hpp"
#include "os/registers.hpp"
#include "recorder/failure.hpp"
#include "sampling/request.hpp"

namespace jfr::detail::jvm {
namespace {

jvmtiError request_in_queue_of(SessionSlot& slot, std::int32_t key, const jfr_origin& origin,
                               jlong user_data) noexcept {
  jfr_status status = JFR_OK;
  const bool found = slot.threads.visit(key, [&](const JavaThread& thread) {
    status = sampling::submit_request(*thread.handle, threads::kRequestConsumer, origin, user_data);
  });
  // The recording may have ended since the caller looked.
  if (!found && slot.is_open()) return JVMTI_ERROR_INVALID_THREAD;
  return found && status == JFR_OK ? JVMTI_ERROR_NONE : JVMTI_ERROR_NOT_AVAILABLE;
}

// A virtual thread has no queue, so the request goes into the caller's.
jvmtiError request_virtual(SessionSlot& slot, JvmSession& session, JNIEnv* jni, jthread thread,
                           const jfr_origin& origin, jlong user_data) {
  const LocalFrame frame(jni);
  if (jthread current = nullptr; session.jvmti()->GetCurrentThread(&current) == JVMTI_ERROR_NONE &&
                                 jni->IsSameObject(current, thread) == JNI_TRUE) {
    return request_in_queue_of(slot, os::current_thread_id(), origin, user_data);
  }
  const Mount::Share about(new (std::nothrow) Mount);
  if (!about) return JVMTI_ERROR_NOT_AVAILABLE;
  about->thread.set(jni, thread);
  return request_in_queue_of(slot, os::current_thread_id(), origin_about(*about), user_data);
}

// False too for an object that is no Thread, and if the caller is no Java thread.
bool is_alive(const JvmSession& session, JNIEnv* jni, jthread thread) {
  if (jni == nullptr) return false;
  const LocalFrame frame(jni);
  jvmtiThreadInfo info{};
  if (session.jvmti()->GetThreadInfo(thread, &info) != JVMTI_ERROR_NONE) return false;
  const Allocated<char> name(session.jvmti(), info.name);
  // On JDK 8, GetThreadState reads freed memory if the thread ends meanwhile.
  if (!session.virtual_threads().is_virtual(jni, thread)) {
    if (const std::optional<bool> runs = session.vm_threads().runs(jni, thread)) return *runs;
  }
  jint state = 0;
  return session.jvmti()->GetThreadState(thread, &state) == JVMTI_ERROR_NONE &&
         (state & JVMTI_THREAD_STATE_ALIVE) != 0;
}

jvmtiError request_by_handle(SessionSlot& slot, jthread thread, const jfr_origin& origin,
                             jlong user_data) {
  const std::shared_ptr<JvmSession> session = JvmSession::in(slot);
  if (!session) return JVMTI_ERROR_NOT_AVAILABLE;
  JNIEnv* const jni = jni_of(session->vm());
  if (!is_alive(*session, jni, thread)) return JVMTI_ERROR_INVALID_THREAD;
  if (session->virtual_threads().is_virtual(jni, thread))
    return request_virtual(slot, *session, jni, thread, origin, user_data);
  const std::int32_t key = session->threads().key_of(jni, thread);
  return key == 0 ? JVMTI_ERROR_NOT_AVAILABLE : request_in_queue_of(slot, key, origin, user_data);
}

jvmtiError request_in(SessionSlot& slot, jthread thread, const jfr_origin& origin,
                      jlong user_data) {
  if (thread != nullptr && origin.ucontext == nullptr)
    return request_by_handle(slot, thread, origin, user_data);
  // A call to the JVM could wait for a safepoint that the suspended thread holds up.
  const std::int32_t key = thread == nullptr
                               ? os::current_thread_id()
                               : slot.threads.owner_of(os::registers_of(origin.ucontext).sp);
  return request_in_queue_of(slot, key, origin, user_data);
}

jfr_status exclude_in(SessionSlot& slot, JvmSession& session, jthread thread, bool excluded) {
  JNIEnv* const jni = jni_of(session.vm());
  if (thread != nullptr && !is_alive(session, jni, thread))
    return recorder::fail(JFR_INVALID_THREAD, "it is not a live thread");
  jfr_status status = JFR_OK;
  const bool known = slot.threads.visit(
      thread == nullptr ? os::current_thread_id() : session.threads().key_of(jni, thread),
      [&](const JavaThread& found) { status = jfr_thread_exclude(found.handle, excluded); });
  return known ? status
               : recorder::fail(JFR_INVALID_THREAD, "it is not a platform thread of the recording");
}

}  // namespace

Status open_jvm_recorder(JavaVM* vm, JvmOptions options, jfr_recorder*& recorder) {
  auto handle = std::make_unique<jfr_recorder>();
  Status opened = config::assign(JvmSession::open(vm, std::move(options)), handle->state);
  if (opened) recorder = handle.release();
  return opened;
}

}  // namespace jfr::detail::jvm

jfr_status jfr_jvm_open(JavaVM* vm, const char* options, jfr_recorder** recorder) {
  using namespace jfr::detail;
  using namespace jfr::detail::jvm;
  return recorder::for_c([&]() -> jfr::Status {
    if (recorder != nullptr) *recorder = nullptr;
    if (vm == nullptr || recorder == nullptr) return recorder::null_argument();
    jfr::Result<JvmOptions> parsed = parse_jvm_options(options == nullptr ? "" : options);
    if (!parsed) return parsed.error();
    return open_jvm_recorder(vm, *std::move(parsed), *recorder);
  });
}

jfr_thread* jfr_jvm_thread(const jfr_recorder* recorder) {
  using namespace jfr::detail;
  using namespace jfr::detail::jvm;
  jfr_thread* handle = nullptr;
  for (SessionSlot& slot : session_slots) {
    if (recorder == nullptr || slot.recorder != recorder->state.get()) continue;
    slot.threads.visit(os::current_thread_id(),
                       [&](const JavaThread& thread) { handle = thread.handle; });
  }
  return handle;
}

bool jfr_jvm_is_exact() {
  using namespace jfr::detail::jvm;
  return std::ranges::any_of(session_slots, &SessionSlot::is_open) &&
         std::ranges::all_of(session_slots, [](const SessionSlot& slot) {
           return !slot.is_open() || slot.walks_in_requests;
         });
}

const char* jfr_jvm_fallback() { return jfr::detail::jvm::JvmSession::fallback(); }

jvmtiError JNICALL jfr_jvm_request_stack_trace(jvmtiEnv* /*env*/, jthread thread, void* ucontext,
                                               jlong user_data) {
  using namespace jfr::detail;
  using namespace jfr::detail::jvm;
  const jfr_origin origin{
      .ucontext = ucontext, .caller_pc = __builtin_return_address(0), .caller_fp = nullptr};
  jvmtiError result = JVMTI_ERROR_NOT_AVAILABLE;
  for (SessionSlot& slot : session_slots) {
    if (!slot.is_open()) continue;
    const jvmtiError error = request_in(slot, thread, origin, user_data);
    if (result == JVMTI_ERROR_NOT_AVAILABLE || error == JVMTI_ERROR_NONE) result = error;
  }
  return result;
}

jfr_status jfr_jvm_exclude(jthread thread, bool excluded) {
  using namespace jfr::detail;
  using namespace jfr::detail::jvm;
  std::optional<jfr_status> result;
  for (SessionSlot& slot : session_slots) {
    const std::shared_ptr<JvmSession> session = JvmSession::in(slot);
    if (!session) continue;
    const jfr_status status = exclude_in(slot, *session, thread, excluded);
    if (!result || status != JFR_OK) result = status;
  }
  return result ? *result : recorder::fail(JFR_NOT_AVAILABLE, "this JVM is not being recorded");
}
