// `jfr summary`.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <jfr/print.hpp>

#include "format/strings.hpp"
#include "read/event_cursor.hpp"
#include "read/ordered_work.hpp"
#include "read/recording_state.hpp"
#include "render/times.hpp"

namespace jfr {
namespace {

using namespace detail;

struct Tally {
  std::uint64_t count = 0;
  std::uint64_t size = 0;

  void add(std::uint64_t records, std::uint64_t bytes) {
    count += records;
    size += bytes;
  }
};

// By Layout::index, with the metadata and the checkpoints last.
std::vector<Tally> count_records(const Chunk& chunk, const Selection& selection) {
  const TypeTable& types = chunk.plans().types();
  const std::size_t type_count = types.layouts().size();
  std::vector<Tally> tallies(type_count + kFirstTypeId);
  if (selection.tests_values()) {
    EventCursor cursor(chunk, selection);
    while (const std::optional<Node> event = cursor.next())
      tallies[event->type->index].add(1, cursor.record().size());
    return tallies;
  }
  LostEvents lost;
  for (auto record = chunk.record_at(chunk.first_record()); record;
       record = chunk.record_at(record->end)) {
    if (record->type < kFirstTypeId) {
      tallies[type_count + record->type].add(1, record->size());
    } else if (const Layout* type = types.find(record->type); type != nullptr && type->is_event()) {
      tallies[type->index].add(1, record->size());
    } else {
      lost.add(chunk, *record, Fault::none);
    }
  }
  lost.report(chunk);
  return tallies;
}

std::size_t utf16_length(std::string_view text) {
  std::size_t length = 0;
  while (!text.empty()) length += take_code_point(text) > 0xFFFF ? 2 : 1;
  return length;
}

class Summary {
 public:
  explicit Summary(const Selection& selection) : selection_(selection) {}

  void add(const Chunk& chunk, const std::vector<Tally>& tallies) {
    if (chunks_++ == 0) first_ = chunk.header();
    duration_nanos_ = wrapping_add(duration_nanos_, chunk.header().duration_nanos);
    const auto& layouts = chunk.plans().types().layouts();
    if (selection_.types().everything() && !selection_.tests_values()) {
      const std::string prefix = first_.major == 1 ? "com.oracle.jdk." : "jdk.";
      add_row(prefix + "Metadata", 0, tallies[layouts.size() + kMetadataRecord]);
      add_row(prefix + "Checkpoint", 0, tallies[layouts.size() + kCheckpointRecord]);
    }
    // Two class loaders can each register an event of one name, and the JDK gives each a row.
    std::map<std::string_view, std::size_t> repeats;
    for (const Layout& type : layouts) {
      if (!type.is_event() || !selection_.types().accepts(type.declared)) continue;
      add_row(type.name(), repeats[type.name()]++, tallies[type.index]);
      width_ = std::max(width_, utf16_length(type.name()));
    }
  }

  bool empty() const { return chunks_ == 0; }

  std::string text() const {
    Buffer start;
    InstantFormatter().date_and_clock(start, Time::of(first_.start_nanos));
    std::string text =
        fmt::format("\n Version: {}.{}\n Chunks: {}\n Start: {} (UTC)\n Duration: {} s\n\n",
                    first_.major, first_.minor, chunks_, start.text(),
                    wrapping_add(duration_nanos_, kNanosPerSecond / 2) / kNanosPerSecond);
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

  const Selection& selection_;
  ChunkHeader first_;
  std::size_t chunks_ = 0;
  std::int64_t duration_nanos_ = 0;
  std::size_t width_ = kFirstColumn.size();
  std::map<RowName, Tally> rows_;
};

}  // namespace

Status print_summary(Recording& recording, const Filter& filter, const Output& output) {
  RecordingState& state = RecordingState::of(recording);
  const Result<Selection> selection = Selection::make(filter, state);
  if (!selection) return selection.error();
  ChunkStream chunks = state.chunks();
  Summary summary(*selection);
  const auto count = [&](const Chunk& chunk, const OrderedWork::Turn& turn) {
    const std::vector<Tally> tallies = count_records(chunk, *selection);
    if (turn.wait()) summary.add(chunk, tallies);
    return true;
  };
  OrderedWork::run(state.threads(), [&] { return chunks.next(); }, [&] { return count; });
  return summary.empty() ? Status() : output(summary.text());
}

}  // namespace jfr
