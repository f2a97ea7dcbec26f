// A recorder and its samplers do no harm to the program that they run in.
#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <latch>

#include "runtime/child.hpp"
#include "runtime/plugin.hpp"
#include "runtime/rig.hpp"

namespace test {
namespace {

using std::chrono::milliseconds;

// Memory for each thread's rings and queue, and for the rest, as the manual gives it.
constexpr std::size_t kPerThread = std::size_t{384 + 64} << 10;
constexpr std::size_t kBacklog = std::size_t{16} << 20;
constexpr std::size_t kRest = std::size_t{2} << 20;

class Exec : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(With, Exec,
                         testing::Values("cpu=10ms", "cpu=1ms", "cpu=100us", "wall=1ms"));

TEST_P(Exec, LeavesNoSignalToKillTheNewProgram) {
  if (is_emulated()) GTEST_SKIP() << "needs the kernel's own exec, which qemu wraps";
  const Scratch scratch;
  for (int round = 0; round < 40; ++round) {
    in_child([&] {
      const jfr::Recorder recorder =
          must(jfr::Recorder::open("filename=" + scratch.path("r.jfr") + "," + GetParam()));
      const jfr::Producer producer = must(recorder.attach());
      burn_cpu(milliseconds(round % 11));
      ::execl("/bin/true", "true", nullptr);
      FAIL() << "exec failed";
    });
  }
}

TEST(Host, ASeccompFilterThatKillsForPerfEventsLeavesTheTimer) {
  if (is_emulated()) GTEST_SKIP() << "needs seccomp, which qemu lacks";
  in_child([] {
    forbid_system_call(SYS_perf_event_open);
    const Rig rig("cpu=200us");
    const jfr::Producer producer = must(rig.recorder.attach());
    burn_cpu(milliseconds(200));
    EXPECT_NEAR(sampled_millis(rig.events("jdk.CPUTimeSample")), 200, 40);
    EXPECT_THAT(rig.messages(), HasSubstr("a seccomp filter may forbid perf events"));
  });
}

TEST(Host, SampledThreadsTakeNoDescriptors) {
  for (const char* options : {"cpu=10ms", "cpu=200us"}) {
    constexpr int kThreads = 20;
    const Rig rig(options);
    const std::size_t before = open_descriptors();
    std::latch attached(kThreads);
    std::latch counted(1);
    std::vector<std::jthread> threads(kThreads);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        const jfr::Producer producer = must(rig.recorder.attach());
        attached.count_down();
        counted.wait();
      });
    }
    attached.wait();
    EXPECT_EQ(open_descriptors(), before) << options;
    counted.count_down();
  }
}

TEST(Host, TwoRecordersSampleSideBySide) {
  const Rig first("cpu=5ms");
  const Rig second("cpu=8ms");
  {
    const jfr::Producer one = must(first.recorder.attach());
    const jfr::Producer other = must(second.recorder.attach());
    burn_cpu(milliseconds(200));
  }
  EXPECT_NEAR(sampled_millis(first.events("jdk.CPUTimeSample")), 200, 40);
  EXPECT_NEAR(sampled_millis(second.events("jdk.CPUTimeSample")), 200, 40);
}

TEST(Host, AChildWithItsParentsIdInAnotherNamespaceIsStillAChild) {
  if (is_emulated() || ::geteuid() != 0) GTEST_SKIP() << "needs root, to make PID namespaces";
  const Scratch scratch;
  // The exit code of `body`, as process 1 of a new namespace.
  const auto as_first_process = [](const std::function<int()>& body) {
    if (::unshare(CLONE_NEWPID) != 0) return -1;
    const pid_t child = ::fork();
    if (child == 0) ::_exit(body());
    int status = -1;
    ::waitpid(child, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  };
  in_child([&] {
    EXPECT_EQ(as_first_process([&] {
                const jfr::Recorder recorder =
                    must(jfr::Recorder::open("filename=" + scratch.path("r.jfr")));
                return as_first_process([&] {
                  static_cast<void>(std::signal(SIGALRM, ::_exit));  // process 1 has no default
                  ::alarm(60);
                  return error_of(recorder.flush()).starts_with("a forked child") ? 0 : 1;
                });
              }),
              0);
  });
}

// Attaches a new thread, which emits so many events. Returns whether it was accepted.
bool emit_on_new_thread(const jfr::Recorder& recorder, jfr::EventType<fixture::Tick> tick,
                        int events) {
  bool accepted = false;
  std::jthread([&] {
    const jfr::Result<jfr::Producer> producer = recorder.attach();
    accepted = static_cast<bool>(producer);
    for (int i = 0; accepted && i < events; ++i) must(producer->emit(tick, {.number = i}));
  }).join();
  return accepted;
}

TEST(ThreadChurn, StaysWithinTheMemoryBoundWhileTheOutputIsStuck) {
  Turnstile output;
  const jfr::Recorder recorder =
      must(jfr::Recorder::open("maxchunksize=16k", [&](std::span<const std::uint8_t>) {
        return output.pass(), jfr::Status();
      }));
  const auto tick = must(recorder.declare<fixture::Tick>());
  const std::size_t before = heap_in_use();
  output.close();
  std::jthread flushing([&] {
    EXPECT_TRUE(emit_on_new_thread(recorder, tick, 1));
    must(recorder.flush());
  });
  output.wait_until_somebody_waits();

  std::uint64_t refused = 0;
  for (int i = 0; i < 200; ++i) refused += emit_on_new_thread(recorder, tick, 10) ? 0 : 1;
  EXPECT_LT(heap_in_use(), before + kBacklog + 2 * kPerThread + kRest);
  EXPECT_GT(refused, 100U);
  EXPECT_EQ(recorder.lost(JFR_LOSS_THREAD_REFUSED), refused);

  output.open();
  flushing.join();
  must(recorder.flush());
  EXPECT_TRUE(emit_on_new_thread(recorder, tick, 1));
}

TEST(ThreadChurn, RefusesNoThreadWhileTheOutputKeepsUp) {
  const Rig rig("maxthreads=4");
  {
    std::vector<std::jthread> churners(3);
    for (std::jthread& churner : churners) {
      churner = std::jthread([&] {
        for (int i = 0; i < 100; ++i) EXPECT_TRUE(emit_on_new_thread(rig.recorder, rig.tick, 300));
      });
    }
  }
  EXPECT_EQ(rig.count("test.Tick"), 3 * 100 * 300);
}

TEST(ThreadChurn, ThreadsThatEndWithoutDetachingAreCleanedUp) {
  constexpr int kThreads = 200;
  const Rig rig("cpu=10ms");
  const std::size_t before = heap_in_use();
  std::vector<jfr_thread*> handles(kThreads);
  for (jfr_thread*& handle : handles) {
    std::jthread([&] {
      handle = jfr_thread_attach(rig.recorder.handle());
      must(jfr::emit(handle, rig.tick, {.number = 1}));
    }).join();
  }
  must(rig.recorder.flush());
  EXPECT_LT(heap_in_use(), before + 20 * kPerThread + kRest);
  EXPECT_EQ(jfr_request_stack_trace(handles.front(), nullptr, 0), JFR_NOT_AVAILABLE);
  for (jfr_thread* handle : handles) jfr_thread_detach(handle);
  EXPECT_EQ(rig.count("test.Tick"), kThreads);
}

}  // namespace
}  // namespace test
