#include "runtime/rig.hpp"

#include <malloc.h>

#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <stdexcept>

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
extern "C" [[gnu::weak]] std::size_t __sanitizer_get_current_allocated_bytes();

// musl does not tell how much memory is in use, so it is counted here.
#ifndef __GLIBC__
static std::atomic<std::size_t> allocated_bytes;

void* operator new(std::size_t size, std::align_val_t alignment) {
  void* const memory = ::memalign(static_cast<std::size_t>(alignment), size);
  if (memory == nullptr) throw std::bad_alloc();
  allocated_bytes += ::malloc_usable_size(memory);
  return memory;
}
void* operator new(std::size_t size) {
  return operator new(size, std::align_val_t{__STDCPP_DEFAULT_NEW_ALIGNMENT__});
}
void operator delete(void* memory) noexcept {
  allocated_bytes -= ::malloc_usable_size(memory);
  std::free(memory);
}
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
  operator delete(memory);
}
#endif

namespace test {

Rig::Rig(const std::string& options)
    : recorder(must(jfr::Recorder::open("filename=" + scratch.path("r.jfr") +
                                        ",log=" + scratch.path("log") + "," + options))),
      tick(must(recorder.declare<fixture::Tick>())) {}

void Rig::finish() const {
  must(recorder.stop());
  output_of(scratch, std::string(kValidate) + "r.jfr");
}

std::string Rig::messages() const { return scratch.run("cat log").out; }

std::vector<Json> Rig::events(const std::string& type) const {
  finish();
  return our_events(scratch, "r.jfr", type);
}

std::int64_t Rig::count(const std::string& type) const {
  finish();
  return count_by_type(scratch, "jfrdump", "r.jfr")[type];
}

void must(jfr_status status) {
  if (status != JFR_OK)
    throw std::runtime_error("status " + std::to_string(status) + ": " + jfr_last_error());
}

void ScriptedWalker::install(const jfr::Recorder& recorder) {
  static constexpr auto kOf = [](void* context) { return static_cast<ScriptedWalker*>(context); };
  jfr_walker walker{};
  walker.context = this;
  walker.capture = [](void* context, void*, const jfr_origin*, jfr_capture* capture) {
    ScriptedWalker& self = *kOf(context);
    ++self.captures;
    if (self.in_capture) self.in_capture();
    capture->flags = self.flags;
    for (std::string& name : self.frames) {
      if (capture->count < capture->capacity) capture->frames[capture->count++] = {7, name.data()};
    }
  };
  walker.resolve = [](void* context, void*, jfr_capture* capture, jfr_walk* walk) {
    if (kOf(context)->in_resolve) kOf(context)->in_resolve();
    for (const jfr_raw_frame& raw : std::span(capture->frames, capture->count)) {
      const jfr_frame frame{"demo.App",
                            static_cast<const char*>(raw.method),
                            nullptr,
                            nullptr,
                            raw.position,
                            0,
                            0,
                            JFR_FRAME_COMPILED};
      if (!jfr_walk_frame(walk, &frame, std::string_view(frame.method).starts_with("hidden")))
        break;
    }
  };
  walker.attach = [](void* context) { return ++kOf(context)->attached, context; };
  walker.release = [](void* context, void*) { --kOf(context)->attached; };
  must(jfr_recorder_set_walker(recorder.handle(), &walker));
}

void Turnstile::pass() {
  if (!closed_) return;
  ++waiting_;
  wait_for([&] { return !closed_; });
  --waiting_;
}

void Turnstile::wait_until_somebody_waits() const {
  wait_for([&] { return waiting_ > 0; });
}

Handler::Handler(void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action{};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  ::sigaction(SIGURG, &action, nullptr);
}

Handler::~Handler() { static_cast<void>(std::signal(SIGURG, SIG_DFL)); }

void wait_for(const std::function<bool()>& condition) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > end) throw std::runtime_error("it did not happen");
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
}

void burn_cpu(std::chrono::nanoseconds time) {
  const auto used = [] {
    timespec now{};
    static_cast<void>(::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now));
    return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
  };
  std::atomic<int> turns = 0;
  for (const auto end = used() + time; used() < end;) {
    for (int i = 0; i < 5000; ++i) ++turns;
  }
}

std::vector<std::string> threads_named(const std::string& name) {
  std::vector<std::string> found;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::ifstream file(task.path() / "comm");
    if (std::string each; file >> each && each == name) found.push_back(task.path());
  }
  return found;
}

std::size_t heap_in_use() {
  if (__sanitizer_get_current_allocated_bytes != nullptr)
    return __sanitizer_get_current_allocated_bytes();
#ifdef __GLIBC__
  const auto heap = ::mallinfo2();
  return heap.uordblks + heap.hblkhd;
#else
  return allocated_bytes;
#endif
}

double sampled_millis(const std::vector<Json>& samples) {
  return static_cast<double>(sum_of(samples, "samplingPeriod")) / 1e6;
}

std::uint64_t all_losses(const jfr::Recorder& recorder) {
  std::uint64_t lost = 0;
  for (int cause = 0; cause <= JFR_LOSS_THREAD_REFUSED; ++cause)
    lost += recorder.lost(static_cast<jfr_loss>(cause));
  return lost;
}

}  // namespace test
