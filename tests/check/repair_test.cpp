#include "format/cursor.hpp"
#include "support/crafted.hpp"
#include "support/defects.hpp"
#include "support/random_recording.hpp"
#include "support/verdicts.hpp"

namespace test {
namespace {

using jfr::detail::format::ChunkHeader;
using testing::Contains;
using testing::IsEmpty;

TEST(Repair, MakesEachCaseValidAndNamesTheRule) {
  const std::map<std::string, std::string> losses = {
      {"count-exceeds-data", "references whose constants are gone"},
      {"event-overrun", "events that cannot be decoded: 1"},
      {"recursive-type", "references whose constants are gone"},
      {"string-encoding", "events that cannot be decoded: 1"},
      {"truncated", "bytes that are missing from its end: 40"},
      {"undefined-type", "events that cannot be decoded: 3"},
      {"unfinished-chunk", "bytes that are no whole record: 6"},
      {"unknown-event-type", "events that cannot be decoded: 1"}};
  for (const auto& row : read_table(source_path("testdata/cases/expected.tsv"))) {
    SCOPED_TRACE(row[0]);
    const Repair repair(case_bytes(row[0]));
    ASSERT_EQ(repair.refusal, "");
    EXPECT_EQ(errors_in(repair.bytes), "");
    if (row[1] == "error") {
      EXPECT_THAT(repair.report.changes, Contains(HasSubstr('[' + row[0] + ']')));
    } else if (row[1] == "none") {
      EXPECT_THAT(repair.report.changes, IsEmpty());
      EXPECT_EQ(printed(repair.bytes), printed(case_bytes(row[0])));
    }
    if (const auto loss = losses.find(row[0]); loss != losses.end())
      EXPECT_THAT(repair.report.losses, Contains(HasSubstr(loss->second)));
    else
      EXPECT_THAT(repair.report.losses, IsEmpty());
    if (row[2] != "-") {
      EXPECT_EQ(std::to_string(repair.report.events), row[0] == "truncated" ? "6" : row[2]);
    }
    EXPECT_TRUE(Repair(repair.bytes).bytes == repair.bytes) << "a second repair changes it";
  }
}

TEST(Repair, MakesEachCraftedDefectValid) {
  for (const Defect& defect : crafted_defects()) {
    SCOPED_TRACE(defect.name);
    const Repair repair(defect.bytes);
    ASSERT_EQ(repair.refusal, "");
    EXPECT_EQ(errors_in(repair.bytes), "");
    EXPECT_GT(repair.report.events, 0U);
    EXPECT_THAT(repair.report.changes, Contains(HasSubstr('[' + defect.rule() + ']')));
  }
}

// The frame's inline structure becomes a simple type, and then a string.
TEST(Repair, GivesAStackItsFramesThoughAFrameHoldsItsTypeInline) {
  Crafted chunk;
  chunk.type("jdk.types.FrameType").simple = false;
  chunk.type("jdk.types.StackFrame").fields.back().pooled = false;
  chunk.type("jdk.types.StackTrace").fields.back().name = "other";
  const Repair repair(chunk.bytes());
  ASSERT_EQ(repair.refusal, "");
  EXPECT_EQ(errors_in(repair.bytes), "");
}

TEST(Repair, FitsATypeThatItAddsToTheChunksOwnTypes) {
  Crafted chunk;
  chunk.type("java.lang.Class").fields.clear();
  chunk.type("jdk.types.Package").fields.resize(1);
  chunk.type("jdk.types.Package").simple = true;
  const Repair repair(chunk.bytes());
  ASSERT_EQ(repair.refusal, "");
  EXPECT_EQ(errors_in(repair.bytes), "");
}

TEST(Repair, KeepsEveryValueOfRandomTypes) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const std::string bytes = RandomRecording(seed, false).bytes;
    EXPECT_EQ(printed(Repair(bytes).bytes), printed(bytes)) << seed;
  }
}

TEST(Repair, RefusesWhatHasNoMetadata) {
  const std::string sound = case_bytes("ok-two-chunks");
  EXPECT_THAT(Repair(sound.substr(0, 500)).refusal, HasSubstr("nothing can be saved"));
  EXPECT_THAT(Repair("hello").refusal, HasSubstr("are not a chunk"));
}

// Their userData is 41, 42 and 43.
Crafted three_requests(std::int64_t start) {
  Crafted chunk;
  chunk.header.start_ticks = start;
  chunk.header.start_nanos += start;
  chunk.pool("java.lang.Thread", {varints({1}) + utf8("main") + varints({9, 0, 0, 0, 0})});
  for (const std::uint64_t i : {1U, 2U, 3U})
    chunk.event("jdk.StackTraceRequest",
                varints({static_cast<std::uint64_t>(start) + i, 0, 1, 40 + i, 0, 0}));
  return chunk;
}

// The bytes of those three.
std::string event_records(const std::string& chunk) {
  const ChunkHeader header = ChunkHeader::decode(jfr::detail::base::as_bytes(chunk));
  const auto metadata =
      jfr::detail::format::Cursor(jfr::detail::base::as_bytes(chunk).subspan(68)).varint();
  return chunk.substr(68 + metadata, header.checkpoint_offset - 68 - metadata);
}

std::vector<std::string> user_data_and_threads(const std::string& bytes) {
  std::vector<std::string> events;
  jfr::Recording recording = open_bytes(bytes);
  for (const jfr::Event& event : recording.events())
    events.push_back(std::to_string(event["userData"].as_int()) + event.thread().name());
  return events;
}

TEST(Repair, SavesWholeEventsPastTheLastFlush) {
  const std::string flushed =
      with_header(three_requests(0).bytes(), [](ChunkHeader& header) { header.state = 2; });
  const std::string later = event_records(three_requests(5'000'000'000).bytes());
  const Repair whole(flushed + later);
  EXPECT_THAT(user_data_and_threads(whole.bytes),
              ElementsAre("41main", "42main", "43main", "41main", "42main", "43main"));
  EXPECT_THAT(whole.report.changes, Contains("chunk 1: events saved from past the last flush: 3"));
  EXPECT_THAT(whole.report.losses, IsEmpty());
  EXPECT_EQ(ChunkHeader::decode(jfr::detail::base::as_bytes(whole.bytes)).duration_nanos,
            5'000'000'003);

  const Repair unknown(flushed + varints({3, 99, 0}) + later);
  EXPECT_EQ(unknown.report.events, 6U);
  EXPECT_THAT(unknown.report.losses, ElementsAre("chunk 1: events that cannot be decoded: 1"));

  const Repair cut(flushed + later.substr(0, later.size() - 1));
  EXPECT_EQ(cut.report.events, 5U);
  EXPECT_THAT(cut.report.losses, ElementsAre("chunk 1: bytes that are no whole record: 11"));
}

TEST(Repair, LendsAChunkThatWasNeverFlushedTheTypesOfItsOwnRunOnly) {
  const auto unflushed = [](const Crafted& chunk) {
    return std::string(jfr::detail::base::as_text(chunk.header.encode())) +
           event_records(chunk.bytes());
  };
  const std::string first = three_requests(0).bytes();
  Crafted next = three_requests(2'000'000'000);
  EXPECT_THAT(user_data_and_threads(Repair(first + unflushed(next)).bytes),
              ElementsAre("41main", "42main", "43main", "41main", "42main", "43main"));
  next.header.start_nanos += 60'000'000'000;
  const Repair foreign(first + unflushed(next));
  EXPECT_EQ(foreign.report.events, 3U);
  EXPECT_THAT(foreign.report.losses, ElementsAre("chunk 2: bytes whose types are unknown: 36"));
}

TEST(Repair, FindsTheRecordsBehindAWrongSize) {
  std::string bytes = three_requests(0).bytes();
  bytes[bytes.find(event_records(bytes))] = 0;
  EXPECT_THAT(user_data_and_threads(Repair(bytes).bytes), ElementsAre("42main", "43main"));
}

TEST(Repair, MovesMisorderedFieldsWithTheirValues) {
  for (const char* name : {"start-time-first", "duration-second"}) {
    jfr::Recording before = must(jfr::Recording::open(case_path(name)));
    const Repair repair(case_bytes(name));
    jfr::Recording after = open_bytes(repair.bytes);
    const auto values = [](jfr::Recording& recording) {
      std::vector<std::int64_t> all;
      for (const jfr::Event& event : recording.events())
        all = {event.start_time().time_since_epoch().count(), event.duration().count(),
               event["amount"].as_int()};
      return all;
    };
    EXPECT_EQ(values(after), values(before)) << name;
  }
}

TEST(Repair, ReportsTheChangesToTheTypesOfACutChunk) {
  const std::string bytes = case_bytes("invalid-name");
  EXPECT_THAT(Repair(bytes.substr(0, bytes.size() - 1)).report.changes,
              Contains(HasSubstr("[invalid-name]")));
}

}  // namespace
}  // namespace test
