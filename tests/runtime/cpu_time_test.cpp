// All of a thread's CPU time is in its samples, at the right place, or is reported as lost.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <new>

#include <jfr/native.h>

#include "base/file.hpp"
#include "os/cpu_timer.hpp"
#include "recorder/thread_finder.hpp"
#include "runtime/child.hpp"
#include "runtime/rig.hpp"

namespace test {
namespace {

using jfr::detail::os::thread_cpu_nanos;
using std::chrono::milliseconds;

struct SampledRig : Rig {
  explicit SampledRig(const std::string& options) : Rig(options) {
    must(jfr_native_install(recorder.handle()));
  }

  /// The CPU time of the samples that have a function with this name in their stack.
  double millis_in(const std::string& function) const {
    std::vector<Json> samples = events("jdk.CPUTimeSample");
    std::erase_if(samples, [&](const Json& sample) {
      return std::ranges::none_of(
          methods_of(sample), [&](const std::string& name) { return name.ends_with(function); });
    });
    return sampled_millis(samples);
  }
  double millis_of_thread(const std::string& name) const {
    std::vector<Json> samples = events("jdk.CPUTimeSample");
    std::erase_if(samples, [&](const Json& each) { return each["eventThread"]["osName"] != name; });
    return sampled_millis(samples);
  }
  std::int64_t lost_samples() const {
    return sum_of(events("jdk.CPUTimeSamplesLost"), "lostSamples");
  }
};

double millis_used_by(const std::function<void()>& work) {
  const std::int64_t start = thread_cpu_nanos();
  work();
  return static_cast<double>(thread_cpu_nanos() - start) / 1e6;
}

void spend_in_kernel(int device, std::int64_t nanos) {
  static std::array<char, 1 << 16> bytes;
  for (const std::int64_t end = thread_cpu_nanos() + nanos; thread_cpu_nanos() < end;)
    ASSERT_GT(::read(device, bytes.data(), bytes.size()), 0);
}

// Only a fatal signal ends this system call early.
void populate_memory() {
  constexpr std::size_t kSize = std::size_t{256} << 20;
  void* const pages = ::mmap(nullptr, kSize, PROT_READ | PROT_WRITE,
                             MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  ASSERT_NE(pages, MAP_FAILED);
  ::munmap(pages, kSize);
}

void spin_until_tick() {
  timespec first{};
  ::clock_gettime(CLOCK_MONOTONIC_COARSE, &first);
  for (timespec now = first; now.tv_nsec == first.tv_nsec;)
    ::clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
}

// Runs threads with this lifetime one after the other, for 400 ms of CPU time in all.
void expect_true_share(const std::string& options, std::chrono::nanoseconds lifetime,
                       void (*before_attaching)()) {
  const SampledRig rig(options);
  // Sampling starts and ends at some point inside the attach and the detach, which are slow in an
  // emulator. So the true time lies between these two.
  double without_attaching = 0;
  double with_attaching = 0;
  for (int i = 0; i < milliseconds(400) / lifetime; ++i) {
    std::jthread([&] {
      ::pthread_setname_np(::pthread_self(), "short");
      before_attaching();
      with_attaching += millis_used_by([&] {
        const jfr::Producer producer = must(rig.recorder.attach());
        without_attaching += millis_used_by([&] { burn_cpu(lifetime); });
      });
    }).join();
  }
  EXPECT_THAT(rig.millis_of_thread("short"), testing::AllOf(testing::Gt(0.9 * without_attaching),
                                                            testing::Lt(1.1 * with_attaching)));
}

// One period is longer than any kernel's tick, and the other is shorter.
class Period : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Of, Period, testing::Values("cpu=10ms", "cpu=900us"));

TEST_P(Period, GivesShortThreadsTheirShare) {
  for (const int lifetime : {1, 4}) expect_true_share(GetParam(), milliseconds(lifetime), [] {});
}

// On a busy machine, that is when a thread gets its turn.
TEST_P(Period, GivesThreadsThatStartAtATickNoMoreThanTheirShare) {
  const std::chrono::nanoseconds tick(jfr::detail::os::tick_nanos());
  expect_true_share(GetParam(), tick * 21 / 20, spin_until_tick);
}

TEST_P(Period, ChargesKernelTimeToItsCallerAlsoWithoutPrivileges) {
  JFR_NEEDS_LIBC_TABLES();
  in_child([] {
    constexpr uid_t kNobody = 65534;
    const SampledRig rig(GetParam());
    const jfr::detail::base::File device(::open("/dev/urandom", O_RDONLY | O_CLOEXEC));
    const uid_t user = ::geteuid();
    ASSERT_EQ(::seteuid(user == 0 ? kNobody : user), 0);
    const jfr::Producer producer = must(rig.recorder.attach());
    ASSERT_EQ(::seteuid(user), 0);
    for (int round = 0; round < 9; ++round) {
      spend_in_kernel(device.descriptor(), 67'000'000);
      burn_cpu(milliseconds(22));
    }
    EXPECT_NEAR(rig.millis_in("spend_in_kernel"), 600, 70);
    EXPECT_NEAR(rig.millis_in("burn_cpu"), 200, 70);
  });
}

TEST_P(Period, ChargesALongSystemCallWithAllOfItsTime) {
  JFR_NEEDS_LIBC_TABLES();
  const SampledRig rig(GetParam());
  const jfr::Producer producer = must(rig.recorder.attach());
  double used = 0;
  while (used < 400) used += millis_used_by(populate_memory);
  EXPECT_NEAR(rig.millis_in("populate_memory") / used, 1, 0.15);
}

TEST(CpuTimeOf, APeriodUnderTheTickIsKeptWherePerfIsPermitted) {
  const SampledRig rig("cpu=500us");
  const jfr::Producer producer = must(rig.recorder.attach());
  burn_cpu(milliseconds(200));
  const std::int64_t samples = rig.count("jdk.CPUTimeSample") + rig.lost_samples();
  if (!rig.messages().empty()) {
    EXPECT_THAT(rig.messages(), HasSubstr("samples come at the kernel's tick"));
    GTEST_SKIP() << "needs perf events";
  }
  EXPECT_GT(samples, 300);
}

TEST(CpuTimeOf, TheProcessIsRecorded) {
  const SampledRig rig("cpu=10ms");
  const jfr::Producer producer = must(rig.recorder.attach());
  burn_cpu(milliseconds(100));
  std::jthread([] { burn_cpu(milliseconds(200)); }).join();  // which is not attached
  EXPECT_GE(sum_of(rig.events("libjfr.ProcessCpuTime"), "cpuTime"), 300'000'000);
  EXPECT_NEAR(rig.millis_in("burn_cpu"), 100, 30);
}

TEST(CpuTimeOf, AThreadThatBlocksTheSignalIsCountedAsLost) {
  const SampledRig rig("cpu=10ms");
  std::jthread([&] {
    ::pthread_setname_np(::pthread_self(), "deaf");
    sigset_t all;
    sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, nullptr);
    const jfr::Producer producer = must(rig.recorder.attach());
    burn_cpu(milliseconds(300));
  }).join();
  if (is_emulated()) GTEST_SKIP() << "needs the thread's signal mask in /proc, which qemu hides";
  EXPECT_NEAR(static_cast<double>(rig.lost_samples()), 30, 3);
  EXPECT_THAT(rig.messages(), HasSubstr("the thread \"deaf\" blocks signal"));
}

TEST(CpuTimeOf, ARefusedThreadIsCountedAsLost) {
  const SampledRig rig("cpu=10ms,maxthreads=1");
  const jfr::Producer producer = must(rig.recorder.attach());
  std::jthread([&] {
    EXPECT_FALSE(rig.recorder.attach());
    burn_cpu(milliseconds(200));
    wait_for([&] { return rig.recorder.lost(JFR_LOSS_SAMPLE_SKIPPED) >= 19; });
  }).join();
  EXPECT_GE(rig.lost_samples(), 19);
  EXPECT_EQ(rig.events("libjfr.EventsLost").at(0)["cause"], "thread refused");
  EXPECT_THAT(rig.messages(), HasSubstr("a thread is not recorded"));
}

TEST(CpuTimeOf, AProgramThatTakesOverTheSignalIsCountedAsLost) {
  const SampledRig rig("cpu=10ms,signal=SIGURG");
  const jfr::Producer producer = must(rig.recorder.attach());
  const Handler taken([](int, siginfo_t*, void*) {});
  burn_cpu(milliseconds(200));
  wait_for([&] { return rig.recorder.lost(JFR_LOSS_SAMPLE_SKIPPED) >= 18; });
  EXPECT_GE(rig.lost_samples(), 18);
  EXPECT_THAT(rig.messages(), HasSubstr("has installed its own handler"));
}

TEST(CpuTimeOf, SlowWalksIsBoundedAndTheSkippedSamplesAreCounted) {
  ScriptedWalker walker;
  const Rig rig("cpu=1ms");
  walker.in_capture = [] {
    for (const std::int64_t end = thread_cpu_nanos() + 5'000'000; thread_cpu_nanos() < end;) {
    }
  };
  walker.install(rig.recorder);
  std::jthread([&] {
    const jfr::Producer producer = must(rig.recorder.attach());
    while (rig.recorder.lost(JFR_LOSS_SAMPLE_SKIPPED) < 200 && walker.captures < 200)
      burn_cpu(milliseconds(1));
  }).join();
  EXPECT_GT(sum_of(rig.events("jdk.CPUTimeSamplesLost"), "lostSamples"), walker.captures);
}

TEST(ThreadFinder, PausesBetweenRoundsThatFail) {
  const Rig rig;
  std::atomic<int> rounds = 0;
  const auto fail = [&] {
    ++rounds;
    throw std::bad_alloc();
  };
  jfr::detail::recorder::ThreadFinder finder(*rig.recorder.handle()->state);
  const auto start = std::chrono::steady_clock::now();
  must(finder.start(fail, false));
  wait_for([&] { return rounds >= 4; });
  // Three pauses of 50 ms lie between four rounds.
  EXPECT_GE((std::chrono::steady_clock::now() - start) / milliseconds(1), 100);
  finder.stop();
}

}  // namespace
}  // namespace test
