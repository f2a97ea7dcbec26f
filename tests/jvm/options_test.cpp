// The agent's defaults, the options that come from the JDK, and trouble with the output.
#include "jvm/on_jvm.hpp"

namespace test {
namespace {

class AgentOutput : public OnJvm {
 protected:
  std::int64_t samples_in(const std::string& file) const {
    output_of(scratch, "jfrdump validate --strict " + file);
    return count_by_type(scratch, "jfrdump", file)["jdk.ExecutionSample"];
  }

  /// Runs Split, which must succeed, with just these options. Returns the standard error.
  std::string messages_of(const std::string& options, int millis = 200) const {
    const Outcome outcome = scratch.run(
        java(shell_word("-agentpath:" + (kAgent + options)) + " Split " + std::to_string(millis)));
    EXPECT_EQ(outcome.exit_code, 0) << options << ": " << outcome.err;
    return outcome.err;
  }

  /// Runs Busy, and `commands` once that is running.
  Outcome meanwhile(const std::string& jvm_options, const std::string& commands) const {
    return scratch.run(java(jvm_options + " Busy") +
                       " & while [[ ! -e running ]] && kill -0 $!; do sleep 0.05; done; " +
                       commands + "; wait $!");
  }

  bool may_mount() const {
    return scratch.run("unshare -Urm mount -t tmpfs x /mnt").exit_code == 0;
  }
  Outcome run_with_own_mounts(const std::string& commands) const {
    return scratch.run("unshare -Urm bash -c " + shell_word(commands));
  }
};
INSTANTIATE_TEST_SUITE_P(Jdk, AgentOutput, testing::Values(8, 25),
                         testing::PrintToStringParamName());

TEST_P(AgentOutput, ThatCannotBeOpenedIsToldAndTheProgramRuns) {
  EXPECT_EQ(messages_of("=filename=no/r.jfr", 1),
            "libjfr-agent: no/r.jfr: cannot create: No such file or directory; the program runs on "
            "without this recording\n");
  output_of(scratch, "mkfifo pipe");
  EXPECT_EQ(messages_of("=filename=pipe,log=log", 1), "");
  EXPECT_THAT(read_file(scratch.path("log")), HasSubstr("libjfr-agent: pipe: cannot write"));
  EXPECT_EQ(messages_of("=filename=pipe,log=off", 1), "");
}

TEST_P(AgentOutput, ThatIsFullIsToldWhileTheProgramRuns) {
  const Outcome outcome =
      meanwhile(agent("filename=/dev/full,maxchunkage=20ms") + "2>err",
                "until grep 'No space' err || ! kill -0 $!; do sleep 0.05; done; rm running");
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_EQ(outcome.out,
            "libjfr-agent: /dev/full: cannot write: No space left on device; events are lost until "
            "a write succeeds\ndone\n");
  EXPECT_EQ(output_of(scratch, "grep -c 'No space' err"), "1\n");
}

TEST_P(AgentOutput, OnADiskThatIsFullFromTheStartIsTold) {
  JFR_NEEDS(may_mount(), "a mount namespace");
  const Outcome outcome = run_with_own_mounts(
      "mkdir d && mount -t tmpfs -o size=4k x d && echo precious >d/r.jfr && " +
      java(agent("filename=d/r.jfr") + "Split 1") + " && ls -A d && cat d/r.jfr");
  EXPECT_EQ(outcome.out, "r.jfr\nprecious\n");
  EXPECT_THAT(outcome.err, HasSubstr("No space left on device; the program runs on"));
}

TEST_P(AgentOutput, ThatCannotBeReplacedIsWrittenInPlace) {
  JFR_NEEDS(may_mount(), "a mount namespace");
  for (const char* folder : {"", "mount --bind d d && mount -o remount,bind,ro d && "}) {
    for (const char* options : {"", "maxsize=1M"}) {
      SCOPED_TRACE(std::string(folder) + options);
      output_of(scratch, "mkdir -p d tmp && touch d/r.jfr && head -c 1M /dev/zero >host.jfr");
      const Outcome outcome = run_with_own_mounts(
          folder + ("mount --bind host.jfr d/r.jfr && TMPDIR=tmp " +
                    java(agent("filename=d/r.jfr," + std::string(options)) + "Split 100")));
      EXPECT_EQ(outcome.err, "");
      EXPECT_GT(samples_in("host.jfr"), 0);
      EXPECT_EQ(output_of(scratch, "find d tmp -mindepth 1"), "d/r.jfr\n");
    }
  }
}

TEST_P(AgentOutput, ThatIsLockedGetsAnotherName) {
  for (const char* options : {"", "maxsize=1M", "repository=chunks"}) {
    SCOPED_TRACE(options);
    const Outcome outcome =
        scratch.run("rm -f *.jfr; JAVA_TOOL_OPTIONS=" + agent(options) + java("Parent 100"));
    EXPECT_EQ(outcome.out, "0\n");
    const std::string other = output_of(scratch, "echo -n r-*.jfr");
    EXPECT_THAT(outcome.err,
                testing::ContainsRegex("r.jfr: another recorder is writing it, so this "
                                       "process records into .*" +
                                       other));
    EXPECT_THAT(output_of(scratch, "jfrdump print --events ExecutionSample " + other),
                HasSubstr("Split."));
    EXPECT_THAT(output_of(scratch, "jfrdump print --events ExecutionSample r.jfr"),
                Not(HasSubstr("Split.")));
  }
}

TEST_P(AgentOutput, ThatNobodyReadsDoesNotKeepTheJvmAlive) {
  // The first ends with a chunk in memory, and the second while a write is stuck. Its first chunk
  // is due before the start is over, which must not wait for that write.
  for (const bool killed : {false, true}) {
    output_of(scratch, "rm -f pipe running; mkfifo pipe");
    const Outcome outcome = scratch.run(
        "exec 3<>pipe; dd if=/dev/zero of=pipe bs=4k oflag=nonblock 2>/dev/null; " +
        java(agent(killed ? "filename=pipe,maxchunkage=1ms" : "filename=pipe") + "Busy") +
        " & while [[ ! -e running ]] && kill -0 $!; do sleep 0.05; done; " +
        (killed ? "kill -TERM $(</proc/$!/task/$!/children)" : "rm running") + "; wait $!");
    EXPECT_EQ(outcome.exit_code, killed ? 143 : 0);
    EXPECT_THAT(outcome.err, HasSubstr("pipe: the output is stuck or too slow, so the end of the "
                                       "recording is lost"));
  }
}

class AgentDefaults : public AgentOutput {
 protected:
  /// The setting of jdk.CPUTimeSample's throttle in a recording that has samples.
  std::string period_with(const std::string& options) const {
    EXPECT_EQ(messages_of("=filename=r.jfr," + options), "") << options;
    EXPECT_GT(samples_in("r.jfr"), 2) << options;
    std::string throttle;  // that of requests comes first
    for (const Json& event : our_events(scratch, "r.jfr", "jdk.ActiveSetting")) {
      if (event["name"] == "throttle") throttle = event["value"];
    }
    return throttle;
  }
};
INSTANTIATE_TEST_SUITE_P(Jdk, AgentDefaults, testing::Values(8, 25),
                         testing::PrintToStringParamName());

TEST_P(AgentDefaults, WithNoOptionItSamplesTheCpu) {
  EXPECT_EQ(messages_of(""), "");
  EXPECT_GT(samples_in("libjfr-*.jfr"), 2);
  EXPECT_EQ(period_with("stackdepth=8"), "10ms");
}

TEST_P(AgentDefaults, ThePeriodOfExecutionSamplesSamplesTheCpu) {
  const std::string files = jdk.home + (jdk.version == 8 ? "/jre" : "") + "/lib/jfr/";
  EXPECT_EQ(period_with("settings=profile"), "10 ms");
  EXPECT_EQ(period_with("settings=" + files + "profile.jfc"), "10 ms");
  EXPECT_EQ(period_with("settings=" + files + "default.jfc"), "20 ms");
  EXPECT_EQ(period_with("cpu=3ms,settings=profile"), "3ms");
  EXPECT_EQ(period_with("jdk.ExecutionSample#period=4ms,settings=default"), "4ms");
}

TEST_P(AgentDefaults, ARecordingWithNoSamplesSaysWhy) {
  for (const auto& [options, cause] : std::vector<std::pair<std::string, std::string>>{
           {"settings=none", "its settings turn no sampling on; add cpu=10ms"},
           {"extension=true",
            "its settings turn no sampling on; add cpu=10ms or wall=20ms, or "
            "jdk.StackTraceRequest#enabled=true"},
           {"settings=profile,cpu=off", "its settings allow only requests"},
           {"delay=1h", "it ended before its delay was over"},
           {"cpu=1000d", "no thread used a whole sampling period"}}) {
    EXPECT_THAT(messages_of("=filename=r.jfr," + options, 1),
                HasSubstr("libjfr-agent: the recording has no samples: " + cause));
  }
}

TEST_P(AgentDefaults, ItTakesACommandLineOfStartFlightRecording) {
  output_of(scratch, "mkdir out");
  EXPECT_EQ(
      messages_of("=name=app,disk=true,dumponexit=true,flush-interval=2s,maxsize=250m,"
                  "maxage=1d,duration=1h,filename=out,settings=profile,"
                  "jdk.CPULoad#period=1s"),
      "libjfr-agent: jdk.CPULoad#period has no effect: only jdk.ExecutionSample has a period\n");
  EXPECT_GT(samples_in("out/*"), 2);
  const Json recording =
      events("jdk.ActiveRecording", 1, output_of(scratch, "echo -n out/*")).at(0);
  EXPECT_EQ(recording["name"], "app");
  EXPECT_EQ(recording["maxSize"], 250 << 20);
  EXPECT_EQ(recording["maxAge"], "PT24H");
  EXPECT_EQ(recording["recordingDuration"], "PT1H");
}

TEST_P(AgentDefaults, DumponexitDecidesWhetherThereIsAFile) {
  const Outcome without = meanwhile("-agentpath:" + shell_word(kAgent) + "=dumponexit=false",
                                    "jfrdump summary *.jfr.chunks | grep -c Chunks; rm running");
  EXPECT_EQ(without.out, "1\ndone\n") << without.err;
  EXPECT_EQ(scratch.run("ls -A | grep jfr").out, "");
  messages_of("=repository=chunks,dumponexit=true");
  EXPECT_GT(samples_in("libjfr-*.jfr"), 2);
  const Outcome refused = scratch.run(java(agent("dumponexit=false") + "Split 1"));
  EXPECT_EQ(refused.exit_code, 1);
  EXPECT_THAT(refused.err, HasSubstr("dumponexit=false: filename would never be written"));
}

}  // namespace
}  // namespace test
