// The inputs, filters and output of `jfrdump report`.
#include <filesystem>

// The two headers about reports must not declare the same name.
#include <jfr/check.hpp>
#include <jfr/report.hpp>

#include "report/crafted_run.hpp"
#include "report/report.hpp"

namespace test {
namespace {

using testing::ContainsRegex;

CraftedRun run_with_stall(double from, int pid = 7) {
  CraftedRun run(pid);
  run.monitor_wait(from, from + 2.5, 1, 9);
  return run;
}

TEST(ReportCommand, ShowsTheFactsATimelineAndTheFindings) {
  const Scratch scratch;
  CraftedRun run = run_with_stall(50);
  run.at(0, "ContainerConfiguration",
         {{"cpuQuota", 200'000'000}, {"cpuSlicePeriod", 100'000'000}, {"memoryLimit", 512 * kMiB}});
  run.write(scratch);
  const std::string text = output_of(scratch, "jfrdump report a.jfr");
  for (const char* line :
       {"Span +1 m 40 s, from 2026-01-01 00:00:00.000 to 00:01:40.000 UTC\n",
        "JVM +Test VM \\(1.0\\); pid 7", "Limits +in a container that allows 2 CPUs and 512.0 MB\n",
        "Heap +at most 1000.0 MB\n", "Losses +none\n",
        "Lock waits +(·){32}(█){2}(·){30}  peak 1.0 threads\nProblems {39}11\n",
        "\n1 problem, 1 note.\n", " 1. PROBLEM: Stall, at 00:00:50.000 for 2.50 s\n",
        " 2. Note: Events that are off, throughout\n"})
    EXPECT_THAT(text, ContainsRegex(line));
}

TEST(ReportCommand, TheTimelineSpreadsAWaitOverItsBuckets) {
  const Scratch scratch;
  CraftedRun run;
  run.monitor_wait(20.25, 21.6, 1, 9);
  run.monitor_wait(20.4, 21.9, 2, 1);
  run.monitor_wait(20.1, 20.2, 3, 1);
  run.write(scratch);
  jfr::Recording recording = must(jfr::Recording::open(scratch.path("a.jfr")));
  const auto timeline = must(jfr::detail::report::analyze(recording, {})).timeline;
  ASSERT_EQ(timeline.bucket_nanos, in_nanos(0.5));
  const std::vector<double>& waiting = timeline.series.at(4).values;
  ASSERT_EQ(waiting.size(), 200);
  EXPECT_THAT(
      std::vector(waiting.begin() + 39, waiting.begin() + 45),
      testing::Pointwise(testing::DoubleNear(1e-6), std::vector<double>{0, 0.9, 2, 2, 1, 0}));
  EXPECT_THAT(timeline.series.at(0).values, testing::IsEmpty());
}

TEST(ReportCommand, ReadsPipesAndReportsDamageOnce) {
  const Scratch scratch;
  run_with_stall(20).write(scratch);
  EXPECT_EQ(
      output_of(scratch, "gzip <a.jfr | jfrdump report --format json --from 15s -"),
      output_of(scratch, "jfrdump report --format json --from 15s a.jfr | sed 's/ a.jfr\"/ -\"/'"));
  const Outcome cut =
      scratch.run("{ cat a.jfr; head -c 100 a.jfr; } >cut.jfr; jfrdump report cut.jfr");
  EXPECT_EQ(cut.exit_code, 1);
  EXPECT_THAT(cut.out,
              ContainsRegex("Losses +parts of the input that could not be read.*PROBLEM: Stall"));
  EXPECT_EQ(cut.err, scratch.run("jfrdump summary cut.jfr").err);
}

TEST(ReportCommand, KeepsTheRunsOfSeveralFilesApart) {
  const Scratch scratch;
  run_with_stall(20, 7).write(scratch, "a.jfr");
  CraftedRun other(8);
  other.monitor_wait(19, 23, 1, 5);
  other.write(scratch, "b.jfr");
  const std::vector<Json> stalls = with(findings_of(scratch, "a.jfr b.jfr"), "id", "stall");
  ASSERT_EQ(stalls.size(), 2);
  EXPECT_THAT(stalls[0]["message"].get<std::string>(),
              testing::EndsWith("\"t5\". This is in b.jfr, pid 8."));
  EXPECT_THAT(stalls[0]["command"].get<std::string>(), testing::EndsWith("--overlap b.jfr"));
  EXPECT_THAT(stalls[1]["message"].get<std::string>(),
              testing::EndsWith("\"t9\". This is in a.jfr, pid 7."));
}

TEST(ReportCommand, TakesTheSharedFilters) {
  CraftedRun run = run_with_stall(20);
  run.monitor_wait(60, 63, 2, 9);
  EXPECT_THAT(run.findings("--from 21s --to 30s"),
              ElementsAre(testing::StartsWith("problem stall 21-22.5")));
  for (const char* filter : {"--threads t2", "--where 'duration>2.6s'", "--from 00:00:40"})
    EXPECT_THAT(run.findings(filter), ElementsAre(testing::StartsWith("problem stall 60-63")))
        << filter;
  EXPECT_THAT(run.findings("--no-frames Cart.add"), testing::IsEmpty());

  const Scratch scratch;
  run.write(scratch);
  EXPECT_THAT(output_of(scratch, "jfrdump report --threads t2 --from 40s a.jfr"),
              ContainsRegex("Filters +--threads t2 --from 40s\nJVM +Test VM"));
  const Outcome outside = scratch.run("jfrdump report --from 2h a.jfr");
  EXPECT_EQ(outside.exit_code, 2);
  EXPECT_THAT(outside.err, HasSubstr("nothing was recorded in the times given"));
}

TEST(ReportCommand, SaysHowManyFindingsItLeavesOut) {
  CraftedRun run;
  for (int i = 1; i <= 8; ++i) run.monitor_wait(10 * i + 1, 10 * i + 2 + i * 0.1, 1, 9);
  const std::vector<std::string> findings = run.findings();
  ASSERT_EQ(findings.size(), 5);
  EXPECT_THAT(findings.front(), testing::StartsWith("problem stall 81-82.8"));
  EXPECT_THAT(findings.back(),
              testing::EndsWith("\"t9\". The report leaves out 3 more findings of this kind."));
}

TEST(ReportCommand, TextStaysText) {
  const std::string odd = "a'\"$(touch ran)`touch ran`\\ \x1b[2J\n;*";
  CraftedRun run;
  run.during(20, 23, "JavaMonitorEnter",
             {{"eventThread", thread_named(odd, 1)},
              {"previousOwner", thread_named(odd, 2)},
              {"monitorClass", odd}});
  for (const std::string& file :
       {odd, std::string("it's $(touch ran).jfr"), std::string("-x.jfr")}) {
    const Scratch scratch;
    run.write(scratch, "./" + file);
    const std::string arguments = "--threads " + shell_word("a'\"$(*") + " -- " + shell_word(file);
    const std::vector<Json> stalls = with(findings_of(scratch, arguments), "id", "stall");
    ASSERT_EQ(stalls.size(), 1);
    EXPECT_THAT(stalls[0]["message"].get<std::string>(),
                HasSubstr("$(touch ran)`touch ran`\\ \\u001b[2J\\u000a;*"));
    EXPECT_THAT(output_of(scratch, "jfrdump report " + arguments), Not(HasSubstr("\x1b")));
    EXPECT_FALSE(std::filesystem::exists(scratch.path("ran")));
  }
}

TEST(ReportCommand, ReadsEveryDamagedCaseWithoutCrashing) {
  const Scratch scratch;
  for (const auto& file : std::filesystem::directory_iterator(source_path("testdata/cases"))) {
    if (file.path().extension() != ".jfr") continue;
    const Outcome outcome = scratch.run("jfrdump report " + shell_word(file.path()));
    EXPECT_LE(outcome.exit_code, 1) << file << outcome.err;
    EXPECT_THAT(outcome.out + outcome.err, ContainsRegex("No problem found|jfrdump: .*\\.jfr: "))
        << file;
  }
}

}  // namespace
}  // namespace test
