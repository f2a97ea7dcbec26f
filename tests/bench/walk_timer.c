/* A second agent, which times a profiler's walks. At each tick of the main thread's CPU clock it
 * asks for one from a signal handler, so the caches are as cold as in a real profile. Its option is
 * the path of libjfr's agent. Without one it calls the handler of SIGPROF, which is
 * async-profiler's. At the end it prints each time in nanoseconds. */
#include <dlfcn.h>
#include <jvmti.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { kMostWalks = 100000, kPeriodNanos = 1000000, kNanosPerSecond = 1000000000 };

static jvmtiError (*request)(jvmtiEnv*, jthread, void*, jlong);
static long nanos[kMostWalks];
static volatile int walks;

static long now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * kNanosPerSecond + time.tv_nsec;
}

static void time_a_request(int signal, siginfo_t* info, void* ucontext) {
  (void)signal, (void)info;
  const long start = now();
  if (request(NULL, NULL, ucontext, 0) == JVMTI_ERROR_NONE && walks < kMostWalks)
    nanos[walks++] = now() - start;
}

static void time_the_peer(int signal, siginfo_t* info, void* ucontext) {
  (void)signal;
  struct sigaction peer;
  if (sigaction(SIGPROF, NULL, &peer) != 0 || (peer.sa_flags & SA_SIGINFO) == 0) return;
  const long start = now();
  peer.sa_sigaction(SIGPROF, info, ucontext);
  if (walks < kMostWalks) nanos[walks++] = now() - start;
}

/* NOLINTBEGIN(readability-identifier-naming): JVMTI's names */

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options, void* reserved) {
  (void)vm, (void)reserved;
  struct sigaction action = {.sa_sigaction = time_the_peer, .sa_flags = SA_SIGINFO | SA_RESTART};
  if (options != NULL) {
    *(void**)&request =
        dlsym(dlopen(options, RTLD_LAZY | RTLD_NOLOAD), "jfr_jvm_request_stack_trace");
    if (request == NULL) return JNI_ERR;
    action.sa_sigaction = time_a_request;
  }
  struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGURG};
  event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
  const struct itimerspec period = {{0, kPeriodNanos}, {0, kPeriodNanos}};
  timer_t timer = NULL;
  if (sigaction(SIGURG, &action, NULL) != 0 ||
      timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0) {
    return JNI_ERR;
  }
  return timer_settime(timer, 0, &period, NULL);
}

JNIEXPORT void JNICALL Agent_OnUnload(JavaVM* vm) {
  (void)vm;
  for (int i = 0; i < walks; ++i) printf("%ld\n", nanos[i]);
  (void)fflush(stdout);
}

/* NOLINTEND(readability-identifier-naming) */
