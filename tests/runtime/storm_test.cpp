// Everything at once, under signals. These matter most under ThreadSanitizer.
#include <fstream>
#include <mutex>

#include "runtime/child.hpp"
#include "runtime/rig.hpp"
#include "support/peers.hpp"

namespace test {
namespace {

// Threads that take signals from the start of `body` to its end.
class Storm {
 public:
  Storm(int threads, const std::function<void()>& body) {
    for (int i = 0; i < threads; ++i) {
      workers_.emplace_back([this, body] {
        body();
        ++finished_;
        wait_for([&] { return calm_.load(); });  // its id must stay good
      });
    }
    sender_ = std::jthread([this] {
      while (finished_ < workers_.size()) {
        for (std::jthread& worker : workers_) ::pthread_kill(worker.native_handle(), SIGURG);
        std::this_thread::sleep_for(std::chrono::microseconds(20));
      }
      calm_ = true;
    });
  }

 private:
  std::atomic<std::size_t> finished_ = 0;
  std::atomic<bool> calm_ = false;
  std::vector<std::jthread> workers_;
  std::jthread sender_;
};

thread_local std::atomic<jfr_thread*> stormy_thread;
std::atomic<std::int64_t> tries_in_handlers;
std::atomic<std::int64_t> accepted_requests;
jfr::EventType<fixture::Rich> stormy_type;

TEST(Storm, EveryEventOfEightThreadsIsWrittenOrCounted) {
  JFR_NEEDS_JDK(jdk, 25);
  constexpr std::int64_t kLeast = 20'000;
  const Rig rig("maxchunksize=32k,threadbuffersize=64k,memorysize=64k");
  stormy_type = must(rig.recorder.declare<fixture::Rich>());
  tries_in_handlers = 0;
  std::atomic<std::int64_t> tries = 0;
  const Handler handler([](int, siginfo_t*, void*) {
    if (stormy_thread == nullptr) return;
    ++tries_in_handlers;
    jfr::emit(stormy_thread.load(), stormy_type,
              {.event_thread = jfr::kThisThread, .tag = jfr::carry(jfr::jdk::Symbol{"handler"})});
  });
  Storm(8, [&] {  // NOLINT(bugprone-unused-raii): it runs to its end here
    const jfr::Producer producer = must(rig.recorder.attach());
    stormy_thread = producer.handle();
    std::int64_t number = 0;
    for (; number < kLeast || tries_in_handlers < 3000; ++number) {
      if (number % 5000 == 0)
        producer.emit_blocking(rig.tick, {.number = number});
      else
        producer.emit(rig.tick, {.number = number});
    }
    stormy_thread = nullptr;
    tries += number;
  });

  const std::int64_t lost = sum_of(rig.events("libjfr.EventsLost"), "lostEvents");
  EXPECT_EQ(static_cast<std::uint64_t>(lost), all_losses(rig.recorder));
  Counts counts = count_by_type(rig.scratch, jdk.jfr(), "r.jfr");
  EXPECT_EQ(counts["test.Tick"] + counts["test.Rich"] + lost, tries + tries_in_handlers);
  EXPECT_EQ(counts, count_by_type(rig.scratch, "jfrdump", "r.jfr"));
  // The summary only hops over the records.
  const auto expect_all = [&](Reading reading) {
    EXPECT_EQ(reading.error, "");
    for (const char* type : {"test.Tick", "test.Rich"})
      EXPECT_EQ(reading.types[type].count, static_cast<std::uint64_t>(counts[type]));
  };
  expect_all(read_with_jdk(jdk, {rig.scratch.path("r.jfr")}).at(0));
  if (has_jmc()) expect_all(read_with_jmc(jdk, {rig.scratch.path("r.jfr")}).at(0));
}

void request_and_count(void* ucontext) {
  if (jfr_request_stack_trace(stormy_thread, ucontext, 0) == JFR_OK) ++accepted_requests;
}

// Its handle may outlive the recorder, as a host's threads do.
void request_for_a_while(jfr_thread* handle, int requests) {
  stormy_thread = handle;
  for (int i = 0; i < requests; ++i) {
    request_and_count(nullptr);
    if (i % 4 == 0) std::this_thread::sleep_for(std::chrono::microseconds(1));
  }
  stormy_thread = nullptr;
  jfr_thread_detach(handle);
}

TEST(Storm, RequestsBalanceWhileEventsToggleThreadsEndAndRecordersClose) {
  // The kernel discards a pending signal when it is ignored for a moment, and the sampler relies on
  // that when it stops. qemu keeps one that it has already caught, which would end the process.
  if (is_emulated()) static_cast<void>(std::signal(SIGSTKFLT, SIG_IGN));
  const Scratch scratch;
  std::ofstream file(scratch.path("r.jfr"), std::ios::binary);
  ScriptedWalker walker;
  std::mutex mutex;
  jfr_recorder* open = nullptr;
  const auto attach = [&] {
    const std::lock_guard lock(mutex);
    return jfr_thread_attach(open);
  };
  std::atomic<bool> done = false;
  accepted_requests = 0;
  const Handler handler([](int, siginfo_t*, void* ucontext) { request_and_count(ucontext); });
  {
    const Storm storm(2, [&] {
      while (!done) request_for_a_while(attach(), 12);
    });
    for (int round = 0; round < 2000; ++round) {
      std::optional<jfr::Recorder> recorder =
          must(jfr::Recorder::open(std::string("settings=none,") + kRequestsOn, [&](auto chunk) {
            file.write(reinterpret_cast<const char*>(chunk.data()), std::ssize(chunk));
            return jfr::Status();
          }));
      walker.install(*recorder);
      std::unique_lock lock(mutex);
      open = recorder->handle();
      lock.unlock();
      const std::jthread brief([&] { request_for_a_while(attach(), 8); });
      must(recorder->configure(round % 2 == 0 ? "StackTraceRequest#enabled=false" : "cpu=100us"));
      must(recorder->configure(round % 2 == 0 ? kRequestsOn : "cpu=off"));
      lock.lock();
      open = nullptr;
      lock.unlock();
      recorder.reset();
    }
    done = true;
  }
  file.close();
  const std::int64_t lost =
      sum_of(our_events(scratch, "r.jfr", "jdk.StackTraceRequestsLost"), "lostRequests");
  EXPECT_EQ(count_by_type(scratch, "jfrdump", "r.jfr")["jdk.StackTraceRequest"] + lost,
            accepted_requests);
  EXPECT_GT(accepted_requests, 2000);
  EXPECT_EQ(walker.attached, 0);
}

}  // namespace
}  // namespace test
