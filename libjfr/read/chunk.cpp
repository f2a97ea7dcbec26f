#include "read/chunk.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace jfr::detail::read {

Chunk::Chunk(const format::ChunkHeader& header, Block block, ChunkPlace place,
             std::shared_ptr<ProblemLog> log, const Limits& limits)
    : header_(header),
      block_(std::move(block)),
      place_(std::move(place)),
      clock_(header.start_nanos, header.start_ticks,
             header.ticks_per_second > 0 ? header.ticks_per_second : base::kNanosPerSecond),
      log_(std::move(log)),
      limits_(limits) {}

void Chunk::report(const std::string& what, const std::uint8_t* at, const std::string& cause,
                   ErrorCode code) const {
  log_->add(position_of(at), {code,
                              fmt::format("{}: chunk {}: the {} at byte {} {}", place_.file,
                                          place_.number, what, offset_of(at), cause),
                              offset_of(at)});
}

void Chunk::check_clock() const {
  if (header_.ticks_per_second > 0) return;
  report("header", begin(),
         fmt::format("gives {} ticks a second; its ticks are read as nanoseconds",
                     header_.ticks_per_second));
}

void Chunk::report_bad_size(const std::uint8_t* at) const {
  if (!whole()) return;  // the cut has been reported already
  report("record", at,
         fmt::format("has an impossible size ({}), so the records in the last {} bytes of the "
                     "chunk cannot be found",
                     format::Cursor(at, end()).varint(), end() - at));
}

std::optional<format::Record> Chunk::record_of_type(format::TypeId type,
                                                    std::uint64_t offset) const {
  if (offset < format::ChunkHeader::kSize || offset >= block_.bytes.size()) return std::nullopt;
  const std::optional<format::Record> record = format::read_record(begin() + offset, end());
  return record && record->type == type ? record : std::nullopt;
}

std::optional<format::Record> Chunk::find_metadata() const {
  std::optional<format::Record> metadata =
      record_of_type(format::kMetadataRecord, header_.metadata_offset);
  if (metadata) return metadata;
  for (auto record = format::read_record(first_record(), end()); record;
       record = format::read_record(record->end, end())) {
    if (record->type == format::kMetadataRecord) metadata = record;
  }
  return metadata;
}

// Following the chain of checkpoints from the header is fastest. If the chain is broken, a walk
// over all records finds the other checkpoints. If that walk stops at a bad record size, the chain
// has still found the checkpoints behind it.
std::vector<format::Record> Chunk::find_checkpoints() const {
  std::vector<format::Record> found;
  bool chain_ends = false;
  std::uint64_t offset = header_.checkpoint_offset;
  while (const std::optional<format::Record> checkpoint =
             record_of_type(format::kCheckpointRecord, offset)) {
    if (!found.empty() && checkpoint->end > found.back().begin) break;
    found.push_back(*checkpoint);
    format::Cursor cursor = checkpoint->cursor();
    const std::int64_t previous = format::CheckpointHead::read(cursor).previous;
    chain_ends = previous == 0;
    offset += static_cast<std::uint64_t>(previous);
  }
  if (!chain_ends) {
    std::vector<format::Record> in_order;
    const std::uint8_t* reached = first_record();
    for (auto record = record_at(reached); record; record = record_at(reached)) {
      if (record->type == format::kCheckpointRecord) in_order.push_back(*record);
      reached = record->end;
    }
    std::erase_if(found,
                  [&](const format::Record& checkpoint) { return checkpoint.begin < reached; });
    found.insert(found.end(), in_order.rbegin(), in_order.rend());
  }
  std::ranges::reverse(found);
  return found;
}

void Chunk::index_pools() const {
  const std::scoped_lock lock(indexing_);
  if (!indexed_.load(std::memory_order_relaxed)) index(find_checkpoints());
}

void Chunk::index(const std::vector<format::Record>& checkpoints) const {
  for (const format::Record& checkpoint : checkpoints) {
    const std::string cause = pools_.add(plans(), checkpoint, limits_.constants);
    if (pools_.overflowed()) {
      report(
          "checkpoint", checkpoint.begin,
          fmt::format(
              "takes the chunk past {} constants (the limit \"constants\"); the rest read as null",
              limits_.constants),
          ErrorCode::limit);
      break;
    }
    if (!cause.empty())
      report("checkpoint", checkpoint.begin, cause + "; its later constants read as null");
  }
  pools_.finish();
  indexed_.store(true, std::memory_order_release);
}

}  // namespace jfr::detail::read
