// jfrdump view as users run it: its formats, its messages and its limits.
#include "query/shop_recording.hpp"

namespace test {
namespace {

using ViewCommand = ShopRecording;

TEST_F(ViewCommand, HasRawValuesInCsvAndJson) {
  const std::string command =
      "jfrdump view Request --by path --show 'count,p99(duration),sum(size)' shop.jfr --sort path";
  EXPECT_EQ(run(0, command + " --format csv"),
            "path,count,p99(duration),sum(size)\n\"/cart\",2,20000000,30720\n"
            "\"/pay\",2,400000000,440320\n");
  EXPECT_EQ(
      run(0, command + ":desc -n 1 --format json"),
      "[\n{\"path\":\"/pay\",\"count\":2,\"p99(duration)\":400000000,\"sum(size)\":440320}\n]\n");
  EXPECT_THAT(run(0, command), testing::ContainsRegex("/pay +2 +400 ms +430.0 kB"));
}

TEST_F(ViewCommand, ComparesFilesAndGoesOnAfterADamagedOne) {
  encode("b.jfr", event("shop.Request", R"("size": 1)"));
  EXPECT_THAT(
      run(1, "echo hello > bad; jfrdump view Request --by source --format csv b.jfr bad shop.jfr"),
      testing::StartsWith("source,count\n\"shop.jfr\",4\n\"b.jfr\",1\njfrdump: bad"));
}

TEST_F(ViewCommand, KeepsTextInCsvFromBecomingAFormula) {
  for (const auto& [text, cell] : {std::pair("=1+1", "'=1+1"),
                                   {"+1", "'+1"},
                                   {"-1", "'-1"},
                                   {" @A1", "' @A1"},
                                   {R"(\t=1)", "'\t=1"},
                                   {"'a", "''a"},
                                   {R"(a\",=1\nb)", "a\"\",=1\nb"}}) {
    encode("a.jfr", event("shop.Request", fmt::format(R"("path": "{}", "size": -1)", text)));
    EXPECT_EQ(run(0, "jfrdump view Request --show path,size --format csv a.jfr"),
              fmt::format("path,size\n\"{}\",-1\n", cell));
  }
}

TEST_F(ViewCommand, FitsTheTerminal) {
  JFR_NEEDS(scratch.run("type script").exit_code == 0, "script");
  std::string wide;
  for (int i = 0; i < 40; ++i) wide += "漢";
  encode("a.jfr", event("shop.Request", R"("path": "/start)" + wide + R"(/end")"));
  const auto on_terminal = [&](const std::string& command) {
    const std::string shown = run(0, "script -qec 'stty cols 50; env -u COLUMNS " + command +
                                         " a.jfr' /dev/null | tr -d '\\r' | tee shown");
    return std::pair(shown, std::stoi(run(0, "wc -L < shown")));
  };
  const std::string command = "jfrdump view Request --by path";
  EXPECT_THAT(on_terminal(command), testing::Pair(HasSubstr("/start漢"), testing::Le(50)));
  EXPECT_THAT(on_terminal("COLUMNS=40 " + command + " --truncate beginning"),
              testing::Pair(HasSubstr("漢/end"), testing::Le(40)));
  EXPECT_THAT(on_terminal(command + " --width 120"),
              testing::Pair(HasSubstr(wide), testing::Gt(86)));
}

TEST_F(ViewCommand, SaysHowToRecordTheEventsThatAViewLacks) {
  EXPECT_THAT(run(0, "jfrdump view contention-by-site shop.jfr"),
              testing::AllOf(HasSubstr("No events found for 'Contention by Site'."),
                             HasSubstr("with the setting jdk.JavaMonitorEnter#enabled=true")));
  EXPECT_THAT(run(0, "jfrdump view native-memory-reserved shop.jfr"),
              HasSubstr("-XX:NativeMemoryTracking"));
  EXPECT_THAT(run(0, "jfrdump view Refund shop.jfr"), HasSubstr("shop.Refund#enabled=true"));
  EXPECT_EQ(run(0, "jfrdump view gc --format json shop.jfr 2>/dev/null"), "[]\n");
}

TEST_F(ViewCommand, NeedsMemoryForGroupsAndPercentilesButNotForEvents) {
  std::string events;
  for (int i = 0; i < 4000; ++i) events += event("shop.Request", fmt::format(R"("size": {})", i));
  encode("a.jfr", events);
  const std::string command = "jfrdump view Request --limit table-size=16000 a.jfr ";
  run(0, command + "--by path --show 'count,sum(size),max(size)'");
  for (const char* table : {"--by size", "--show 'p99(size)'", "--show 'distinct(size)'", ""})
    EXPECT_THAT(run(1, command + table), HasSubstr("the limit \"table-size\""));
}

TEST_F(ViewCommand, RefusesBadUsageWithTheCause) {
  for (const auto& [arguments, cause] : {
           std::pair("hot-method", "hot-methods"),
           {"Qqqqqqqq", "`jfrdump summary FILE` lists the types"},
           {"Requets --by path", "Request"},
           {"Request --by paht", "path"},
           {"Request --show 'median(size)'", "is no function"},
           {"Request --show 'p101(size)'", "is no function"},
           {"Request --show 'sum(size'", "closing parenthesis"},
           {"Request --show 'sum()'", "lacks a field"},
           {"Request --show 'sum(path)'", "needs an amount"},
           {"Request --by 'max(size)'", "not a field"},
           {"Request --by path --show size", "no single size"},
           {"Request --every 5", "not an interval"},
           {"Request --where 'duration>5'", "with its unit"},
           {"gc --by path", "need an event type"},
           {"hot-methods --sort Sample", "Samples"},
           {"all-views --sort count", "a single view"},
           {"gc --width 0", "at least 1"},
       }) {
    EXPECT_THAT(run(2, fmt::format("jfrdump view {} shop.jfr", arguments)),
                testing::AllOf(testing::StartsWith("jfrdump: "), HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace test
