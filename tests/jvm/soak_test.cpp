// JFR_SOAK_SECONDS=600 gives the long form.
#include <algorithm>
#include <iostream>
#include <sstream>

#include "jvm/on_jvm.hpp"

namespace test {
namespace {

class Soak : public OnJvm {
 protected:
  void soak(const std::string& flags) const {
    const std::string asked = environment("JFR_SOAK_SECONDS");
    const int seconds = asked.empty() ? 3 : std::stoi(asked);
    const Outcome outcome = scratch.run("LIMIT=" + std::to_string(seconds + 120) + "; " +
                                        java(agent_and_probe("cpu=1ms,wall=100ms") +
                                             " -Xms128m -Xmx128m -XX:+AlwaysPreTouch " + flags +
                                             " Soak " + std::to_string(seconds)) +
                                        " || { head -n 80 hs_err*; false; }");
    ASSERT_EQ(outcome.exit_code, 0) << outcome.out << outcome.err;
    EXPECT_THAT(outcome.out + outcome.err,
                Not(testing::ContainsRegex("WARNING in|WARNING: JNI|FATAL")));
    output_of(scratch, "jfrdump validate --strict r.jfr");
    Counts counts = count_by_type(scratch, reader.tool("jfr"), "r.jfr");
    EXPECT_GT(counts["jdk.CPUTimeSample"], 10 * seconds);
    EXPECT_GT(counts["jdk.StackTraceRequest"], 10 * seconds);
    if (seconds < 300) return;  // the JVM is still warming up

    std::vector<double> kilobytes;
    std::istringstream lines(outcome.out);
    for (double each = 0; lines >> each;) kilobytes.push_back(each);
    ASSERT_EQ(kilobytes.size(), 10U);
    std::cout << counts["jdk.CPUTimeSample"] << " samples, " << counts["jdk.StackTraceRequest"]
              << " requests; resident kilobytes: " << testing::PrintToString(kilobytes) << '\n';
    const auto middle = kilobytes.begin() + 5;
    EXPECT_LT(*std::min_element(middle + 2, kilobytes.end()),
              1.03 * *std::max_element(kilobytes.begin(), middle));
  }
};
INSTANTIATE_TEST_SUITE_P(Jdk, Soak, kAllJdks, testing::PrintToStringParamName());

TEST_P(Soak, UnderG1) {
  soak(jdk.version == 17 || jdk.version == 25 ? "-XX:+UseG1GC -Xcheck:jni" : "-XX:+UseG1GC");
}

class SoakZ : public Soak {};
INSTANTIATE_TEST_SUITE_P(Jdk, SoakZ, testing::Values(11, 17, 21, 25),
                         testing::PrintToStringParamName());

TEST_P(SoakZ, UnderZgc) { soak("-XX:+UnlockExperimentalVMOptions -XX:+UseZGC"); }

}  // namespace
}  // namespace test
