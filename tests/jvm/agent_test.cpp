// libjfr-agent.so as a profiler.
#include <algorithm>

#include "jvm/on_jvm.hpp"

namespace test {
namespace {

class Agent : public OnJvm {};
INSTANTIATE_TEST_SUITE_P(Jdk, Agent, all_jdks(), testing::PrintToStringParamName());

TEST_P(Agent, SplitsInlinedMethodsBesideTheJvmsOwnRecording) {
  scratch.write("own.jfc", R"(<?xml version="1.0"?><configuration version="2.0">
    <event name="jdk.ExecutionSample"><setting name="enabled">true</setting><setting name="period">10 ms</setting></event>
    <event name="jdk.CPUTimeSample"><setting name="enabled">true</setting><setting name="throttle">10ms</setting></event>
    </configuration>)");
  output_of(scratch, java(agent("cpu=1ms") +
                          "-XX:StartFlightRecording=filename=own.jfr,settings=own.jfc Split 2000"));
  EXPECT_NEAR(share_of(events("jdk.CPUTimeSample", 1), "heavy", "light"), 75, 5);
  Counts ours = count_by_type(scratch, "jfrdump", "r.jfr");
  EXPECT_GT(ours["jdk.ExecutionSample"], 400);
  Counts own = count_by_type(scratch, "jfrdump", "own.jfr");
  EXPECT_GT(own["jdk.ExecutionSample"], 20);
  if (jdk.version < 25) return;
  EXPECT_GT(own["jdk.CPUTimeSample"], 100);
  EXPECT_THAT(output_of(scratch, jdk.jfr() + " view hot-methods r.jfr"),
              HasSubstr("Split.heavy(long)"));
}

TEST_P(Agent, SamplesEveryThreadByTheWallClockAndInterruptsNoSystemCall) {
  EXPECT_EQ(output_of(scratch, java(agent("wall=10ms") + "Waiting")), "0\n");
  Counts kinds;
  for (const Json& event : events("jdk.StackTraceRequest", 1)) ++kinds[kind_of(event)];
  EXPECT_GT(kinds["main exact"], 5);
  EXPECT_GT(kinds["dozing exact"] + kinds["dozing biased"], 5);
  EXPECT_GT(kinds["polling biased"], 5);
  EXPECT_GT(kinds["Finalizer exact"] + kinds["Finalizer biased"], 5);
}

TEST_P(Agent, AttachesStopsAndStartsAgainAndLeavesNothingBehind) {
  const Outcome outcome = scratch.run(java(
      "-XX:TieredStopAtLevel=1 Attached filename=no/r.jfr filename=no-room.jfr,cpu=1ms,duration=1h "
      "filename=first.jfr,cpu=1ms filename=other.jfr stop "
      "filename=second.jfr,cpu=1ms,cputimer=posix stop"));
  EXPECT_EQ(outcome.out,
            "return code: -1, as before\nreturn code: -1, as before\n"
            "return code: 0, holding\nreturn code: -1, holding\nreturn code: 0, as before\n"
            "return code: 0, holding\nreturn code: 0, as before\n")
      << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("no-room.jfr: cannot write: File too large"));
  EXPECT_THAT(outcome.err, HasSubstr("no/r.jfr: cannot create"));
  EXPECT_THAT(outcome.err, HasSubstr("a recording is running"));
  for (const char* file : {"first.jfr", "second.jfr"}) {
    int in_older_thread = 0;
    for (const Json& event : our_events(scratch, file, "jdk.CPUTimeSample")) {
      EXPECT_GT(event["samplingPeriod"], 0) << file;
      if (kind_of(event) == "elder exact" && std::ranges::count(methods_of(event), "burn") == 1)
        ++in_older_thread;
    }
    EXPECT_GT(in_older_thread, 10) << file;
    EXPECT_GT(count_by_type(scratch, jdk.jfr(), file)["jdk.ExecutionSample"], 10);
  }
}

class AgentOptions : public OnJvm {};
INSTANTIATE_TEST_SUITE_P(Jdk, AgentOptions, testing::Values(8, 25),
                         testing::PrintToStringParamName());

TEST_P(AgentOptions, ABadOneStopsTheJvmAndIsNamed) {
  scratch.write("r.jfr", "precious");
  for (const auto& [options, message] : std::vector<std::pair<std::string, std::string>>{
           {"cpuu=1ms", R"(unknown option "cpuu"; the options are delay, duration)"},
           {"frames=native", "frames=native: expected samples, java or all"},
           {"duration=soon", "duration=soon: expected a time"},
           {"settings=missing.jfc", "missing.jfc: cannot read"},
           {"jdk.StackTraceRequest#throttle=fast", "throttle=fast: expected off, or a rate"}}) {
    const Outcome outcome = scratch.run(java(agent(options) + "Split 1"));
    EXPECT_EQ(outcome.exit_code, 1) << options;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_EQ(output_of(scratch, "ls -A | grep jfr; cat r.jfr"), "r.jfr\nprecious");
}

// The program waits for each outcome, so an option that has no effect makes it time out.
TEST_P(AgentOptions, DelayAndDurationBoundTheRecording) {
  const auto accepted = [&](const std::string& options, const std::string& outcomes) {
    const std::int64_t count = std::stoll(output_of(
        scratch,
        java(agent_and_probe(options + ",StackTraceRequest#enabled=true") + " Until " + outcomes)));
    const std::int64_t lost =
        sum_of(our_events(scratch, "r.jfr", "jdk.StackTraceRequestsLost"), "lostRequests");
    // The probe makes a request of its own as the JVM starts.
    const auto by_program = [](const Json& event) { return event["userData"] == 77; };
    const std::vector<Json> all = our_events(scratch, "r.jfr", "jdk.StackTraceRequest");
    EXPECT_EQ(std::ranges::count_if(all, by_program) + lost, count) << options;
    return count;
  };
  EXPECT_EQ(accepted("delay=1h,duration=1ms", "refused refused"), 0);
  EXPECT_EQ(accepted("delay=400ms,duration=1h", "accepted accepted"), 2);
  accepted("duration=400ms", "refused");
}

TEST_P(AgentOptions, NamesFilesAndKeepsARepository) {
  output_of(
      scratch,
      java(agent("filename=app-%p-%t.jfr,repository=chunks,maxsize=1M,maxage=1h,maxchunksize=16k,"
                 "stackdepth=1,frames=java,cpu=1ms,jdk.ExecutionSample#enabled=false") +
           "Split 1200"));
  const std::string file =
      output_of(scratch, R"(ls | grep -E '^app-[0-9]+-[0-9_]{19}\.jfr$' | tr -d '\n')");
  EXPECT_GT(std::stoi(output_of(scratch, "ls chunks | wc -l")), 1);
  EXPECT_EQ(count_by_type(scratch, "jfrdump", file)["jdk.ExecutionSample"], 0);
  const Json last = events("jdk.CPUTimeSample", 64, file).at(200);
  EXPECT_EQ(methods_of(last).size(), 1U);
  EXPECT_EQ(last["stackTrace"]["truncated"], true);
}

TEST(AgentLibrary, NeedsOnlyLibcAndExportsItsEntryPoints) {
  const Scratch scratch;
  EXPECT_EQ(
      output_of(
          scratch,
          "objdump -p " + shell_word(kAgent) +
              R"( | awk '/NEEDED/ && $2 !~ /^(libc|libm|libdl|libpthread|librt)\.so|^ld-linux/ { print $2 }')"),
      "");
  EXPECT_EQ(output_of(scratch, "nm -D --defined-only -j " + shell_word(kAgent)),
            "Agent_OnAttach\nAgent_OnLoad\nAgent_OnUnload\njfr_jvm_request_stack_trace\n");
}

}  // namespace
}  // namespace test
