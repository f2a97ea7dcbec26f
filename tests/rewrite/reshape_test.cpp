#include <fmt/format.h>

#include <array>

#include <jfr/rewrite.hpp>
#include <jfr/schema.hpp>

#include "support/crafted.hpp"
#include "support/random_recording.hpp"
#include "support/verdicts.hpp"

namespace test {
namespace {

constexpr std::int64_t kSecond = 1'000'000'000;

// Events 0 to 5, a second apart: a.Login and b.Query in turn, three on "main" and three on
// "worker".
std::string logins_and_queries() {
  MemoryWriter writer;
  must(writer->declare(must(jfr::parse_schema(R"({"types": [
      {"name": "a.Login", "kind": "event", "category": ["Security"], "label": "Login at ACME", "fields": [
        {"name": "eventThread", "type": "java.lang.Thread"}, {"name": "n", "type": "int"},
        {"name": "user", "type": "string"}, {"name": "token", "type": "string", "pooled": true},
        {"name": "pin", "type": "long"}]},
      {"name": "b.Query", "kind": "event", "category": ["Data Base"], "fields": [
        {"name": "eventThread", "type": "java.lang.Thread"}, {"name": "n", "type": "int"},
        {"name": "stackTrace", "type": "jdk.types.StackTrace"}, {"name": "sql", "type": "string"}]}]})"))));
  const std::array frames = {jfr::FrameInfo{"com.ACME.Store", "lookUp", "(Lcom/ACME/Key;)V"}};
  for (int n = 0; n < 6; ++n) {
    jfr::Fields fields = {
        {"startTime", n * kSecond},
        {"n", n},
        {"eventThread", must(writer->thread({.java_name = n < 3 ? "main" : "worker"}))}};
    const jfr::Fields login = {{"user", "gräce@example.com"}, {"token", "hunter2"}, {"pin", 1234}};
    const jfr::Fields query = {{"stackTrace", must(writer->stack_trace(frames))},
                               {"sql", "select 1 where a = 'ada@example.com'"}};
    for (const auto& field : n % 2 == 0 ? login : query) fields.push_back(field);
    must(writer->write(n % 2 == 0 ? "a.Login" : "b.Query", fields));
    if (n == 3) must(writer->rotate());
  }
  return writer.finish();
}

std::string scrubbed(const std::string& bytes, const jfr::ScrubOptions& options) {
  jfr::Recording recording = open_bytes(bytes);
  std::string copy;
  must(jfr::scrub(recording, options, into(copy)));
  EXPECT_EQ(errors_in(copy), "");
  return copy;
}

std::string numbers_left(const jfr::ScrubOptions& options) {
  const std::string copy = scrubbed(logins_and_queries(), options);
  jfr::Recording recording = open_bytes(copy);
  std::string numbers;
  for (const jfr::Event& event : recording.events()) numbers += std::to_string(event["n"].as_int());
  return numbers;
}

TEST(Scrub, KeepsWhatPassesEveryIncludeAndNoExclude) {
  EXPECT_EQ(numbers_left({}), "012345");
  EXPECT_EQ(numbers_left({.include = {{.events = {"Login"}}}}), "024");
  EXPECT_EQ(numbers_left({.exclude = {{.categories = {"DB"}}, {.threads = {"w*"}}}}), "02");
  EXPECT_EQ(numbers_left({.include = {{.events = {"b.*"}}, {.threads = {"worker"}}}}), "35");
  EXPECT_EQ(numbers_left({.filter = {.from = "1s", .to = "-1s"}}), "123");
  EXPECT_EQ(numbers_left({.include = {{.from = "4s"}}}), "45");
  EXPECT_EQ(numbers_left({.exclude = {{.events = {"*"}}}}), "");
}

TEST(Scrub, LeavesOutTheConstantsThatNothingUses) {
  const std::string bytes = logins_and_queries();
  for (const char* text : {"lookUp", "ACME/Store", "ada@", "worker"}) {
    EXPECT_THAT(bytes, HasSubstr(text));
    EXPECT_THAT(scrubbed(bytes, {.exclude = {{.events = {"Query"}}, {.threads = {"worker"}}}}),
                Not(HasSubstr(text)));
  }
}

TEST(Scrub, RedactsFieldsOfAnyKind) {
  const std::string copy = scrubbed(
      logins_and_queries(),
      {.redact_fields = {"a.Login.token", "Login.pin", "*.stackTrace", "Thread.javaName"}});
  for (const char* text : {"hunter2", "lookUp", "worker"}) EXPECT_THAT(copy, Not(HasSubstr(text)));
  EXPECT_THAT(printed(copy),
              HasSubstr(R"("n":2,"user":"gräce@example.com","token":"<redacted>","pin":0})"));
  EXPECT_THAT(printed(copy), HasSubstr(R"("n":3,"stackTrace":null,"sql":"select)"));
}

TEST(Scrub, PutsAnEmptyDescriptorOnlyIntoAMethod) {
  Crafted chunk(
      R"([{"name": "a.E", "kind": "event", "fields": [{"name": "descriptor", "type": "string"}]}])");
  chunk.event("a.E", varints({1}) + utf8("secret"));
  EXPECT_THAT(printed(scrubbed(chunk.bytes(), {.redact_fields = {"a.E.descriptor"}})),
              HasSubstr(R"("descriptor":"<redacted>")"));
  EXPECT_THAT(printed(scrubbed(logins_and_queries(), {.redact_fields = {"Method.descriptor"}})),
              HasSubstr(R"json("method":"lookUp","descriptor":"()V")json"));
}

TEST(Scrub, RedactsAPatternInEveryStringAndKeepsDescriptorsSound) {
  const std::string copy =
      scrubbed(logins_and_queries(), {.redact_patterns = {"[^ ']+@example\\.com", "ACME", "\\)V"}});
  for (const char* text : {"example", "ACME", "gr\xC3"}) EXPECT_THAT(copy, Not(HasSubstr(text)));
  EXPECT_THAT(printed(copy), HasSubstr("select 1 where a = '<redacted>'"));
  EXPECT_THAT(printed(copy),
              HasSubstr(R"("class":"com.<redacted>.Store","method":"lookUp","descriptor":"()V")"));
}

TEST(Scrub, MatchesEveryPatternAgainstTheOriginalText) {
  Crafted chunk(
      R"([{"name": "a.E", "kind": "event", "fields": [{"name": "s", "type": "string"}]}])");
  chunk.event("a.E", varints({1}) + utf8("https://bob:hunter2@db/x"));
  const auto left_by = [&](const std::vector<std::string>& patterns) {
    return printed(scrubbed(chunk.bytes(), {.redact_patterns = patterns}));
  };
  EXPECT_THAT(left_by({"bob", "//[a-z]+:[^@]+@"}), HasSubstr(R"("https:<redacted>db/x")"));
  EXPECT_THAT(left_by({"//[a-z]+:[^@]+@", "bob"}), HasSubstr(R"("https:<redacted>db/x")"));
  EXPECT_THAT(left_by({"ter2", "bob:hunt"}), HasSubstr(R"("https://<redacted>@db/x")"));
  EXPECT_THAT(left_by({"hunter2", "red", "bob"}),
              HasSubstr(R"("https://<redacted>:<redacted>@db/x")"));
}

TEST(Scrub, KeepsADescriptorSoundInASymbolThatIsNotMarkedSimple) {
  Crafted chunk;
  chunk.type("jdk.types.Symbol").simple = false;
  chunk.pool("jdk.types.Symbol", {varints({1}) + utf8("work"), varints({2}) + utf8("(I)V")});
  chunk.pool("jdk.types.Method", {varints({1, 0, 1, 2, 0, 0})});
  chunk.pool("jdk.types.StackTrace", {varints({1, 0, 1, 1, 0, 0, 0})});
  chunk.event("jdk.StackTraceRequest", varints({1, 1, 0, 0, 0, 0}));
  EXPECT_THAT(printed(scrubbed(chunk.bytes(), {.redact_patterns = {"I\\)"}})),
              HasSubstr(R"json("method":"work","descriptor":"()V")json"));
}

TEST(Scrub, FindsAPatternInEveryEncodingOfAString) {
  Crafted chunk(
      R"([{"name": "a.E", "kind": "event", "fields": [{"name": "s", "type": "string"}]}])");
  chunk.pool("java.lang.String", {varints({7}) + utf8("1 clé")});
  for (const std::string& text : {varints({2, 7}), varints({4, 5, '2', ' ', 'c', 'l', 0xE9}),
                                  varints({5, 5}) + "3 cl\xE9", utf8({"4\0clé", 6})})
    chunk.event("a.E", varints({1}) + text);
  const std::string copy = scrubbed(chunk.bytes(), {.redact_patterns = {"clé"}});
  jfr::Recording recording = open_bytes(copy);
  std::vector<std::string> texts;
  for (const jfr::Event& event : recording.events()) texts.push_back(event["s"].as_string());
  EXPECT_THAT(texts, ElementsAre("1 <redacted>", "2 <redacted>", "3 <redacted>",
                                 std::string("4\0<redacted>", 12)));
}

TEST(Scrub, RefusesWhatWouldLeaveTheTextIn) {
  const std::string bytes = logins_and_queries();
  const auto refusal = [&](const jfr::ScrubOptions& options) {
    jfr::Recording recording = open_bytes(bytes);
    std::string copy;
    return error_of(jfr::scrub(recording, options, into(copy)));
  };
  EXPECT_THAT(refusal({.redact_fields = {"a.Login.tokn"}}), HasSubstr("no such field"));
  EXPECT_THAT(refusal({.redact_fields = {"token"}}), HasSubstr("is not TYPE.FIELD"));
  EXPECT_THAT(refusal({.redact_patterns = {"pin=\\d+"}}), HasSubstr("write [0-9]"));
  EXPECT_THAT(refusal({.redact_patterns = {"(?i)token"}}), HasSubstr("not a POSIX"));
}

TEST(Scrub, GivesTheSameBytesOnAnyNumberOfThreads) {
  // One chunk that is large enough to be shared out, with new stacks all the way through.
  Crafted chunk(R"([{"name": "a.E", "kind": "event", "fields": [
      {"name": "stackTrace", "type": "jdk.types.StackTrace"}, {"name": "text", "type": "string"}]}])");
  constexpr std::uint64_t kEvents = 20'000;
  const auto line_of = [](std::uint64_t i) { return i % 100 == 0 ? i : i % 7; };
  std::vector<std::string> stacks;
  for (std::uint64_t i = 0; i < kEvents; ++i) {
    stacks.push_back(varints({i + 1, 0, 1, 0, i, 0, 0}));
    chunk.event("a.E", varints({i, line_of(i) + 1}) + utf8(std::string(i % 2000, 'x')));
  }
  chunk.pool("jdk.types.StackTrace", stacks);
  const std::string bytes = chunk.bytes();
  std::array<std::string, 2> copies;
  for (const unsigned threads : {1U, 3U}) {
    jfr::Recording recording = open_bytes(bytes, {.threads = threads});
    must(jfr::scrub(recording, {}, into(copies.at(threads / 2))));
  }
  EXPECT_TRUE(copies[0] == copies[1]);
  jfr::Recording recording = open_bytes(copies[1]);
  std::uint64_t i = 0;
  for (const jfr::Event& event : recording.events()) {
    ASSERT_EQ(event.stack_trace().top().line(), line_of(i));
    ASSERT_EQ(event["text"].as_string().size(), i++ % 2000);
  }
  EXPECT_EQ(i, kEvents);
  EXPECT_TRUE(validated(bytes, {.require = {"a.E==20000"}}).valid);
}

std::string merged(const std::vector<std::string>& inputs, const jfr::MergeOptions& options = {},
                   jfr::Merged* counts = nullptr) {
  std::vector<jfr::Recording> recordings;
  recordings.reserve(inputs.size());
  for (const std::string& bytes : inputs) recordings.push_back(open_bytes(bytes));
  std::string all;
  const jfr::Merged result = must(jfr::merge(recordings, options, into(all)));
  if (counts != nullptr) *counts = result;
  EXPECT_EQ(errors_in(all), "");
  return all;
}

TEST(Merge, KeepsEveryValueWhereIdsKeysNamesAndClocksClash) {
  std::vector<std::string> inputs;
  for (const char* name : {"clock-changed", "key-reused", "metadata-id-reused", "ok-strings"}) {
    // The cases have equal first chunks, which would count once.
    const auto shift = [&](auto& header) { header.start_nanos -= std::ssize(inputs); };
    inputs.push_back(with_header(case_bytes(name), shift));
  }
  for (std::uint64_t seed = 0; seed < 12; ++seed)
    inputs.push_back(RandomRecording(seed, false).bytes);
  std::string expected;
  for (const std::string& bytes : inputs) expected += printed(bytes);
  EXPECT_EQ(printed(merged(inputs)), expected);
}

TEST(Merge, GivesAnEventTheStackOfTheNearestRequestWithItsValue) {
  MemoryWriter requests;
  const auto request = [&](std::int64_t second, std::int64_t user_data, const char* method) {
    must(requests->write(jfr::jdk::StackTraceRequest{
        .start_time = second * kSecond,
        .stack_trace = must(requests->stack_trace(std::array{jfr::FrameInfo{"a.B", method}})),
        .user_data = user_data}));
  };
  request(100, 7, "early");
  request(200, 7, "late");
  request(200, -1, "other");
  must(requests->write(
      jfr::jdk::StackTraceRequest{.start_time = 0, .user_data = 8, .failed = true}));

  MemoryWriter spans({.clock = {kNewYear + 100 * kSecond, 0, 1000}});
  must(spans->declare(must(jfr::parse_schema(R"({"types": [
      {"name": "a.Span", "kind": "event", "fields": [{"name": "id", "type": "long"}]},
      {"name": "a.Own", "kind": "event", "fields": [{"name": "id", "type": "int"},
        {"name": "stackTrace", "type": "jdk.types.StackTrace"}]}]})"))));
  for (const auto& [millis, id] : {std::pair(49'000, 7), {51'000, 7}, {0, 8}, {0, 9}})
    must(spans->write("a.Span", {{"startTime", millis}, {"id", id}}));
  must(spans->write("a.Own", {{"startTime", 0}, {"id", -1}}));
  must(spans->write(
      "a.Own",
      {{"startTime", 0},
       {"id", 7},
       {"stackTrace", must(spans->stack_trace(std::array{jfr::FrameInfo{"a.B", "own"}}))}}));

  const std::vector inputs = {spans.finish(), requests.finish()};
  jfr::Merged counts;
  const std::string all = merged(inputs, {.filter = {.events = {"a.*"}}, .join = "id"}, &counts);
  jfr::Recording recording = open_bytes(all);
  std::vector<std::string> methods;
  for (const jfr::Event& event : recording.events())
    methods.push_back(event.stack_trace().top().method().name());
  EXPECT_THAT(methods, ElementsAre("early", "late", "", "", "other", "own"));
  EXPECT_EQ(fmt::format("{} {} {}", counts.events, counts.joined, counts.unmatched), "6 3 2");
  EXPECT_THAT([&] { merged(inputs, {.join = "ID"}); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("no event type has")));
}

}  // namespace
}  // namespace test
