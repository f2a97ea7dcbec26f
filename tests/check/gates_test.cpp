// The assertions of `validate --require`, and the rules that fail a file only on request.
#include "query/shop_recording.hpp"

namespace test {
namespace {

class Gates : public ShopRecording {
 protected:
  std::string gate(int exit_code, const std::string& text, const char* file = "shop.jfr") const {
    return run(exit_code, fmt::format("jfrdump validate --require '{}' {}", text, file));
  }
  void expect_advisory(const std::string& rule, const std::string& file, const char* words) const {
    EXPECT_THAT(run(0, "jfrdump validate --strict " + file),
                testing::AllOf(HasSubstr(words), HasSubstr("[" + rule + "]")));
    run(1, fmt::format("jfrdump validate --deny {} {}", rule, file));
    run(0, fmt::format("jfrdump validate --deny {} shop.jfr", rule));
  }
};

TEST_F(Gates, BoundAggregatesInTheirUnitsAndShowWhatWasFound) {
  for (const char* holds :
       {"max(shop.Request.duration)<=400ms", "p50(Request.duration)==20ms",
        "p75(Request.duration)<0.031s", "avg(Request.duration)==115ms", "min(Request.size)==10kB",
        "sum(Request.size)<1MB", "distinct(Request.path)==2", "count(Request)==4",
        "max(Request.load)==10%"})
    gate(0, holds);
  EXPECT_THAT(gate(1, "p99(Request.duration)<400ms"),
              HasSubstr("it is 400 ms (400000000 ns), over 4 events"));
  EXPECT_THAT(gate(1, "sum(Request.size)>1MB"), HasSubstr("it is 460.0 kB (471040)"));
  run(0, "cat shop.jfr | jfrdump validate --require 'max(Request.size)==400kB' -");
}

TEST_F(Gates, FailIfTheAggregateCannotBeTaken) {
  for (const auto& [text, cause] :
       {std::pair("max(Refund.duration)<1s", "there are no such events"),
        {"sum(Refund.duration)==0s", "there are no such events"},
        {"max(Requets.duration)<1s", "no event type Requets"},
        {"max(Request.duratoin)<1s", "duration"},
        {"max(Request.path)<1", "not a number"},
        {"max(Request.duration)<500", "the bound must be"},
        {"max(Request.size)<1h", "the bound must be"}})
    EXPECT_THAT(gate(1, text), HasSubstr(cause));
  for (const char* malformed : {"max(duration)<1s", "top(Request.size)<1", "max(Request.size)<x",
                                "max(Request.size)", "truncated<0.5"})
    gate(2, malformed);
}

TEST_F(Gates, BoundTruncatedStacks) {
  gate(0, "truncated==1");
  gate(0, "truncated<=25%");
  EXPECT_THAT(gate(1, "truncated<25%"), HasSubstr("1 of 4 stacks (25.00%)"));
}

TEST_F(Gates, CountTheRepeatedEventsOfAFolderOnce) {
  encode("lost.jfr", event("libjfr.EventsLost", R"("lostEvents": 6)"));
  run(0, "mkdir dumps && cat shop.jfr lost.jfr | tee dumps/a.jfr > dumps/b.jfr");
  for (const char* holds : {"Request==4", "count(Request)==4", "lostEvents==6"})
    gate(0, holds, "dumps");
  // One file is read as it is.
  run(0, "cat shop.jfr shop.jfr > twice.jfr");
  gate(0, "Request==8", "twice.jfr");
}

TEST_F(Gates, FailOnANearMissOfATypeUnlessAJdkHasThatType) {
  scratch.write("jdk.json", R"({"types": [{"name": "jdk.JavaMonitorEnter", "kind": "event"},
                                          {"name": "jdk.FileRead", "kind": "event"},
                                          {"name": "jdk.ThreadPart", "kind": "event"}]})");
  encode("a.jfr", event("libjfr.EventsLost", R"("lostEvents": 0)"), "jdk.json");
  EXPECT_THAT(gate(1, "JavaMonitorEntr==0", "a.jfr"), HasSubstr("JavaMonitorEnter"));
  EXPECT_THAT(gate(1, "truncatd==0"), HasSubstr("truncated"));
  for (const char* holds : {"JavaMonitorEnter==0", "ThreadPark==0", "shop.Unheard==0", "Fil*==0"})
    gate(0, holds, "a.jfr");
}

TEST_F(Gates, SayThatEventsWereLost) {
  encode("a.jfr",
         event("libjfr.EventsLost", R"("lostEvents": 6)") + event("shop.Request", R"("size": 1)"));
  EXPECT_THAT(gate(0, "lost==0", "a.jfr"), HasSubstr("events were lost: at least 6"));
  EXPECT_THAT(gate(1, "lostEvents==0", "a.jfr"), HasSubstr("6 of 8 events (75.00%)"));
  gate(0, "lostEvents==0");
  expect_advisory("events-lost", "a.jfr", "events were lost");
}

TEST_F(Gates, FailOnAChangedUnit) {
  run(0, "jfrdump validate --schema shop.json shop.jfr");
  EXPECT_THAT(
      run(1, "sed s/bytes/bits/ shop.json > s.json; jfrdump validate --schema s.json shop.jfr"),
      HasSubstr("size has the unit bytes, not bits"));
}

TEST_F(Gates, WarnOfThreadsThatShareAnOsIdAtOneTime) {
  expect_advisory("shared-os-id", shell_word(source_path("testdata/profiles/shared-os-id.jfr")),
                  "both have the OS id 500");
  std::string events;
  for (const int id : {1, 2})
    events += fmt::format(R"({{"type": "jdk.StackTraceRequest", "values": {{"failed": true,
      "startTime": "2026-01-01T00:00:0{0}Z",
      "eventThread": {{"javaName": "t{0}", "javaThreadId": {0}, "osThreadId": 500}}}}}})",
                          id);
  encode("reused.jfr", events);
  run(0, "jfrdump validate --deny shared-os-id reused.jfr");
}

TEST_F(Gates, WarnOfAStandardEventThatLacksAFieldOfItsViews) {
  scratch.write("jdk.json", R"({"types": [{"name": "jdk.JavaMonitorEnter", "kind": "event",
                                           "fields": [{"name": "duration", "type": "long"}]}]})");
  encode("a.jfr", event("jdk.JavaMonitorEnter", R"("duration": 1)"), "jdk.json");
  expect_advisory("view-field-missing", "a.jfr", "address, which the view contention-by-address");
}

TEST_F(Gates, DenyTakesOlderWarningsTooAndRefusesUnknownRules) {
  const std::string file = shell_word(case_path("event-slack"));
  run(0, "jfrdump validate --deny events-lost " + file);
  run(1, "jfrdump validate --deny events-lost,event-slack " + file);
  run(2, "jfrdump validate --deny nothing " + file);
}

}  // namespace
}  // namespace test
