// The commands that check and reshape, as users run them.
#include <fmt/format.h>

#include "support/checks.hpp"

namespace test {
namespace {

class Commands : public testing::Test {
 protected:
  Commands() {
    for (const auto& [file, name] : {std::pair("a.jfr", "ok-two-chunks"),
                                     {"cut.jfr", "truncated"},
                                     {"slack.jfr", "event-slack"},
                                     {"live.jfr", "unfinished-chunk"},
                                     {"empty.jfr", "empty-pool"}})
      scratch_.write(file, case_bytes(name));
  }

  // Gives standard output, and then standard error.
  std::string expect_exit(int exit_code, const std::string& command) const {
    const Outcome outcome = scratch_.run(command);
    EXPECT_EQ(outcome.exit_code, exit_code) << command << '\n' << outcome.out << outcome.err;
    return outcome.out + outcome.err;
  }

 private:
  Scratch scratch_;
};

TEST_F(Commands, ValidateGivesTheWorstVerdictOnAllItsFiles) {
  EXPECT_THAT(expect_exit(0, "gzip -c a.jfr | jfrdump validate - slack.jfr"),
              testing::AllOf(HasSubstr("standard input: valid\n"),
                             HasSubstr("slack.jfr: valid, 1 warning\n")));
  expect_exit(1, "jfrdump validate --strict a.jfr slack.jfr");
  expect_exit(0, "jfrdump validate --strict --allow event-slack,Empty-Pool empty.jfr slack.jfr");
  EXPECT_THAT(expect_exit(1, "jfrdump validate cut.jfr a.jfr"),
              HasSubstr("cut.jfr: error: chunk 2, byte 3471: the header says 1761 bytes, and 1721 "
                        "are there [truncated]\ncut.jfr: not valid, 1 error\na.jfr: valid\n"));
  EXPECT_THAT(expect_exit(2, "jfrdump validate --format JUnit missing.jfr a.jfr"),
              HasSubstr(R"(tests="2" failures="1")"));
  EXPECT_THAT(expect_exit(1, "echo hello | jfrdump validate --format json -"),
              HasSubstr(R"("rule": "not-a-recording")"));
  expect_exit(2, "jfrdump validate --allow nothing a.jfr");
  expect_exit(2, "jfrdump validate --require 'a>=' a.jfr");
  expect_exit(2, "echo '{' > s.json; jfrdump validate --schema s.json a.jfr");
  expect_exit(2, "jfrdump validate");
}

TEST_F(Commands, TheManualsCiStepPassesAndFails) {
  const std::string page = read_file(source_path("docs/validation.md"));
  const std::size_t begin = page.find("jfrdump validate", page.find("```yaml"));
  const std::string step = page.substr(begin, page.find("junit.xml\n", begin) + 10 - begin);
  const std::string prepare =
      "mkdir -p out; cp " + shell_word(source_path("docs/examples/shop.json")) + " events.json;";
  EXPECT_THAT(expect_exit(1, prepare + "cp a.jfr out; (" + step + ") || { cat junit.xml; false; }"),
              HasSubstr("does not hold: there are 6"));
  expect_exit(0, R"(echo '{"types": [{"name": "shop.Request", "kind": "event",
      "fields": [{"name": "duration", "type": "long"}]}]}' > events.json)");
  const auto with_request = [&](int millis) {
    return fmt::format(
        R"(echo '{{"type": "shop.Request", "values": {{"startTime": "2026-01-02T00:00:00Z",
          "duration": {}000000}}}}' | jfrdump encode --schema events.json - -o slow.jfr &&
          cat $(yes a.jfr | head -17) slow.jfr | jfrdump scrub - out/a.jfr &&
          ({}) || {{ cat junit.xml; false; }})",
        millis, step);
  };
  expect_exit(0, with_request(199));
  EXPECT_THAT(expect_exit(1, with_request(200)), HasSubstr("does not hold: it is 200 ms"));

  const std::size_t diff = page.find("jfrdump top --diff", begin);
  const std::string regression = page.substr(diff, page.find('\n', diff) - diff);
  const std::string profiles = "p=" + shell_word(source_path("testdata/profiles")) + ";";
  expect_exit(
      0, profiles + "cp $p/period-1ms.jfr baseline.jfr; cp baseline.jfr out/a.jfr;" + regression);
  expect_exit(1, profiles + "cp $p/period-10ms.jfr out/a.jfr;" + regression);
}

TEST_F(Commands, RepairSaysWhatItChangedAndExitsWithOneForALoss) {
  EXPECT_THAT(expect_exit(0, "jfrdump repair empty.jfr -o b.jfr && jfrdump validate b.jfr"),
              HasSubstr("changed: chunk 1: the pool of java.lang.String has no entries"));
  EXPECT_THAT(expect_exit(1, "cat cut.jfr | jfrdump repair - -o b.jfr.zst"),
              HasSubstr("lost: chunk 2: bytes that are missing from its end: 40"));
  expect_exit(0, "zstd -qdc b.jfr.zst | jfrdump validate --require 'StackTraceRequest==6' -");
  EXPECT_THAT(expect_exit(1, "head -c 99 a.jfr | jfrdump repair - -o c.jfr"),
              HasSubstr("nothing can be saved"));
  expect_exit(0, "[[ ! -e c.jfr ]] && ! ls -A | grep part");
}

TEST_F(Commands, NoOutputReplacesAnInput) {
  expect_exit(0, "mkdir repo; cp a.jfr repo; ln a.jfr same.jfr");
  for (const char* command :
       {"repair a.jfr -o same.jfr", "repair - -o a.jfr < a.jfr", "repair a.jfr -o - >> a.jfr",
        "scrub a.jfr ./a.jfr", "merge cut.jfr a.jfr -o a.jfr", "assemble repo repo/a.jfr"}) {
    EXPECT_THAT(expect_exit(2, fmt::format("jfrdump {}", command)),
                HasSubstr("would replace an input"));
  }
  expect_exit(0, "cmp a.jfr repo/a.jfr");
}

TEST_F(Commands, ScrubNamesItsOutputAndCountsWhatItRemoved) {
  EXPECT_THAT(expect_exit(0, "gzip a.jfr; jfrdump scrub --from -1s a.jfr.gz"),
              HasSubstr("removed 3 of 6 jdk.StackTraceRequest\njfrdump: wrote 3 events to "
                        "a-scrubbed.jfr"));
  EXPECT_THAT(expect_exit(0, "jfrdump scrub --exclude-threads 'x, main' - < a.jfr.gz | jfr2json -"),
              HasSubstr("removed 6 of 6"));
  EXPECT_THAT(expect_exit(1, "jfrdump scrub cut.jfr b.jfr"), HasSubstr("jfrdump repair cut.jfr"));
  expect_exit(2, "jfrdump scrub --redact a.b slack.jfr c.jfr");
  expect_exit(0, "jfrdump validate b.jfr && [[ ! -e c.jfr ]]");
}

TEST_F(Commands, ScrubWarnsOfAnExclusionThatMatchesNothing) {
  EXPECT_THAT(expect_exit(0, "jfrdump scrub --exclude-events stacktracerequest a.jfr"),
              HasSubstr("removed no events"));
}

TEST_F(Commands, MergeWritesWhatIsSoundAndReportsTheRest) {
  EXPECT_THAT(
      expect_exit(1,
                  "jfrdump scrub --from -1s a.jfr end.jfr; jfrdump merge end.jfr cut.jfr -o b.jfr"),
      testing::AllOf(HasSubstr("wrote 6 events to b.jfr"), HasSubstr("cut.jfr: chunk 2 is cut")));
  expect_exit(2, "jfrdump merge a.jfr missing.jfr -o c.jfr");
  expect_exit(0, "jfrdump validate --strict b.jfr && [[ ! -e c.jfr ]]");
}

TEST_F(Commands, AssembleUndoesDisassemble) {
  expect_exit(0, R"(set -e; cat $(yes a.jfr | head -6) > b.jfr; mkdir parts
      jfrdump disassemble --max-chunks 1 --output parts b.jfr
      jfrdump assemble parts c.jfr; cmp b.jfr c.jfr; ls parts/b_00.jfr parts/b_11.jfr)");
  EXPECT_THAT(expect_exit(0, "jfrdump assemble parts c.jfr"), HasSubstr("b_02.jfr: it repeats"));
  EXPECT_THAT(expect_exit(2, "jfrdump disassemble --max-chunks 1 --output parts b.jfr"),
              HasSubstr("exists already"));
  EXPECT_EQ(expect_exit(0, "jfrdump disassemble --max-size 8k b.jfr 2> log; stat -c %s b_*"),
            "7022\n7022\n7022\n");
  expect_exit(0, "mkdir jvm; mv live.jfr jvm; jfrdump assemble jvm - | jfrdump validate -");
}

TEST_F(Commands, EachHelpHasAnExample) {
  for (const std::string name : {"validate", "repair", "scrub", "merge", "assemble", "disassemble"})
    EXPECT_THAT(expect_exit(0, "jfrdump help " + name), HasSubstr("Example:\n  jfrdump " + name));
}

}  // namespace
}  // namespace test
