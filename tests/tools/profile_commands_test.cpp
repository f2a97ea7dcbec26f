// top, flame and convert on the recordings of testdata/profiles, each of which is easy to misread.
#include <fmt/core.h>

#include <map>

#include "support/checks.hpp"
#include "support/read_back.hpp"
#include "support/samples.hpp"

namespace test {
namespace {

using Weights = std::map<std::string, std::int64_t>;
using testing::ContainsRegex;
using testing::StartsWith;

class ProfileCommands : public testing::Test {
 protected:
  ProfileCommands() { out("cp " + shell_word(source_path("testdata/profiles")) + "/* ."); }

  std::string out(const std::string& command) const { return output_of(scratch, command); }
  // Standard error, of a command that must end with that code.
  std::string messages(int exit_code, const std::string& command) const {
    const Outcome outcome = scratch.run(command);
    EXPECT_EQ(outcome.exit_code, exit_code) << command << '\n' << outcome.err;
    return outcome.err;
  }
  Json top(const std::string& arguments) const {
    return Json::parse(out("jfrdump top --json " + arguments));
  }
  // The self weights that are not 0.
  Weights weights(const std::string& arguments) const {
    const Json document = top(arguments);
    Weights all;
    for (const Json& row : document["rows"]) {
      if (row["self"] != 0) all[row["name"]] = row["self"];
    }
    return all;
  }
  // The ways to combine two recordings, as arguments.
  std::vector<std::string> combined(const std::string& a, const std::string& b) const {
    out(
        fmt::format("rm -rf both; mkdir both; cp {0} {1} both; cat {0} {1} > joined; "
                    "jfrdump merge {0} {1} -o merged; jfrdump scrub merged copy",
                    a, b));
    return {a + " " + b, b + " " + a, "both", "joined", "merged", "copy", "- < merged"};
  }

  Scratch scratch;
};

TEST_F(ProfileCommands, DifferentPeriodsAreWeighedByTime) {
  EXPECT_EQ(top("period-1ms.jfr")["unit"], "samples");
  for (const std::string& inputs : combined("period-10ms.jfr", "period-1ms.jfr")) {
    EXPECT_EQ(weights(inputs),
              (Weights{{"App.first()", 1'000'000'000}, {"App.second()", 1'000'000'000}}))
        << inputs;
  }
  EXPECT_EQ(weights("--by source period-10ms.jfr cputime.jfr"),
            (Weights{{"period-10ms.jfr", 1'000'000'000}, {"cputime.jfr", 50'000'000}}));
  EXPECT_THAT(out("jfrdump top names-a.jfr cputime.jfr"),
              HasSubstr("a period of 20.0 ms is assumed"));
}

TEST_F(ProfileCommands, EachRunBringsItsOwnBestEventType) {
  for (const std::string& inputs : combined("period-1ms.jfr", "cputime.jfr")) {
    EXPECT_EQ(weights(inputs),
              (Weights{{"App.second()", 1'000'000'000}, {"App.third()", 50'000'000}}))
        << inputs;
  }
}

TEST_F(ProfileCommands, AFilteredCopyKeepsTheSettingsThatGiveSamplesTheirMeaning) {
  for (const char* command :
       {"scrub --from 1s", "merge --from 1s", "scrub --from 1s --events ExecutionSample"}) {
    out(fmt::format("jfrdump {} wall-settings.jfr -o copy.jfr", command));
    EXPECT_THAT(out("jfrdump top copy.jfr"), StartsWith("wall profile: 899 samples")) << command;
  }
  out("jfrdump scrub --where 'topFrame==App.second' period-1ms.jfr copy.jfr");
  EXPECT_EQ(top("copy.jfr period-10ms.jfr")["weight"], 2'000'000'000);
  EXPECT_EQ(out("jfrdump scrub --exclude-events ActiveSetting wall-settings.jfr - | jfr2json "
                "--lines - | wc -l"),
            "1000\n");
}

TEST_F(ProfileCommands, ABatchOfWallSamplesCountsWithItsPartInside) {
  EXPECT_EQ(weights("--by thread --from 5s wall-batch.jfr"), (Weights{{"idle", 50}, {"main", 50}}));
  EXPECT_EQ(weights("--by thread --to 1s wall-batch.jfr"), (Weights{{"idle", 10}, {"main", 10}}));
  EXPECT_EQ(weights("--by thread --from 00:00:02.05 --to 2.35s wall-batch.jfr"),
            (Weights{{"idle", 3}, {"main", 3}}));
}

TEST_F(ProfileCommands, AProfileIsNamedByWhatWasSampled) {
  EXPECT_THAT(out("jfrdump top not-cpu.jfr"),
              StartsWith("java.lang.Thread.sleep profile: 20 samples"));
  EXPECT_EQ(top("--profile cpu not-cpu.jfr")["profile"], "java.lang.Thread.sleep");
  EXPECT_EQ(top("not-cpu.jfr period-10ms.jfr")["samples"], 100);
  EXPECT_THAT(messages(1, "jfrdump top --diff not-cpu.jfr period-10ms.jfr"),
              HasSubstr("cannot be compared"));
}

TEST_F(ProfileCommands, WaitingThreadsUseNoCpu) {
  EXPECT_THAT(out("jfrdump top waiting-states.jfr"),
              ContainsRegex("^cpu profile: 23 samples.*left out: 25 samples of waiting"));
}

TEST_F(ProfileCommands, OtherEventsWithStacksAreMentionedAndAvailable) {
  EXPECT_THAT(out("jfrdump top other-stacks.jfr"),
              ContainsRegex("2 samples.*98 jdk.NativeMethodSample"));
  EXPECT_THAT(messages(0, "jfrdump top --json other-stacks.jfr"),
              HasSubstr("98 jdk.NativeMethodSample"));
  EXPECT_EQ(top("--events NativeMethodSample other-stacks.jfr")["samples"], 98);
  EXPECT_EQ(top("--events NativeMethodSample,ExecutionSample other-stacks.jfr")["samples"], 100);
  EXPECT_EQ(top("--profile exception other-stacks.jfr")["samples"], 1);
}

TEST_F(ProfileCommands, RowsAndLeavesCanBeTheValuesOfAField) {
  EXPECT_EQ(weights("--by objectClass alloc-types.jfr"),
            (Weights{{"byte[]", 9000}, {"java.lang.String", 1000}}));
  EXPECT_EQ(weights("--by appFrame alloc-types.jfr"), (Weights{{"shop.Cart.fill()", 10'000}}));
  EXPECT_EQ(top("--by objectClass alloc-types.jfr period-1ms.jfr")["profile"], "alloc");
  EXPECT_EQ(out("jfrdump convert --format collapsed alloc-types.jfr"),
            "App.main;shop.Cart.fill 10000\n");
  for (const std::string leaf : {"objectClass", "auto"}) {
    EXPECT_EQ(
        out("jfrdump convert --format collapsed alloc-types.jfr --leaf " + leaf),
        "App.main;shop.Cart.fill;byte[] 9000\nApp.main;shop.Cart.fill;java.lang.String 1000\n");
  }
  EXPECT_THAT(out("jfrdump flame alloc-types.jfr -o -"), HasSubstr("\"byte[]\""));
  EXPECT_THAT(out("jfrdump flame --leaf none alloc-types.jfr -o -"), Not(HasSubstr("\"byte[]\"")));
  EXPECT_THAT(messages(2, "jfrdump top --by objectClas alloc-types.jfr"),
              HasSubstr("did you mean objectClass?"));
  // The first file declares a type with that field, and the second does not.
  EXPECT_THAT(messages(1, "jfrdump top --by objectClass cputime.jfr"), HasSubstr("alloc=512k"));
  EXPECT_THAT(messages(2, "jfrdump top --by objectClass " +
                              shell_word(source_path("testdata/cases/ok-two-chunks.jfr"))),
              HasSubstr("alloc=512k"));
  EXPECT_THAT(messages(2, "jfrdump top --by metod alloc-types.jfr"),
              HasSubstr("did you mean method?"));
  EXPECT_THAT(messages(2, "jfrdump top --weight objectClass alloc-types.jfr"),
              HasSubstr("is not an amount"));
}

TEST_F(ProfileCommands, GeneratedNamesMatchWheneverRunsAreCombinedOrCompared) {
  const std::string collapsed = "jfrdump convert --format collapsed ";
  EXPECT_THAT(out(collapsed + "names-a.jfr"), HasSubstr("A$$Lambda$12.3456.run"));
  for (const std::string& inputs : combined("names-a.jfr", "names-b.jfr")) {
    EXPECT_EQ(
        out(collapsed + inputs + " | cut -d';' -f2,3 | tr '\\n' ' '"),
        "A$$Lambda.run;App.work 20 B$$Lambda.run;App.work 20 C$$Lambda.run;App.work 20 "
        "D$$Lambda.run;App.work 20 E$$Lambda$lambda$wrap$2.run;App.work 20 F$$Lambda.run;App.work "
        "20 "
        "G$$EnhancerBySpringCGLIB.run;App.work 20 java.lang.invoke.LambdaForm$DMH.run;App.work 20 "
        "java.lang.invoke.LambdaForm$MH.run;App.work 20 "
        "jdk.internal.reflect.GeneratedMethodAccessor.run;App.work 20 "
        "jdk.proxy.$Proxy.run;App.work 20 ")
        << inputs;
  }
  EXPECT_EQ(top("--sort total --fail-above 0 --diff names-a.jfr names-b.jfr")["rows"].size(), 13U);
  EXPECT_EQ(out("for pair in a,a a,b b,b; do jfrdump flame --diff names-${pair/,/.jfr names-}.jfr "
                "-o -; done | grep '^\"frames\":' | uniq -c | cut -c7"),
            "3\n");
}

TEST_F(ProfileCommands, ACutStackIsUnderItsOwnRoot) {
  EXPECT_THAT(out("jfrdump convert --format collapsed odd-names.jfr"),
              HasSubstr("\n[truncated];T.deep 2\n"));
}

TEST_F(ProfileCommands, ADiffGivesTheAbsoluteChangeAndTheShareAndCanFail) {
  for (const auto& [file, slow] : {std::pair("before.jfr", 2), std::pair("after.jfr", 12)}) {
    Samples samples;
    for (int i = 0; i < 8 + slow; ++i)
      samples.add("jdk.ExecutionSample", i < 8 ? "A.main;A.same" : "A.main;A.slow");
    scratch.write(file, samples.writer.finish());
  }
  EXPECT_THAT(out("jfrdump top --diff before.jfr after.jfr"), testing::EndsWith(R"(lost

  base       %     now       %  change  points  method
     2   20.0%      12   60.0%     +10   +40.0  A.slow(int)
     8   80.0%       8   40.0%       0   -40.0  A.same(int)
)"));
  EXPECT_EQ(top("--diff before.jfr after.jfr")["rows"][0],
            Json::parse(R"j({"name":"A.slow(int)","base":2,"now":12,"change":10,"points":40})j"));
  messages(0, "jfrdump top --diff before.jfr after.jfr --fail-above 40");
  EXPECT_THAT(messages(1, "jfrdump top -n 0 --diff before.jfr after.jfr --fail-above 39.9%"),
              HasSubstr("A.slow(int) grew by 40 points"));
  for (const std::string limit : {"''", "nan", "-1", "much"})
    messages(2, "jfrdump top --diff before.jfr after.jfr --fail-above " + limit);
  messages(2, "jfrdump top after.jfr --fail-above 1");

  const Json periods = top("--diff period-10ms.jfr period-1ms.jfr");
  EXPECT_EQ(periods["rows"][0]["change"], 1'000'000'000);
  EXPECT_EQ(periods["rows"][1]["change"], -1'000'000'000);
}

TEST_F(ProfileCommands, OutputsHaveFormatsAndNamesByDefault) {
  out("for name in a.collapsed a.PB.GZ a.html; do jfrdump convert cputime.jfr -o $name; done");
  EXPECT_EQ(out("cat a.collapsed; gzip -dc a.PB.GZ | grep -ac App.java; tail -n 1 a.html"),
            "App.main;App.third 50000000\n1\n</html>\n");
  EXPECT_THAT(messages(0, "gzip cputime.jfr; jfrdump flame cputime.jfr.gz; test -s cputime.html"),
              HasSubstr("wrote cputime.html"));
  messages(2, "jfrdump convert period-1ms.jfr -o a.unknown");
  for (const std::string command : {"flame", "report"}) {
    EXPECT_THAT(messages(0, "jfrdump " + command + " period-1ms.jfr -o a.SVG"),
                HasSubstr("a.SVG is not an image"));
  }
}

TEST_F(ProfileCommands, TablesFitTheTerminal) {
  JFR_NEEDS(scratch.run("type script").exit_code == 0, "script");
  const std::string command = "jfrdump top names-a.jfr";
  const std::string shown = out("script -qec 'stty cols 60; env -u COLUMNS " + command +
                                "' /dev/null | tr -d '\\r' | tee shown");
  EXPECT_THAT(shown, HasSubstr("  ...dMethodAccessor123456.run()\n"));
  EXPECT_EQ(out("awk 'length > 60' shown"), "");
  EXPECT_THAT(out("COLUMNS=60 " + command),
              HasSubstr("jdk.internal.reflect.GeneratedMethodAccessor123456.run()"));
}

}  // namespace
}  // namespace test
