// Reports on real JVMs: one with every kind of problem, and a healthy one.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "read/time.hpp"
#include "report/reports.hpp"

namespace test {
namespace {

std::int64_t nanos_at(const Json& instant) {
  const auto time = jfr::detail::read::parse_instant(instant.get<std::string>());
  if (!time) throw std::runtime_error("not an instant: " + instant.dump());
  return time->saturated_nanos();
}

struct Expected {
  std::string severity;
  std::vector<std::string> evidence;
  /// How far its times may reach beyond the planted ones. Rates are known only by the second.
  std::int64_t slack_seconds = 0;
};

std::map<std::string, Expected> expected_of(const Jdk& jdk) {
  std::map<std::string, Expected> expected = {
      {"stall",
       {"problem",
        {"a lock of class Planted$Inventory in Planted.lookUp()",
         "The holder was the thread \"refresher\", which slept for", "Planted.refresh("}}},
      {"gc-overhead", {"problem", {"System.gc()"}, 2}},
      {"lock-contention", {"problem", {"ReentrantLock$FairSync", "Planted.takeTurns("}, 2}},
      {"gc-pause", {"problem", {"SerialOld", "System.gc()"}}},
      {"slow-io", {"problem", {"\"main\"", "Planted.askSlowServer()"}}},
      {"exception-storm",
       {"problem",
        {jdk.version >= 25 ? "NumberFormatException from Planted.parseBadly()"
                           : "jdk.JavaExceptionThrow#enabled=true"},
        4}},
      {"cpu-hot-spot", {"note", {"Planted.burn()"}, 1}},
      {"allocation-hot-spot", {"note", {"Planted.churn()"}}},
      {"safepoint", {"problem", {"to bring all threads to a safepoint"}}},
      // The heap is at its lowest from the last collection before the leak.
      {"heap-growth", {"problem", {"long[] from Planted.leak()"}, 4}},
  };
  if (jdk.version >= 21) expected["pinned-threads"] = {"problem", {"Planted.sleep(long)"}};
  return expected;
}

bool is_finding_of(const Json& finding, const Json& marker, const Expected& expected) {
  const std::int64_t begin = nanos_at(marker["startTime"]);
  const std::int64_t end = begin + marker["duration"].get<std::int64_t>();
  const std::int64_t slack = expected.slack_seconds * 1'000'000'000;
  const std::int64_t from = nanos_at(finding["from"]);
  const std::int64_t to = nanos_at(finding["to"]);
  const std::string message = finding["message"];
  return finding["id"] == marker["rule"] && finding["severity"] == expected.severity &&
         from < end && to > begin && from >= begin - slack && to <= end + slack &&
         std::ranges::all_of(expected.evidence, [&](const std::string& part) {
           return message.find(part) != std::string::npos;
         });
}

class ReportOnJdk : public testing::TestWithParam<int> {};

TEST_P(ReportOnJdk, FindsEachPlantedProblemAtItsTime) {
  JFR_NEEDS_JDK(jdk, GetParam());
  const Scratch scratch;
  output_of(scratch,
            fmt::format("{} -J-XX:TieredStopAtLevel=1 -d . {} && TOKEN=secret1 {} -Xmx256m "
                        "-XX:+UseSerialGC -Xbatch -Dpassword=secret2 "
                        "-XX:StartFlightRecording:settings=profile,filename=a.jfr Planted secret3",
                        jdk.tool("javac"), shell_word(source_path("tests/report/Planted.java")),
                        jdk.tool("java")));
  const std::vector<Json> findings = findings_of(scratch, "a.jfr");
  const std::string text = output_of(scratch, "jfrdump report a.jfr");
  const std::vector<Json> markers = our_events(scratch, "a.jfr", "test.Planted");
  for (const auto& [rule, expected] : expected_of(jdk)) {
    const std::vector<Json> planted = with(markers, "rule", rule);
    ASSERT_EQ(planted.size(), 1) << rule;
    bool found = false;
    for (const Json& finding : findings) found |= is_finding_of(finding, planted[0], expected);
    EXPECT_TRUE(found) << planted[0].dump() << '\n' << text;
  }
  EXPECT_THAT(text,
              testing::AllOf(HasSubstr(fmt::format("Server VM ({}", jdk.version)),
                             HasSubstr("at most 256.0 MB"), HasSubstr("DefNew and SerialOld")));
  EXPECT_THAT(
      output_of(scratch, "jfr2json --events JVMInformation,InitialEnvironmentVariable a.jfr"),
      testing::AllOf(HasSubstr("secret1"), HasSubstr("secret2"), HasSubstr("secret3")));
  EXPECT_THAT(text + Json(findings).dump(), Not(HasSubstr("secret")));
}

TEST_P(ReportOnJdk, FindsNoProblemInAHealthyRun) {
  JFR_NEEDS_JDK(jdk, GetParam());
  const Scratch scratch;
  output_of(scratch,
            fmt::format("{} -Xmx128m -XX:+UseG1GC -XX:TieredStopAtLevel=1 "
                        "-XX:StartFlightRecording:filename=a.jfr {}",
                        jdk.tool("java"), shell_word(source_path("tests/report/Healthy.java"))));
  for (const char* type : {"ThreadPark", "JavaMonitorWait", "ThreadSleep", "SocketRead"})
    EXPECT_NE(
        output_of(scratch,
                  fmt::format("jfr2json --lines --events {} --where 'duration>1s' a.jfr", type)),
        "")
        << type;
  const std::vector<Json> findings = findings_of(scratch, "a.jfr");
  EXPECT_THAT(with(findings, "severity", "problem"), testing::IsEmpty());
  for (const char* rule : {"stall", "lock-contention", "events-off"})
    EXPECT_THAT(with(findings, "id", rule), testing::IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Jdks, ReportOnJdk, testing::Values(17, 25),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace test
