// Agents that link jfr-jvm, libjfr.Context, and the options that are written on the public API.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "jvm/on_jvm.hpp"

namespace test {
namespace {

using testing::ContainsRegex;

class LinkedAgent : public OnJvm {
 protected:
  static std::string own_agent(const std::string& name, const std::string& options) {
    return shell_word("-agentpath:" JFR_BUILD_DIR "/tests/jvm/lib" + name + ".so=" + options) + " ";
  }
  Json top(const std::string& arguments) const {
    return Json::parse(output_of(scratch, "jfrdump top --json " + arguments));
  }
};
INSTANTIATE_TEST_SUITE_P(Jdk, LinkedAgent, all_jdks(), testing::PrintToStringParamName());

TEST_P(LinkedAgent, TheExampleTagsSamplesBesideASecondAgentOnTheSameLibrary) {
  output_of(scratch, java(own_agent("span-agent", "filename=r.jfr,cpu=5ms") +
                          own_agent("emitter", "filename=second.jfr,cpu=7ms") + "Spans"));
  const std::vector<Json> spans = events("demo.Span");
  ASSERT_EQ(spans.size(), 2U);
  EXPECT_EQ(spans[1]["name"], "format");
  EXPECT_THAT(methods_of(spans[1]), ElementsAre("end", "inSpan", "main"));
  EXPECT_EQ(spans[1]["eventThread"]["javaName"], "main");

  output_of(scratch, "jfrdump flame --where userData==2 r.jfr");
  EXPECT_THAT(read_file(scratch.path("r.html")),
              testing::AllOf(HasSubstr("formatNumbers"), Not(HasSubstr("sortNumbers"))));
  EXPECT_EQ(top("--by userData --frames sortNumbers r.jfr")["rows"].size(), 1U);
  EXPECT_EQ(top("--by userData --frames sortNumbers r.jfr")["rows"][0]["name"], "1");

  EXPECT_GT(top("--frames Spans.inSpan second.jfr")["samples"], 10);
  EXPECT_EQ(events("test.Mark", 1, "second.jfr").size(), 1U);
}

TEST_P(LinkedAgent, EventsHaveTheirJavaThreadAndStackUntilTheJvmDies) {
  EXPECT_EQ(output_of(scratch, java(own_agent("emitter", "filename=r.jfr") + "-Xcheck:jni Marks")),
            "");
  output_of(scratch, "jfrdump scrub --where 'number<1000' r.jfr few.jfr");
  std::map<int, Json> marks;
  for (const Json& mark : events("test.Mark", 64, "few.jfr")) marks[mark["number"]] = mark;
  ASSERT_EQ(marks.size(), 5U);
  EXPECT_EQ(marks[-1]["eventThread"]["javaName"], "DestroyJavaVM");
  for (int number = 0; number < 4; ++number) {
    const Json& mark = marks[number];
    EXPECT_EQ(mark["eventThread"]["javaName"], "marker") << number;
    EXPECT_EQ(mark["eventThread"]["virtual"], jdk.version >= 21) << number;
    ASSERT_EQ(mark["stackTrace"].is_null(), number < 2) << number;
    if (number < 2) continue;
    std::vector<std::string> methods = methods_of(mark);
    methods.resize(5);
    EXPECT_THAT(methods, ElementsAre("mark", "markAt", "markAt", "markAt", "lambda$main$0"));
  }
  const Json burst = top("--events Mark --where 'number>=1000' --frames Marks.main r.jfr");
  EXPECT_EQ(burst["samples"], 2000);
  EXPECT_EQ(burst["truncated"], 0);
}

TEST_P(LinkedAgent, AContextFromJavaStaysWithItsThread) {
  EXPECT_EQ(output_of(scratch, java("Tagged")), "started\n");
  output_of(scratch,
            java(agent("cpu=2ms,wall=10ms") + "-Djdk.virtualThreadScheduler.parallelism=2 Tagged"));
  for (const char* type : {"CPUTimeSample", "StackTraceRequest"}) {
    // Without the biased ones, whose stacks and threads are from a later point than their contexts.
    EXPECT_EQ(
        output_of(scratch,
                  fmt::format(
                      "jfrdump view {} --frames Tagged.work --where biased==false --by "
                      "eventThread,userData --sort userData:asc --format csv r.jfr | cut -d, -f1,2",
                      type)),
        "eventThread,userData\n\"context-0\",0\n\"context-1\",1\n\"context-2\",2\n");
  }
}

TEST_P(LinkedAgent, AllocAndLockGiveTheJdksViewsTheirSites) {
  const Outcome run = scratch.run(java(agent("alloc=128k,lock=500ms") + "-Xmx256m Sites"));
  ASSERT_EQ(run.exit_code, 0) << run.err;
  const auto view = [&](const std::string& name) {
    return output_of(scratch, reader.jfr() + " view " + name + " r.jfr");
  };
  const std::vector<Json> waits = events("jdk.JavaMonitorEnter");
  ASSERT_EQ(waits.size(), 1U);
  EXPECT_EQ(waits[0]["monitorClass"]["name"], "Sites$Till");
  EXPECT_EQ(waits[0]["eventThread"]["javaName"], "waiter");
  EXPECT_THAT(view("contention-by-site"), ContainsRegex("-\nSites.queueAt\\(Object\\) +1 "));
  EXPECT_EQ(count_by_type(scratch, "jfrdump", "r.jfr")["jdk.CPUTimeSample"], 0);
  if (jdk.version == 8) {
    EXPECT_THAT(run.err, HasSubstr("alloc has no effect: it needs JDK 11"));
    return;
  }
  EXPECT_THAT(view("allocation-by-site"),
              ContainsRegex("-\nSites.small\\(\\) .*\nSites.large\\(\\) "));
  const Json truth = Json::parse(run.out);
  const Json rows = top("r.jfr")["rows"];
  for (std::size_t site = 0; site < 2; ++site)
    EXPECT_NEAR(rows[site]["self"].get<double>() / truth[site].get<double>(), 1, 0.1) << rows[site];
}

}  // namespace
}  // namespace test
