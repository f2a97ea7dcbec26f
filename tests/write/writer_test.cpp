#include <array>
#include <set>

#include <jfr/schema.hpp>

#include "everything.hpp"
#include "read/recording_state.hpp"
#include "support/checks.hpp"
#include "support/random_recording.hpp"

namespace test {
namespace {

using jfr::Fields;
using jfr::List;
using jfr::jdk::StackTraceRequest;

jfr::Ref<jfr::jdk::StackTrace> stack_of(MemoryWriter& writer, std::string_view method) {
  return must(writer->stack_trace(
      std::array{jfr::FrameInfo{.class_name = "demo.App", .method = method, .line = 7}}));
}

TEST(Writer, GeneratedAndRunTimeRoutesGiveTheSameBytes) {
  MemoryWriter generated;
  must(generated->declare(all::schema()));
  const std::array<all::Point, 2> path = {{{1, -2}, {3, 4}}};
  must(generated->write(
      all::Everything{.start_time = 5,
                      .duration = 9,
                      .event_thread = must(generated->thread({.os_name = "t", .os_id = 1})),
                      .stack_trace = stack_of(generated, "run"),
                      .flag = true,
                      .tiny = -3,
                      .letter = u'€',
                      .small = -300,
                      .default_ = -70'000,
                      .big_id = UINT64_MAX,
                      .share = 0.25F,
                      .rate = 1e10,
                      .timeout = 1500,
                      .deadline = 86'400'000,
                      .text = "żółć",
                      .tag_name = must(generated->intern(jfr::jdk::Symbol{"tag"})),
                      .origin = {5, 6},
                      .path = path,
                      .color = must(generated->intern(all::Color{"red"}))}));
  must(generated->write(all::Everything{.start_time = 6}));

  MemoryWriter by_name;
  must(by_name->declare(
      must(jfr::parse_schema(read_file(source_path("tests/write/everything.json"))))));
  must(by_name->write("all.Everything",
                      {{"color", must(by_name->intern("all.Color", "red"))},
                       {"startTime", 5},
                       {"duration", 9},
                       {"eventThread", Fields{{"osName", "t"}, {"osThreadId", 1}}},
                       {"stackTrace", stack_of(by_name, "run")},
                       {"flag", true},
                       {"tiny", -3},
                       {"letter", "€"},
                       {"small", -300},
                       {"default", -70'000},
                       {"bigID", UINT64_MAX},
                       {"share", 0.25},
                       {"rate", 1e10},
                       {"timeout", 1500},
                       {"deadline", 86'400'000},
                       {"text", "żółć"},
                       {"tag.name", "tag"},
                       {"origin", Fields{{"y", 6}, {"x", 5}}},
                       {"path", List{Fields{{"x", 1}, {"y", -2}}, Fields{{"x", 3}, {"y", 4}}}}}));
  must(by_name->write("all.Everything", {{"startTime", 6}}));

  const std::string bytes = generated.finish();
  EXPECT_EQ(bytes, by_name.finish());
  EXPECT_THAT(
      printed(bytes),
      HasSubstr(R"("flag":true,"tiny":-3,"letter":"€","small":-300,"default":-70000,)"
                R"("bigID":18446744073709551615,"share":0.25,"rate":1.0E10,"timeout":1500000000,)"
                R"("deadline":"1970-01-02T00:00:00.000000000Z","text":"żółć","tag.name":"tag",)"
                R"("origin":{"x":5,"y":6},"path":[{"x":1,"y":-2},{"x":3,"y":4}],"color":"red"})"));
}

TEST(Writer, ABadValueNamesItsFieldAndWritesNothing) {
  MemoryWriter writer;
  must(writer->declare(all::schema()));
  const std::vector<std::pair<Fields, std::string>> mistakes = {
      {{{"tiny", 128}}, ".tiny: 128 is out of range for byte"},
      {{{"bigID", -1}}, ".bigID: -1 is out of range for unsigned long"},
      {{{"small", 1.5}}, ".small: expected an integer, not a fraction"},
      {{{"share", 1e300}}, ".share: the number is out of range for float"},
      {{{"flag", "yes"}}, ".flag: expected true or false, not a string"},
      {{{"letter", "😀"}}, ".letter: a char is one UTF-16 unit"},
      {{{"text", "\xC0\x80"}}, ".text: the text is not UTF-8"},
      {{{"path", List{Fields{}, Fields{{"z", 1}}}}}, ".path[1].z: all.Point has no such field"},
      {{{"origin", nullptr}}, ".origin: expected the fields of all.Point, not null"},
      {{{"text", "a"}, {"text", "b"}}, ".text: given twice"},
      {{{"eventThread", stack_of(writer, "run")}},
       ".eventThread: expected a java.lang.Thread, not a jdk.types.StackTrace"},
      {{}, ".startTime: a value is needed"},
  };
  for (const auto& [fields, message] : mistakes)
    EXPECT_EQ(error_of(writer->write("all.Everything", fields)), "all.Everything" + message);
  EXPECT_THAT(error_of(writer->write("all.Point", {})), HasSubstr("not an event type"));
  EXPECT_THAT(error_of(writer->write("all.Nothing", {})), HasSubstr("no such type"));
  EXPECT_THAT(error_of(writer->intern("all.Everything", Fields{})),
              HasSubstr("cannot be a constant"));
  EXPECT_EQ(error_of(writer->write(all::Everything{.start_time = 1, .text = "\xFF"})),
            "all.Everything.text: the text is not UTF-8");
  EXPECT_THAT(error_of(writer->write(StackTraceRequest{.start_time = 1, .stack_trace = {99}})),
              HasSubstr("jdk.StackTraceRequest.stackTrace: this writer has no jdk.types.StackTrace "
                        "with the key 99"));
  EXPECT_THAT(error_of(writer->stack_trace(std::array{jfr::FrameInfo{.descriptor = "(I"}})),
              HasSubstr("jdk.types.Method.descriptor: it needs both parentheses"));
  EXPECT_EQ(printed(writer.finish()), "");
}

TEST(Writer, ARefusedSchemaAddsNothing) {
  MemoryWriter writer;
  EXPECT_FALSE(
      writer->declare({{.name = "a.Fine"}, {.name = "a.Bad", .fields = {{"x", "a.Missing"}}}}));
  must(writer->declare({{.name = "a.Fine", .fields = {{"x", "int"}}}}));
  EXPECT_EQ(error_of(writer->declare({{.name = "a.Fine"}})),
            "a.Fine: declared already, with other fields");
}

TEST(Writer, AGeneratedTypeIsRefusedIfItsNameMeansSomethingElse) {
  MemoryWriter writer;
  must(writer->declare({{"jdk.StackTraceRequest", jfr::TypeKind::event}}));
  EXPECT_THAT(error_of(writer->write(StackTraceRequest{.start_time = 1})),
              HasSubstr("declared already"));
}

TEST(Writer, EachChunkStandsAloneAndHoldsOnlyWhatItUses) {
  MemoryWriter writer;
  const auto first = stack_of(writer, "first");
  EXPECT_EQ(stack_of(writer, "first"), first);
  const auto second = stack_of(writer, "second");
  for (const auto stack : {first, second, first}) {
    must(writer->write(StackTraceRequest{.start_time = 1, .stack_trace = stack}));
    must(writer->rotate());
  }
  ASSERT_EQ(writer.chunks.size(), 3U);
  EXPECT_THAT(printed(writer.chunks[2]),
              HasSubstr(R"({"class":"demo.App","method":"first","descriptor":"()V","line":7)"));
  EXPECT_THAT(writer.chunks[1], HasSubstr("\x06second"));
  EXPECT_THAT(writer.chunks[2], Not(HasSubstr("\x06second")));
}

TEST(Writer, NeverReusesAKey) {
  MemoryWriter writer;
  const auto forgotten = stack_of(writer, "a");
  writer->forget_constants();
  EXPECT_NE(stack_of(writer, "b"), forgotten);
  EXPECT_FALSE(writer->write(StackTraceRequest{.start_time = 1, .stack_trace = forgotten}));
}

TEST(Writer, ChunksShareOneClockAndNameTheirMetadata) {
  std::int64_t ticks = 1'000;
  MemoryWriter writer({.clock = {kNewYear, 1'000, 2'000'000'000, [&] { return ticks += 2'000; }},
                       .max_chunk_size = 200});
  for (int i = 0; i < 40; ++i) must(writer->write(StackTraceRequest{}));
  must(writer->write(all::Everything{}));
  const std::string bytes = writer.finish();
  EXPECT_GT(writer.chunks.size(), 2U);

  const jfr::Recording recording = open_bytes(bytes);
  auto chunks = jfr::detail::read::RecordingState::of(recording).chunks();
  std::set<std::uint64_t> metadata_ids;
  std::int64_t reached = kNewYear + 1'000;
  while (const auto chunk = chunks.next()) {
    const auto& header = chunk->header();
    EXPECT_EQ(header.start_nanos, reached);
    EXPECT_EQ(header.start_nanos, kNewYear + (header.start_ticks - 1'000) / 2);
    EXPECT_TRUE(header.finished());
    EXPECT_EQ(header.flags, chunk->place().number == writer.chunks.size() ? 3 : 1);
    reached += header.duration_nanos;
    auto metadata = chunk->find_metadata().value_or(jfr::detail::format::Record{}).cursor();
    metadata.varint();
    metadata.varint();
    metadata_ids.insert(metadata.varint());
  }
  EXPECT_EQ(metadata_ids.size(), 2U);
}

TEST(Writer, AFileAppearsWholeOrNotAtAll) {
  const Scratch scratch;
  const std::string path = scratch.write("out/a.jfr", "old");
  {
    jfr::Writer abandoned = must(jfr::Writer::open(path));
    must(abandoned.write(StackTraceRequest{}));
    must(abandoned.rotate());
  }
  EXPECT_EQ(scratch.run("ls -A out; cat out/a.jfr").out, "a.jfr\nold");
  jfr::Writer writer = must(jfr::Writer::open(path));
  must(writer.close());
  EXPECT_TRUE(read_file(path).starts_with("FLR"));
  EXPECT_EQ(error_of(writer.write(StackTraceRequest{})), "the recording is closed");
  EXPECT_THAT(error_of(jfr::Writer::open(scratch.path("no/a.jfr"))),
              HasSubstr("no/a.jfr: cannot create: No such file"));
}

TEST(Writer, AFailedWriteIsFinal) {
  jfr::Writer writer = must(jfr::Writer::open("/dev/full"));
  must(writer.write(StackTraceRequest{}));
  EXPECT_THAT(error_of(writer.rotate()), HasSubstr("No space left"));
  EXPECT_THAT(error_of(writer.write(StackTraceRequest{})), HasSubstr("No space left"));
  EXPECT_THAT(error_of(writer.close()), HasSubstr("No space left"));
}

TEST(Writer, RefusesImpossibleOptions) {
  EXPECT_THAT(error_of(jfr::Writer::open("/dev/null", {.clock = {.ticks_per_second = 0}})),
              HasSubstr("ticks_per_second"));
  EXPECT_THAT(error_of(jfr::Writer::open("/dev/null", {.utc_offset_seconds = 90'000})),
              HasSubstr("18 hours"));
}

TEST(Writer, RandomValuesReadBack) {
  for (std::uint64_t seed = 1; seed <= 60; ++seed) {
    const RandomRecording random(seed, false);
    EXPECT_EQ(json_difference(random.expected_json,
                              printed(random.bytes, {.format = jfr::PrintFormat::jdk_json})),
              "")
        << "seed " << seed;
  }
}

}  // namespace
}  // namespace test
