// Input past a limit gets a refusal that names the limit, under a cap on memory and CPU time.
#include <fmt/format.h>

#include <filesystem>

#include "support/checks.hpp"
#include "support/crafted.hpp"

namespace test {
namespace {

constexpr std::string_view kEveryCommand =
    "summary,print,print --json,print --xml,metadata,inspect --pools,validate,repair -o /dev/null,"
    "scrub -o /dev/null,merge -o /dev/null,disassemble,top,flame -o -,convert --format collapsed";

class Limits : public testing::Test {
 protected:
  // Each of `commands`, with commas between them, must refuse the file "in" and give the cause.
  void expect_refusal(std::string_view commands, const std::string& cause,
                      const std::string& flags = "") const {
    // AddressSanitizer reserves terabytes, so it caps the memory itself. Its frames are larger.
    const bool sanitized = std::string_view(JFR_CXX).find("address") != std::string_view::npos;
    const char* caps = sanitized
                           ? "ulimit -t 30 -s 32768; export ASAN_OPTIONS+=:hard_rss_limit_mb=1000"
                           : "ulimit -t 5 -d 500000";
    std::istringstream list{std::string(commands)};
    for (std::string command; std::getline(list, command, ',');) {
      const Outcome outcome = scratch.run(
          fmt::format("{}; jfrdump {} {} in 2>&1 | tail -c 4000", caps, command, flags));
      EXPECT_EQ(outcome.exit_code, 1) << command;
      EXPECT_THAT(outcome.out, HasSubstr(cause)) << command;
    }
  }

  Scratch scratch;
};

// An event that refers to the last of a chain of constants. Each refers to the one before, or to
// that one twice.
std::string linked_constants(std::uint64_t length, bool doubling) {
  Crafted chunk(R"([
      {"name": "a.Link", "fields": [{"name": "left", "type": "a.Link", "pooled": true},
                                    {"name": "right", "type": "a.Link", "pooled": true}]},
      {"name": "a.E", "kind": "event", "fields": [{"name": "link", "type": "a.Link", "pooled": true}]}])");
  std::vector<std::string> links;
  for (std::uint64_t key = 1; key <= length; ++key)
    links.push_back(varints({key, key - 1, doubling ? key - 1 : 0}));
  chunk.pool("a.Link", links);
  chunk.event("a.E", varints({1, length}));
  return chunk.bytes();
}

TEST_F(Limits, OnDecompressedSize) {
  JFR_NEEDS(scratch.run("type zstd").exit_code == 0, "zstd");
  scratch.write("start",
                with_header(Crafted().bytes(), [](auto& header) { header.size = 3U << 30; }));
  ASSERT_EQ(scratch
                .run("zstd -qc start > in; head -c 32M /dev/zero | zstd -q > zeros;"
                     "cat $(yes zeros | head -1000) >> in")
                .exit_code,
            0);
  expect_refusal("summary,print,validate,repair -o out,scrub -o out", "the limit \"expansion\"");
}

TEST_F(Limits, OnAChunkAndItsMetadata) {
  scratch.write("in", case_bytes("ok-requests"));
  expect_refusal(kEveryCommand, "the limit \"chunk-size\"", "--limit chunk-size=1k");
  expect_refusal(kEveryCommand, "the limit \"metadata-size\"", "--limit metadata-size=1k");
  EXPECT_EQ(scratch.run("jfrdump --limit Chunk-Size=2KiB,metadata-size=2k in").exit_code, 0);
  expect_refusal("summary", "up to 512 (the limit", "--limit chunk-size=0.5k");
  for (const std::string size : {"1.5G", "2T", "1.5TiB", "9999999999G", "18446744073709551615"})
    EXPECT_EQ(scratch.run("jfrdump --limit chunk-size=" + size + " in").exit_code, 0) << size;
  for (const std::string size : {"-1", "1X", "T", "16777216T"})
    EXPECT_EQ(scratch.run("jfrdump --limit chunk-size=" + size + " in").exit_code, 2) << size;
  EXPECT_THAT(scratch.run("jfrdump --limit size=1 in").err, HasSubstr("the names are chunk-size"));
}

TEST_F(Limits, ASizeThatAHeaderOnlyClaimsCostsNothing) {
  scratch.write("plain",
                with_header(Crafted().bytes(), [](auto& header) { header.size = 3U << 30; }));
  ASSERT_EQ(scratch.run("gzip < plain > in").exit_code, 0);
  expect_refusal("summary,print,validate,scrub -o out", "3221225472 bytes");
}

TEST_F(Limits, OnTheTextThatMetadataExpandsTo) {
  Crafted chunk;
  for (int i = 0; i < 1000; ++i) chunk.types.push_back({std::string(20'000, 'n')});
  scratch.write("in", chunk.bytes());
  expect_refusal(kEveryCommand, "expands to more than 64 times its size");
}

TEST_F(Limits, OnTypesInsideEachOther) {
  Crafted chunk(R"([{"name": "a.E", "kind": "event"}])");
  std::string inner = "int";
  for (int i = 0; i < 30; ++i) {
    chunk.types.push_back(
        {.name = fmt::format("a.T{}", i), .fields = {{"a", inner}, {"b", inner}}});
    inner = chunk.types.back().name;
  }
  chunk.type("a.E").fields.push_back({"tree", inner});
  chunk.event("a.E", varints({1, 2}));
  scratch.write("in", chunk.bytes());
  expect_refusal("print,print --json,validate,repair -o out,scrub -o out,merge -o out",
                 "more than 65536 values inline");
}

TEST_F(Limits, OnTheNumberOfConstants) {
  scratch.write("in", linked_constants(100, false));
  expect_refusal("print,validate,repair -o out,scrub -o out,merge -o out",
                 "the limit \"constants\"", "--limit constants=99");
  EXPECT_EQ(scratch.run("jfrdump validate --limit constants=100 in").exit_code, 0);
}

TEST_F(Limits, OnNesting) {
  scratch.write("in", linked_constants(100'000, false));
  for (const char* flags : {"", "--limit depth=1G"}) {
    expect_refusal(
        "print,print --json,print --xml,validate,repair -o out,scrub -o out,merge -o out",
        "\"depth\"", flags);
  }
  scratch.write("in", linked_constants(1500, false));
  EXPECT_EQ(scratch.run("jfrdump validate --limit depth=2000 in").exit_code, 0);
}

TEST_F(Limits, OnWhatOneEventComesTo) {
  scratch.write("in", linked_constants(100, true));
  expect_refusal("print,print --json,print --xml", "\"event-size\"");
  // The others visit each constant once.
  EXPECT_EQ(scratch.run("ulimit -t 5; jfrdump scrub in out && jfrdump validate in out").exit_code,
            0);
}

TEST_F(Limits, OnOutputThroughSharedConstants) {
  Crafted chunk(R"([
      {"name": "a.Note", "fields": [{"name": "text", "type": "string"}]},
      {"name": "a.E", "kind": "event", "fields": [{"name": "note", "type": "a.Note", "pooled": true}]}])");
  chunk.pool("java.lang.String", {varints({1}) + utf8(std::string(1 << 20, 'x'))});
  std::vector<std::string> notes;
  for (std::uint64_t key = 1; key <= 20'000; ++key) {
    notes.push_back(varints({key, 2, 1}));
    chunk.event("a.E", varints({1, key}));
  }
  chunk.pool("a.Note", notes);
  scratch.write("in", chunk.bytes());
  expect_refusal("print --json", "the limit \"output-ratio\"", "--limit output-ratio=10");
  expect_refusal("repair -o out,scrub -o out,merge -o out", "the limit \"event-size\"");
}

TEST_F(Limits, OnAStackThatIsJoined) {
  Crafted chunk(
      R"([{"name": "a.E", "kind": "event", "fields": [{"name": "id", "type": "long"}]}])");
  chunk.pool("jdk.types.Symbol", {varints({1}) + utf8("(" + std::string(1 << 20, 'I') + ")V")});
  std::vector<std::string> methods;
  constexpr std::uint64_t kFrames = 200'000;
  std::string stack = varints({1, 0, kFrames});
  for (std::uint64_t key = 1; key <= kFrames; ++key) {
    methods.push_back(varints({key, 0, 0, 1, 0, 0}));
    stack += varints({1, 0, 0, 0});
  }
  chunk.pool("jdk.types.Method", methods);
  chunk.pool("jdk.types.StackTrace", {stack});
  chunk.event("jdk.StackTraceRequest", varints({1, 1, 0, 7, 0, 0}));
  chunk.event("a.E", varints({1, 7}));
  scratch.write("in", chunk.bytes());
  expect_refusal("merge --join id -o out", "the limit \"event-size\"");
  // The descriptor that the methods share is read once.
  EXPECT_EQ(scratch.run("ulimit -t 5; jfrdump validate in out").exit_code, 0);
}

TEST_F(Limits, AWideTypeCostsNoMoreThanItsRecords) {
  Crafted chunk(R"([{"name": "a.E", "kind": "event"}])");
  for (int i = 0; i < 60'000; ++i) chunk.type("a.E").fields.push_back({std::to_string(i), "int"});
  for (int i = 0; i < 300'000; ++i) chunk.event("a.E", "");
  scratch.write("in", chunk.bytes());
  expect_refusal("print,validate,repair -o out,scrub -o out", "ends before its fields do");
}

TEST_F(Limits, OnTheElementsOfAnAnnotation) {
  Crafted chunk;
  chunk.types.push_back({"a.Wide", jfr::TypeKind::annotation});
  for (int i = 0; i < 257; ++i) chunk.types.back().fields.push_back({fmt::format("e{}", i), "int"});
  scratch.write("in", chunk.bytes());
  expect_refusal("validate", "more than 256 elements");
}

TEST(ShrinkingFile, IsAnErrorInTheLibrary) {
  const Scratch scratch;
  const std::string path = scratch.write("a.jfr", case_bytes("ok-two-chunks"));
  jfr::Recording recording = must(jfr::Recording::open(path));
  std::filesystem::resize_file(path, 1750);
  EXPECT_EQ(count_events(recording), 3U);
  EXPECT_THAT(error_of(recording.status()), HasSubstr("the file shrank"));
}

}  // namespace
}  // namespace test
