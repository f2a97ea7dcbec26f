// The agent's samplers stay out of the JVM's way, and miss nothing in silence.
#include <unistd.h>

#include <algorithm>
#include <map>

#include "jvm/on_jvm.hpp"
#include "jvm/samples.hpp"

namespace test {
namespace {

class JvmHost : public OnJvm {
 protected:
  std::map<std::string, double> millis_by_thread(const std::string& file = "r.jfr") const {
    std::map<std::string, double> millis;
    for_each_sample(scratch.path(file), "jdk.CPUTimeSample", [&](const Sample& sample) {
      millis[sample.thread] += static_cast<double>(sample.nanos) / 1e6;
    });
    return millis;
  }
};
INSTANTIATE_TEST_SUITE_P(Jdk, JvmHost, testing::Values(8, 25), testing::PrintToStringParamName());

TEST_P(JvmHost, AThreadWhoseWalksOutlastThePeriodStillGetsItsWorkDone) {
  JFR_NEEDS(perf_is_permitted(), "perf events");
  output_of(scratch, java(agent("cpu=100us,cputimer=perf,stackdepth=2048") + "Host deep"));
  EXPECT_GT(sum_of(our_events(scratch, "r.jfr", "jdk.CPUTimeSamplesLost"), "lostSamples"), 100);
  // Both threads do the same work. One that starved would need more periods for it, not fewer
  // walks.
  Counts walks;
  for_each_sample(scratch.path("r.jfr"), "jdk.CPUTimeSample",
                  [&](const Sample& sample) { ++walks[sample.thread]; });
  EXPECT_GT(walks["deep"], 0);
  EXPECT_LT(walks["deep"], walks["shallow"]);
}

TEST_P(JvmHost, LeavesTheProgramItsDescriptors) {
  for (const char* options : {"cpu=10ms", "cpu=500us"}) {
    EXPECT_EQ(output_of(scratch, "ulimit -n 1024 && " + java(agent(options) + "Host files")),
              "opened 900\n");
  }
}

TEST_P(JvmHost, ThreadsShorterThanThePeriodGetTheirShare) {
  const double true_share = std::stod(output_of(scratch, java(agent("cpu=10ms") + "Host short")));
  std::map<std::string, double> millis = millis_by_thread();
  EXPECT_NEAR(millis["short"] / (millis["short"] + millis["long"]), true_share, 0.05);
}

TEST_P(JvmHost, ASampleHasTheNameThatItsThreadHasNow) {
  output_of(scratch, java(agent("cpu=10ms") + "Host rename"));
  Counts names;
  for_each_sample(scratch.path("r.jfr"), "jdk.CPUTimeSample", [&](const Sample& sample) {
    if (std::ranges::count(sample.java_names(), "Host.secondJob") != 0) ++names[sample.thread];
  });
  EXPECT_GT(names["second"], 20);
  EXPECT_LE(names["first"] + names["pool"], 2);
}

TEST_P(JvmHost, IdleThreadsWithoutJavaFramesAreNoFailures) {
  output_of(scratch, java(agent("wall=10ms") + "Split 300") +
                         " && jfrdump validate --require 'failed<=5%' r.jfr");
}

TEST_P(JvmHost, TwoAgentsSampleSideBySide) {
  output_of(scratch, "cp " + shell_word(kAgent) + " second.so && " +
                         java(agent("cpu=5ms") +
                              "-agentpath:$PWD/second.so=filename=second.jfr,cpu=20ms Split 600"));
  for (const char* file : {"r.jfr", "second.jfr"}) EXPECT_GT(millis_by_thread(file)["main"], 500);
}

TEST_P(JvmHost, SamplesInAPidNamespaceOfItsOwn) {
  if (::geteuid() != 0) GTEST_SKIP() << "needs root, to make PID namespaces";
  for (const char* flags : {"", "--mount-proc "}) {
    output_of(scratch, std::string("unshare --pid --fork ") + flags +
                           java(agent("cpu=5ms,wall=20ms") + "-XX:-UsePerfData Split 400"));
    EXPECT_GT(millis_by_thread()["main"], 350) << flags;
  }
}

}  // namespace
}  // namespace test
