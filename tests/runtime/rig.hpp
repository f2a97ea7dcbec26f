// What the tests of the runtime share. They read their recordings through other programs, so they
// run in builds that have no reader.
#pragma once

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include <jfr/recorder.hpp>
#include <jfr/walker.h>

#include "runtime_events.hpp"
#include "support/checks.hpp"
#include "support/read_back.hpp"

#define JFR_NEEDS_LIBC_TABLES()                                                           \
  do {                                                                                    \
    if (!::test::kLibcHasUnwindTables) GTEST_SKIP() << "needs a libc with unwind tables"; \
  } while (false)

namespace test {

/// musl has neither those nor frame pointers, so a stack ends at its first frame there, flagged.
#ifdef __GLIBC__
inline constexpr bool kLibcHasUnwindTables = true;
#else
inline constexpr bool kLibcHasUnwindTables = false;
#endif

inline constexpr const char* kRequestsOn = "jdk.StackTraceRequest#enabled=true";

/// Of our test types, test.Rich has an array, which older readers cannot show.
inline constexpr const char* kValidate = "jfrdump validate --strict --allow array-field ";

/// A recorder that writes r.jfr in a scratch folder.
struct Rig {
  explicit Rig(const std::string& options = "");

  /// Each of these stops the recorder first.
  std::vector<Json> events(const std::string& type) const;
  std::int64_t count(const std::string& type) const;
  /// The file must be valid, without a warning.
  void finish() const;
  /// What the recorder has told its user so far.
  std::string messages() const;

  Scratch scratch;
  jfr::Recorder recorder;
  jfr::EventType<fixture::Tick> tick;
};

void must(jfr_status status);

/// Its stacks are made of `frames`. A name that starts with "hidden" is hidden.
struct ScriptedWalker {
  void install(const jfr::Recorder& recorder);

  std::vector<std::string> frames = {"leaf", "root"};
  std::uint32_t flags = 0;
  std::function<void()> in_capture;
  std::function<void()> in_resolve;
  std::atomic<int> captures = 0;
  std::atomic<int> attached = 0;  ///< Less those released.
};

/// Keeps a callback on one of the recorder's threads waiting.
class Turnstile {
 public:
  void close() { closed_ = true; }
  void pass();
  void wait_until_somebody_waits() const;
  void open() { closed_ = false; }

 private:
  std::atomic<bool> closed_ = false;
  std::atomic<int> waiting_ = 0;
};

/// Handles SIGURG while it lasts.
class Handler {
 public:
  explicit Handler(void (*handler)(int, siginfo_t*, void*));
  Handler(const Handler&) = delete;
  Handler& operator=(const Handler&) = delete;
  Handler(Handler&&) = delete;
  Handler& operator=(Handler&&) = delete;
  ~Handler();
};

/// It throws after a minute.
void wait_for(const std::function<bool()>& condition);
void burn_cpu(std::chrono::nanoseconds time);
/// The folders under /proc of this process's threads that have that name.
std::vector<std::string> threads_named(const std::string& name);
std::size_t heap_in_use();
/// The CPU time that these jdk.CPUTimeSample events stand for.
double sampled_millis(const std::vector<Json>& samples);
std::uint64_t all_losses(const jfr::Recorder& recorder);

}  // namespace test
