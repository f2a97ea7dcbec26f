
#include <chrono>
#include <fstream>

#include "format/chunk_header.hpp"
#include "format/record.hpp"
#include "support/checks.hpp"

namespace test {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using jfr::detail::format::ChunkHeader;
using Kind = jfr::Value::Kind;

class Case : public testing::TestWithParam<std::vector<std::string>> {};

TEST_P(Case, DeliversWhatIsSound) {
  const auto& row = GetParam();
  jfr::Recording recording = must(jfr::Recording::open(case_path(row[0])));
  const std::string lines = printed(recording, {.format = jfr::PrintFormat::json_lines});
  const std::size_t events = count_events(recording);
  EXPECT_EQ(std::ranges::count(lines, '\n'), events);
  if (row[2] == "-") {
    EXPECT_THAT(error_of(recording.status()), HasSubstr("at byte"));
  } else {
    EXPECT_EQ(std::to_string(events), row[2]);
  }
  if (row[1] != "error") {
    EXPECT_EQ(error_of(recording.status()), "(no error)");
  }
}

INSTANTIATE_TEST_SUITE_P(Crafted, Case,
                         testing::ValuesIn(read_table(source_path("testdata/cases/expected.tsv"))),
                         [](const auto& each) { return test_name(each.param[0]); });

TEST(Reader, DamageHasACauseAndAnOffset) {
  const std::vector<std::tuple<std::string, std::uint64_t, std::string>> damage = {
      {"truncated", 3471,
       "chunk 2 is cut short at byte 3471 (its header says 1761 bytes, 1721 are there)"},
      {"trailing-bytes", 1750, "the 512 bytes at byte 1750 are not a chunk"},
      {"record-size", 1603, "impossible size (0)"},
      {"event-overrun", 1563, "(jdk.StackTraceRequest) ends before its fields do"},
      {"string-encoding", 1475, "unknown encoding"},
      {"undefined-type", 1568,
       "userData: its type (id 999) is not declared; it and 2 more are left out"},
      {"unknown-event-type", 1603, "type id 7777"},
  };
  for (const auto& [name, offset, message] : damage) {
    jfr::Recording recording = must(jfr::Recording::open(case_path(name)));
    count_events(recording);
    ASSERT_EQ(recording.problems().size(), 1U) << name;
    EXPECT_THAT(error_of(recording.status()), HasSubstr(message));
    EXPECT_EQ(recording.status().error().offset, offset);
  }
}

TEST(Reader, IsRightWhereTheJdkIsWrong) {
  EXPECT_THAT(printed(case_bytes("key-reused")), HasSubstr(R"("method":"idle")"));
  EXPECT_THAT(printed(case_bytes("clock-changed")), HasSubstr("2026-01-01T00:00:01.003000000Z"));
  EXPECT_THAT(printed(case_bytes("start-time-first")),
              HasSubstr(R"({"startTime":"2026-01-01T00:00:00.000001000Z","amount":5})"));
  for (const char* name :
       {"checkpoint-chain", "metadata-offset", "unfinished-chunk", "never-flushed", "empty-pool"}) {
    EXPECT_THAT(printed(case_bytes(name)), HasSubstr(R"("method":"work")")) << name;
  }
  jfr::Recording recording = must(jfr::Recording::open(case_path("record-size")));
  EXPECT_THAT(printed(recording, {}), HasSubstr("demo.App.work() line: 20"));
}

TEST(Reader, GoesOnAtTheNextChunk) {
  const std::string good = case_bytes("ok-padded-varints");
  std::string killed_profiler = good;
  killed_profiler.replace(8, 24, "\0\0\0\0\x40\0\0\0"s + std::string(16, '\0'));
  for (const std::string& between :
       {"junk FLR\0 junk"s, std::string(200'000, 'F'), killed_profiler}) {
    const std::string bytes = std::string(good).append(between).append(good);
    const Scratch scratch;
    jfr::Recording recording = must(jfr::Recording::open(scratch.write("a.jfr", bytes)));
    EXPECT_EQ(count_events(recording), 2U);
    ASSERT_EQ(recording.problems().size(), 1U);
    EXPECT_EQ(recording.status().error().offset, good.size());
  }
  EXPECT_EQ(std::ranges::count(printed(case_bytes("unfinished-chunk") + good), '\n'), 4);
}

TEST(Reader, RefusesWhatItCannotRead) {
  const auto refusal = [](const std::string& bytes) {
    return error_of(jfr::Recording::from_memory(jfr::detail::base::as_bytes(bytes), "x"));
  };
  EXPECT_THAT(refusal(""), HasSubstr("x: not a JFR recording"));
  EXPECT_THAT(refusal("hello, world"), HasSubstr("x: not a JFR recording"));
  EXPECT_THAT(refusal("FLR\0\0\0\0\x09 and so on"s),
              HasSubstr("JFR format 0.9 (Oracle JDK 7 and 8)"));
  EXPECT_THAT(refusal("FLR\0\0\x03\0\0 and so on"s), HasSubstr("JFR format 3.0"));

  const std::string bare = case_bytes("never-flushed").substr(1750);
  jfr::Recording recording = open_bytes(bare);
  EXPECT_EQ(count_events(recording), 0U);
  EXPECT_THAT(error_of(recording.status()), HasSubstr("never flushed"));
}

// Every prefix, and every byte changed in three ways, under each renderer. The sanitizers judge the
// reads.
TEST(Reader, SurvivesAnySingleDefect) {
  const std::string whole = case_bytes("ok-requests");
  const auto read_all = [](const std::string& bytes) {
    auto recording =
        jfr::Recording::from_memory(jfr::detail::base::as_bytes(bytes), "x", {.threads = 1});
    if (!recording) return false;
    for (const auto format : {jfr::PrintFormat::text, jfr::PrintFormat::jdk_json,
                              jfr::PrintFormat::xml, jfr::PrintFormat::json}) {
      printed(*recording, {.format = format});
    }
    std::string text;
    must(jfr::print_metadata(*recording, {}, into(text)));
    must(jfr::print_structure(*recording, {.pools = true}, into(text)));
    return static_cast<bool>(recording->status());
  };
  for (std::size_t at = 0; at < whole.size(); ++at) {
    EXPECT_FALSE(read_all(whole.substr(0, at))) << at;
    for (const int flip : {0x01, 0x80, 0xFF}) {
      std::string bytes = whole;
      bytes[at] = static_cast<char>(bytes[at] ^ flip);
      read_all(bytes);
    }
  }
}

TEST(Reader, ReadsPastFourGibibytes) {
  // Chunks that end in a checkpoint full of zeros, which a sparse file does not store.
  constexpr std::uint64_t kChunkSize = std::uint64_t{64} << 20;
  constexpr std::uint64_t kChunks = 65;
  std::string chunk = case_bytes("ok-padded-varints");
  jfr::detail::base::Buffer padding;
  padding.encode_varint(kChunkSize - chunk.size());
  padding.encode_varint(jfr::detail::format::kCheckpointRecord);
  chunk += padding.text();
  ChunkHeader header = ChunkHeader::decode(jfr::detail::base::as_bytes(chunk));
  header.size = kChunkSize;
  chunk.replace(0, ChunkHeader::kSize, jfr::detail::base::as_text(header.encode()));

  const Scratch scratch;
  std::ofstream file(scratch.path("large.jfr"), std::ios::binary);
  for (std::uint64_t i = 0; i < kChunks; ++i)
    file.seekp(static_cast<std::streamoff>(i * kChunkSize)) << chunk;
  file.seekp(kChunks * kChunkSize) << case_bytes("truncated") << std::flush;

  jfr::Recording recording = must(jfr::Recording::open(scratch.path("large.jfr")));
  EXPECT_EQ(count_events(recording), kChunks + 3);
  EXPECT_EQ(recording.status().error().offset, kChunks * kChunkSize + 3471);
  EXPECT_EQ(scratch.run("jfr2json --lines large.jfr | grep -c work").out, "68\n");
}

TEST(Reader, TakesAFolderInOrderOfName) {
  const Scratch scratch;
  scratch.write("repository/2026_01_01_12/b.jfr", case_bytes("ok-numbers"));
  scratch.write("repository/2026_01_01_12/a.jfr", case_bytes("unfinished-chunk"));
  scratch.write("repository/2026_01_01_12/c.jfr", "");
  scratch.write("repository/2026_01_01_12/notes.txt", "not a recording");
  jfr::Recording recording = must(jfr::Recording::open(scratch.path("repository")));
  EXPECT_EQ(printed(recording, {.format = jfr::PrintFormat::json_lines}),
            printed(case_bytes("unfinished-chunk")) + printed(case_bytes("ok-numbers")));
  must(recording.status());
  scratch.write("repository/2026_01_01_13/a.jfr", "");
  EXPECT_THAT(error_of(jfr::Recording::open(scratch.path("repository"))),
              HasSubstr("name one of the folders"));
}

TEST(Views, ReadLikeATree) {
  jfr::Recording recording = must(jfr::Recording::open(case_path("ok-padded-varints")));
  jfr::Events events = recording.events("StackTraceRequest");
  const jfr::Event& event = *events.begin();
  EXPECT_EQ(event.type().name, "jdk.StackTraceRequest");
  EXPECT_EQ(event.start_time(), jfr::Instant(std::chrono::nanoseconds(kNewYear) + 1ms));
  EXPECT_EQ(event["startTime"].as_timestamp(), event.start_time());
  EXPECT_EQ(event.duration(), 0ns);
  EXPECT_EQ(event["userData"].as_int(), 5);
  EXPECT_EQ(event.thread().name(), "main");
  EXPECT_EQ(event.thread().os_id(), 4242);
  EXPECT_EQ(event["eventThread"]["group"]["name"].as_string(), "main");
  EXPECT_EQ(event.stack_trace().top().method().class_name(), "demo.App");

  std::vector<std::string> frames;
  for (const jfr::Value value : event.stack_trace().frames()) {
    const jfr::Frame frame{value};
    frames.push_back(frame.method().name() + frame.method().descriptor() +
                     std::to_string(frame.line()) + frame.type());
  }
  EXPECT_THAT(frames, ElementsAre("work()V20Interpreted", "main()V10Interpreted"));
  std::vector<Kind> kinds;
  for (const jfr::Value field : event.fields()) kinds.push_back(field.kind());
  EXPECT_THAT(kinds, ElementsAre(Kind::timestamp, Kind::structure, Kind::structure, Kind::integer,
                                 Kind::boolean, Kind::boolean));

  const jfr::Value missing = event["no"]["such"]["field"];
  EXPECT_TRUE(missing.is_null());
  EXPECT_EQ(jfr::StackTrace{missing}.top().method().name(), "");
  EXPECT_EQ(event["userData"].as_string(), "");
  EXPECT_FALSE(event["userData"].as_timespan());
}

TEST(Views, GiveEachKindOfValue) {
  jfr::Recording numbers = must(jfr::Recording::open(case_path("ok-numbers")));
  std::vector<std::optional<std::chrono::nanoseconds>> spans;
  std::vector<std::int64_t> unsigned_ints;
  for (const jfr::Event& event : numbers.events()) {
    spans.push_back(event["span"].as_timespan());
    unsigned_ints.push_back(event["ui"].as_int());
    EXPECT_EQ(event["c"].as_string(), "€");
  }
  EXPECT_THAT(
      spans, ElementsAre(std::nullopt, std::chrono::nanoseconds::max(), 0ns, -1500ns, 3723s + 1ns));
  EXPECT_THAT(unsigned_ints, ElementsAre(4'294'967'295, 127, 0, 1, 2));

  jfr::Recording strings = must(jfr::Recording::open(case_path("ok-strings")));
  std::vector<std::string> texts;
  for (const jfr::Event& event : strings.events())
    texts.push_back(event["text"].is_null() ? "null" : event["text"].as_string());
  EXPECT_THAT(texts,
              ElementsAre("null", "", "key zero", "pooled", "żółć 日本 😀", "żółć 日本 😀", "café",
                          "a\0b\x1b[31m\n\"\\/"s, "lone � half", "</script><b>&=1+1"));
}

TEST(Filter, SelectsByTypeCategoryThreadAndTime) {
  MemoryWriter writer;
  for (std::int64_t second = 0; second < 10; ++second) {
    const auto thread = must(
        writer->thread({.os_name = "os", .java_name = second % 2 == 0 ? "worker[1]" : "main"}));
    must(writer->write(
        jfr::jdk::StackTraceRequest{.start_time = second * 1'000'000'000, .event_thread = thread}));
    must(writer->write(
        jfr::jdk::ExecutionSample{.start_time = second * 1'000'000'000, .sampled_thread = thread}));
    must(writer->write(jfr::jdk::ActiveSetting{.start_time = second * 1'000'000'000}));
    if (second == 4) must(writer->rotate());
  }
  const std::string bytes = writer.finish();
  jfr::Recording recording = open_bytes(bytes);
  const std::vector<std::pair<jfr::Filter, std::size_t>> counts = {
      {{.events = {"jdk.ActiveSetting", " Exec*Sampl?"}}, 20},
      {{.events = {"Active"}}, 0},
      {{.categories = {"JVM"}}, 20},
      {{.events = {"ActiveSetting"}, .categories = {"Profiling"}}, 0},
      {{.threads = {"worker[1]"}}, 10},
      {{.threads = {"o?"}}, 20},
      {{.from = "2s", .to = "4s"}, 6},
      {{.from = "-1s"}, 6},
      {{.to = "2026-01-01T01:00:01+01:00"}, 3},
  };
  for (std::size_t i = 0; i < counts.size(); ++i)
    EXPECT_EQ(count_events(recording, counts[i].first), counts[i].second) << i;
  must(recording.status());
  EXPECT_EQ(count_events(recording, {.from = "2026-01-01T00:00:00"}), 0U);
  EXPECT_THAT(error_of(recording.status()), HasSubstr("with its zone"));
}

TEST(Reader, ABadFilterFailsOnlyItsOwnPass) {
  const std::string sound = case_bytes("ok-requests");
  jfr::Recording recording = open_bytes(sound);
  EXPECT_EQ(count_events(recording, {.from = "noon"}), 0U);
  ASSERT_EQ(recording.problems().size(), 1U);
  EXPECT_EQ(recording.status().error().code, jfr::ErrorCode::invalid_argument);
  EXPECT_GT(count_events(recording), 0U);
  EXPECT_EQ(error_of(recording.status()), "(no error)");

  EXPECT_EQ(count_events(recording, {.from = "0s", .to = "dusk"}), 0U);
  EXPECT_THAT(error_of(recording.status()), HasSubstr("dusk"));
  printed(recording, {});
  EXPECT_EQ(error_of(recording.status()), "(no error)");

  // Damage, unlike a bad filter, stays a problem.
  const std::string truncated = case_bytes("truncated");
  jfr::Recording damaged = open_bytes(truncated);
  count_events(damaged);
  count_events(damaged, {.from = "noon"});
  EXPECT_THAT(error_of(damaged.status()), HasSubstr("noon"));
  EXPECT_EQ(damaged.problems().size(), 2U);
  count_events(damaged);
  EXPECT_THAT(error_of(damaged.status()), HasSubstr("cut short"));
}

}  // namespace
}  // namespace test
