/* A program that profiles itself from a timer signal of its own, and spends its time 75 to 25 in
 * two functions. Usage: profile_self OUT.jfr */
#define _XOPEN_SOURCE 700 /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

#include <jfr/native.h>

enum { kSamples = 1500 };

static jfr_thread* self;
static volatile sig_atomic_t samples;
static volatile unsigned long sink;

static void on_timer(int signal, siginfo_t* info, void* ucontext) {
  (void)signal, (void)info;
  jfr_request_stack_trace(self, ucontext, samples++);
}

static __attribute__((noinline)) unsigned long heavy(unsigned long x, unsigned long steps) {
  for (unsigned long i = 0; i < 3 * steps; ++i) x = (x ^ x >> 7) * 0x9E3779B97F4A7C15UL;
  return x;
}

static __attribute__((noinline)) unsigned long light(unsigned long x, unsigned long steps) {
  for (unsigned long i = 0; i < steps; ++i) x = (x ^ x >> 7) * 0x9E3779B97F4A7C15UL;
  return x;
}

/* Rounds of one length could fall into step with the timer, which would favour one function. */
static __attribute__((noinline)) void work(void) {
  while (samples < kSamples) {
    const unsigned long steps = 5000 + sink % 10000;
    sink = light(heavy(sink + 1, steps), steps);
  }
}

static int fail(void) {
  (void)fprintf(stderr, "%s\n", jfr_last_error());
  return 1;
}

int main(int argc, char** argv) {
  char options[4096];
  (void)snprintf(options, sizeof options, "filename='%s',jdk.StackTraceRequest#enabled=true",
                 argc > 1 ? argv[1] : "self.jfr");
  jfr_recorder* recorder = NULL;
  if (jfr_recorder_open(options, &recorder) != JFR_OK || jfr_native_install(recorder) != JFR_OK)
    return fail();
  self = jfr_thread_attach(recorder);
  if (self == NULL) return fail();

  /* With cpu=1ms in the options, the recorder would do this part by itself, for every thread. */
  const struct sigaction action = {.sa_sigaction = on_timer, .sa_flags = SA_SIGINFO | SA_RESTART};
  const struct itimerval every_millisecond = {{0, 1000}, {0, 1000}};
  const struct itimerval never = {{0, 0}, {0, 0}};
  sigaction(SIGPROF, &action, NULL);
  setitimer(ITIMER_PROF, &every_millisecond, NULL);
  work();
  setitimer(ITIMER_PROF, &never, NULL);

  jfr_thread_detach(self);
  return jfr_recorder_close(recorder) == JFR_OK ? 0 : fail();
}
