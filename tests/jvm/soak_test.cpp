// Samples a JVM that does all that it can to upset a stack walker. `./dev soak` runs the
// long form.
#include <algorithm>
#include <iostream>
#include <sstream>

#include "jvm/on_jvm.hpp"

namespace test {
namespace {

// The recorder's limit for the backlog of ended threads, and room for the threads that live on.
constexpr double kLargestHeapKilobytes = (64 + 32) << 10;

int soak_seconds() {
  constexpr int kShortForm = 3;
  const std::string asked = environment("JFR_SOAK_SECONDS");
  return asked.empty() ? kShortForm : std::max(std::stoi(asked), kShortForm);
}

class Soak : public OnJvm {
 protected:
  /// `sampling` are the agent's options, which must give so many CPU samples in each second.
  void soak(const std::string& flags, const std::string& sampling = "cpu=1ms,wall=100ms",
            int samples = 10) const {
    const int seconds = soak_seconds();
    // Constants are kept up to memorysize, which is small here so that the first half reaches it.
    const Outcome outcome =
        scratch.run("LIMIT=" + std::to_string(seconds * 11 / 10 + 120) + "; LD_PRELOAD=" +
                    shell_word(JFR_BUILD_DIR "/tests/jvm/libheap-meter.so") + " " +
                    java(agent_and_probe(sampling + ",memorysize=256k") +
                         " -Xms128m -Xmx128m -XX:+AlwaysPreTouch " + flags + " Soak " +
                         std::to_string(seconds)) +
                    " || { head -n 80 hs_err*; false; }");
    ASSERT_EQ(outcome.exit_code, 0) << outcome.out << outcome.err;
    EXPECT_THAT(outcome.out + outcome.err,
                Not(testing::ContainsRegex("WARNING in|WARNING: JNI|FATAL")));
    output_of(scratch, "jfrdump validate --strict r.jfr");
    Counts counts = count_by_type(scratch, reader.jfr(), "r.jfr");
    EXPECT_GT(counts["jdk.CPUTimeSample"], samples * seconds);
    EXPECT_GT(counts["jdk.StackTraceRequest"], 10 * seconds);

    // While the walker thread waits for the JVM, threads that have ended keep their queues. That
    // backlog comes and goes, so a leak is looked for in what is left once the agent has caught up.
    // The process's own size is only shown: it also grows as the JVM compiles.
    std::vector<double> agent(10);
    std::vector<double> peaks(10);
    std::vector<double> process(10);
    std::istringstream lines(outcome.out);
    for (std::size_t i = 0; i < agent.size(); ++i)
      ASSERT_TRUE(lines >> agent[i] >> peaks[i] >> process[i]) << outcome.out;
    std::cout << counts["jdk.CPUTimeSample"] << " samples, " << counts["jdk.StackTraceRequest"]
              << " requests\nagent, kB: " << testing::PrintToString(agent)
              << "\nits peaks, kB: " << testing::PrintToString(peaks)
              << "\nprocess, kB: " << testing::PrintToString(process) << '\n';
    EXPECT_GT(agent.back(), 0);
    EXPECT_LT(std::ranges::max(peaks), kLargestHeapKilobytes);
    if (seconds < 300) return;
    EXPECT_LE(*std::min_element(agent.begin() + 7, agent.end()),
              256 + *std::max_element(agent.begin(), agent.begin() + 5));
  }
};
INSTANTIATE_TEST_SUITE_P(Jdk, Soak, all_jdks(), testing::PrintToStringParamName());

TEST_P(Soak, UnderG1) {
  soak(jdk.version == 17 || jdk.version == 25 ? "-XX:+UseG1GC -Xcheck:jni" : "-XX:+UseG1GC");
}

// The moments in which a JVM's frames are unsound are short, and slower sampling misses them.
TEST_P(Soak, AtTenThousandSamplesASecond) {
  JFR_NEEDS(perf_is_permitted(), "perf events");
  soak("-XX:+UseG1GC", "cpu=100us,cputimer=perf,wall=1ms,jdk.ExecutionSample#enabled=false", 500);
}

class SoakZ : public Soak {};
INSTANTIATE_TEST_SUITE_P(Jdk, SoakZ, testing::Values(11, 17, 21, 25),
                         testing::PrintToStringParamName());

TEST_P(SoakZ, UnderZgc) { soak("-XX:+UnlockExperimentalVMOptions -XX:+UseZGC"); }

}  // namespace
}  // namespace test
