// Shows how a recording's bytes are laid out, for `jfrdump inspect`.
#include <fmt/format.h>

#include <algorithm>
#include <string>

#include <jfr/print.hpp>

#include "print/renderer.hpp"
#include "print/times.hpp"
#include "read/output_limit.hpp"
#include "read/recording_state.hpp"

namespace jfr::detail::print {
namespace {

constexpr std::size_t kFlushSize = std::size_t{256} << 10;
constexpr std::size_t kHexColumns = 16;

std::string checkpoint_kinds(std::uint8_t kind) {
  std::string kinds;
  unsigned bit = 1;
  for (const char* name : {" flush", " chunk-header", " statics", " threads"}) {
    if ((kind & bit) != 0) kinds += name;
    bit <<= 1;
  }
  return kinds.empty() ? "" : "," + kinds;
}

class Inspector {
 public:
  Inspector(const InspectOptions& options, const Limits& limits, const Output& output)
      : options_(options), limits_(limits), output_(output) {}

  Status run(read::ChunkStream chunks) {
    while (status_) {
      const read::ChunkPtr chunk = chunks.next_in_any_state();
      if (!chunk) break;
      read_ = chunk->position_of(chunk->end());
      header(*chunk);
      for (auto record = chunk->record_at(chunk->first_record()); record && status_;
           record = chunk->record_at(record->end)) {
        describe_record(*chunk, *record);
      }
    }
    flush();
    return status_;
  }

 private:
  void flush() {
    if (status_) status_ = limit_.add(text_.size(), read_, limits_);
    if (status_ && !text_.empty()) status_ = output_(text_);
    text_.clear();
  }

  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Args>(args)...);
    text_ += '\n';
    if (text_.size() > kFlushSize) flush();
  }

  void row(const read::Chunk& chunk, base::Bytes bytes, const std::string& what) {
    line("{:>12} {:>10}  {}", chunk.offset_of(bytes.data()), bytes.size(), what);
  }

  void hex(const read::Chunk& chunk, base::Bytes bytes) {
    while (options_.hex && !bytes.empty() && status_) {
      const base::Bytes part = bytes.first(std::min(bytes.size(), kHexColumns));
      std::string characters(base::as_text(part));
      std::ranges::replace_if(characters, [](char c) { return c < ' ' || c > '~'; }, '.');
      line("{:>12} {:>10}  {:<48} |{}|", chunk.offset_of(part.data()), "",
           fmt::format("{:02x}", fmt::join(part, " ")), characters);
      bytes = bytes.subspan(part.size());
    }
  }

  void header(const read::Chunk& chunk) {
    const format::ChunkHeader& header = chunk.header();
    const read::ChunkPlace& place = chunk.place();
    base::Buffer start;
    InstantFormatter().utc(start, read::Time::of(header.start_nanos));
    line("{}Chunk {} of {} at offset {}: {} bytes{}, format {}.{}, {}{}",
         place.number > 1 ? "\n" : "", place.number, place.file, place.offset, header.size,
         chunk.whole() ? "" : " (cut short)", header.major, header.minor,
         header.finished() ? "finished" : fmt::format("unfinished (state {})", header.state),
         (header.flags & format::ChunkHeader::kLastChunk) != 0 ? ", last" : "");
    line("  start {} (tick {}), duration {} ns, {} ticks a second", start.text(),
         header.start_ticks, header.duration_nanos, header.ticks_per_second);
    line("  metadata at {}, last checkpoint at {}", place.offset + header.metadata_offset,
         place.offset + header.checkpoint_offset);
    line("{:>12} {:>10}  {}", "Offset", "Size", "Record");
    row(chunk, {chunk.begin(), chunk.first_record()}, "header");
    hex(chunk, {chunk.begin(), chunk.first_record()});
  }

  void describe_record(const read::Chunk& chunk, const format::Record& record) {
    const base::Bytes bytes(record.begin, record.end);
    format::Cursor cursor = record.cursor();
    if (record.type == format::kMetadataRecord) {
      row(chunk, bytes, fmt::format("metadata, id {}", read::metadata_id_of(record)));
    } else if (record.type == format::kCheckpointRecord) {
      const format::CheckpointHead head = format::CheckpointHead::read(cursor);
      const std::uint64_t previous =
          chunk.offset_of(record.begin) + static_cast<std::uint64_t>(head.previous);
      row(chunk, bytes,
          fmt::format("checkpoint, {} pools{}, {}", head.pools, checkpoint_kinds(head.kind),
                      head.previous == 0 ? "first" : fmt::format("previous at {}", previous)));
      if (chunk.shared_plans()) pools(chunk, record);
    } else {
      const model::Layout* type =
          chunk.shared_plans() ? chunk.plans().types().find(record.type) : nullptr;
      row(chunk, bytes,
          fmt::format("event {} (type {})",
                      type != nullptr ? type->name() : "of an undeclared type", record.type));
    }
    hex(chunk, bytes);
  }

  // The format does not store a pool's size, so a first walk over the checkpoint measures the
  // pools.
  void pools(const read::Chunk& chunk, const format::Record& record) {
    std::vector<base::Bytes> extents;
    const std::string cause = read::walk_checkpoint(
        chunk.plans(), record,
        [&](const model::Layout& /*type*/, std::size_t count, const std::uint8_t* begin) {
          format::Cursor cursor(begin, record.end);
          cursor.varint();
          extents.emplace_back(begin, cursor.at() + format::varint_size(count));
        },
        [&](const model::Layout& /*type*/, std::uint64_t /*key*/, const std::uint8_t* /*begin*/,
            base::Bytes value) {
          extents.back() = {extents.back().data(), value.data() + value.size()};
        });
    if (!cause.empty())
      chunk.report("checkpoint", record.begin, cause + "; its later constants read as null");
    std::size_t next = 0;
    read::walk_checkpoint(
        chunk.plans(), record,
        [&](const model::Layout& type, std::size_t count, const std::uint8_t* /*begin*/) {
          if (next < extents.size())
            row(chunk, extents[next++],
                fmt::format("  pool {} (type {}), {} constants", type.name(), type.id, count));
        },
        [&](const model::Layout& type, std::uint64_t key, const std::uint8_t* begin,
            base::Bytes value) {
          if (options_.pools && status_)
            row(chunk, {begin, value.data() + value.size()},
                fmt::format("    {} = {}", key, constant(chunk, type, value)));
        });
  }

  std::string_view constant(const read::Chunk& chunk, const model::Layout& type,
                            base::Bytes value) {
    values_->out().clear();
    const read::Node node = read::resolve({.chunk = &chunk, .type = &type, .at = value.data()});
    if (values_->render(node, {})) return values_->out().text();
    // Text that was rendered and then dropped counts towards the output limit too. Otherwise a file
    // with many oversized constants could take an unbounded time.
    status_ = limit_.add(limits_.event_size, read_, limits_);
    return "(too large to show)";
  }

  const InspectOptions& options_;
  const Limits& limits_;
  const Output& output_;
  read::OutputLimit limit_;
  std::uint64_t read_ = 0;
  std::unique_ptr<Renderer> values_ = make_json_renderer(SIZE_MAX, false);
  std::string text_;
  Status status_;
};

}  // namespace
}  // namespace jfr::detail::print

namespace jfr {

Status print_structure(Recording& recording, const InspectOptions& options, const Output& output) {
  auto& state = detail::read::RecordingState::of(recording);
  return detail::print::Inspector(options, state.options().limits, output).run(state.chunks());
}

}  // namespace jfr
