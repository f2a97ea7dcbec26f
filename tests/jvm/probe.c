/* An agent written against OpenJDK's draft: it knows jvmti.h, and nothing of libjfr. Probe.java
 * drives it. */
#include <jvmti.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

/* NOLINTBEGIN(readability-identifier-naming, performance-no-int-to-ptr): JNI's names and handles */

typedef jvmtiError(JNICALL* Request)(jvmtiEnv*, jthread, void*, jlong);
typedef jvmtiError(JNICALL* Initialize)(jvmtiEnv*);

static jvmtiEnv* jvmti;
static Request request;
static Request request_by_later_id;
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
  signal_result = (jint)request_by_later_id(jvmti, NULL, ucontext, signal_data);
  sem_post(&arrived);
}

static void stay_in_handler(int signal, siginfo_t* info, void* ucontext) {
  (void)signal, (void)info;
  held_context = ucontext;
  sem_post(&arrived);
  wait_for(&released);
}

static void handle(int signal, void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_RESTART};
  sigfillset(&action.sa_mask); /* as some agents do, so a fault in the handler would be fatal */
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
    if (strcmp(each->id, "com.sun.hotspot.functions.RequestJFRStackTrace") == 0 &&
        each->param_count == 3)
      request_by_later_id = (Request)function;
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
  /* Release 0.1.0 lacks the later id, and the soak must be able to show that it crashes. */
  if (options == NULL && request_by_later_id == NULL) request_by_later_id = request;
  if (request == NULL || request_by_later_id == NULL || initialize == NULL) return JNI_ERR;
  if (options != NULL && strcmp(options, "initialize") == 0 &&
      initialize(jvmti) != JVMTI_ERROR_NONE)
    return JNI_ERR;
  const jvmtiCapabilities capabilities = {.can_redefine_classes = 1, .can_retransform_classes = 1};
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

JNIEXPORT jint JNICALL Java_Probe_retransform(JNIEnv* jni, jclass type, jclass target) {
  (void)jni, (void)type;
  return (jint)(*jvmti)->RetransformClasses(jvmti, 1, &target);
}

enum { kRealWords = 600, kMadeUpWords = 1024 };

/* A word of the real stack, such as a return address or a frame pointer; or one near it; or an
 * address in the real or the made-up stack; or noise. */
static uintptr_t garbage(unsigned* seed, const volatile uintptr_t* real, const uintptr_t* made_up) {
  const uintptr_t noise = (uintptr_t)rand_r(seed);
  const uintptr_t word = real[noise % kRealWords];
  switch (rand_r(seed) % 8) {
    case 0:
      return noise << (rand_r(seed) % 40);
    case 1:
      return (uintptr_t)(real + noise % kRealWords);
    case 2:
    case 3:
      return (uintptr_t)(made_up + noise % kMadeUpWords);
    case 4:
      return word + (uintptr_t)(rand_r(seed) % 4096) - 2048;
    default:
      return word;
  }
}

JNIEXPORT jint JNICALL Java_Probe_requestWithGarbage(JNIEnv* jni, jclass type, jint seed,
                                                     jint count) {
  (void)jni, (void)type;
  unsigned state = (unsigned)seed;
  const volatile uintptr_t* const real = __builtin_frame_address(0);
  uintptr_t made_up[kMadeUpWords];
  for (int i = 0; i < kMadeUpWords; ++i) made_up[i] = garbage(&state, real, made_up);
  jint refused = 0;
  for (jint i = 0; i < count; ++i) {
    ucontext_t context = {0};
    uintptr_t* const registers = (uintptr_t*)&context.uc_mcontext;
    for (size_t each = 0; each < 34; ++each) registers[each] = garbage(&state, real, made_up);
    refused += request(jvmti, NULL, &context, 50) != JVMTI_ERROR_NONE;
  }
  return refused;
}

/* Pretends that the calling Java method has pushed kPushedWords, one of which is a stale copy of a
 * return address. It makes a request for each such address and place, on a copy of the stack. */
JNIEXPORT jint JNICALL Java_Probe_requestWithStaleAddresses(JNIEnv* jni, jclass type,
                                                            jboolean asks) {
  (void)jni, (void)type;
  if (!asks) return 0; /* only to have the JVM compile the wrapper */
  enum { kPushedWords = 64, kFp = 10, kSp = 15, kPc = 16, kCodeCacheSize = 1 << 28 };
  const uintptr_t* const wrapper = *(const uintptr_t* const*)__builtin_frame_address(0);
  const uintptr_t pc = wrapper[1];
  uintptr_t stack[kPushedWords + kRealWords] __attribute__((aligned(16))) = {0};
  uintptr_t* const copy = stack + kPushedWords;
  for (int i = 0; i < kRealWords; ++i) copy[i] = wrapper[2 + i];
  ucontext_t context = {0};
  uintptr_t* const registers = (uintptr_t*)&context.uc_mcontext;
  registers[kFp] = wrapper[0];
  registers[kSp] = (uintptr_t)stack;
  registers[kPc] = pc;

  jint refused = 0;
  for (int word = 0; word < kRealWords; ++word) {
    int first = 0;
    while (copy[first] != copy[word]) ++first;
    if (first < word || copy[word] - pc + kCodeCacheSize > 2 * (uintptr_t)kCodeCacheSize) continue;
    for (int place = kPushedWords / 2 + 1; place < kPushedWords; place += 2) {
      stack[place] = copy[word];
      refused += request(jvmti, NULL, &context, 70) != JVMTI_ERROR_NONE;
      stack[place] = 0;
    }
  }
  return refused;
}

#ifdef JNI_VERSION_10 /* older headers lack the event */

static jlong allocation_data;

static void JNICALL on_allocation(jvmtiEnv* env, JNIEnv* jni, jthread thread, jobject object,
                                  jclass type, jlong size) {
  (void)jni, (void)thread, (void)object, (void)type, (void)size;
  request(env, NULL, NULL, allocation_data);
}

JNIEXPORT jint JNICALL Java_Probe_requestAtAllocations(JNIEnv* jni, jclass type, jlong data) {
  (void)jni, (void)type;
  allocation_data = data;
  const jvmtiCapabilities capabilities = {.can_generate_sampled_object_alloc_events = 1};
  const jvmtiEventCallbacks callbacks = {.SampledObjectAlloc = on_allocation};
  (*jvmti)->AddCapabilities(jvmti, &capabilities);
  (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
  return (jint)(*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE,
                                                  JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, NULL);
}

#endif

/* NOLINTEND(readability-identifier-naming, performance-no-int-to-ptr) */
