// What the stack walker puts into each frame, how it takes bad input, and what stands in for it.
#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <sstream>

#include "jvm/on_jvm.hpp"
#include "jvm/samples.hpp"

namespace test {
namespace {

using testing::Contains;
using testing::ContainsRegex;

constexpr const char* kRequestsOn = "jdk.StackTraceRequest#enabled=true";

class Walker : public OnJvm {
 protected:
  std::vector<Sample> samples(const std::string& type) const {
    output_of(scratch, "jfrdump validate --strict r.jfr");
    std::vector<Sample> all;
    for_each_sample(scratch.path("r.jfr"), type,
                    [&](const Sample& sample) { all.push_back(sample); });
    return all;
  }
  std::map<std::int64_t, Sample> requests() const {
    std::map<std::int64_t, Sample> all;
    for (const Sample& sample : samples("jdk.StackTraceRequest")) all[sample.user_data] = sample;
    return all;
  }
};
INSTANTIATE_TEST_SUITE_P(Jdk, Walker, all_jdks(), testing::PrintToStringParamName());

std::vector<std::string> places_of(const Sample& sample) {
  std::vector<std::string> places;
  places.reserve(sample.frames.size());
  for (const SampleFrame& frame : sample.frames)
    places.push_back(frame.name + "@" + std::to_string(frame.bytecode_index) + ":" +
                     std::to_string(frame.line));
  return places;
}

TEST_P(Walker, AgreesWithJvmtiOnThreadsThatStandStill) {
  std::istringstream javas_lines(output_of(
      scratch,
      java(agent_and_probe(kRequestsOn) +
           " -Xbatch -XX:CompileCommand=quiet -XX:CompileCommand=exclude,Still::pause Still")));
  const std::map<std::int64_t, Sample> all = requests();
  std::set<std::string> types;
  std::int64_t stop = 0;
  for (std::string expected; std::getline(javas_lines, expected); ++stop) {
    const Sample& ours = all.at(2 * stop);
    EXPECT_FALSE(ours.flagged) << stop;
    EXPECT_EQ(places_of(ours), places_of(all.at(2 * stop + 1))) << stop;
    EXPECT_EQ(places_of(ours), places_of(all.at(100 + stop))) << "after the redefinition, " << stop;
    std::string lines;
    for (const SampleFrame& frame : ours.frames) {
      if (frame.name.starts_with("Still")) lines += std::to_string(frame.line) + " ";
      types.insert(frame.type);
    }
    EXPECT_EQ(lines, expected) << stop;
  }
  EXPECT_EQ(stop, 12);
  EXPECT_THAT(types, ElementsAre("Inlined", "Interpreted", "JIT compiled", "Native"));
}

TEST_P(Walker, SurvivesGarbageRegistersAndStacks) {
  output_of(scratch, java(agent_and_probe(std::string(kRequestsOn) + ",frames=all") +
                          " -Xbatch Odd garbage"));
  const std::vector<Sample> all = samples("jdk.StackTraceRequest");
  const std::int64_t lost =
      sum_of(our_events(scratch, "r.jfr", "jdk.StackTraceRequestsLost"), "lostRequests");
  EXPECT_EQ(std::ranges::count(all, 50, &Sample::user_data) + lost, 10'000);
  // Garbage that points into generated code is what reaches the hard parts of the walker.
  EXPECT_GT(std::ranges::count_if(
                all, [](const Sample& each) { return each.flagged && !each.frames.empty(); }),
            100);
}

TEST_P(Walker, IsNotMisledByAStaleReturnAddress) {
  output_of(scratch, java(agent_and_probe(kRequestsOn) +
                          " -Xbatch -XX:TieredStopAtLevel=1 -XX:-Inline Odd stale"));
  Counts stacks;
  for (const Sample& sample : samples("jdk.StackTraceRequest")) {
    if (!sample.flagged) ++stacks[sample.text()];
  }
  ASSERT_EQ(stacks.size(), 1U) << testing::PrintToString(stacks);
  EXPECT_THAT(stacks.begin()->first, testing::StartsWith("Odd.inner Odd.descend*21 "));
  EXPECT_GT(stacks.begin()->second, 50);
}

// C1 pushes the two classes before it calls the stub, which moves the stack pointer off its frame.
TEST_P(Walker, FindsTheCallersOfATypeCheck) {
  JFR_NEEDS(perf_is_permitted(), "perf events");
  output_of(scratch, java(agent("cpu=250us,cputimer=perf") +
                          " -Xbatch -XX:TieredStopAtLevel=1 -XX:-Inline Odd types"));
  Counts stacks;
  for (const Sample& sample : samples("jdk.CPUTimeSample")) {
    const std::size_t method = sample.text().find("Odd.checkTypes");
    if (method != std::string::npos) ++stacks[sample.text().substr(method)];
  }
  EXPECT_THAT(stacks, testing::ElementsAre(testing::Pair(
                          "Odd.checkTypes Odd.beforeChecks Odd.checkAboveStaleAddress Odd.main ",
                          testing::Gt(200))));
}

// The stub points the call elsewhere and frees most of its frame before it restores the registers.
TEST_P(Walker, FindsTheCallerOfAStubThatResolvesACall) {
  JFR_NEEDS(perf_is_permitted(), "perf events");
  std::string source = "class Calls { static void f() {} ";
  std::string all;
  for (int method = 0; method < 1500; ++method) {
    source += "static void m" + std::to_string(method) + "() {";
    for (int call = 0; call < 50; ++call) source += "f();";
    source += "}";
    all += "m" + std::to_string(method) + "();";
  }
  scratch.write("Calls.java", source + "public static void main(String[] a) {" + all + "}}");
  output_of(scratch,
            jdk.tool("javac") + " Calls.java && " +
                java(agent("cpu=100us,cputimer=perf") +
                     " -Xcomp -XX:TieredStopAtLevel=1 -XX:-Inline -XX:CompileCommand=quiet "
                     "'-XX:CompileCommand=compileonly,Calls::*' -cp . Calls"));
  Counts stacks;
  for (const Sample& sample : samples("jdk.CPUTimeSample")) {
    if (std::ranges::none_of(sample.frames, [](const SampleFrame& frame) {
          return frame.name.starts_with("[stub].") &&
                 frame.name.find("resolve_static_call") != std::string::npos;
        }))
      continue;
    const std::vector<std::string> names = sample.java_names();
    const bool whole = !sample.flagged && !names.empty() && names.back() == "Calls.main";
    ++stacks[whole ? "whole" : sample.text()];
  }
  EXPECT_THAT(stacks, testing::ElementsAre(testing::Pair("whole", testing::Gt(200))));
}

TEST_P(Walker, FindsTheCallerOfASafepointPoll) {
  JFR_NEEDS(perf_is_permitted(), "perf events");
  output_of(scratch, java(agent("cpu=100us,cputimer=perf") + " Odd polls"));
  Counts stacks;
  for (const Sample& sample : samples("jdk.CPUTimeSample")) {
    const std::size_t stub = sample.text().find("[stub].SafepointBlob");
    if (sample.thread == "spinner" && stub != std::string::npos)
      ++stacks[sample.text().substr(stub)];
  }
  EXPECT_THAT(stacks, testing::ElementsAre(
                          testing::Key("[stub].SafepointBlob Odd.spin java.lang.Thread.run ")));
}

TEST_P(Walker, GivesSamplesNativeFramesAndRequestsJavaFrames) {
  const auto run = [&](const std::string& frames) {
    output_of(scratch, java(agent_and_probe("cpu=1ms,wall=20ms," + frames) + " Steady 300"));
    std::map<std::string, std::string> stacks;
    for (const Sample& sample : samples("jdk.StackTraceRequest")) {
      if (sample.thread == "main")
        stacks[sample.text().find("Probe.request") == std::string::npos || sample.user_data == 0
                   ? "wall"
                   : "request"] += sample.text() + "\n";
    }
    for (const Sample& sample : samples("jdk.ExecutionSample"))
      EXPECT_EQ(sample.java_names().size(), sample.frames.size()) << sample.text();
    return stacks;
  };
  const char* const asleep =
      "libc\\.so\\.6\\.[^\n]* libjvm\\.so\\.JVM_Sleep[^\n]* Steady\\.main \n";
  auto stacks = run("frames=samples");
  EXPECT_THAT(stacks["wall"], ContainsRegex(asleep));
  EXPECT_THAT(stacks["request"], testing::StartsWith("Probe.request Steady.main \n"));
  stacks = run("frames=ALL");
  EXPECT_THAT(stacks["wall"], ContainsRegex(asleep));
  EXPECT_THAT(
      stacks["request"],
      testing::MatchesRegex("(libprobe.so.Java_Probe_request )?Probe.request Steady.main \n.*"));
  stacks = run("frames=java");
  EXPECT_THAT(stacks["wall"] + stacks["request"], Not(HasSubstr(".so")));
}

class AllocationCallback : public Walker {};
INSTANTIATE_TEST_SUITE_P(Jdk, AllocationCallback, testing::Values(11, 17, 21, 25),
                         testing::PrintToStringParamName());

TEST_P(AllocationCallback, GetsItsCallersExactStack) {
  output_of(scratch, java(agent_and_probe(kRequestsOn) + " Odd allocations"));
  int count = 0;
  for (const Sample& sample : samples("jdk.StackTraceRequest")) {
    if (sample.user_data != 60 || sample.thread != "main") continue;
    EXPECT_FALSE(sample.flagged);
    EXPECT_THAT(sample.java_names(), ElementsAre("Odd.allocate", "Odd.main"));
    ++count;
  }
  EXPECT_GT(count, 100);
}

TEST_P(Walker, ShowsNoInlinedMethodInAFrameThatIsReturning) {
  output_of(scratch,
            java(agent("cpu=1ms") + "-XX:-TieredCompilation -XX:CompileCommand=quiet "
                                    "-XX:CompileCommand=dontinline,Returning::descend Returning"));
  int in_descend = 0;
  for (const Sample& sample : samples("jdk.CPUTimeSample")) {
    const std::vector<std::string> names = sample.java_names();
    const auto depth = std::ranges::count(names, "Returning.descend");
    in_descend += depth > 0 ? 1 : 0;
    EXPECT_TRUE(depth == 40 || std::ranges::count(names, "Returning.bottom") == 0) << sample.text();
  }
  EXPECT_GT(in_descend, 10);
}

TEST_P(Walker, ReachesTheRootWhileFramesAreDeoptimized) {
  JFR_NEEDS(perf_is_permitted(), "perf events");
  output_of(scratch, java(agent("cpu=200us,cputimer=perf") + "-Xbatch Deoptimized"));
  std::map<bool, int> by_flag;
  for (const Sample& sample : samples("jdk.CPUTimeSample")) {
    // The JVM's functions have no names if it is stripped, but the stub that calls them has.
    if (sample.text().find(" [stub].DeoptimizationBlob") == std::string::npos) continue;
    ++by_flag[sample.flagged];
    EXPECT_THAT(sample.text(), testing::EndsWith("Deoptimized.main "));
  }
  EXPECT_GT(by_flag[false], 10);
  EXPECT_EQ(by_flag[true], 0);
}

TEST_P(Walker, LeavesTheJvmsSignalHandlersAloneUnderCheckJni) {
  const Outcome outcome = scratch.run(java(agent("cpu=5ms") + "-Xcheck:jni Split 400"));
  EXPECT_EQ(outcome.exit_code, 0);
  // JDK 8's launcher causes a warning of its own.
  const Outcome without_agent = scratch.run(java("-Xcheck:jni Split 1"));
  EXPECT_EQ(outcome.out + outcome.err, without_agent.out + without_agent.err);
  const std::vector<Sample> all = samples("jdk.CPUTimeSample");
  EXPECT_GT(std::ranges::count_if(all,
                                  [](const Sample& each) {
                                    return !each.flagged &&
                                           each.text().ends_with("Split.burn Split.main ");
                                  }),
            20);
}

// Under -Xcheck:jni one walk takes many periods, so without a backoff the program never ends.
TEST_P(Walker, SkipsAndCountsSamplesWhileWalksAreSlow) {
  JFR_NEEDS(perf_is_permitted(), "perf events");
  output_of(scratch, java(agent("cpu=100us,cputimer=perf") + "-Xcheck:jni Split 200"));
  EXPECT_GT(sum_of(our_events(scratch, "r.jfr", "jdk.CPUTimeSamplesLost"), "lostSamples"), 100);
}

TEST_P(Walker, FallsBackToAsyncGetCallTraceAndSaysSo) {
  const Outcome outcome = scratch.run(java(agent("ownwalker=false,cpu=1ms") + "Split 500"));
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_THAT(outcome.err, HasSubstr("so stacks come from AsyncGetCallTrace"));
  std::vector<std::string> stacks;
  for (const Sample& sample : samples("jdk.CPUTimeSample")) {
    if (!sample.flagged) stacks.push_back(sample.text());
  }
  EXPECT_GT(std::ranges::count(stacks, "Split.heavy Split.both Split.burn Split.main "), 20);
}

class ZeroJvm : public Walker {};
INSTANTIATE_TEST_SUITE_P(Jdk, ZeroJvm, testing::Values(17), testing::PrintToStringParamName());

TEST_P(ZeroJvm, GetsDeferredWalksAndIsToldSo) {
  for (const auto& home : std::filesystem::directory_iterator("/usr/lib/jvm")) {
    if (std::filesystem::exists(home.path() / "lib/zero/libjvm.so")) jdk.home = home.path();
  }
  JFR_NEEDS(std::filesystem::exists(jdk.home + "/lib/zero/libjvm.so"),
            "Debian's openjdk-17-jre-zero");
  const Outcome outcome = scratch.run(java("-zero " + agent("cpu=2ms,wall=20ms") + "Split 500"));
  EXPECT_EQ(outcome.exit_code, 0) << outcome.out;
  EXPECT_THAT(outcome.err, ContainsRegex("Zero VM.*every stack is walked later"));
  std::vector<std::string> stacks;
  for (const Sample& sample : samples("jdk.CPUTimeSample")) {
    EXPECT_TRUE(sample.flagged);
    stacks.push_back(sample.text());
  }
  EXPECT_THAT(stacks, Contains("Split.heavy Split.both Split.burn Split.main "));
}

}  // namespace
}  // namespace test
