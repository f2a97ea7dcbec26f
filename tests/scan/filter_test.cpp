// The filters on fields, frames and times, as every job sees them.
#include <array>

#include <jfr/rewrite.hpp>
#include <jfr/schema.hpp>

#include "scan/patterns.hpp"
#include "support/checks.hpp"

namespace test {
namespace {

constexpr const char* kRequestSchema = R"({"types": [
  {"name": "shop.Request", "kind": "event", "category": ["Shop"], "fields": [
    {"name": "duration", "type": "long"},
    {"name": "eventThread", "type": "java.lang.Thread"},
    {"name": "stackTrace", "type": "jdk.types.StackTrace"},
    {"name": "id", "type": "int"},
    {"name": "path", "type": "string"},
    {"name": "source", "type": "string"},
    {"name": "size", "type": "long", "unit": "bytes"},
    {"name": "load", "type": "float", "unit": "percentage"},
    {"name": "cached", "type": "boolean"},
    {"name": "tags", "type": "string", "array": true}]},
  {"name": "shop.Tick", "kind": "event", "fields": [{"name": "id", "type": "int"}]}]})";

constexpr std::int64_t kOneSecond = 1'000'000'000;

// Requests 1 to 3 start at 0, 10 and 20 s, and tick 4 is at 30 s. The zone is UTC+1.
std::string shop_requests() {
  MemoryWriter writer({.clock = {.origin_nanos = kNewYear}, .utc_offset_seconds = 3600});
  must(writer->declare(must(jfr::parse_schema(kRequestSchema))));
  const auto add = [&](int id, const char* thread, const std::vector<jfr::FrameInfo>& frames,
                       jfr::Fields fields) {
    fields.emplace_back("id", id);
    fields.emplace_back("startTime", (id - 1) * kOneSecond * 10);
    fields.emplace_back("eventThread", must(writer->thread({.java_name = thread})));
    if (!frames.empty()) fields.emplace_back("stackTrace", must(writer->stack_trace(frames)));
    must(writer->write("shop.Request", fields));
  };
  add(1, "http-1",
      {{.class_name = "libc.so.6", .method = "read", .kind = jfr::FrameKind::native},
       {"java.util.HashMap", "get"},
       {"shop.Cart", "fill"},
       {"shop.App", "main"}},
      {{"duration", 15 * kOneSecond},
       {"path", "/api/cart"},
       {"size", 2048},
       {"load", 0.1},
       {"source", "web"}});
  add(2, "http-2", {{"shop.Stock", "count"}, {"shop.App", "main"}},
      {{"duration", 10'000'000},
       {"path", "/api/a b"},
       {"size", -1},
       {"load", 0.75},
       {"cached", true}});
  add(3, "cron", {}, {{"duration", 5}, {"size", 1024}});
  must(writer->write("shop.Tick", {{"startTime", 30 * kOneSecond}, {"id", 4}}));
  return writer.finish();
}

// The ids of the events that pass, and then the notices and the problems.
std::string ids_passing(const jfr::Filter& filter) {
  static const std::string bytes = shop_requests();
  jfr::Recording recording = open_bytes(bytes);
  std::string text;
  for (const jfr::Event& event : recording.events(filter))
    text += std::to_string(event["id"].as_int());
  for (const std::string& notice : recording.notices()) text += notice;
  for (const jfr::Error& problem : recording.problems()) {
    EXPECT_EQ(problem.code, jfr::ErrorCode::invalid_argument);
    text += problem.message;
  }
  return text;
}

TEST(Where, ComparesEachKindOfFieldInItsOwnUnits) {
  const std::vector<std::pair<std::string, std::string>> expected = {
      {"duration>10ms", "1"},
      {" duration >= 10 MS ", "12"},
      {"duration<0.01s", "3"},
      {"duration!=5ns", "12"},
      {"size>1kB", "1"},
      {"size>=1k", "13"},
      {"size<-0.5", "2"},
      {"size==0x400", "3"},
      {"size~*4*", "13"},
      {"load==10%", "1"},
      {"load>0.5", "2"},
      {"cached=TRUE", "2"},
      {"id>2", "34"},
      {"path~/api/*", "12"},
      {"path!~*/cart", "23"},
      {"path==/api/a b", "2"},
      {"path=='/api/cart'", "1"},
      {"path==null", "3"},
      {"path!=<redacted>", "123"},
      {"path!~<*>", "123"},
      {"path!=~/cart", "123"},
      {"stackTrace!=null", "12"},
      {"startTime>2026-01-01T00:00:10Z", "34"},
      {"eventThread==cron", "3"},
      {"eventThread.javaName~http-?", "12"},
      {"source==recording", "1234"},
      {".source==web", "1"},
      {"topFrame==libc.so.6.read", "1"},
      {"appFrame==shop.Cart.fill", "1"},
      {"appFrame==null", "34"}};
  for (const auto& [condition, ids] : expected)
    EXPECT_EQ(ids_passing({.where = {condition}}), ids) << condition;
  EXPECT_EQ(ids_passing({.where = {"path~/api/*", "size>0"}}), "1");
}

// Datadog's profiler writes such names, which no schema may have.
TEST(Where, ReachesAFieldWhoseNameHasADot) {
  std::string bytes = shop_requests();
  bytes.replace(bytes.find("cached"), 6, "id.hit");
  jfr::Recording recording = open_bytes(bytes);
  std::vector<std::int64_t> ids;
  for (const jfr::Event& event : recording.events({.where = {"id.hit==true", "id>1"}}))
    ids.push_back(event["id"].as_int());
  EXPECT_THAT(ids, testing::ElementsAre(2));
}

TEST(Where, PointsAtTheFaultInACondition) {
  EXPECT_EQ(ids_passing({.where = {"duration>10"}}),
            "column 10 of the condition: duration needs a timespan with its unit, such as 10ms\n"
            "  duration>10\n"
            "           ^");
  const std::vector<std::pair<std::string, std::string>> expected = {
      {"", "column 1 of the condition: a field is missing"},
      {"duration", "column 9 of the condition: an operator is missing"},
      {"duration=>1s", "column 9 of the condition: the operator must be"},
      {"path===a", "column 5 of the condition: the operator must be"},
      {"path=~a", "column 5 of the condition: the operator must be"},
      {"path~=a", "column 5 of the condition: the operator must be"},
      {"duration> ", "column 11 of the condition: a value is missing"},
      {"path==\"a", "column 7 of the condition: the value does not end"},
      {"path==é and id>1", "column 9 of the condition: conditions cannot be joined"},
      {"path>a", "column 5 of the condition: path is not a number"},
      {"id>10m", "column 4 of the condition: id needs a number"},
      {"cached==yes", "cached needs true or false"},
      {"tags==a", "tags is an array"},
      {"duraton>1s", "no event type has the field duraton; did you mean duration?"},
      {"eventThread.javaNam==a", "did you mean eventThread.javaName?"},
      {"evntThread.javaName==a", "did you mean eventThread.javaName?"}};
  for (const auto& [condition, message] : expected)
    EXPECT_THAT(ids_passing({.where = {condition}}), HasSubstr(message)) << condition;
  EXPECT_THAT(ids_passing({.events = {"Tick"}, .where = {"size>1"}}),
              HasSubstr("no selected event type has the field size"));
}

TEST(Patterns, TakeAQuestionMarkForOneCharacter) {
  const auto matches = [](const char* pattern, const char* name) {
    return jfr::detail::scan::Patterns({std::string(pattern)}).match(name);
  };
  for (const auto& [pattern, name] : {std::pair("caf?", "café"),
                                      {"?é?", "漢é😀"},
                                      {"*?x", "漢x"},
                                      {"caf?", "caf\xE9"},
                                      {"", ""},
                                      {"**", ""},
                                      {"a*b*c", "abxbcbc"},
                                      {"*ab", "aab"},
                                      {"byte[]", "byte[]"},
                                      {"a\\*", "a\\b"}})
    EXPECT_TRUE(matches(pattern, name)) << pattern << " on " << name;
  for (const auto& [pattern, name] : {std::pair("caf??", "café"),
                                      {"*??", "漢"},
                                      {"?", ""},
                                      {"", "a"},
                                      {"a*b", "abc"},
                                      {"[ab]", "a"},
                                      {"é", "è"}})
    EXPECT_FALSE(matches(pattern, name)) << pattern << " on " << name;
}

TEST(Filter, OnFramesMatchesFullAndShortNames) {
  for (const char* pattern : {"shop.Cart.fill", "Cart.fill", "fill", "java.util.*", "read"})
    EXPECT_EQ(ids_passing({.frames = {pattern}}), "1") << pattern;
  EXPECT_EQ(ids_passing({.frames = {"fill", "count"}}), "12");
  EXPECT_EQ(ids_passing({.no_frames = {"*.Cart.*"}}), "234");
  EXPECT_EQ(ids_passing({.frames = {"main"}, .no_frames = {"fill"}}), "2");
}

// Whether a sample with that one frame passes.
bool frame_passes(const jfr::FrameInfo& frame, const jfr::Filter& filter) {
  MemoryWriter writer;
  must(writer->write(
      "jdk.StackTraceRequest",
      {{"startTime", 0}, {"stackTrace", must(writer->stack_trace(std::array{frame}))}}));
  const std::string bytes = writer.finish();
  jfr::Recording recording = open_bytes(bytes);
  const std::size_t count = count_events(recording, filter);
  must(recording.status());
  return count == 1;
}

TEST(Filter, OnFramesLeavesOnlyThePackageOutOfAShortName) {
  for (const char* lambda : {"demo.App$$Lambda.0x000077", "demo.App$$Lambda$1.1234"}) {
    EXPECT_TRUE(frame_passes({lambda, "run"}, {.frames = {"App$$Lambda*"}})) << lambda;
    EXPECT_FALSE(frame_passes({lambda, "run"}, {.frames = {"0x*", "1234.run"}})) << lambda;
  }
  for (const char* library : {"libc.so.6", "libc.so"}) {
    const jfr::FrameInfo frame{
        .class_name = library, .method = "malloc", .kind = jfr::FrameKind::native};
    EXPECT_TRUE(frame_passes(frame, {.frames = {"libc.*.malloc"}})) << library;
    EXPECT_FALSE(frame_passes(frame, {.frames = {"6.malloc", "so.*"}})) << library;
  }
}

TEST(Filter, TakesAMethodWithItsParameters) {
  const jfr::FrameInfo frame{"demo.App", "work", "(Ljava/util/Random;I)V"};
  for (const char* pattern : {"demo.App.work(Random, int)", "App.work(Random, int)", "work(*)"}) {
    EXPECT_TRUE(frame_passes(frame, {.frames = {pattern}})) << pattern;
    EXPECT_FALSE(frame_passes(frame, {.no_frames = {pattern}})) << pattern;
  }
  // The command line splits a list at every comma.
  EXPECT_TRUE(frame_passes(frame, {.frames = {"other()", "App.work(Random", " int)", "more"}}));
  EXPECT_FALSE(frame_passes(frame, {.frames = {"App.work(Random)", "*Random*"}}));
  for (const char* holds : {"appFrame==demo.App.work(Random, int)", "topFrame~*.work(Random*",
                            "appFrame!=demo.App.work()", "appFrame!~*Random*"})
    EXPECT_TRUE(frame_passes(frame, {.where = {holds}})) << holds;
}

TEST(Filter, TakesEventsThatLastIntoTheWindowOnRequest) {
  EXPECT_EQ(ids_passing({.from = "12s", .to = "21s"}), "3");
  EXPECT_EQ(ids_passing({.from = "12s", .to = "21s", .overlap = true}), "13");
  EXPECT_EQ(ids_passing({.from = "15s", .overlap = true}), "34");
}

TEST(Filter, TakesATimeOfDayInTheRecordingsZone) {
  EXPECT_EQ(ids_passing({.from = "01:00:10", .to = "1:00:20.001"}), "23");
  EXPECT_EQ(ids_passing({.from = "01:00:20.000 (2026-01-01)"}), "34");
  // A time outside the recording is taken on the nearest day, here on either side of midnight.
  EXPECT_EQ(ids_passing({.from = "23:50", .to = "03:00"}), "1234");
  EXPECT_THAT(ids_passing({.from = "25:00"}), HasSubstr("is not a time"));

  MemoryWriter two_days;
  for (const std::int64_t hour : {0, 48})
    must(two_days->write("jdk.StackTraceRequest", {{"startTime", hour * 3600 * kOneSecond}}));
  for (const auto& [bytes, cause] :
       {std::pair(two_days.finish(), "comes more than once"),
        std::pair(shop_requests() + case_bytes("ok-requests"), "different time zones")}) {
    jfr::Recording recording = open_bytes(bytes);
    EXPECT_EQ(count_events(recording, {.from = "12:00"}), 0U);
    EXPECT_THAT(error_of(recording.status()), HasSubstr(cause));
  }
}

TEST(Filter, SaysWhyNoEventPassed) {
  EXPECT_EQ(ids_passing({.events = {"Requst"}}),
            "no event type matches \"Requst\"; did you mean Request?");
  EXPECT_EQ(ids_passing({.events = {"Tick", "shop.Tock"}}),
            "4no event type matches \"shop.Tock\"; did you mean shop.Tick?");
  EXPECT_EQ(ids_passing({.categories = {"shop"}}),
            "no category matches \"shop\"; did you mean Shop?");
  EXPECT_EQ(ids_passing({.from = "1h"}), "no event is in the time from 1h to the end");
  EXPECT_EQ(ids_passing({.threads = {"a", "b"}}), "no event is of a thread named a or b");
  EXPECT_EQ(ids_passing({.where = {"path==<redacted>"}}), "no event has path==<redacted>");
  EXPECT_EQ(ids_passing({.frames = {"x"}}), "no event has a frame that matches x");
  EXPECT_EQ(ids_passing({.threads = {"cron"}, .where = {"duration>1s"}}),
            "no event that passes the other filters has duration>1s");
}

TEST(Filter, IsTheSameInEveryJob) {
  const std::string bytes = shop_requests();
  const jfr::Filter filter{.from = "12s", .overlap = true, .where = {"size>0"}, .frames = {"main"}};
  const std::string lines =
      printed(bytes, {.format = jfr::PrintFormat::json_lines, .filter = filter});
  EXPECT_EQ(std::ranges::count(lines, '\n'), 1);
  EXPECT_THAT(lines, HasSubstr("/api/cart"));

  std::array recordings = {open_bytes(bytes)};
  std::string scrubbed;
  std::string merged;
  std::string summary;
  must(jfr::scrub(recordings[0], {.filter = filter}, into(scrubbed)));
  must(jfr::merge(recordings, {.filter = filter}, into(merged)));
  must(jfr::print_summary(recordings[0], filter, into(summary)));
  EXPECT_EQ(printed(scrubbed), lines);
  EXPECT_EQ(printed(merged), lines);
  EXPECT_THAT(summary, testing::ContainsRegex("shop.Request +1 "));
  EXPECT_THAT(error_of(jfr::merge(recordings, {.filter = {.where = {"sise>0"}}}, into(merged))),
              HasSubstr("did you mean size?"));
}

}  // namespace
}  // namespace test
