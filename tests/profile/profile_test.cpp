#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <array>
#include <random>

#include <jfr/profile.hpp>
#include <jfr/schema.hpp>

#include "support/checks.hpp"
#include "support/crafted.hpp"
#include "support/samples.hpp"

namespace test {
namespace {

using jfr::ProfileKind;
using TopBy = jfr::TopOptions::By;

// Other producers' types, with the fields that a profile reads.
constexpr const char* kOthersSampleTypes = R"([
  ["datadog.ExecutionSample", {"name": "weight", "type": "long"}],
  ["datadog.MethodSample", {"name": "weight", "type": "long"}],
  ["datadog.WallClockSamplingEpoch", {"name": "numFailedSamples", "type": "int"}],
  ["datadog.ObjectSample", {"name": "size", "type": "long"}, {"name": "weight", "type": "float"}],
  ["jdk.ObjectAllocationSample", {"name": "weight", "type": "long"}],
  ["jdk.ObjectAllocationInNewTLAB", {"name": "allocationSize", "type": "long"}, {"name": "tlabSize", "type": "long"}],
  ["jdk.ObjectAllocationOutsideTLAB", {"name": "allocationSize", "type": "long"}],
  ["jdk.JavaMonitorEnter", {"name": "duration", "type": "long"}],
  ["jdk.ThreadPark", {"name": "duration", "type": "long"}],
  ["profiler.NativeLock", {"name": "duration", "type": "long"}],
  ["profiler.WallClockSample", {"name": "samples", "type": "int"}]])";

struct AnySamples : Samples {
  AnySamples() {
    nlohmann::json types;
    for (nlohmann::json fields : nlohmann::json::parse(kOthersSampleTypes)) {
      const std::string name = fields[0];
      fields.erase(0);
      fields.push_back({{"name", "stackTrace"}, {"type", "jdk.types.StackTrace"}});
      fields.push_back({{"name", "eventThread"}, {"type", "java.lang.Thread"}});
      types.push_back({{"name", name}, {"kind", "event"}, {"fields", fields}});
    }
    must(writer->declare(must(jfr::parse_schema(nlohmann::json{{"types", types}}.dump()))));
  }
};

// The collapsed stacks and then the totals, or the error.
std::string profile_text(const std::string& bytes, const jfr::ProfileOptions& options = {},
                         const jfr::ReadOptions& reading = {}) {
  jfr::Recording recording = open_bytes(bytes, reading);
  std::string text;
  const auto totals = jfr::print_collapsed(recording, options, into(text));
  text += totals ? jfr::describe_profile(*totals) : totals.error().message;
  for (const jfr::Error& problem : recording.problems()) text += "\n" + problem.message;
  return text;
}

std::string top_text(const std::string& bytes, const jfr::TopOptions& options) {
  jfr::Recording recording = open_bytes(bytes);
  std::string text;
  must(jfr::print_top(recording, {}, options, into(text)));
  return text;
}

TEST(Profile, EachWayOfMeasuringHasItsWeightAndNoneIsAddedToAnother) {
  AnySamples samples;
  // The worse ones come first, so each is given up in a later chunk.
  samples.add("profiler.NativeLock", "A.native", {{"duration", 6}});
  samples.add("jdk.JavaMonitorEnter", "A.lock", {{"duration", 3000}});
  samples.add("jdk.ThreadPark", "A.lock", {{"duration", 1000}});
  samples.add("jdk.ObjectAllocationInNewTLAB", "A.new",
              {{"allocationSize", 16}, {"tlabSize", 500}});
  samples.add("jdk.ObjectAllocationInNewTLAB", "A.new", {{"allocationSize", 20}});
  samples.add("jdk.ObjectAllocationOutsideTLAB", "A.new", {{"allocationSize", 3}});
  must(samples.writer->rotate());
  samples.add("jdk.ObjectAllocationSample", "A.sampled", {{"weight", 700}});
  samples.add("jdk.ObjectAllocationSample", "A.sampled", {{"weight", -5}});
  samples.add("datadog.ObjectSample", "A.object", {{"size", 100}, {"weight", 2.5}});
  samples.add("jdk.StackTraceRequest", "A.asked");
  samples.add("datadog.MethodSample", "A.method", {{"weight", 4}});
  samples.add("datadog.WallClockSamplingEpoch", "", {{"numFailedSamples", 9}});
  samples.add("profiler.WallClockSample", "A.asleep", {{"samples", 12}});
  samples.add("jdk.ExecutionSample", "A.running");
  must(samples.writer->rotate());
  samples.add("datadog.ExecutionSample", "A.busy", {{"weight", 2}});
  samples.add("jdk.CPUTimeSample", "A.running", {{"samplingPeriod", 20'000'000}});
  const std::string bytes = samples.writer.finish();

  const std::string none = "; 0 failed, 0 biased, 0 truncated, 0 lost";
  // Two ticks are a nanosecond.
  EXPECT_EQ(profile_text(bytes),
            "A.running 10000000\ncpu profile: 10.0 ms in 1 sample of jdk.CPUTimeSample" + none +
                "; not added: datadog.ExecutionSample, jdk.ExecutionSample");
  EXPECT_THAT(jfr::describe_profile({.events = {"a.Good", "a.Poor"}, .left_out = {"a.Poor"}}),
              testing::EndsWith("; not added: a.Poor of the runs that have a better type"));
  EXPECT_EQ(profile_text(bytes, {ProfileKind::lock}),
            "A.lock 2000\nlock profile: 0.00200 ms in 2 samples of jdk.JavaMonitorEnter and "
            "jdk.ThreadPark" +
                none + "; not added: profiler.NativeLock");
  const std::vector<std::pair<std::vector<std::string>, std::string>> expected = {
      {{"*ExecutionSample"}, "A.busy 2\ncpu profile: 2 samples"},
      {{"jdk.ExecutionSample", "*Wall*"}, "A.running 1\ncpu profile"},
      {{"WallClockSample", "MethodSample", "*Request"}, "A.asleep 12\nwall profile: 12 samples"},
      {{"MethodSample"},
       "A.method 4\nwall profile: 4 samples of datadog.MethodSample; 0 failed, 0 biased, 0 "
       "truncated, 9 lost"},
      {{"*Request", "Object*"}, "A.asked 1\nrequest profile"},
      {{"Object*", "ThreadPark"}, "A.object 250\nalloc profile: 250 bytes in 1 sample"},
      {{"ObjectAllocation*"}, "A.sampled 700\nalloc profile: 700 bytes in 2 samples"},
      {{"*TLAB"}, "A.new 523\nalloc profile"},
      {{"NativeLock"}, "A.native 3\nlock profile"}};
  for (const auto& [events, start] : expected)
    EXPECT_THAT(profile_text(bytes, {.filter = {events}}), testing::StartsWith(start));
}

TEST(Profile, AsyncProfilersSettingsAndStatesTellCpuFromWall) {
  const auto recorded = [](const std::vector<std::pair<std::string, std::string>>& settings) {
    AnySamples samples;
    for (const auto& [name, value] : settings)
      must(samples.writer->write("jdk.ActiveSetting",
                                 {{"startTime", 0}, {"name", name}, {"value", value}}));
    must(samples.writer->rotate());
    for (const std::string state : {"DEFAULT", "RUNNABLE", "SLEEPING"})
      samples.add("jdk.ExecutionSample", state, {{"state", "STATE_" + state}});
    return samples.writer.finish();
  };
  using testing::StartsWith;
  EXPECT_THAT(profile_text(recorded({{"event", "cpu"}})), StartsWith("DEFAULT 1\nRUNNABLE 1\ncpu"));
  for (const std::string& bytes :
       {recorded({{"event", "wall"}}), recorded({{"event", "cpu"}, {"wall", "1000"}})}) {
    EXPECT_THAT(profile_text(bytes), StartsWith("DEFAULT 1\ncpu"));
    EXPECT_THAT(profile_text(bytes, {ProfileKind::wall}),
                StartsWith("RUNNABLE 1\nSLEEPING 1\nwall"));
  }
}

std::string mixed_requests() {
  Samples samples;
  samples.add("jdk.StackTraceRequest", "a.A.main:1;a.A.walk:2;a.A.walk:3", {{"userData", 7}});
  samples.add("jdk.StackTraceRequest", "a.A.main:1;a.A.walk:2;b.B.leaf:4", {{"userData", -1}});
  samples.thread = "worker";
  samples.add("jdk.StackTraceRequest", "a.A.main:5;b.B.leaf:4",
              {{"userData", 7}, {"biased", true}});
  samples.add("jdk.StackTraceRequest", "...;b.B.leaf:6", {{"userData", 7}});
  samples.add("jdk.StackTraceRequest", "", {{"failed", true}});
  const jfr::Datum worker = must(samples.writer->thread({.java_name = "worker"}));
  must(samples.writer->write("jdk.StackTraceRequestsLost",
                             {{"startTime", 9}, {"eventThread", worker}, {"lostRequests", 30}}));
  must(samples.writer->write("jdk.CPUTimeSamplesLost", {{"startTime", 9}, {"lostSamples", 500}}));
  must(samples.writer->write("libjfr.EventsLost", {{"startTime", 9}, {"lostEvents", 4}}));
  return samples.writer.finish();
}

TEST(Profile, CountsWhatWentWrongWithinTheFilters) {
  const std::string bytes = mixed_requests();
  EXPECT_EQ(profile_text(bytes), R"([no stack] 1
[truncated];b.B.leaf 1
a.A.main;a.A.walk;a.A.walk 1
a.A.main;a.A.walk;b.B.leaf 1
a.A.main;b.B.leaf 1
request profile: 5 samples of jdk.StackTraceRequest; 1 failed, 1 biased, 1 truncated, 30 lost; events of unknown type lost: 4)");
  EXPECT_THAT(
      profile_text(bytes, {.filter = {.threads = {"main"}}}),
      HasSubstr("2 samples of jdk.StackTraceRequest; 0 failed, 0 biased, 0 truncated, 0 lost;"));
  EXPECT_THAT(profile_text(bytes, {.filter = {.from = "2ns", .to = "4ns"}}),
              testing::EndsWith(
                  "2 samples of jdk.StackTraceRequest; 0 failed, 1 biased, 1 truncated, 0 lost"));
}

TEST(Profile, SaysWhatThereIsInPlaceOfNothing) {
  const std::string bytes = mixed_requests();
  EXPECT_EQ(profile_text(bytes, {ProfileKind::alloc}),
            "recording: no alloc samples; it holds 5 jdk.StackTraceRequest (request)");
  EXPECT_THAT(profile_text(bytes, {.filter = {.threads = {"nobody"}}}),
              HasSubstr("samples pass the filters; it holds 5 jdk.StackTraceRequest"));
  EXPECT_THAT(profile_text(case_bytes("ok-no-events")), testing::EndsWith("it holds no events"));
}

TEST(Top, CountsARecursiveMethodOnceAndGroupsOnRequest) {
  const std::string bytes = mixed_requests();
  EXPECT_THAT(top_text(bytes, {.rows = 3}), testing::EndsWith(R"(lost: 4

 self       %  total       %  method
    3   60.0%      3   60.0%  b.B.leaf(int)
    1   20.0%      2   40.0%  a.A.walk(int)
    1   20.0%      1   20.0%  [no stack]
... and 1 more
)"));
  const auto rows = [&](TopBy by, bool sort_by_total = false) {
    const auto json = nlohmann::json::parse(top_text(bytes, {by, sort_by_total, 3, true}));
    EXPECT_EQ(json["lost"], 30);
    std::string text;
    for (const auto& row : json["rows"])
      text += fmt::format("{} {}/{}, ", row["name"].get<std::string>(), row["self"].dump(),
                          row["total"].dump());
    return text;
  };
  EXPECT_EQ(rows(TopBy::method, true), "b.B.leaf(int) 3/3, a.A.main(int) 0/3, a.A.walk(int) 1/2, ");
  EXPECT_EQ(rows(TopBy::class_name), "b.B 3/3, a.A 1/3, [no stack] 1/1, ");
  EXPECT_EQ(rows(TopBy::line), "b.B.leaf(int):4 2/2, [no stack] 1/1, a.A.walk(int):3 1/1, ");
  EXPECT_EQ(rows(TopBy::thread), "worker 3/3, main 2/2, ");
  EXPECT_EQ(rows(TopBy::user_data), "7 3/3, -1 1/1, 0 1/1, ");
}

TEST(Profile, ANameStaysOnItsLineAndInItsFrame) {
  MemoryWriter writer;
  const auto stack = must(writer->stack_trace(std::array{jfr::FrameInfo{"", "a;b 1\n\x1b[c\""}}));
  must(writer->write(jfr::jdk::StackTraceRequest{.start_time = 0, .stack_trace = stack}));
  const std::string bytes = writer.finish();
  EXPECT_THAT(profile_text(bytes), testing::StartsWith("a:b 1\\u000a\\u001b[c\" 1\nrequest"));
  EXPECT_THAT(top_text(bytes, {}), testing::EndsWith("%  a;b 1\\u000a\\u001b[c\"()\n"));
  EXPECT_EQ(nlohmann::json::parse(top_text(bytes, {.json = true}))["rows"][0]["name"],
            "a;b 1\n\x1b[c\"()");
}

TEST(Profile, IsTheSameOnAnyNumberOfThreads) {
  Samples samples(2000);
  std::minstd_rand random(1);
  for (int i = 0; i < 1500; ++i) {
    samples.thread = fmt::format("t{}", random() % 3);
    samples.add(i < 300 ? "jdk.StackTraceRequest" : "jdk.ExecutionSample",
                fmt::format("A.m{}:{};B.n{}", random() % 40, random() % 3, random() % 40));
  }
  const std::string bytes = samples.writer.finish();
  const auto every_form = [&](unsigned threads) {
    jfr::Recording recording = open_bytes(bytes, {.threads = threads});
    std::string text;
    EXPECT_EQ(must(jfr::print_collapsed(recording, {}, into(text))).samples, 1200U);
    must(jfr::print_top(recording, {}, {.by = TopBy::line}, into(text)));
    must(jfr::print_flame_graph(recording, nullptr, {}, into(text)));
    must(jfr::write_pprof(recording, {}, into(text)));
    return text;
  };
  EXPECT_TRUE(every_form(1) == every_form(5));

  jfr::Recording recording = open_bytes(bytes);
  const jfr::Output full = [](std::string_view /*bytes*/) {
    return jfr::Error{jfr::ErrorCode::io, "full"};
  };
  EXPECT_EQ(error_of(jfr::write_pprof(recording, {}, full)), "full");
  EXPECT_EQ(error_of(jfr::print_flame_graph(recording, nullptr, {}, full)), "full");
}

TEST(Profile, RefusesNamesOutOfAllProportion) {
  Samples samples;
  const std::string long_class(20'000, 'x');
  for (int i = 0; i < 200; ++i)
    samples.add("jdk.StackTraceRequest", long_class + ".m" + std::to_string(i));
  const std::string bytes = samples.writer.finish();
  EXPECT_THAT(profile_text(bytes), HasSubstr("200 samples"));
  EXPECT_THAT(profile_text(bytes, {}, {.limits = {.event_size = 1000}}),
              testing::EndsWith("(the limit \"event-size\")"));
}

// Its second half has strings that look like runs of requests, and lead a guess astray.
std::string one_large_chunk(std::size_t& damageable) {
  const char* schema =
      R"([{"name": "a.Text", "kind": "event", "fields": [{"name": "text", "type": "string"}]}])";
  const std::string request = varints({1, 0, 0, 5, 0, 0});
  Crafted one(schema);
  one.event("jdk.StackTraceRequest", request);
  const std::string small = one.bytes();
  const std::string record = small.substr(small.rfind(request) - 2, request.size() + 2);
  std::string decoy;
  while (decoy.size() < 40'000) decoy += record;

  Crafted crafted(schema);
  for (int i = 0; i < 40'000; ++i) {
    crafted.event("jdk.StackTraceRequest", request);
    crafted.event("a.Text", "\1" + utf8(std::string(230, 'x')));
  }
  for (int i = 0; i < 300; ++i) {
    crafted.event("jdk.StackTraceRequest", request);
    crafted.event("a.Text", "\1" + utf8(decoy));
  }
  std::string bytes = crafted.bytes();
  damageable = bytes.find(record, 6'000'000);
  return bytes;
}

TEST(Slices, OfOneLargeChunkGiveWhatAPlainPassDoes) {
  std::size_t damageable = 0;
  std::string bytes = one_large_chunk(damageable);
  const auto expect_agreement = [&](bool all) {
    jfr::Recording plain = open_bytes(bytes);
    const std::size_t requests = count_events(plain, {{"StackTraceRequest"}});
    EXPECT_EQ(requests == 40'300, all);
    EXPECT_EQ(plain.problems().size(), all ? 0U : 1U);
    for (const unsigned threads : {1U, 3U}) {
      jfr::Recording recording = open_bytes(bytes, {.threads = threads});
      std::string text;
      EXPECT_EQ(must(jfr::print_collapsed(recording, {}, into(text))).samples, requests);
      must(jfr::print_summary(recording, {}, into(text)));
      EXPECT_THAT(
          text, testing::ContainsRegex("Chunks: 1\n.*Request +" + std::to_string(requests) + " "));
      EXPECT_EQ(recording.problems().size(), plain.problems().size());
      EXPECT_EQ(error_of(recording.status()), error_of(plain.status()));
    }
  };
  expect_agreement(true);
  bytes[damageable + 1] = 99;  // an unknown type
  expect_agreement(false);
  bytes[damageable] = 0;  // a size that loses the rest
  expect_agreement(false);
}

}  // namespace
}  // namespace test
