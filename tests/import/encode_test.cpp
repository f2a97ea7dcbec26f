#include <jfr/rewrite.hpp>
#include <jfr/schema.hpp>

#include "support/checks.hpp"
#include "support/random_recording.hpp"

namespace test {
namespace {

// The JSON Lines of the recording that `json` encodes to, or the error.
std::string encoded(const std::string& json, const jfr::Schema& schema = {}) {
  const Scratch scratch;
  const jfr::Status status =
      jfr::encode_json(scratch.write("events", json), schema, scratch.path("out.jfr"));
  if (status) return printed(read_file(scratch.path("out.jfr")));
  EXPECT_EQ(scratch.run("ls").out, "events\n");
  return error_of(status).substr(scratch.path("").size());
}

std::string lost(int count) {
  return R"({"type":"jdk.StackTraceRequestsLost","values":{"startTime":"2026-01-01T00:00:00.000000000Z","eventThread":null,"lostRequests":)" +
         std::to_string(count) + "}}";
}

void expect_round_trip(const std::string& bytes) {
  jfr::Recording recording = open_bytes(bytes);
  const jfr::Schema schema =
      must(jfr::parse_schema(jfr::format_schema(jfr::extract_schema(recording))));
  const std::string lines = printed(bytes);
  EXPECT_EQ(encoded(lines, schema), lines);
  EXPECT_EQ(
      encoded(printed(bytes, {.format = jfr::PrintFormat::json, .int64_as_string = true}), schema),
      lines);
}

TEST(Encode, GivesBackTheSameText) {
  for (const char* name :
       {"ok-requests", "ok-strings", "ok-numbers", "ok-two-chunks", "ok-no-events", "array-field",
        "key-reused", "start-time-first", "duration-second", "dangling-reference"}) {
    SCOPED_TRACE(name);
    expect_round_trip(case_bytes(name));
  }
  EXPECT_EQ(encoded(printed(case_bytes("ok-requests"))), printed(case_bytes("ok-requests")));
}

TEST(Encode, KeepsEachShapeOfAnEventThatProducersDisagreeOn) {
  expect_round_trip(case_bytes("ok-strings") + case_bytes("ok-numbers"));
}

TEST(Encode, GivesBackTheSameTextForRandomSchemasAndValues) {
  for (std::uint64_t seed = 100; seed < 130; ++seed) {
    SCOPED_TRACE(seed);
    expect_round_trip(RandomRecording(seed, false).bytes);
  }
}

TEST(Encode, TakesJsonAsPeopleSaveIt) {
  const std::string pretty =
      "{\r\n\t\"values\": {\r\n\t\t\"lostRequests\": 2.0,\r\n\t\t\"startTime\": \"2026-01-01 "
      "01:00+01:00\"\r\n\t},\r\n"
      "\t\"type\": \"jdk.StackTraceRequestsLost\"\r\n}";
  const std::string mark = "\xEF\xBB\xBF";
  for (const std::string& json :
       {mark + lost(1) + "\r\n\r\n" + lost(2) + "\r\n",
        (mark + "[\r\n" + lost(1) + ",\r\n").append(pretty) + "\r\n]", lost(1) + pretty,
        "[" + lost(1) + "]\n" + mark + "[" + lost(2) + ",]"}) {
    EXPECT_EQ(encoded(json), lost(1) + "\n" + lost(2) + "\n");
  }
}

TEST(Encode, FindsAByteOrderMarkAtTheEndOfABlock) {
  constexpr std::size_t kBlockSize = std::size_t{256} << 10;
  for (std::size_t offset = kBlockSize - 3; offset <= kBlockSize; ++offset) {
    SCOPED_TRACE(offset);
    std::string first = lost(1);
    first.resize(offset, ' ');
    EXPECT_EQ(encoded(first + "\xEF\xBB\xBF" + lost(2)), lost(1) + "\n" + lost(2) + "\n");
    EXPECT_THAT(encoded(first + "\xFF\xFE{"), HasSubstr("the file is UTF-16"));
  }
}

TEST(Encode, NamesTheLineOfABadEvent) {
  const auto with_values = [](const std::string& values) {
    return R"({"type":"jdk.CPUTimeSample","values":{"startTime":"2026-01-01T00:00:00Z",)" + values +
           "}}";
  };
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {with_values(R"("failed":1)"), "jdk.CPUTimeSample.failed: expected true or false"},
      {with_values(R"("failed":true,"failed":false)"), "jdk.CPUTimeSample.failed: given twice"},
      {with_values(R"("faild":true)"),
       "jdk.CPUTimeSample.faild: jdk.CPUTimeSample has no such field"},
      {with_values(R"("samplingPeriod":"10ms")"),
       "jdk.CPUTimeSample.samplingPeriod: a timespan is a whole number"},
      {with_values(R"("stackTrace":{"frames":[{"method":"m","descriptor":"V"}]})"),
       "jdk.CPUTimeSample.stackTrace.frames[0].method.descriptor: it needs both"},
      {R"({"type":"jdk.CPUTimeSample","values":{"startTime":"2026-01-01T00:00:00"}})",
       "jdk.CPUTimeSample.startTime: expected an ISO 8601 time with its zone"},
      {R"({"type":"jdk.CPUTimeSample","values":{}})",
       "jdk.CPUTimeSample.startTime: a value is needed"},
      {R"({"type":"a.B","values":{}})", "a.B: no schema declares this event type"},
      {R"({"type":"a.B"})", R"(an event has "type", a string, and "values")"},
      {R"({"recording":{}})", "this is the JDK's JSON"},
      {"{\"type\":\n\n}", "unexpected '}'; expected '[', '{', or a literal (seen on line 5)"},
      {"{\"type\":\"caf\xE9\"}", "invalid string: ill-formed UTF-8 byte"},
      {"42", "expected an event"},
      {"[" + lost(1), "the file ends before the array does"},
      {"[" + lost(1) + lost(2) + "]", "expected a comma"},
      {"{\"a\":" + std::string(5000, '['), "the JSON is nested more than 1024 deep"},
  };
  for (const auto& [json, message] : mistakes)
    EXPECT_THAT(encoded(lost(1) + "\n\n" + json), HasSubstr("events: line 3: " + message));
  EXPECT_THAT(encoded("\xFF\xFE{"), HasSubstr("UTF-16"));
}

// A stack whose text comes again is not parsed again.
TEST(Encode, KeepsRepeatedStacksApartFromThoseThatOnlyBeginAlike) {
  const auto sample = [](const std::string& second_method) {
    return R"({"type":"jdk.ExecutionSample","values":{"startTime":"2026-01-01T00:00:00Z",
               "stackTrace":{"frames":[
               {"class":"A","method":"}]}\"}]}\\"},{"class":"A","method":)" +
           second_method + "}]}}}\n";
  };
  std::string json;
  std::string expected;
  for (const char* method : {R"("a")", R"("a")", R"("b")", R"("a")", R"("c")", R"("b")"}) {
    json += sample(method);
    expected += encoded(sample(method));
  }
  ASSERT_NE(expected.find(R"("method":"c")"), std::string::npos) << expected;
  EXPECT_EQ(encoded(json), expected);
  std::string on_one_line = json;
  std::ranges::replace(on_one_line, '\n', ' ');
  EXPECT_EQ(encoded(on_one_line), expected);
  EXPECT_EQ(encoded(json + sample("7")),
            "events: line 19: jdk.ExecutionSample.stackTrace.frames[1].method.name: expected a "
            "string, not a number");
}

TEST(Encode, TakesAnInnerFieldThatIsOnlyNamedLikeAStackForWhatItIs) {
  const jfr::Schema schema = must(jfr::parse_schema(R"({"version": 1, "types": [
      {"name": "t.Flag", "kind": "value", "fields": [{"name": "truncated", "type": "boolean"}]},
      {"name": "t.Box", "kind": "value", "fields": [{"name": "stackTrace", "type": "t.Flag"}]},
      {"name": "t.Own", "kind": "event", "fields": [{"name": "box", "type": "t.Box"}]}]})"));
  const std::string start = R"(","values":{"startTime":"2026-01-01T00:00:00.000000000Z",)";
  const std::string stack = R"("stackTrace":{"truncated":true}}})";
  const std::string sample = R"({"type":"jdk.ExecutionSample)" + start + stack;
  const std::string own = R"({"type":"t.Own)" + start + R"("box":{)" + stack + "}\n";
  EXPECT_EQ(encoded(sample + own, schema), encoded(sample) + own);
}

TEST(Encode, LosesNoPrecisionInSilence) {
  const jfr::Schema schema =
      must(jfr::parse_schema(read_file(source_path("tests/write/everything.json"))));
  const auto with_values = [&](const std::string& values) {
    return encoded(
        R"({"type":"all.Everything","values":{"startTime":"2026-01-01T00:00:00Z",)" + values + "}}",
        schema);
  };
  EXPECT_THAT(with_values(R"("timeout":1500)"),
              HasSubstr("timeout: 1500 ns is finer than the field's unit"));
  EXPECT_THAT(with_values(R"("deadline":"2026-01-01T00:00:00.0001Z")"),
              HasSubstr("deadline: the field keeps whole milliseconds"));
  EXPECT_THAT(with_values(R"("bigID":18446744073709551616)"),
              HasSubstr("bigID: the number is out of range"));
}

TEST(Stored, FilesOfEarlierReleasesStillOpen) {
  const std::string events = read_file(source_path("testdata/stored/orders.jsonl"));
  EXPECT_EQ(printed(read_file(source_path("testdata/stored/orders.jfr.zst"))), events);
  EXPECT_EQ(encoded(events,
                    must(jfr::parse_schema(read_file(source_path("testdata/stored/orders.json"))))),
            events);
}

}  // namespace
}  // namespace test
