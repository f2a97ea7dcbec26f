/* An agent written against OpenJDK's draft: it knows jvmti.h, and nothing of libjfr. Probe.java
 * drives it. */
#include <jvmti.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(readability-identifier-naming, performance-no-int-to-ptr): JNI's names and handles */

typedef jvmtiError(JNICALL* Request)(jvmtiEnv*, jthread, void*, jlong);
typedef jvmtiError(JNICALL* Initialize)(jvmtiEnv*);

static jvmtiEnv* jvmti;
static Request request;
static jint at_vm_init = -1;
static jint refused_at_thread_start;

/* One signal is under way at a time. */
static jlong signal_data;
static jint signal_result;
static void* held_context;
static sem_t arrived;
static sem_t released;

static void wait_for(sem_t* semaphore) {
  while (sem_wait(semaphore) != 0) {
  }
}

static void request_in_handler(int signal, siginfo_t* info, void* ucontext) {
  (void)signal, (void)info;
  signal_result = (jint)request(jvmti, NULL, ucontext, signal_data);
  sem_post(&arrived);
}

static void stay_in_handler(int signal, siginfo_t* info, void* ucontext) {
  (void)signal, (void)info;
  held_context = ucontext;
  sem_post(&arrived);
  wait_for(&released);
}

static void handle(int signal, void (*handler)(int, siginfo_t*, void*)) {
  const struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_RESTART};
  sigaction(signal, &action, NULL);
}

static void release(void* memory) { (*jvmti)->Deallocate(jvmti, memory); }

static Initialize find_functions(void) {
  Initialize initialize = NULL;
  jint count = 0;
  jvmtiExtensionFunctionInfo* all = NULL;
  (*jvmti)->GetExtensionFunctions(jvmti, &count, &all);
  for (jvmtiExtensionFunctionInfo* each = all; each != all + count; ++each) {
    void (*const function)(void) = (void (*)(void))each->func;
    if (strcmp(each->id, "com.sun.hotspot.functions.RequestStackTrace") == 0 &&
        each->param_count == 3)
      request = (Request)function;
    if (strcmp(each->id, "com.sun.hotspot.functions.InitializeRequestStackTrace") == 0)
      initialize = (Initialize)function;
    for (jint i = 0; i < each->param_count; ++i) release(each->params[i].name);
    release(each->id), release(each->short_description), release(each->params),
        release(each->errors);
  }
  release(all);
  return initialize;
}

static void JNICALL on_vm_init(jvmtiEnv* env, JNIEnv* jni, jthread thread) {
  (void)jni, (void)thread;
  at_vm_init = (jint)request(env, NULL, NULL, 1000);
}

static void JNICALL on_thread_start(jvmtiEnv* env, JNIEnv* jni, jthread thread) {
  (void)jni;
  jvmtiThreadInfo info;
  if ((*env)->GetThreadInfo(env, thread, &info) != JVMTI_ERROR_NONE) return;
  if (strcmp(info.name, "newborn") == 0)
    refused_at_thread_start = (jint)request(env, NULL, NULL, 1001);
  release(info.name);
}

/* libjfr's agent has heard of it before. */
static void JNICALL on_vm_death(jvmtiEnv* env, JNIEnv* jni) {
  (void)jni;
  struct sigaction sampling;
  sigaction(SIGSTKFLT, NULL, &sampling);
  if (sampling.sa_handler != SIG_DFL || request(env, NULL, NULL, 0) != JVMTI_ERROR_NOT_AVAILABLE)
    _Exit(4);
}

/* With the option "initialize" it makes the optional call. */
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options, void* reserved) {
  (void)reserved;
  if ((*vm)->GetEnv(vm, (void**)&jvmti, JVMTI_VERSION_1_2) != JNI_OK) return JNI_ERR;
  const Initialize initialize = find_functions();
  if (request == NULL || initialize == NULL) return JNI_ERR;
  if (options != NULL && strcmp(options, "initialize") == 0 &&
      initialize(jvmti) != JVMTI_ERROR_NONE)
    return JNI_ERR;
  const jvmtiCapabilities capabilities = {.can_redefine_classes = 1};
  const jvmtiEventCallbacks callbacks = {
      .VMInit = on_vm_init, .VMDeath = on_vm_death, .ThreadStart = on_thread_start};
  (*jvmti)->AddCapabilities(jvmti, &capabilities);
  (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
  (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, NULL);
  (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_THREAD_START, NULL);
  (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, NULL);
  sem_init(&arrived, 0, 0);
  sem_init(&released, 0, 0);
  handle(SIGURG, request_in_handler);
  handle(SIGPWR, stay_in_handler);
  return JNI_OK;
}

JNIEXPORT jint JNICALL Java_Probe_request(JNIEnv* jni, jclass type, jobject thread, jlong data) {
  (void)jni, (void)type;
  return (jint)request(jvmti, thread, NULL, data);
}

JNIEXPORT jint JNICALL Java_Probe_resultAtStart(JNIEnv* jni, jclass type, jboolean of_vm) {
  (void)jni, (void)type;
  return of_vm ? at_vm_init : refused_at_thread_start;
}

JNIEXPORT jlong JNICALL Java_Probe_self(JNIEnv* jni, jclass type) {
  (void)jni, (void)type;
  return (jlong)pthread_self();
}

JNIEXPORT jint JNICALL Java_Probe_requestBySignal(JNIEnv* jni, jclass type, jlong target,
                                                  jlong data) {
  (void)jni, (void)type;
  signal_data = data;
  pthread_kill((pthread_t)target, SIGURG);
  wait_for(&arrived);
  return signal_result;
}

JNIEXPORT jint JNICALL Java_Probe_requestSuspended(JNIEnv* jni, jclass type, jthread thread,
                                                   jlong target, jlong data) {
  (void)jni, (void)type;
  pthread_kill((pthread_t)target, SIGPWR);
  wait_for(&arrived);
  const jvmtiError result = request(jvmti, thread, held_context, data);
  sem_post(&released);
  return (jint)result;
}

static void* request_as_stranger(void* result) {
  *(jint*)result = (jint)request(jvmti, NULL, NULL, 0);
  return NULL;
}

JNIEXPORT jint JNICALL Java_Probe_requestFromNativeThread(JNIEnv* jni, jclass type) {
  (void)jni, (void)type;
  jint result = -1;
  pthread_t thread = 0;
  if (pthread_create(&thread, NULL, request_as_stranger, &result) == 0) pthread_join(thread, NULL);
  return result;
}

JNIEXPORT jint JNICALL Java_Probe_redefine(JNIEnv* jni, jclass type, jclass target,
                                           jbyteArray code) {
  (void)type;
  jbyte* const bytes = (*jni)->GetByteArrayElements(jni, code, NULL);
  const jvmtiClassDefinition definition = {target, (*jni)->GetArrayLength(jni, code),
                                           (unsigned char*)bytes};
  const jvmtiError result = (*jvmti)->RedefineClasses(jvmti, 1, &definition);
  (*jni)->ReleaseByteArrayElements(jni, code, bytes, JNI_ABORT);
  return (jint)result;
}

/* NOLINTEND(readability-identifier-naming, performance-no-int-to-ptr) */
