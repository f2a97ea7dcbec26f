// Damaged gzip files, and the ways in which a command could lose or leak its user's data.
#include <fmt/core.h>

#include "support/checks.hpp"

namespace test {
namespace {

class DataSafety : public testing::Test {
 protected:
  DataSafety() { scratch.write("a.jfr", case_bytes("ok-two-chunks")); }

  Scratch scratch;
};

TEST_F(DataSafety, ADamagedGzipFileIsReportedByEveryCommand) {
  for (const auto& [file, cause] :
       {std::pair("bad-checksum.jfr.gz", "gzip member 1 has a wrong checksum"),
        std::pair("bad-second-member.jfr.gz", "gzip member 2 is damaged")}) {
    for (const char* command : {"validate", "summary", "print", "metadata", "inspect", "tail",
                                "top", "scrub -o out", "merge -o out", "repair -o out"}) {
      const Outcome outcome = scratch.run(fmt::format(
          "jfrdump {} {}/{}", command, shell_word(source_path("testdata/profiles")), file));
      EXPECT_EQ(outcome.exit_code, 1) << command << ' ' << file;
      EXPECT_NE((outcome.err + outcome.out).find(cause), std::string::npos)
          << command << ' ' << outcome.err;
    }
  }
}

TEST_F(DataSafety, AGzipFileMayHaveMembersPaddingAndAnotherCompressionInside) {
  const std::string plain = scratch.run("jfr2json a.jfr").out;
  for (const std::string pack :
       {"{ head -c 1000 a.jfr | gzip; gzip < /dev/null; tail -c +1001 a.jfr | gzip; }",
        "{ gzip < a.jfr; head -c 512 /dev/zero; }", "zstd -q < a.jfr | gzip"}) {
    const Outcome outcome = scratch.run(pack + " | jfr2json -");
    EXPECT_EQ(outcome.err + outcome.out, plain) << pack;
  }
  EXPECT_THAT(scratch.run("gzip < a.jfr | head -c -3 | jfr2json -").err, HasSubstr("is truncated"));
}

TEST_F(DataSafety, AMisspeltRedactionWritesNothing) {
  for (const std::string input : {"a.jfr", "- < <(cat a.jfr)"}) {
    const Outcome outcome =
        scratch.run("jfrdump scrub --redact StackTraceRequest.usrData -o - " + input);
    EXPECT_EQ(outcome.exit_code, 2);
    EXPECT_EQ(outcome.out.size(), 0U);
    EXPECT_THAT(outcome.err, HasSubstr("did you mean StackTraceRequest.userData?"));
  }
}

TEST_F(DataSafety, AnOpenDescriptorIsAppendedTo) {
  const std::string stacks = scratch.run("jfrdump convert --format collapsed a.jfr").out;
  ASSERT_NE(stacks, "");
  for (const std::string output :
       {"/dev/stdout >> log", "/dev/fd/3 3>> log", "/proc/self/fd/1 >> log", "link >> log"}) {
    EXPECT_EQ(scratch
                  .run("ln -sf /dev/stdout link; echo old > log; jfrdump convert --format "
                       "collapsed a.jfr -o " +
                       output + "; cat log")
                  .out,
              "old\n" + stacks)
        << output;
  }
}

// The pipe stays open, so the command is still writing when the signal comes.
TEST_F(DataSafety, ASignalLeavesNoUnfinishedFile) {
  for (const auto& [signal, status] : {std::pair("INT", "130"), {"TERM", "143"}, {"HUP", "129"}}) {
    const Outcome outcome = scratch.run(
        fmt::format(R"(rm -f pipe; mkfifo pipe; mkdir -p out; exec 3<> pipe; cat a.jfr >&3
        env --default-signal jfrdump scrub pipe out/copy.jfr 3>&- &
        for i in $(seq 6000); do [[ -n $(ls -A out) ]] && break; sleep 0.01; done
        ls -A out | wc -l; kill -{} $!; wait $!; echo $?; ls -A out)",
                    signal));
    EXPECT_EQ(outcome.out, fmt::format("1\n{}\n", status)) << signal << outcome.err;
  }
}

TEST_F(DataSafety, ScrubSaysWhatItRedactedAndWhatTextIsLeft) {
  scratch.write("schema.json", R"({"types": [
      {"name": "jdk.JVMInformation", "kind": "event", "fields": [
        {"name": "jvmArguments", "type": "string"}, {"name": "jvmFlags", "type": "string"}]},
      {"name": "jdk.JavaExceptionThrow", "kind": "event", "fields": [{"name": "message", "type": "string"}]},
      {"name": "jdk.FileRead", "kind": "event", "fields": [{"name": "path", "type": "string"}]},
      {"name": "jdk.SocketRead", "kind": "event", "fields": [{"name": "host", "type": "string"}]},
      {"name": "shop.Login", "kind": "event", "fields": [{"name": "user", "type": "string"}]},
      {"name": "shop.Tick", "kind": "event", "fields": [{"name": "count", "type": "int"}]}]})");
  std::string events =
      R"({"type": "jdk.JVMInformation", "values": {"startTime": "2026-01-01T00:00:00Z",
      "jvmArguments": "-Xmx2g -Dkey=hush -Dpin=1234 -XX:+UseG1GC -XX:HeapDumpPath=/hush -XX:MaxRAMPercentage=75.0 +hush",
      "jvmFlags": "+UseZGC ErrorFile=hush"}})";
  for (const char* type :
       {"jdk.JavaExceptionThrow", "jdk.FileRead", "jdk.SocketRead", "shop.Login", "shop.Tick"})
    events +=
        fmt::format(R"({{"type": "{}", "values": {{"startTime": "2026-01-01T00:00:00Z"}}}})", type);
  scratch.write("events.json", events);
  ASSERT_EQ(scratch.run("jfrdump encode --schema schema.json events.json -o b.jfr").err, "");

  const Outcome kept = scratch.run(
      "jfrdump scrub --secrets --keep-jvm-flags --redact FileRead.path --redact-pattern G1 "
      "--redact-pattern absent b.jfr c.jfr && ! grep -q hush c.jfr && jfr2json c.jfr");
  EXPECT_THAT(
      kept.out,
      HasSubstr(R"("jvmArguments":"-Xmx2g <redacted> -XX:+Use<redacted>GC <redacted> )"
                R"(-XX:MaxRAMPercentage=75.0 <redacted>","jvmFlags":"+UseZGC <redacted>")"));
  EXPECT_EQ(
      kept.err,
      R"(jfrdump: redacted jdk.FileRead.path, jdk.JVMInformation.jvmArguments, jdk.JVMInformation.jvmFlags
jfrdump: redacted the text that matches G1
jfrdump: redacted no text for absent
jfrdump: the copy still has exception messages, in jdk.JavaExceptionThrow
jfrdump: the copy still has host names and addresses, in jdk.SocketRead
jfrdump: the copy still has the text of the program's own events, in shop.Login
jfrdump: wrote 6 events to c.jfr
)");
  EXPECT_THAT(
      scratch
          .run(
              "jfrdump scrub --secrets --keep-jvm-flags --redact-pattern dact b.jfr - | jfr2json -")
          .out,
      HasSubstr(R"("jvmFlags":"+UseZGC <redacted>")"));
  for (const std::string flags :
       {"--secrets", "--secrets --keep-jvm-flags --redact JVMInformation.jvmArguments"})
    EXPECT_THAT(scratch.run("jfrdump scrub " + flags + " b.jfr - | jfr2json -").out,
                HasSubstr(R"("jvmArguments":"<redacted>")"));
  EXPECT_THAT(
      scratch.run("jfrdump scrub --exclude-events 'Java*' b.jfr c.jfr").err,
      testing::AllOf(HasSubstr("still has JVM arguments"), HasSubstr("still has file paths"),
                     Not(HasSubstr("exception messages"))));
  EXPECT_EQ(scratch.run("jfrdump scrub --keep-jvm-flags b.jfr c.jfr").exit_code, 2);
}

}  // namespace
}  // namespace test
