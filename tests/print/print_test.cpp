#include <array>

#include "format/strings.hpp"
#include "support/checks.hpp"
#include "support/crafted.hpp"

namespace test {
namespace {

using jfr::Fields;
using jfr::PrintFormat;

std::string expected(const std::string& name) {
  return read_file(source_path("testdata/expected/" + name));
}

TEST(Print, GivesTheJdksStoredOutput) {
  for (const std::string name : {"ok-requests", "ok-numbers", "ok-two-chunks"}) {
    EXPECT_EQ(printed(case_bytes(name), {}), expected(name + ".txt"));
  }
  EXPECT_EQ(printed(case_bytes("ok-numbers"), {PrintFormat::exact_text}),
            expected("ok-numbers.exact.txt"));
  EXPECT_EQ(printed(case_bytes("ok-strings"), {PrintFormat::jdk_json}),
            expected("ok-strings.json"));
  EXPECT_EQ(printed(case_bytes("ok-padded-varints"), {PrintFormat::jdk_json}),
            expected("ok-padded-varints.json"));
  EXPECT_EQ(printed(case_bytes("ok-padded-varints"), {PrintFormat::xml}),
            expected("ok-padded-varints.xml"));

  std::string summary;
  std::string metadata;
  jfr::Recording two_chunks = must(jfr::Recording::open(case_path("ok-two-chunks")));
  jfr::Recording numbers = must(jfr::Recording::open(case_path("ok-numbers")));
  must(jfr::print_summary(two_chunks, {}, into(summary)));
  must(jfr::print_metadata(numbers, {}, into(metadata)));
  EXPECT_EQ(summary, expected("ok-two-chunks.summary.txt"));
  EXPECT_EQ(metadata, expected("ok-numbers.metadata.txt"));
}

TEST(Json, HasItsDocumentedShape) {
  const std::string event =
      R"json({"type":"jdk.StackTraceRequest","values":{"startTime":"2026-01-01T00:00:00.001000000Z","stackTrace":{"truncated":false,)json"
      R"json("frames":[{"class":"demo.App","method":"work","descriptor":"()V","line":20,"bci":3,"type":"Interpreted"},)json"
      R"json({"class":"demo.App","method":"main","descriptor":"()V","line":10,"bci":0,"type":"Interpreted"}]},)json"
      R"json("eventThread":{"osName":"main","osThreadId":4242,"javaName":"main","javaThreadId":1,"group":"main","virtual":false},)json"
      R"json("userData":5,"failed":false,"biased":false}})json";
  const std::string one = case_bytes("ok-padded-varints");
  EXPECT_EQ(printed(one), event + "\n");
  EXPECT_EQ(printed(one + one, {PrintFormat::json}), "[\n" + event + ",\n" + event + "\n]\n");
  EXPECT_EQ(printed(case_bytes("ok-no-events"), {PrintFormat::json}), "[\n]\n");

  const std::string cut =
      printed(one, {.format = PrintFormat::json_lines, .stack_depth = 1, .int64_as_string = true});
  EXPECT_THAT(cut, HasSubstr(R"("truncated":true)"));
  EXPECT_THAT(
      cut,
      HasSubstr(
          R"("line":20,"bci":3,"type":"Interpreted"}]},"eventThread":{"osName":"main","osThreadId":"4242")"));
  EXPECT_THAT(cut, HasSubstr(R"("userData":"5")"));
  EXPECT_THAT(
      printed(case_bytes("ok-numbers")),
      HasSubstr(R"("f":"NaN","d":"NaN","ui":4294967295,"ul":18446744073709551615,"span":null)"));
}

TEST(Print, TextStaysText) {
  const std::string json = printed(case_bytes("ok-strings"));
  EXPECT_TRUE(jfr::detail::format::is_valid_utf8(json));
  EXPECT_THAT(json, HasSubstr(R"("a\u0000b\u001b[31m\n\"\\/")"));

  const std::string xml = printed(case_bytes("ok-strings"), {PrintFormat::xml});
  EXPECT_THAT(xml, HasSubstr("&#26412; &#128512;<"));
  EXPECT_THAT(xml, HasSubstr(">a&#65533;b&#65533;[31m"));
  const Scratch scratch;
  JFR_NEEDS(scratch.run("command -v xmllint").exit_code == 0, "xmllint");
  EXPECT_EQ(scratch.run("xmllint --noout " + shell_word(scratch.write("a.xml", xml))).err, "");
}

TEST(Print, CutsACycleOfConstants) {
  const std::string json = printed(case_bytes("constant-cycle"), {PrintFormat::jdk_json});
  EXPECT_THAT(json, HasSubstr("\n              \"parent\": null"));
}

TEST(Print, IsTheSameOnAnyNumberOfThreads) {
  MemoryWriter writer({.clock = {.origin_nanos = kNewYear}, .max_chunk_size = 50'000});
  for (int i = 0; i < 20'000; ++i) {
    const auto stack = must(writer->stack_trace(
        std::array{jfr::FrameInfo{.class_name = "A", .method = "m", .line = i % 97}}));
    must(writer->write(jfr::jdk::StackTraceRequest{
        .start_time = i * 7919 % 5000, .stack_trace = stack, .user_data = i}));
  }
  const std::string bytes = writer.finish();
  for (const auto format :
       {PrintFormat::text, PrintFormat::jdk_json, PrintFormat::xml, PrintFormat::json}) {
    jfr::Recording alone = open_bytes(bytes, {.threads = 1});
    jfr::Recording together = open_bytes(bytes, {.threads = 5});
    EXPECT_TRUE(printed(alone, {format}) == printed(together, {format}));
  }

  jfr::Recording recording = open_bytes(bytes, {.threads = 5});
  int calls = 0;
  const jfr::Status status = jfr::print_events(recording, {}, [&](std::string_view /*text*/) {
    return ++calls < 3 ? jfr::Status() : jfr::Error{jfr::ErrorCode::io, "full"};
  });
  EXPECT_EQ(error_of(status), "full");
  EXPECT_EQ(calls, 3);
}

TEST(Print, LetsGoOfChunksThatAFewEventsWouldKeep) {
  Crafted crafted(
      R"([{"name": "a.Big", "kind": "event", "fields": [{"name": "text", "type": "string"}]}])");
  crafted.event("a.Big", "\1" + utf8(std::string(std::size_t{17} << 20, 'x')));
  for (int i = 0; i < 3; ++i) crafted.event("jdk.StackTraceRequest", varints({1, 0, 0, 5, 0, 0}));
  const std::string chunk = crafted.bytes();
  const std::string bytes = chunk + chunk + chunk;
  std::uint64_t reached = 0;
  jfr::Recording recording =
      open_bytes(bytes, {.threads = 1, .progress = [&](std::uint64_t now) { reached = now; }});
  std::vector<std::uint64_t> reached_at_output;
  std::string text;
  must(jfr::print_events(recording, {.filter = {{"*Request"}}}, [&](std::string_view piece) {
    reached_at_output.push_back(reached);
    text += piece;
    return jfr::Status();
  }));
  EXPECT_EQ(std::ranges::count(text, '{'), 9);
  EXPECT_EQ(reached_at_output.at(0), 2 * chunk.size());
}

// Each constant refers to the one before, once or twice.
std::string chain_of_constants(int length, bool doubling) {
  MemoryWriter writer;
  must(writer->declare(
      {{.name = "a.Link",
        .fields = {{"left", "a.Link", false, true}, {"right", "a.Link", false, true}}},
       {.name = "a.E",
        .kind = jfr::TypeKind::event,
        .fields = {{"link", "a.Link", false, true}}}}));
  jfr::Datum link;
  for (int i = 0; i < length; ++i)
    link = must(
        writer->intern("a.Link", Fields{{"left", link}, {"right", doubling ? link : nullptr}}));
  must(writer->write("a.E", {{"startTime", 1}}));
  must(writer->write("a.E", {{"startTime", 2}, {"link", link}}));
  return writer.finish();
}

TEST(Print, StopsAtAnEventThatWouldNeverEnd) {
  for (const std::string& bytes :
       {chain_of_constants(100, true), chain_of_constants(50'000, false)}) {
    for (const auto format :
         {PrintFormat::text, PrintFormat::jdk_json, PrintFormat::xml, PrintFormat::json}) {
      jfr::Recording recording = open_bytes(bytes);
      const std::string text = printed(recording, {format});
      EXPECT_THAT(text, HasSubstr("a.E"));
      EXPECT_LT(text.size(), 500U);
      ASSERT_FALSE(recording.status());
      EXPECT_EQ(recording.status().error().code, jfr::ErrorCode::limit);
    }
  }
}

TEST(Summary, CountsByNameAcrossProducersAndHonoursFilters) {
  jfr::Recording recording = must(jfr::Recording::open(case_path("metadata-id-reused")));
  std::string all;
  std::string some;
  must(jfr::print_summary(recording, {}, into(all)));
  must(jfr::print_summary(recording, {.from = "1s"}, into(some)));
  EXPECT_THAT(all, HasSubstr(" jdk.StackTraceRequest         6 "));
  EXPECT_THAT(some, HasSubstr(" jdk.StackTraceRequest         3 "));
  EXPECT_THAT(some, Not(HasSubstr("jdk.Checkpoint")));
}

TEST(Inspect, ShowsOffsetsSizesPoolsAndBytes) {
  jfr::Recording recording = must(jfr::Recording::open(case_path("ok-many-checkpoints")));
  std::string text;
  must(jfr::print_structure(recording, {.pools = true, .hex = true}, into(text)));
  for (const char* line : {"1811 bytes, format 2.1, finished",
                           " 1563         13  event jdk.StackTraceRequest (type 100)",
                           " 1783         28  checkpoint, 1 pools, flush, previous at 1764",
                           " 1628         46    pool jdk.types.Symbol (type 18), 6 constants",
                           " 1630         11      1 = \"demo/App\"", "46 4c 52 00 00 02 00 01"}) {
    EXPECT_THAT(text, HasSubstr(line));
  }
}

}  // namespace
}  // namespace test
