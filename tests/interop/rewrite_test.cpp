// The JDK, and Mission Control if it is at hand, as the judges of validate, repair, scrub and
// merge. What a copy must hold is what the judge itself reads in the original, one chunk at a time.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <random>
#include <tuple>

#include <jfr/rewrite.hpp>

#include "interop/comparison.hpp"
#include "read/recording_state.hpp"
#include "support/defects.hpp"
#include "support/peers.hpp"
#include "support/read_back.hpp"
#include "support/verdicts.hpp"

namespace test {
namespace {

using testing::Contains;

// The JDK takes an event's duration for the difference of two rounded times.
constexpr std::uint64_t kRounding = 2;
// Mission Control counts nanoseconds since the epoch in a double.
constexpr std::uint64_t kJmcRounding = 1024;

// Gathers files, for a judge to read them all in one JVM.
class Docket {
 public:
  /// Files whose readings are added up.
  using Group = std::vector<std::size_t>;

  Group file(const std::string& bytes) {
    paths_.push_back(scratch_.write(std::to_string(paths_.size()) + ".jfr", bytes));
    return {paths_.size() - 1};
  }
  Group chunks_of(const std::string& path) {
    const jfr::Recording recording = must(jfr::Recording::open(path));
    Group group;
    auto chunks = jfr::detail::read::RecordingState::of(recording).chunks();
    while (const auto chunk = chunks.next())
      group.push_back(file(std::string(chunk->begin(), chunk->end()))[0]);
    return group;
  }

  template <class Read>
  void hear(Read read, const Jdk& jdk) {
    readings_ = read(jdk, paths_);
  }
  Reading operator[](const Group& group) const {
    Reading sum;
    for (const std::size_t each : group) sum.add(readings_.at(each));
    return sum;
  }

 private:
  Scratch scratch_;
  std::vector<std::string> paths_;
  std::vector<Reading> readings_;
};

std::string compile_rotating(const Jdk& jdk) {
  return fmt::format("{} -J-XX:TieredStopAtLevel=1 -encoding UTF-8 -d . {}/{{Busy,Rotating}}.java",
                     jdk.tool("javac"), shell_word(source_path("tests/interop")));
}

std::string quick_java(const Jdk& jdk) { return jdk.tool("java") + " -XX:TieredStopAtLevel=1"; }

TEST(Rewritten, CasesAreReadByTheJdkAsWeReadThem) {
  JFR_NEEDS_JDK(jdk, 25);
  std::vector<Defect> defects = crafted_defects();
  for (const auto& row : read_table(source_path("testdata/cases/expected.tsv")))
    defects.push_back({row[0], case_bytes(row[0])});
  // The JDK would refuse this one if the writer declared the field as the schema does.
  MemoryWriter writer;
  must(writer->declare({{"a.S", jfr::TypeKind::value, true, {{"v", "int"}}},
                        {"a.E", jfr::TypeKind::event, false, {{"s", "a.S"}}}}));
  must(writer->write("a.E", {{"startTime", 1}, {"s", 7}}));
  defects.push_back({"simple type", writer.finish()});
  EXPECT_THAT(rules_in(validated(defects.back().bytes)), testing::IsEmpty());
  Docket docket;
  std::vector<std::tuple<Docket::Group, Docket::Group, std::uint64_t>> copies;
  const Scratch scratch;
  for (const Defect& defect : defects) {
    const Repair repair(defect.bytes);
    copies.emplace_back(docket.file(repair.bytes),
                        docket.chunks_of(scratch.write("copy.jfr", repair.bytes)),
                        repair.report.events);
  }
  const auto judge = [&](auto read, const Jdk& with) {
    docket.hear(read, with);
    for (std::size_t i = 0; i < defects.size(); ++i) {
      SCOPED_TRACE(fmt::format("{} on JDK {}", defects[i].name, with.version));
      const auto& [whole, chunks, events] = copies[i];
      EXPECT_EQ(difference(docket[chunks], docket[whole], 0), "");
      EXPECT_EQ(docket[whole].events(), events);
      if (with.version == 25 && defects[i].name != "array-field") {
        EXPECT_EQ(docket[whole].printer_error, "");
      }
    }
  };
  judge(read_with_jdk, jdk);
  if (has_jmc()) judge(read_with_jmc, jdk);
  JFR_NEEDS_JDK(oldest, 11);
  judge(read_with_jdk, oldest);
}

TEST(Rewritten, WhateverByteIsWrongTheJdkReadsWhatIsValidAndWhatIsRepaired) {
  JFR_NEEDS_JDK(jdk, 25);
  std::mt19937 random(1);
  const std::array sound = {case_bytes("ok-requests"), case_bytes("ok-two-chunks")};
  Docket docket;
  std::vector<std::pair<std::string, Docket::Group>> files;
  for (std::size_t run = 0; run < 600; ++run) {
    std::string bytes = sound.at(run % 2);
    const std::size_t at = random() % bytes.size();
    bytes[at] =
        static_cast<char>(run % 3 == 0 ? random() : static_cast<std::uint8_t>(bytes[at]) + 1U);
    const std::string name = fmt::format("run {}, byte {}", run, at);
    if (validated(bytes, {.strict = true}).valid) files.emplace_back(name, docket.file(bytes));
    const Repair repair(bytes);
    if (!repair.refusal.empty()) continue;
    EXPECT_EQ(errors_in(repair.bytes), "") << name;
    files.emplace_back(name + ", repaired", docket.file(repair.bytes));
  }
  EXPECT_GT(files.size(), 600U);
  docket.hear(read_with_jdk, jdk);
  for (const auto& [name, file] : files)
    EXPECT_EQ(docket[file].error + docket[file].printer_error, "") << name;
}

struct CorpusCopies {
  std::string name;
  std::string events;
  Docket::Group original, repaired, scrubbed;
};

// It removes a rare type and a frequent one.
constexpr const char* kScrubbedTypes = "*.ActiveSetting,*.ObjectAllocation*";

void expect_copies(const Docket& docket, const CorpusCopies& file, bool by_jdk) {
  SCOPED_TRACE(file.name);
  const std::uint64_t slack = by_jdk ? kRounding : kJmcRounding;
  const Reading repaired = docket[file.repaired];
  EXPECT_EQ(repaired.error + repaired.printer_error, "");
  if (by_jdk) {
    EXPECT_EQ(std::to_string(repaired.events()), file.events);
  }
  // Repair names the methods that are missing.
  const Reading original = docket[file.original];
  const bool sound = original.error.empty();
  if (sound && file.name != "jmc/metadata_control.jfr") {
    EXPECT_EQ(difference(original, repaired, slack), "");
  }
  Reading rest = sound ? original : repaired;
  std::erase_if(rest.types, [](const auto& type) {
    return type.first.ends_with(".ActiveSetting") ||
           type.first.find(".ObjectAllocation") != std::string::npos;
  });
  EXPECT_EQ(difference(rest, docket[file.scrubbed], slack), "");
}

TEST(Rewritten, TheCorpusIsValidatedRepairedScrubbedAndMerged) {
  const std::string folder = environment("JFR_CORPUS") + "/";
  JFR_NEEDS_CORPUS();
  JFR_NEEDS_JDK(jdk, 25);
  const Scratch scratch;
  Docket docket;
  std::vector<CorpusCopies> files;
  std::string all;
  for (const auto& row : read_table(folder + "expected.tsv")) {
    SCOPED_TRACE(row[0]);
    const std::string bytes = read_file(folder + row[0]);
    if (!row[3].empty()) {
      EXPECT_THAT(rules_in(validated(bytes)), Contains("error " + row[3]));
    } else {
      EXPECT_EQ(errors_in(bytes), "");
    }
    if (row[1] == "-") continue;
    const Repair repair(bytes);
    EXPECT_THAT(repair.report.losses, testing::IsEmpty());
    // One file's checkpoints are garbled, which scrub and merge report, so they get its repair.
    const std::string path =
        row[3] == "checkpoint-chain" ? scratch.write("links.jfr", repair.bytes) : folder + row[0];
    const std::string scrubbed = output_of(
        scratch,
        fmt::format("jfrdump scrub --exclude-events '{}' {} -", kScrubbedTypes, shell_word(path)));
    EXPECT_EQ(errors_in(repair.bytes) + errors_in(scrubbed), "");
    files.push_back({row[0], row[2], docket.chunks_of(folder + row[0]), docket.file(repair.bytes),
                     docket.file(scrubbed)});
    all += " " + shell_word(path);
  }
  const std::string merged = output_of(scratch, "jfrdump merge -o -" + all);
  EXPECT_EQ(errors_in(merged), "");
  const Docket::Group whole = docket.file(merged);

  const auto judge = [&](auto read, bool by_jdk) {
    docket.hear(read, jdk);
    Reading expected;
    for (const CorpusCopies& file : files) {
      expect_copies(docket, file, by_jdk);
      expected.add(docket[docket[file.original].error.empty() ? file.original : file.repaired]);
    }
    // Readers count ticks in double, and the files lie ten years apart.
    EXPECT_EQ(difference(expected, docket[whole], by_jdk ? 128 : kJmcRounding), "");
  };
  judge(read_with_jdk, true);
  if (has_jmc()) judge(read_with_jmc, false);
}

TEST(Rewritten, FreshRecordingsOfEveryJdkAreValidAndMerge) {
  JFR_NEEDS_JDK(oldest, 8);
  JFR_NEEDS_JDK(judge, 25);
  const Scratch scratch;
  output_of(scratch, compile_rotating(oldest));
  Docket docket;
  Docket::Group originals;
  for (const int version : {8, 11, 17, 21, 25}) {
    JFR_NEEDS_JDK(jdk, version);
    for (const char* settings : {"default", "profile"}) {
      const std::string file = fmt::format("{}-{}.jfr", version, settings);
      SCOPED_TRACE(file);
      output_of(scratch,
                fmt::format("WORD=hunter2 {} -Dword=hunter2 -XX:ErrorFile=hunter2 Rotating "
                            "{} {} hunter2",
                            quick_java(jdk), settings, file));
      const std::string bytes = read_file(scratch.path(file));
      EXPECT_EQ(errors_in(bytes), "");
      const Docket::Group chunks = docket.chunks_of(scratch.path(file));
      EXPECT_GE(chunks.size(), 4U);
      originals.insert(originals.end(), chunks.begin(), chunks.end());
      EXPECT_NE(bytes.find("hunter2"), std::string::npos);
      EXPECT_EQ(output_of(scratch, "jfrdump scrub --secrets " + file + " -").find("hunter2"),
                std::string::npos);
    }
  }
  // JDK 8 and 11 keep their metadata id when they add a type, and JDK 25 loses its events.
  output_of(scratch, quick_java(oldest) + " -Dlate=true Rotating default late.jfr");
  const std::string late = read_file(scratch.path("late.jfr"));
  EXPECT_THAT(rules_in(validated(late)), Contains("error metadata-id-reused"));
  const Docket::Group late_whole = docket.file(late);
  for (const std::size_t chunk : docket.chunks_of(scratch.path("late.jfr")))
    originals.push_back(chunk);

  const Docket::Group merged = docket.file(output_of(scratch, "jfrdump merge *.jfr -o -"));
  const Docket::Group joined = docket.file(output_of(scratch, "cat *.jfr | jfrdump repair - -o -"));
  docket.hear(read_with_jdk, judge);
  EXPECT_EQ(difference(docket[originals], docket[merged], kRounding), "");
  EXPECT_FALSE(docket[late_whole].types.contains("demo.Step"));
  EXPECT_EQ(docket[joined].error + docket[joined].printer_error, "");
  EXPECT_EQ(docket[joined].events(), docket[originals].events());
  if (!has_jmc()) return;
  docket.hear(read_with_jmc, judge);
  EXPECT_EQ(difference(docket[originals], docket[merged], kJmcRounding), "");
}

TEST(Rewritten, ScrubAndDisassembleMeanWhatTheJdksDo) {
  JFR_NEEDS_JDK(jdk, 25);
  const Scratch scratch;
  output_of(scratch, compile_rotating(jdk) + " && " + quick_java(jdk) + " Rotating profile a.jfr");
  const std::string jfr = jdk.jfr();
  const std::vector<std::string> flags = {
      "--include-events 'jdk.Java*,Step,ExecutionSample' --exclude-threads 'main*'",
      "--include-categories 'JVM,Java App*' --exclude-categories GC --exclude-events '*Flag'",
      "--include-threads 'worker-?,main*,GC*'"};
  Docket docket;
  std::vector<std::pair<Docket::Group, Docket::Group>> copies;
  for (const std::string& each : flags) {
    output_of(scratch, fmt::format("rm -f b.jfr; {} scrub {} a.jfr b.jfr", jfr, each));
    copies.emplace_back(docket.chunks_of(scratch.path("b.jfr")),
                        docket.file(output_of(scratch, "jfrdump scrub " + each + " a.jfr -")));
  }
  docket.hear(read_with_jdk, jdk);
  for (std::size_t i = 0; i < flags.size(); ++i) {
    EXPECT_GT(docket[copies[i].first].events(), 0U) << flags[i];
    EXPECT_EQ(difference(docket[copies[i].first], docket[copies[i].second], kRounding), "")
        << flags[i];
  }
  for (const char* each : {"", "--max-chunks 2", "--max-size 400000"}) {
    output_of(scratch, fmt::format("set -e; rm -rf ours theirs; mkdir ours theirs\n"
                                   "{0} disassemble {1} --output theirs a.jfr\n"
                                   "jfrdump disassemble {1} --output ours a.jfr\n"
                                   "diff -r ours theirs >&2",
                                   jfr, each));
  }
  output_of(scratch, jfr + " assemble theirs c.jfr && jfrdump assemble ours - | cmp - c.jfr");
}

TEST(Rewritten, TheRepositoryOfAKilledJvmIsRepaired) {
  JFR_NEEDS_JDK(oldest, 11);
  JFR_NEEDS_JDK(judge, 25);
  const Scratch scratch;
  output_of(scratch, compile_rotating(oldest));
  Docket docket;
  std::vector<std::tuple<Docket::Group, Docket::Group>> wrecks;
  for (const Jdk& jdk : {oldest, judge}) {
    // JDK 11 writes events when its buffers are full, and nothing else before the chunk ends.
    const char* ready = jdk.version == 11 ? "find repo -name '*.part' -size +600k | grep -q ."
                                          : "jfrdump summary repo | grep -E 'Step +[0-9]{4}'";
    const Outcome repaired = scratch.run(fmt::format(
        "rm -rf repo log; {} -XX:FlightRecorderOptions:repository=repo,memorysize=1m Rotating "
        "profile > log &\n"
        "for i in $(seq 600); do sleep 0.1; grep -q running log && {} && break; done 2> /dev/null\n"
        "kill -9 $!; wait; jfrdump validate repo; jfrdump repair repo -o saved.jfr",
        quick_java(jdk), ready));
    EXPECT_THAT(repaired.out, HasSubstr(jdk.version == 11 ? "never-flushed" : "unfinished-chunk"));
    EXPECT_LE(repaired.exit_code, 1) << repaired.err;
    const std::string saved = read_file(scratch.path("saved.jfr"));
    EXPECT_EQ(errors_in(saved), "");
    output_of(scratch, "jfrdump assemble repo flushed.jfr");
    wrecks.emplace_back(docket.chunks_of(scratch.path("flushed.jfr")), docket.file(saved));
  }
  for (const auto read : {read_with_jdk, read_with_jmc}) {
    if (read == read_with_jmc && !has_jmc()) break;
    docket.hear(read, judge);
    for (const auto& [flushed, saved] : wrecks) {
      EXPECT_EQ(docket[saved].error + docket[saved].printer_error, "");
      EXPECT_GE(docket[saved].events(), docket[flushed].events());
      EXPECT_GE(docket[saved].types["demo.Step"].count, 1000U);
    }
  }
}

// The offsets at which a recording's records end.
struct Ends {
  explicit Ends(const std::string& bytes) {
    const jfr::Recording recording = open_bytes(bytes);
    auto chunks = jfr::detail::read::RecordingState::of(recording).chunks();
    while (const auto chunk = chunks.next()) {
      for (auto record = chunk->record_at(chunk->first_record()); record;
           record = chunk->record_at(record->end)) {
        if (record->type >= jfr::detail::format::kFirstTypeId)
          events.push_back(chunk->offset_of(record->end));
        if (record->type == jfr::detail::format::kMetadataRecord)
          metadata = std::min(metadata, chunk->offset_of(record->end));
      }
    }
  }

  std::vector<std::uint64_t> events;
  std::uint64_t metadata = UINT64_MAX;  // the first
};

TEST(Rewritten, ARecordingCutAnywhereKeepsItsWholeEvents) {
  JFR_NEEDS_JDK(jdk, 25);
  const Scratch scratch;
  output_of(scratch, compile_rotating(jdk) + " && " + quick_java(jdk) +
                         " Rotating default a.jfr && jfrdump disassemble --max-chunks 2 a.jfr");
  const std::string bytes = read_file(scratch.path("a_0.jfr"));
  const Ends ends(bytes);
  const std::uint64_t first_size =
      jfr::detail::format::ChunkHeader::decode(jfr::detail::base::as_bytes(bytes)).size;
  Docket docket;
  std::vector<std::tuple<std::size_t, Docket::Group, std::uint64_t>> cuts;
  EXPECT_THAT(Repair(bytes.substr(0, ends.metadata - 1)).refusal,
              HasSubstr("nothing can be saved"));
  constexpr std::size_t kCuts = 200;
  for (std::size_t i = 1; i <= kCuts; ++i) {
    const std::size_t size = ends.metadata + (bytes.size() - 1 - ends.metadata) * i / kCuts;
    SCOPED_TRACE(size);
    const Repair repair(bytes.substr(0, size));
    ASSERT_EQ(repair.refusal + errors_in(repair.bytes), "");
    EXPECT_EQ(repair.report.losses.empty(), size == first_size);  // a cut between the chunks
    EXPECT_EQ(repair.report.events,
              std::ranges::upper_bound(ends.events, size) - ends.events.begin());
    cuts.emplace_back(size, docket.file(repair.bytes), repair.report.events);
  }
  for (const auto read : {read_with_jdk, read_with_jmc}) {
    if (read == read_with_jmc && !has_jmc()) break;
    docket.hear(read, jdk);
    for (const auto& [size, copy, events] : cuts) {
      EXPECT_EQ(docket[copy].error + docket[copy].printer_error, "") << size;
      // Mission Control folds some events into others.
      EXPECT_TRUE(docket[copy].events() == events || read == read_with_jmc) << size;
    }
  }
}

}  // namespace
}  // namespace test
