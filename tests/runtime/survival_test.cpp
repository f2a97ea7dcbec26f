// Kills, failed writes and failed starts.
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <random>

#include "runtime/faults.hpp"
#include "runtime/rig.hpp"

namespace test {
namespace {

struct Progress {
  std::atomic<std::int64_t> flushed;
  std::atomic<bool> between_flushes;
};

// Nothing is written but in its flushes, since they come before any buffer is full.
[[noreturn]] void record_until_killed(const std::string& path, Progress& progress) {
  const jfr::Recorder recorder =
      must(jfr::Recorder::open("flushinterval=0,maxchunksize=1M,filename=" + path));
  const auto tick = must(recorder.declare<fixture::Tick>());
  const jfr::Producer producer = must(recorder.attach());
  for (std::int64_t number = 0;; ++number) {
    must(producer.emit(tick, {.number = number}));
    if (number % 4 == 3) std::this_thread::sleep_for(std::chrono::microseconds(1));
    if (number % 8 != 7) continue;
    progress.between_flushes = false;
    must(recorder.flush());
    progress.flushed = number + 1;
    progress.between_flushes = true;
  }
}

TEST(Survival, AKillCostsNothingThatWasFlushed) {
  JFR_NEEDS_JDK(jdk, 25);
  const Scratch scratch;
  auto& progress = *static_cast<Progress*>(
      ::mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  std::mt19937 random(1);
  int read_by_jdk = 0;
  for (int round = 0; round < 60 || read_by_jdk < 3; ++round) {
    progress.flushed = 0;
    const pid_t child = ::fork();
    if (child == 0) record_until_killed(scratch.path("r.jfr"), progress);
    wait_for([&] { return progress.flushed > 0; });
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 3000));
    ::kill(child, SIGKILL);
    ::waitpid(child, nullptr, 0);

    const Outcome read = scratch.run("jfr2json --lines --events test.Tick r.jfr | wc -l");
    ASSERT_GE(std::stoll(read.out), progress.flushed) << read.err;
    if (!progress.between_flushes) continue;
    ASSERT_EQ(scratch.run(std::string(kValidate) + "r.jfr").exit_code, 0);
    if (read_by_jdk++ >= 3) continue;
    const std::vector<Json> ticks = jdk_events(scratch, jdk, "r.jfr", "test.Tick");
    ASSERT_EQ(std::ssize(ticks), progress.flushed);
    EXPECT_EQ(ticks.back()["number"], progress.flushed - 1);
  }
  ::munmap(&progress, sizeof progress);
}

class FailedWrite : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(To, FailedWrite,
                         testing::Values("filename=r.jfr", "filename=r.jfr.zst", "repository=r"),
                         [](const auto& each) { return std::to_string(each.index); });

TEST_P(FailedWrite, AtEachWriteInTurnIsReportedAndLeavesTheRestReadable) {
  const std::string option = GetParam();
  const std::string name = option.substr(option.find('=') + 1);
  int number = 0;
  for (bool reached = true; reached; ++number) {
    SCOPED_TRACE(number);
    const Scratch scratch;
    const jfr::Recorder recorder =
        must(jfr::Recorder::open("flushinterval=0,maxchunksize=16k," +
                                 option.substr(0, option.find('=') + 1) + scratch.path(name)));
    const auto rich = must(recorder.declare<fixture::Rich>());
    const jfr::Producer producer = must(recorder.attach());
    inject(Fault::write, number);
    int failed_flushes = 0;
    for (int i = 0; i < 500; ++i) {
      must(producer.emit(
          rich, {.text = std::string(40, 't'), .tag = jfr::carry(jfr::jdk::Symbol{"red"})}));
      if (i % 100 == 99 && !recorder.flush()) ++failed_flushes;
    }
    const std::string stopped = error_of(recorder.stop());
    reached = was_injected();
    EXPECT_THAT(stopped, HasSubstr(reached ? "No space left" : "(no error)"));
    const std::uint64_t lost = recorder.lost(JFR_LOSS_WRITE_FAILED);
    EXPECT_EQ(failed_flushes, lost > 0 ? 1 : 0);  // what fails in the stop has no events to lose
    EXPECT_LE(lost, 100U);
    output_of(scratch, kValidate + name);
    EXPECT_EQ(count_by_type(scratch, "jfrdump", name)["test.Rich"],
              500 - static_cast<std::int64_t>(lost));
    EXPECT_EQ(sum_of(our_events(scratch, name, "libjfr.EventsLost"), "lostEvents"),
              static_cast<std::int64_t>(lost));
  }
  EXPECT_GT(number, 5);
}

// Files, descriptors, threads and the sampling signal's handler.
std::string holdings(const Scratch& scratch) {
  namespace fs = std::filesystem;
  std::string all = read_file(scratch.path("r.jfr"));
  for (const auto& entry : fs::recursive_directory_iterator(scratch.path("")))
    all.append(" ").append(entry.path());
  all.append(" ").append(
      std::to_string(std::distance(fs::directory_iterator("/proc/self/fd"), {})));
  struct sigaction action{};
  ::sigaction(SIGSTKFLT, nullptr, &action);
  // A thread is listed for a moment after it has been joined.
  for (const char* name : {"jfr-flusher", "jfr-walker", "jfr-output"})
    wait_for([&] { return threads_named(name).empty(); });
  return all + (action.sa_handler == SIG_DFL ? "" : " and a handler");
}

// AddressSanitizer finds the memory that leaks.
void fail_each_step_of_a_start(Fault kind, const std::string& more_options) {
  const Scratch scratch;
  const std::string options =
      "cpu=10ms,settings=profile,filename=" + scratch.path("r.jfr") +
      (more_options.empty() ? "" : "," + more_options + scratch.path("a/b"));
  static_cast<void>(must(
      jfr::Recorder::open("", [](auto) { return jfr::Status(); })));  // what a process does once
  scratch.write("r.jfr", "precious");
  const std::string before = holdings(scratch);
  int failures = 0;
  for (int number = 0;; ++number) {
    jfr_recorder* recorder = nullptr;
    inject(kind, number);
    const jfr_status status = jfr_recorder_open(options.c_str(), &recorder);
    const bool reached = was_injected();
    if (status != JFR_OK) {
      ++failures;
      ASSERT_EQ(recorder, nullptr);
      ASSERT_EQ(holdings(scratch), before) << number << ": " << jfr_last_error();
      continue;
    }
    static_cast<void>(jfr_recorder_close(recorder));
    if (!reached) break;
    output_of(scratch, std::string(kValidate) + "r.jfr");  // it did without
    for (const char* made : {"a", ".stdout", ".stderr"})
      std::filesystem::remove_all(scratch.path(made));
    scratch.write("r.jfr", "precious");
  }
  EXPECT_GT(failures, 5);
}

TEST(FailedStart, OfAFileLeavesNothing) { fail_each_step_of_a_start(Fault::system, ""); }
TEST(FailedStart, OfARepositoryLeavesNothing) {
  fail_each_step_of_a_start(Fault::system, "repository=");
}
TEST(FailedStart, ForLackOfMemoryLeavesNothing) {
  fail_each_step_of_a_start(Fault::allocation, "");
}

TEST(FailedStart, OfTheSamplerKeepsTheRecordingAsItWas) {
  const Rig rig("cputimer=posix");
  const jfr::Producer producer = must(rig.recorder.attach());
  for (const char* cause : {"cannot start a thread:", "CPU timer"}) {
    inject(Fault::system, cause[0] == 'c' ? 0 : 1);
    EXPECT_THAT(error_of(rig.recorder.configure("cpu=1ms,settings=profile")), HasSubstr(cause));
    ASSERT_TRUE(was_injected());
    EXPECT_EQ(producer.request_stack_trace(nullptr, 0), JFR_NOT_AVAILABLE);
    wait_for([] { return threads_named("jfr-walker").empty(); });
  }
  must(rig.recorder.configure("cpu=1ms"));
  burn_cpu(std::chrono::milliseconds(50));
  EXPECT_GT(rig.count("jdk.CPUTimeSample"), 0);
}

}  // namespace
}  // namespace test
