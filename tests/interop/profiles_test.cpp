// Profiles of the events that are not CPU samples, with the JDK and jfrconv as the judges.
#include <fmt/core.h>

#include "support/checks.hpp"
#include "support/read_back.hpp"

namespace test {
namespace {

std::string judge_file(const std::string& name) {
  return shell_word(source_path("tests/interop/" + name));
}

TEST(OtherProfiles, HaveTheSumsOfTheJdksJson) {
  JFR_NEEDS_JDK(jdk, 25);
  const Scratch scratch;
  output_of(scratch,
            jdk.tool("java") + " -Xmx128m -XX:TieredStopAtLevel=1 " + judge_file("Varied.java"));
  EXPECT_EQ(
      output_of(
          scratch,
          fmt::format(
              "{} print --json --stack-depth 64 all.jfr | python3 {} all.jfr 64 "
              "exception=jdk.JavaExceptionThrow leak=jdk.OldObjectSample "
              "io=jdk.SocketRead,jdk.SocketWrite,jdk.FileRead,jdk.FileWrite "
              "alloc=jdk.ObjectAllocationSample lock=jdk.ThreadPark "
              "events=jdk.NativeMethodSample events=jdk.VirtualThreadPinned events=demo.Order",
              jdk.jfr(), judge_file("check_profile.py"))),
      "exception leak io alloc lock events events events ");

  const auto top = [&](const std::string& arguments) {
    return Json::parse(output_of(scratch, "jfrdump top --json " + arguments));
  };
  EXPECT_EQ(top("--events SocketRead --weight bytesRead all.jfr")["weight"], 300);
  EXPECT_EQ(top("--by thrownClass --frames Varied.order all.jfr")["rows"][0]["name"],
            "java.lang.IllegalStateException");

  // The thread that calls tiny() has allocated ten times as much as big() before the recording.
  EXPECT_GT(top("--profile alloc --frames big all.jfr")["weight"].get<double>(),
            top("--profile alloc --no-frames big all.jfr")["weight"].get<double>() / 2);
  EXPECT_THAT(output_of(scratch, "jfrdump top --profile alloc all.jfr"),
              testing::ContainsRegex("left out: [12]\\.. GB in the first sample"));
  EXPECT_THAT(output_of(scratch, "jfrdump top --by parkedClass all.jfr"),
              testing::AllOf(HasSubstr("is idle threads"), HasSubstr("ReentrantLock$NonfairSync")));

  EXPECT_EQ(top("--events Order early.jfr all.jfr")["samples"], 150);
  for (const std::string command :
       {"jfrdump merge early.jfr all.jfr -o -", "cat early.jfr all.jfr | jfrdump repair - -o -"})
    EXPECT_EQ(output_of(scratch, command + " | jfr2json --lines --events Order - | wc -l"),
              "150\n");
}

TEST(OtherProfiles, IncludeTheAgentsWallSamplesUnderBothNames) {
  const std::string agent = JFR_BUILD_DIR "/tools/agent/libjfr-agent.so";
  if (!std::filesystem::exists(agent)) GTEST_SKIP() << "needs a build with the agent";
  JFR_NEEDS_JDK(jdk, 25);
  const Scratch scratch;
  scratch.write("Nap.java", "void main() throws Exception { Thread.sleep(200); }");
  output_of(scratch, fmt::format("{} -agentpath:{}=filename=a.jfr,wall=10ms Nap.java",
                                 jdk.tool("java"), shell_word(agent)));
  for (const std::string kind : {"wall", "request"}) {
    EXPECT_THAT(output_of(scratch, "jfrdump top --frames Nap.main a.jfr --profile " + kind),
                testing::AllOf(testing::StartsWith(kind + " profile: "), HasSubstr("sleep")));
  }
}

TEST(AsyncProfilersEvents, HaveTheSumsOfJfrconv) {
  const std::string home = environment("ASPROF_HOME");
  if (home.empty()) GTEST_SKIP() << "needs ASPROF_HOME";
  JFR_NEEDS_JDK(jdk, 25);
  const Scratch scratch;
  const std::string build = std::filesystem::exists(home + "/build/bin") ? home + "/build" : home;
  output_of(
      scratch,
      fmt::format(
          "{} -Xmx256m "
          "-agentpath:{}/lib/"
          "libasyncProfiler.so=start,nativemem=64k,alloc=64k,live,lock=0,wall=20ms,file=a.jfr {}",
          jdk.tool("java"), shell_word(build), judge_file("Busy.java")));
  for (const auto& [ours, theirs] : {std::pair("malloc", "--nativemem --total"),
                                     {"leak --leaf auto", "--live --total"},
                                     {"wall", "--wall"}}) {
    const Outcome compared = scratch.run(fmt::format(
        "jfrdump convert --profile {} a.jfr -o ours.txt && JAVA_HOME={} {}/bin/jfrconv --dot {} -o "
        "collapsed a.jfr theirs.txt && python3 {} ours.txt theirs.txt",
        ours, shell_word(jdk.home), shell_word(build), theirs, judge_file("compare_collapsed.py")));
    EXPECT_EQ(compared.exit_code, 0) << ours << ": " << compared.err;
  }
}

}  // namespace
}  // namespace test
