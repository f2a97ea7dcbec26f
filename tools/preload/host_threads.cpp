// Takes the place of the C library's functions that start a thread or block signals. A thread that
// is not followed, such as one of the recorder's, gets just what those functions do.
#include "host_threads.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <memory>
#include <new>
#include <utility>

namespace preload {
namespace {

// These are set before any thread is followed.
jfr_recorder* the_recorder = nullptr;
int sampling_signal = 0;
pid_t recorded_process = 0;
void (*stop_recorder)() = nullptr;
pthread_key_t end_key;

std::atomic<int> followed_threads = 1;

// A preloaded library's thread-local storage is static, so a signal handler may read it.
[[gnu::tls_model("initial-exec")]] thread_local bool is_followed = false;
[[gnu::tls_model("initial-exec")]] thread_local jfr_thread* own_handle = nullptr;

// The C library's function of that name. Another library may call it before our constructor runs.
template <class Function>
struct NextFunction {
  Function* get() {
    if (found == nullptr) found = reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, name));
    return found;
  }

  const char* name;
  std::atomic<Function*> found = nullptr;
};

using ChangeMask = int(int, const sigset_t*, sigset_t*);
using Body = void* (*)(void*);
constinit NextFunction<int(pthread_t*, const pthread_attr_t*, Body, void*)> next_pthread_create{
    "pthread_create"};
constinit NextFunction<ChangeMask> next_pthread_sigmask{"pthread_sigmask"};
constinit NextFunction<ChangeMask> next_sigprocmask{"sigprocmask"};

// dlsym is not signal-safe, and the functions that block signals are.
[[gnu::constructor]] void find_next_functions() {
  next_pthread_sigmask.get();
  next_sigprocmask.get();
}

// A forked child has the parent's variables, but none of the recorder's threads.
bool is_recorded_process() { return ::getpid() == recorded_process; }

void on_thread_end(void* /*value*/) {
  if (!is_recorded_process()) return;
  detach_this_thread();
  if (--followed_threads == 0) stop_recorder();
}

void follow_this_thread() {
  sigset_t sampling;
  ::sigemptyset(&sampling);
  ::sigaddset(&sampling, sampling_signal);
  next_pthread_sigmask.get()(SIG_UNBLOCK, &sampling, nullptr);
  own_handle = jfr_thread_attach(the_recorder);
  ::pthread_setspecific(end_key, &end_key);  // any value but null has its destructor run
  is_followed = true;
}

struct Start {
  Body body;
  void* argument;
};

void* run_followed(void* allocated) {
  const Start start = *std::unique_ptr<Start>(static_cast<Start*>(allocated));
  follow_this_thread();
  return start.body(start.argument);
}

int change_mask(ChangeMask* change, int how, const sigset_t* mask, sigset_t* before) {
  if (!is_followed || mask == nullptr || how == SIG_UNBLOCK) return change(how, mask, before);
  sigset_t without_ours = *mask;
  ::sigdelset(&without_ours, sampling_signal);
  return change(how, &without_ours, before);
}

}  // namespace

void follow_threads(jfr_recorder* recorder, int signal, void (*stop)()) {
  if (::pthread_key_create(&end_key, on_thread_end) != 0) return;
  the_recorder = recorder;
  sampling_signal = signal;
  recorded_process = ::getpid();
  stop_recorder = stop;
  follow_this_thread();
}

void detach_this_thread() { jfr_thread_detach(std::exchange(own_handle, nullptr)); }

}  // namespace preload

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved

extern "C" int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                              void* (*body)(void*), void* argument) {
  auto* const create = preload::next_pthread_create.get();
  auto* const start = preload::is_followed && preload::is_recorded_process()
                          ? new (std::nothrow) preload::Start{body, argument}
                          : nullptr;
  if (start == nullptr) return create(thread, attributes, body, argument);
  ++preload::followed_threads;
  const int failure = create(thread, attributes, preload::run_followed, start);
  if (failure == 0) return 0;
  --preload::followed_threads;
  delete start;
  return failure;
}

extern "C" int pthread_sigmask(int how, const sigset_t* mask, sigset_t* before) {
  return preload::change_mask(preload::next_pthread_sigmask.get(), how, mask, before);
}

extern "C" int sigprocmask(int how, const sigset_t* mask, sigset_t* before) {
  return preload::change_mask(preload::next_sigprocmask.get(), how, mask, before);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
