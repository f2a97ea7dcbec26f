// Profiles and tail, with the JDK, protoc and Chromium as the judges.
#include <fmt/format.h>

#include <array>
#include <regex>

#include "interop/comparison.hpp"
#include "support/checks.hpp"
#include "support/samples.hpp"

namespace test {
namespace {

std::string interop_file(const std::string& name) {
  return shell_word(source_path("tests/interop/" + name));
}

struct SampledFile {
  std::string file;
  int chunk = 0;  // from 1; 0 for the whole file
  int depth = 0;  // of the stacks that are compared
  std::string profiles;
};

void expect_the_jdks_sums(const Scratch& scratch, const Jdk& jdk, const SampledFile& sampled) {
  const auto replaced = [&](const char* pattern, const char* text) {
    return std::regex_replace(sampled.profiles, std::regex(pattern), text);
  };
  const Outcome outcome =
      scratch.run(fmt::format("{0} print --json --stack-depth {1} --events {2} {3} | "
                              "python3 {4} {3} {1} {5}",
                              jdk.jfr(), sampled.depth, replaced(R"( ?\w+=|/\w+)", ",").substr(1),
                              sampled.file, interop_file("check_profile.py"), sampled.profiles));
  EXPECT_EQ(outcome.out, replaced("=[^ ]*", "") + " ") << outcome.err;
}

class CorpusProfile : public testing::TestWithParam<SampledFile> {};

TEST_P(CorpusProfile, HasTheSumsOfTheJdksJson) {
  JFR_NEEDS_CORPUS();
  JFR_NEEDS_JDK(jdk, 25);
  const Scratch scratch;
  SampledFile sampled = GetParam();
  split_into_chunks(scratch, environment("JFR_CORPUS") + "/" + sampled.file);
  ASSERT_EQ(scratch
                .run(fmt::format("cat chunk{}.jfr > one.jfr",
                                 sampled.chunk == 0 ? "?" : std::to_string(sampled.chunk)))
                .exit_code,
            0);
  sampled.file = "one.jfr";
  expect_the_jdks_sums(scratch, jdk, sampled);
}

INSTANTIATE_TEST_SUITE_P(
    Public, CorpusProfile,
    testing::Values(SampledFile{"grafana/wall_tick_sample.jfr.gz", 0, 2048,
                                "wall=profiler.WallClockSample"},
                    SampledFile{"grafana/cortex-dev-01__kafka-0__cpu_lock_alloc__0.jfr.gz", 0, 4,
                                "cpu=jdk.ExecutionSample alloc=jdk.ObjectAllocationInNewTLAB"},
                    SampledFile{"jfrs/profiler-multichunk.jfr", 0, 1, "wall=jdk.ExecutionSample"},
                    SampledFile{"jafar/tck-test.jfr", 2, 1,
                                "cpu=datadog.ExecutionSample wall=datadog.MethodSample "
                                "alloc=datadog.ObjectSample"},
                    SampledFile{"jmc/jdk21.jfr", 0, 8,
                                "cpu=jdk.ExecutionSample alloc=jdk.ObjectAllocationSample "
                                "lock=jdk.JavaMonitorEnter,jdk.ThreadPark"},
                    SampledFile{"jmc/9u0.jfr", 0, 4,
                                "alloc=com.oracle.jdk.ObjectAllocationInNewTLAB,"
                                "com.oracle.jdk.ObjectAllocationOutsideTLAB"}),
    [](const auto& each) { return test_name(each.param.file); });

TEST(Jdk25Profile, HasTheSumsOfItsJson) {
  JFR_NEEDS_JDK(jdk, 25);
  const Scratch scratch;
  const Outcome recorded = scratch.run(
      jdk.tool("java") +
      " -Xmx256m -XX:StartFlightRecording=settings=profile,jdk.CPUTimeSample#enabled=true,"
      "filename=fresh.jfr " +
      interop_file("Busy.java"));
  ASSERT_EQ(recorded.exit_code, 0) << recorded.err;
  expect_the_jdks_sums(
      scratch, jdk, {"fresh.jfr", 0, 64, "cpu=jdk.CPUTimeSample alloc=jdk.ObjectAllocationSample"});
}

TEST(Pprof, IsWhatProtocReads) {
  const Scratch scratch;
  JFR_NEEDS(scratch.run("type protoc").exit_code == 0, "protoc");
  Samples samples;
  samples.add("jdk.CPUTimeSample", "A.main:3;A.work:8", {{"samplingPeriod", 20}});
  samples.add("jdk.CPUTimeSample", "A.main:3;A.work:8", {{"samplingPeriod", 40}});
  samples.thread = "other";
  samples.add("jdk.CPUTimeSample", "A.main:4", {{"samplingPeriod", 10}});
  scratch.write("a.jfr", samples.writer.finish());
  const Outcome decoded =
      scratch.run("cp " + interop_file("pprof.proto") +
                  " . && jfrdump convert --format pprof a.jfr -o a.pb.gz && "
                  "gzip -dc a.pb.gz | protoc --decode Profile pprof.proto | tr -s ' \\n' ' '");
  EXPECT_EQ(
      decoded.out,
      "sample_type { type: 1 unit: 2 } sample_type { type: 3 unit: 4 } "
      "sample { location_id: 3 location_id: 1 value: 2 value: 30 label { key: 9 str: 10 } } "
      "sample { location_id: 2 value: 1 value: 5 label { key: 9 str: 11 } } "
      "mapping { id: 1 has_functions: true has_line_numbers: true } "
      "location { id: 1 mapping_id: 1 line { function_id: 1 line: 3 } } "
      "location { id: 2 mapping_id: 1 line { function_id: 1 line: 4 } } "
      "location { id: 3 mapping_id: 1 line { function_id: 2 line: 8 } } "
      "function { id: 1 name: 6 filename: 7 } function { id: 2 name: 8 filename: 7 } "
      R"(string_table: "" string_table: "samples" string_table: "count" string_table: "cpu" )"
      R"(string_table: "nanoseconds" string_table: "cpu profile: 0.000035 ms in 3 samples of )"
      R"(jdk.CPUTimeSample; 0 failed, 0 biased, 0 truncated, 0 lost" string_table: "A.main" )"
      R"(string_table: "A.java" string_table: "A.work" string_table: "thread" string_table: "main" string_table: "other" )"
      "time_nanos: 1767225600000000000 duration_nanos: 2 period_type { type: 3 unit: 4 } period: 5 "
      "comment: 5 ")
      << decoded.err;
  const Outcome window =
      scratch.run("jfrdump convert --from 2s --to 2.5s " +
                  shell_word(source_path("testdata/profiles/wall-settings.jfr")) +
                  " -o b.pprof && gzip -dc < b.pprof | protoc --decode Profile pprof.proto | grep "
                  "'_nanos\\|^period:'");
  EXPECT_EQ(window.out,
            "time_nanos: 1767225602000000000\nduration_nanos: 500000000\nperiod: 10000000\n")
      << window.err;
}

class FlameGraph : public testing::Test {
 protected:
  void SetUp() override { JFR_NEEDS(scratch.run("type chromium").exit_code == 0, "chromium"); }

  // What flame_driver.js says about the page of `jfrdump flame ARGUMENTS`.
  std::string use(const std::string& arguments, const std::string& script) const {
    scratch.write("driver.html", "<script>" +
                                     read_file(source_path("tests/interop/flame_driver.js")) +
                                     "</script><script type=module>" + script + "</script>");
    const Outcome outcome = scratch.run("jfrdump flame " + arguments +
                                        R"sh( -o page.html && cat driver.html >> page.html &&
        timeout 300 chromium --headless --disable-gpu --disable-quic --no-first-run \
          --disable-background-networking --disable-component-update --disable-sync \
          --user-data-dir="$PWD/browser" $( ((EUID == 0)) && echo --no-sandbox) \
          --window-size=1000,700 --dump-dom "file://$PWD/page.html" |
        sed -n '/<pre id="seen"/,/<\/pre>/{s/.*<pre[^>]*>//; s/<\/pre>.*//; s/&lt;/</g; s/&gt;/>/g; p}')sh");
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    return outcome.out;
  }

  static void add(Samples& samples, int count, const std::string& stack) {
    for (int i = 0; i < count; ++i) samples.add("jdk.ExecutionSample", stack);
  }

  Scratch scratch;
};

TEST_F(FlameGraph, ZoomsSearchesInvertsAndKeepsNamesAsText) {
  Samples samples;
  add(samples, 5, "a.App.main;a.App.parse;java.util.Map.get");
  add(samples, 1, "a.App.main;a.App.parse");
  samples.thread = "<!--<script>";
  add(samples, 2, "a.App.main;</script>;java.util.Map.get");
  add(samples, 2, "...;<img src=x onerror=say('injected')>");
  scratch.write("<b>.jfr", samples.writer.finish());
  EXPECT_EQ(use("'<b>.jfr'", R"(
      say(document.title + ', ' + document.images.length + ' images');
      hover(.5, 0); hover(.1, 1); hover(.1, 2); hover(.3, 2); hover(.99, 3);
      click(.3, 2); say(part('chosen').textContent); hover(.99, 3);
      part('reset').click(); hover(.99, 3);
      colour(.6, 2); colour(.6, 3);
      type('MAP.'); colour(.6, 2); colour(.6, 3);
      type('\x3c/script>'); type('/^a.*e$/'); type('/(/'); type('');
      part('dark').click(); colour(.6, 2); say(getComputedStyle(document.body).backgroundColor);
      part('inverted').click(); hover(.9, 1); hover(.9, 2);
      choose('\x3c!--\x3cscript> (40.00%)'); hover(.5, 0); hover(.9, 1);)"),
            R"(<b>.jfr, 0 images
all | Total: 10 samples (100.00%)
[truncated] | Total: 2 samples (20.00%) | Self: 0 samples (0.00%)
<img src=x onerror=say('injected')> | Total: 2 samples (20.00%) | Self: 2 samples (20.00%)
</script> | Total: 2 samples (20.00%) | Self: 0 samples (0.00%)
nothing
</script> Total: 2 samples (20.00%) · Self: 0 samples (0.00%)
java.util.Map.get | Total: 2 samples (20.00%) | Self: 2 samples (20.00%)
nothing
light warm
light blue
found: 7 samples (70.00%)
light grey
light purple
found: 2 samples (20.00%)
found: 6 samples (60.00%)
found: Not a pattern
found: 
dark warm
rgb(23, 24, 28)
java.util.Map.get | Total: 7 samples (70.00%)
a.App.parse | Total: 5 samples (50.00%)
<!--<script> | Total: 4 samples (100.00%)
java.util.Map.get | Total: 2 samples (50.00%)

)");
}

TEST_F(FlameGraph, ComparesSharesWithABase) {
  Samples before;
  add(before, 10, "A.gone");
  add(before, 10, "A.grew");
  add(before, 10, "A.same$$Lambda.0x000000000a001000.run");
  add(before, 10, "A.shrank");
  scratch.write("before.jfr", before.writer.finish());
  Samples after;
  add(after, 5, "A.grew");
  add(after, 2, "A.same$$Lambda.0x000000000b002000.run");
  add(after, 1, "A.shrank");
  scratch.write("after.jfr", after.writer.finish());
  EXPECT_EQ(use("--diff before.jfr after.jfr", R"(
      for (const across of [.3, .7, .95]) { colour(across, 1); hover(across, 1); }
      part('before').click(); hover(.1, 1);)"),
            R"(light warm
A.grew | Now: 5 samples (62.50%) | Base: 10 samples (25.00%) | Change: +37.50 points (×2.50)
light grey
A.same$$Lambda.run | Now: 2 samples (25.00%) | Base: 10 samples (25.00%) | Change: 0.00 points (×1.00)
light blue
A.shrank | Now: 1 sample (12.50%) | Base: 10 samples (25.00%) | Change: -12.50 points (×0.50)
A.gone | Now: 0 samples (0.00%) | Base: 10 samples (25.00%) | Change: -25.00 points (gone)

)");
}

TEST_F(FlameGraph, TellsOverloadsApartAsTopDoesAndShowsTheAllocatedClass) {
  MemoryWriter writer;
  for (const char* descriptor : {"(I)V", "(Ljava/lang/String;)V"}) {
    const std::array frames = {jfr::FrameInfo{"A", "put", descriptor}, jfr::FrameInfo{"A", "main"}};
    must(writer->write(jfr::jdk::StackTraceRequest{
        .start_time = 0, .stack_trace = must(writer->stack_trace(frames))}));
  }
  scratch.write("overloads.jfr", writer.finish());
  EXPECT_THAT(use("overloads.jfr", "hover(.2, 1); hover(.2, 2); hover(.8, 2);"),
              testing::MatchesRegex("A.main \\|.*\nA.put\\(String\\) \\|.*\nA.put\\(int\\) \\|.*"));
  EXPECT_THAT(use(shell_word(source_path("testdata/profiles/alloc-types.jfr")), "hover(.5, 3);"),
              testing::StartsWith("byte[] | Total: 8.79 kB (90.00%)"));
}

TEST_F(FlameGraph, DrawsOnlyWhatShowsOfAHundredThousandStacks) {
  MemoryWriter writer;
  std::array<jfr::FrameInfo, 5> frames{};
  for (int i = 0; i < 100'000; ++i) {
    auto rest = static_cast<std::size_t>(i);
    for (jfr::FrameInfo& frame : frames)
      frame.method = std::string_view("0123456789").substr(std::exchange(rest, rest / 10) % 10, 1);
    must(writer->write(jfr::jdk::StackTraceRequest{
        .start_time = i, .stack_trace = must(writer->stack_trace(frames))}));
  }
  scratch.write("many.jfr", writer.finish());
  EXPECT_EQ(use("many.jfr", R"(
      say(boxesDrawnBy(() => part('inverted').click()) < 2000);
      type('7');
      for (const row of [1, 2, 3, 4]) click(.55, row);
      hover(.95, 5);)"),
            "true\nfound: 40,951 samples (40.95%)\n9 | Total: 1 sample (0.00%)\n\n");
}

// The JVM reads what tail prints, so it ends only if tail keeps up.
Outcome tail_ticking_jvm(const Scratch& scratch, const Jdk& jdk, const std::string& argument) {
  return scratch.run(fmt::format(
      R"(mkdir repository; mkfifo seen
      timeout 300 {} -XX:TieredStopAtLevel=1 -XX:FlightRecorderOptions:repository=repository {} {} < seen &
      timeout 300 jfrdump tail --json --events Tick repository | tee -p seen > followed && wait $!)",
      jdk.tool("java"), interop_file("Ticking.java"), argument));
}

TEST(Tail, FollowsJdk25AcrossFlushesAndRotationsToItsEnd) {
  JFR_NEEDS_JDK(jdk, 25);
  const Scratch scratch;
  const Outcome followed = tail_ticking_jvm(scratch, jdk, "whole.jfr");
  ASSERT_EQ(followed.exit_code, 0) << followed.err;
  EXPECT_THAT(followed.err, Not(HasSubstr("no chunk covers")));
  const Outcome compared = scratch.run(R"(
      jfr2json --lines --events Tick whole.jfr | cmp - followed
      grep -o '"number":[0-9]*' followed | cut -d: -f2 | sort -n | cmp - <(seq 900)
      jfrdump tail --events Tick whole.jfr | sort | cmp - <(jfrdump print --events Tick whole.jfr | sort)
      jfrdump whole.jfr | grep Chunks)");
  EXPECT_EQ(compared.out + compared.err, " Chunks: 7\n");
}

TEST(Tail, OutlastsTheFolderThatAJvmMakesOnTrial) {
  const Scratch scratch;
  scratch.write("chunk.jfr", case_bytes("ok-requests"));
  const Outcome followed = scratch.run(R"(mkdir -p top/trial
      timeout 60 jfrdump tail --json top > followed 2> said &
      for i in $(seq 600); do [[ -s said ]] && break; sleep 0.05; done
      rmdir top/trial; sleep 0.2; mkdir top/real; ln chunk.jfr top/real
      wait $! && jfr2json --lines chunk.jfr | cmp - followed)");
  EXPECT_EQ(followed.exit_code, 0) << followed.out << followed.err;
}

TEST(Tail, EndsWhenTheJvmHasDied) {
  JFR_NEEDS_JDK(jdk, 25);
  const Scratch scratch;
  const Outcome followed = tail_ticking_jvm(scratch, jdk, "halt");
  EXPECT_EQ(followed.exit_code, 0) << followed.err;
  EXPECT_EQ(scratch.run("wc -l < followed").out, "100\n");
}

}  // namespace
}  // namespace test
