// Counts a recording's events and their sizes by type, as `jfr summary` does.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <jfr/print.hpp>

#include "format/strings.hpp"
#include "print/times.hpp"
#include "read/recording_state.hpp"
#include "scan/slices.hpp"

namespace jfr::detail::print {
namespace {

struct Tally {
  std::uint64_t count = 0;
  std::uint64_t size = 0;

  void add(std::uint64_t records, std::uint64_t bytes) {
    count += records;
    size += bytes;
  }
};

std::size_t utf16_length(std::string_view text) {
  std::size_t length = 0;
  while (!text.empty()) length += format::take_code_point(text) > 0xFFFF ? 2 : 1;
  return length;
}

class Summary {
 public:
  Summary(const scan::Selection& selection, bool combines_files)
      : selection_(selection), combines_files_(combines_files) {}

  // The tallies are by Layout::index, with the metadata and the checkpoints last.
  void add(const scan::Slice& slice, const std::vector<Tally>& tallies) {
    const read::Chunk& chunk = *slice.chunk;
    if (slice.is_first()) {
      if (chunks_++ == 0) first_ = chunk.header();
      // The JDK shows the start of the first chunk, but several files may come in any order.
      if (combines_files_)
        first_.start_nanos = std::min(first_.start_nanos, chunk.header().start_nanos);
      duration_nanos_ = format::wrapping_add(duration_nanos_, chunk.header().duration_nanos);
    }
    const auto& layouts = chunk.plans().types().layouts();
    if (selection_.types().everything() && !selection_.tests_values()) {
      const std::string prefix = first_.major == 1 ? "com.oracle.jdk." : "jdk.";
      add_row(prefix + "Metadata", 0, tallies[layouts.size() + format::kMetadataRecord]);
      add_row(prefix + "Checkpoint", 0, tallies[layouts.size() + format::kCheckpointRecord]);
    }
    // Two class loaders can each register an event of one name, and the JDK gives each a row.
    std::map<std::string_view, std::size_t> repeats;
    for (const model::Layout& type : layouts) {
      if (!type.is_event() || !selection_.types().accepts(type.declared)) continue;
      add_row(type.name(), repeats[type.name()]++, tallies[type.index]);
      width_ = std::max(width_, utf16_length(type.name()));
    }
  }

  bool empty() const { return chunks_ == 0; }

  std::string text() const {
    base::Buffer start;
    InstantFormatter().date_and_clock(start, read::Time::of(first_.start_nanos));
    std::string text = fmt::format(
        "\n Version: {}.{}\n Chunks: {}\n Start: {} (UTC)\n Duration: {} s\n\n", first_.major,
        first_.minor, chunks_, start.text(),
        format::wrapping_add(duration_nanos_, base::kNanosPerSecond / 2) / base::kNanosPerSecond);
    constexpr std::string_view kColumns = "      Count  Size (bytes) ";
    text += padded(std::string(kFirstColumn)) + std::string(kColumns) + "\n" +
            std::string(width_ + kColumns.size(), '=') + "\n";

    std::vector<std::pair<RowName, Tally>> rows(rows_.begin(), rows_.end());
    std::ranges::sort(rows, [](const auto& a, const auto& b) {
      return a.second.count != b.second.count ? a.second.count > b.second.count : a.first < b.first;
    });
    for (const auto& [name, tally] : rows)
      text += fmt::format(" {}{:10}  {:12}\n", padded(name.first), tally.count, tally.size);
    return text;
  }

 private:
  using RowName = std::pair<std::string, std::size_t>;
  static constexpr std::string_view kFirstColumn = " Event Type";

  void add_row(const std::string& name, std::size_t repeat, const Tally& tally) {
    rows_[{name, repeat}].add(tally.count, tally.size);
  }
  std::string padded(const std::string& name) const {
    return name + std::string(width_ - std::min(width_, utf16_length(name)), ' ');
  }

  const scan::Selection& selection_;
  bool combines_files_;
  format::ChunkHeader first_;
  std::size_t chunks_ = 0;
  std::int64_t duration_nanos_ = 0;
  std::size_t width_ = kFirstColumn.size();
  std::map<RowName, Tally> rows_;
};

class RecordCounter {
 public:
  RecordCounter(Summary& summary, const scan::Selection& selection)
      : summary_(summary), selection_(selection) {}

  void start(const read::Chunk& chunk) {
    chunk_ = &chunk;
    tallies_.assign(chunk.plans().types().layouts().size() + format::kFirstTypeId, {});
    unsound_ = {};
    if (selection_.tests_values())
      verdicts_.emplace(selection_, chunk.plans());
    else
      selection_.note_types(chunk.plans());
  }
  void event(const model::Layout& type, const format::Record& record) {
    if (!verdicts_ || passes(type, format::Record(record)))
      tallies_[type.index].add(1, record.size());
  }
  void other(const format::Record& record) {
    tallies_[tallies_.size() - format::kFirstTypeId + record.type].add(1, record.size());
  }
  void commit(const scan::Slice& slice, scan::LostEvents& lost) {
    summary_.add(slice, tallies_);
    lost.add(unsound_);
  }
  static bool finish() { return true; }

 private:
  bool passes(const model::Layout& type, const format::Record& record) {
    return verdicts_ && verdicts_->accepts_type(type) && unsound_.check(*chunk_, type, record) &&
           verdicts_->accepts_values(read::event_node(*chunk_, type, record.payload));
  }

  Summary& summary_;
  const scan::Selection& selection_;
  const read::Chunk* chunk_ = nullptr;
  std::optional<scan::ChunkSelection> verdicts_;
  std::vector<Tally> tallies_;
  scan::LostEvents unsound_;
};

Status summarize(Recording& recording, const Filter& filter, const Output& output) {
  read::RecordingState& state = read::RecordingState::of(recording);
  const Result<scan::Selection> selection = scan::Selection::make(filter, state);
  if (!selection) return selection.error();
  Summary summary(*selection, state.combines_files());
  scan::scan_in_slices(state.chunks(), state.threads(),
                       [&] { return RecordCounter(summary, *selection); });
  if (Status concluded = selection->conclude(); !concluded) return concluded;
  return summary.empty() ? Status() : output(summary.text());
}

}  // namespace
}  // namespace jfr::detail::print

namespace jfr {

Status print_summary(Recording& recording, const Filter& filter, const Output& output) {
  return detail::print::summarize(recording, filter, output);
}

}  // namespace jfr
