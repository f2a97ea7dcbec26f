// Real JDKs as the judges, in both directions.
#include <fmt/format.h>

#include <array>
#include <limits>

#include <jfr/schema.hpp>

#include "interop/comparison.hpp"
#include "support/checks.hpp"
#include "support/peers.hpp"
#include "support/random_recording.hpp"

namespace test {
namespace {

void expect_every_form(const Scratch& scratch, const Jdk& jdk, const std::string& file) {
  for (const std::string& form : every_form())
    EXPECT_TRUE(expect_same_output(scratch, jdk, fmt::format("{} {}", form, file))) << form;
}

std::string version_name(const testing::TestParamInfo<int>& each) {
  return std::to_string(each.param);
}

class RecordedBy : public testing::TestWithParam<int> {};

TEST_P(RecordedBy, IsPrintedAsJdk25Does) {
  JFR_NEEDS_JDK(producer, GetParam());
  JFR_NEEDS_JDK(judge, 25);
  const Scratch scratch;
  const Outcome recorded = scratch.run(
      producer.tool("javac") + " -encoding UTF-8 -d . " +
      shell_word(source_path("tests/interop/Busy.java")) + " && " + producer.tool("java") +
      " -Xmx256m "
      "-XX:StartFlightRecording=settings=profile,path-to-gc-roots=true,filename=fresh.jfr Busy");
  ASSERT_EQ(recorded.exit_code, 0) << recorded.err;
  EXPECT_THAT(scratch.run("jfrdump print --events JavaErrorThrow fresh.jfr").out,
              HasSubstr("message = \"é\t<&>\""));
  for (const std::string& chunk : split_into_chunks(scratch, scratch.path("fresh.jfr"))) {
    expect_every_form(scratch, judge, chunk);
    for (const char* arguments :
         {"print --stack-depth 64 --categories 'GC,Java App*'",
          "print --stack-depth 0 --events 'jdk.Java*'",
          "print --xml --stack-depth 1 --events ExecutionSample,ThreadSleep",
          "metadata --categories JVM"}) {
      EXPECT_TRUE(expect_same_output(scratch, judge, fmt::format("{} {}", arguments, chunk)));
    }
  }
  expect_json_round_trip(scratch, scratch.path("fresh.jfr"));
  expect_every_form(scratch, judge, "encoded.jfr");
}

INSTANTIATE_TEST_SUITE_P(Jdk, RecordedBy, testing::Values(8, 11, 17, 21, 25), version_name);

// Mission Control is in no package that CI can install, so this is a skip there too. It tells that
// the other tests, which ask has_jmc(), had only the JDK as their judge.
TEST(MissionControl, IsASecondJudge) {
  if (!has_jmc()) GTEST_SKIP() << "needs Mission Control's parser in JMC_CLASSPATH";
  JFR_NEEDS_JDK(jdk, 25);
  const Reading reading = read_with_jmc(jdk, {case_path("ok-two-chunks")}).at(0);
  EXPECT_EQ(reading.error, "");
  EXPECT_EQ(reading.events(), 6U);
}

TEST(Jdk25, AgreesOnUnitsAndContexts) {
  JFR_NEEDS_JDK(jdk, 25);
  const Scratch scratch;
  const Outcome recorded = scratch.run(
      jdk.tool("java") + " " + shell_word(source_path("tests/interop/Units.java")) + " units.jfr");
  ASSERT_EQ(recorded.exit_code, 0) << recorded.err;
  expect_every_form(scratch, jdk, "units.jfr");
  EXPECT_TRUE(expect_same_output(scratch, jdk, "print --events Work units.jfr"));
  EXPECT_THAT(read_file(scratch.path("ours")), HasSubstr("Context: Trace.id = \"inner\""));
  expect_json_round_trip(scratch, scratch.path("units.jfr"));
}

std::string every_kind_of_field(const jfr::List& path) {
  MemoryWriter writer({.clock = {kNewYear, 77, 2'400'000'000}, .utc_offset_seconds = -12'600});
  must(writer->declare(
      must(jfr::parse_schema(read_file(source_path("tests/write/everything.json"))))));
  for (int i = 0; i < 30; ++i) {
    const std::array<jfr::FrameInfo, 2> frames = {
        {{"libc.so.6", "read", "()L;", -1, 0, jfr::FrameKind::native},
         {"demo.App", "run", "([[JLa/B$C;)V", i % 3, 4, jfr::FrameKind::inlined, 9, "app"}}};
    must(writer->write("all.Everything",
                       {{"startTime", 1'000'000 * (i % 7)},
                        {"duration", 2400 * (i % 2)},
                        {"default", i},
                        {"letter", "x"},
                        {"eventThread", must(writer->thread({.os_name = "native", .os_id = 9}))},
                        {"stackTrace", must(writer->stack_trace(frames, i % 2 == 0))},
                        {"rate", 1e6 * i},
                        {"path", path},
                        {"color", "red"},
                        {"tag.name", "t"}}));
  }
  return writer.finish();
}

TEST(Jdk25, AgreesOnEveryKindOfFieldInAnotherTimeZone) {
  JFR_NEEDS_JDK(jdk, 25);
  const Scratch scratch;
  scratch.write("all.jfr", every_kind_of_field({jfr::Fields{{"x", 1}}, jfr::Fields{}}));
  scratch.write("no-arrays.jfr", every_kind_of_field({}));
  for (const char* form : {"summary", "metadata", "print --json", "print --xml"}) {
    EXPECT_TRUE(expect_same_output(scratch, jdk, fmt::format("{} all.jfr", form))) << form;
  }
  EXPECT_THAT(read_file(scratch.path("theirs")), HasSubstr("2025-12-31T20:30:00.000416634-03:30"));
  // The JDK's text crashes on an array of structures, but not on an empty one.
  for (const char* form : {"print", "print --exact"}) {
    EXPECT_TRUE(expect_same_output(scratch, jdk, fmt::format("{} no-arrays.jfr", form))) << form;
  }
}

class ReadBy : public testing::TestWithParam<int> {};

TEST_P(ReadBy, GivesTheRequestsThatWereWritten) {
  JFR_NEEDS_JDK(jdk, GetParam());
  using Limits = std::numeric_limits<std::int64_t>;
  MemoryWriter writer;
  std::string expected;
  int i = 0;
  for (const std::int64_t user_data : {std::int64_t{0}, std::int64_t{-1}, Limits::min(),
                                       Limits::max(), std::int64_t{1} << 56, std::int64_t{42}}) {
    const std::string name = fmt::format("n{}", ++i % 4);
    const jfr::FrameInfo frame{"demo.App", name, "(I)V", i, 3, jfr::FrameKind::compiled, 9, "app"};
    must(writer->write(jfr::jdk::StackTraceRequest{
        .start_time = i,
        .stack_trace = must(writer->stack_trace(std::array{frame}, true)),
        .event_thread = must(writer->thread({"os", i % 4, name, 7, "main", true})),
        .user_data = user_data,
        .biased = i == 2}));
    if (i % 2 == 0) must(writer->rotate());
    if (i == 2) must(writer->declare(jfr::builtin_schema()));
    if (i == 3) writer->forget_constants();
    expected += fmt::format(
        R"json({}{{"type": "jdk.StackTraceRequest", "values": {{"startTime": "2026-01-01T00:00:00.00000000{}Z",
        "stackTrace": {{"truncated": true, "frames": [{{"method": {{"type": {{"classLoader": {{"type": null, "name": "app"}},
          "name": "demo/App", "package": {{"name": "demo", "module": null, "exported": false}}, "modifiers": 0, "hidden": false}},
          "name": "{name}", "descriptor": "(I)V", "modifiers": 9, "hidden": false}}, "lineNumber": {}, "bytecodeIndex": 3, "type": "JIT compiled"}}]}},
        "eventThread": {{"osName": "os", "osThreadId": {}, "javaName": "{name}", "javaThreadId": 7, "group": {{"parent": null, "name": "main"}}, "virtual": true}},
        "userData": {}, "failed": false, "biased": {}}}}})json",
        i == 1 ? "[" : ",", i, i, i % 4, user_data, i == 2, fmt::arg("name", name));
  }
  const Scratch scratch;
  scratch.write("requests.jfr", writer.finish());
  const Outcome read = scratch.run(jdk.jfr() + " print --json requests.jfr");
  ASSERT_EQ(read.exit_code, 0) << read.err;
  EXPECT_EQ(json_difference(expected + "]", read.out), "");
  EXPECT_THAT(scratch.run(jdk.jfr() + " print requests.jfr").out,
              HasSubstr("demo.App.n2(int) line: 6"));
}

TEST_P(ReadBy, GivesTheRandomValuesThatWereWritten) {
  JFR_NEEDS_JDK(jdk, GetParam());
  const Scratch scratch;
  for (int run = 0; run < 12; ++run) {
    const auto seed =
        static_cast<std::uint64_t>(GetParam()) * 100 + static_cast<std::uint64_t>(run);
    SCOPED_TRACE(seed);
    const RandomRecording random(seed, true);
    scratch.write("random.jfr", random.bytes);
    const Outcome read = scratch.run(jdk.jfr() + " print --json random.jfr");
    ASSERT_EQ(read.exit_code, 0) << read.err;
    EXPECT_EQ(json_difference(random.expected_json, read.out), "");
    if (jdk.version == 25) expect_same_output(scratch, jdk, "print --json random.jfr");
  }
}

INSTANTIATE_TEST_SUITE_P(Jdk, ReadBy, testing::Values(11, 17, 21, 25), version_name);

}  // namespace
}  // namespace test
