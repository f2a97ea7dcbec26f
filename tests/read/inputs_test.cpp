// Several inputs as one recording, repeated chunks, and what a recording tells of itself.
#include <malloc.h>

#include <array>

#include <jfr/check.hpp>
#include <jfr/recorder.hpp>
#include <jfr/rewrite.hpp>

#include "read/input.hpp"
#include "support/checks.hpp"
#include "support/crafted.hpp"

namespace test {
namespace {

using namespace std::chrono_literals;

// The chunks of a recording whose requests have the userData from `first` on, two in each chunk.
std::vector<std::string> numbered_chunks(int first, int chunks) {
  MemoryWriter writer;
  for (int i = 0; i < 2 * chunks; ++i) {
    if (i % 2 == 0) must(writer->rotate());
    must(writer->write("jdk.StackTraceRequest", {{"startTime", i}, {"userData", first + i}}));
  }
  writer.finish();
  return writer.chunks;
}

std::string user_data_in(jfr::Recording& recording) {
  std::string text;
  for (const jfr::Event& event : recording.events("StackTraceRequest"))
    text += std::to_string(event["userData"].as_int());
  return text;
}

std::string user_data_in(const std::string& bytes) {
  jfr::Recording recording = open_bytes(bytes);
  return user_data_in(recording);
}

TEST(Inputs, AreReadInTheirOrderAndABadOneStopsNoOther) {
  const Scratch scratch;
  const std::vector<std::string> chunks = numbered_chunks(0, 3);
  ASSERT_EQ(scratch.run("mkdir folder").exit_code, 0);
  scratch.write("folder/1.jfr", chunks[0]);
  scratch.write("b.jfr", chunks[1]);
  ASSERT_EQ(scratch.run("gzip b.jfr").exit_code, 0);
  const std::vector paths = {
      scratch.path("b.jfr.gz"), scratch.write("text.jfr", "hello"), scratch.path("missing.jfr"),
      scratch.write("cut.jfr", chunks[2] + chunks[0].substr(0, 100)), scratch.path("folder")};
  for (const unsigned threads : {1U, 4U}) {
    jfr::Recording recording = must(jfr::Recording::open_all(paths, {.threads = threads}));
    EXPECT_EQ(user_data_in(recording), "234501");
    std::vector<std::string> problems;
    for (const jfr::Error& problem : recording.problems()) problems.push_back(problem.message);
    EXPECT_THAT(problems, ElementsAre(HasSubstr("missing.jfr: cannot open"),
                                      HasSubstr("text.jfr: not a JFR recording"),
                                      HasSubstr("cut.jfr: chunk 2 is cut short")));
    EXPECT_EQ(count_events(recording, {.where = {"source~*/folder/*"}}), 2U);
  }
}

TEST(RepeatedChunks, CountOnceWhereverInputsAreCombinedAndInRepair) {
  const Scratch scratch;
  const std::vector<std::string> chunks = numbered_chunks(0, 2);
  const std::string both = chunks[0] + chunks[1];
  const std::vector paths = {scratch.write("dump1.jfr", chunks[0]),
                             scratch.write("dump2.jfr", both)};
  for (const std::vector<std::string>& inputs : {paths, {scratch.path("")}}) {
    jfr::Recording recording = must(jfr::Recording::open_all(inputs));
    EXPECT_EQ(user_data_in(recording), "0123");
    EXPECT_THAT(recording.notices(), ElementsAre(HasSubstr("repeats events of an earlier chunk")));
    must(recording.status());
  }

  std::array recordings = {open_bytes(chunks[0]), open_bytes(both)};
  std::string merged;
  EXPECT_EQ(must(jfr::merge(recordings, {}, into(merged))).events, 4U);
  EXPECT_EQ(recordings[1].notices().size(), 1U);

  const std::string joined = chunks[0] + both;
  EXPECT_EQ(user_data_in(joined), "010123") << "one file is read as the JDK reads it";
  jfr::Recording recording = open_bytes(joined);
  std::string repaired;
  EXPECT_THAT(must(jfr::repair(recording, into(repaired))).changes,
              testing::Contains(HasSubstr("count once: 2")));
  EXPECT_EQ(user_data_in(repaired), "0123");
}

// Files are not searched for repeats if their headers alone rule those out.
TEST(RepeatedChunks, AreFoundWhereTheHeadersOfAFileDoNotShowThem) {
  const Scratch scratch;
  const std::vector<std::string> chunks = numbered_chunks(0, 2);
  const auto starting_at = [](const std::string& chunk, std::int64_t nanos) {
    return with_header(chunk, [=](auto& header) { header.start_nanos = nanos; });
  };
  const std::string first = starting_at(chunks[0], 1);
  const std::string second = starting_at(chunks[1], 2);
  const std::string plain = scratch.write("first.jfr", first);
  scratch.write("second.jfr", second);
  scratch.write("later.jfr", second + first);
  scratch.write("after-junk.jfr", second + "junk" + first);
  ASSERT_EQ(scratch.run("gzip -k later.jfr").exit_code, 0);
  for (const char* other : {"second.jfr", "later.jfr", "after-junk.jfr", "later.jfr.gz"}) {
    jfr::Recording recording =
        must(jfr::Recording::open_all(std::vector{plain, scratch.path(other)}));
    EXPECT_EQ(user_data_in(recording), "0123") << other;
  }
}

TEST(RepeatedChunks, AreNotThoseThatOnlyHaveEqualHeaders) {
  const Scratch scratch;
  jfr::Recording recording =
      must(jfr::Recording::open_all(std::vector{scratch.write("a.jfr", numbered_chunks(0, 1)[0]),
                                                scratch.write("b.jfr", numbered_chunks(2, 1)[0])}));
  EXPECT_EQ(user_data_in(recording), "0123");
  EXPECT_THAT(recording.notices(), testing::IsEmpty());
}

TEST(RepeatedChunks, IncludeAnEarlierCopyOfALiveChunk) {
  const Scratch scratch;
  const std::string live = scratch.path("live.jfr");
  const jfr::Recorder recorder =
      must(jfr::Recorder::open("jdk.StackTraceRequest#enabled=true,filename=" + live));
  const jfr::Producer producer = must(recorder.attach());
  const auto type = must(recorder.declare<jfr::jdk::StackTraceRequest>());
  ASSERT_EQ(producer.emit(type, {.user_data = 1}), JFR_OK);
  must(recorder.flush());
  const std::string early = scratch.write("early.jfr", read_file(live));
  ASSERT_EQ(producer.emit(type, {.user_data = 2}), JFR_OK);
  must(recorder.stop());
  for (const std::vector<std::string>& paths :
       {std::vector{early, live}, std::vector{live, early}}) {
    jfr::Recording recording = must(jfr::Recording::open_all(paths));
    EXPECT_EQ(user_data_in(recording), "12");
    std::string summary;
    must(jfr::print_summary(recording, {}, into(summary)));
    EXPECT_THAT(summary, testing::ContainsRegex("StackTraceRequest +2 "));
    const jfr::Validation validation =
        must(jfr::validate(recording, {.require = {"StackTraceRequest==2"}}));
    for (const jfr::Finding& finding : validation.findings)
      EXPECT_NE(finding.rule, "requirement") << finding.message;
  }
}

// A reader that holds many chunks, as `print` does, bounds its memory by their sizes.
TEST(Input, ASmallChunkHoldsNoneOfTheMemoryOfALargeOneBeforeIt) {
  namespace read = jfr::detail::read;
  constexpr std::size_t kLarge = std::size_t{8} << 20;
  constexpr std::size_t kSmall = std::size_t{2} << 20;
  const Scratch scratch;
  scratch.write("bytes", std::string(kLarge, 'a') + std::string(kSmall, 'b') + "c");
  read::Input input = must(read::InputFile::open(scratch.path("bytes"), false)).input(0);
  EXPECT_EQ(input.take(kLarge).bytes.size(), kLarge);
  EXPECT_EQ(input.peek(kSmall + 1).size(), kSmall + 1);
  const read::Block small = input.take(kSmall);
  EXPECT_TRUE(jfr::detail::base::as_text(small.bytes) == std::string(kSmall, 'b'));
  EXPECT_EQ(jfr::detail::base::as_text(input.peek(2)), "c");
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): it only asks
  EXPECT_LT(::malloc_usable_size(const_cast<std::uint8_t*>(small.bytes.data())), 2 * kSmall);
}

TEST(Recording, TellsItsTypesChunksAndTimeSpan) {
  const std::vector<std::string> chunks = numbered_chunks(0, 2);
  const std::string bytes = chunks[0] + chunks[1];
  jfr::Recording recording = open_bytes(bytes);
  EXPECT_EQ(std::ranges::count(recording.types(), "jdk.StackTraceRequest", &jfr::Type::name), 1);
  const std::vector<jfr::ChunkInfo> told = recording.chunks();
  ASSERT_EQ(told.size(), 2U);
  EXPECT_EQ(told[1].source, "recording");
  EXPECT_EQ(told[1].offset, chunks[0].size());
  EXPECT_EQ(told[1].size, chunks[1].size());
  const jfr::Instant start{std::chrono::nanoseconds(kNewYear)};
  EXPECT_EQ(told[1].span.start, start + 2ns);
  const jfr::TimeSpan span = recording.time_span().value_or(jfr::TimeSpan{});
  EXPECT_EQ(span.start, start);
  EXPECT_EQ(span.end, start + 3ns);
  const std::string cut = bytes.substr(0, 100);
  EXPECT_FALSE(open_bytes(cut).time_span());
}

}  // namespace
}  // namespace test
