// A chunk in memory, with its types, its constants and its clock.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <jfr/reader.hpp>
#include <jfr/result.hpp>

#include "format/chunk_header.hpp"
#include "format/record.hpp"
#include "format/tick_clock.hpp"
#include "read/input.hpp"
#include "read/plans.hpp"
#include "read/pool_index.hpp"
#include "read/problem_log.hpp"

namespace jfr::detail::read {

/// Where a chunk is in its recording.
struct ChunkPlace {
  std::string file;
  std::size_t number = 0;      ///< Its number in its input, from 1.
  std::uint64_t offset = 0;    ///< Its offset in its file.
  std::uint64_t position = 0;  ///< Its offset if all the recording's files were joined.
};

/// A chunk is thread-safe once set_plans() has been called.
class Chunk {
 public:
  /// `block` starts with the header. If the chunk is cut short, the block is smaller than the
  /// header says.
  Chunk(const format::ChunkHeader& header, Block block, ChunkPlace place,
        std::shared_ptr<ProblemLog> log, const Limits& limits);

  const format::ChunkHeader& header() const { return header_; }
  const ChunkPlace& place() const { return place_; }
  const format::TickClock& clock() const { return clock_; }
  std::int64_t end_nanos() const {
    return format::wrapping_add(header_.start_nanos, header_.duration_nanos);
  }
  const Limits& limits() const { return limits_; }
  const std::uint8_t* begin() const { return block_.bytes.data(); }
  const std::uint8_t* end() const { return begin() + block_.bytes.size(); }
  const std::uint8_t* first_record() const { return begin() + format::ChunkHeader::kSize; }
  /// The first record that a pass over the events takes. Those before it were in an earlier chunk.
  const std::uint8_t* first_new_record() const { return first_record() + repeated_size_; }
  bool repeats_a_part() const { return repeated_size_ > 0; }
  void set_first_new_record(const std::uint8_t* record) {
    repeated_size_ = static_cast<std::size_t>(record - first_record());
  }
  bool whole() const { return block_.bytes.size() == header_.size; }

  std::uint64_t offset_of(const std::uint8_t* at) const {
    return place_.offset + static_cast<std::uint64_t>(at - begin());
  }
  /// The position of a byte, which is unique in the whole recording.
  std::uint64_t position_of(const std::uint8_t* at) const {
    return place_.position + static_cast<std::uint64_t>(at - begin());
  }

  /// The metadata record that the header points to. If the header is wrong, this is the last
  /// metadata record in the chunk.
  std::optional<format::Record> find_metadata() const;
  /// In file order.
  std::vector<format::Record> find_checkpoints() const;
  void set_plans(std::shared_ptr<const Plans> plans) { plans_ = std::move(plans); }
  /// Null if its metadata could not be read.
  const std::shared_ptr<const Plans>& shared_plans() const { return plans_; }
  const Plans& plans() const { return *plans_; }

  /// The record at `at`. There is none at the chunk's end, or if the record's size is impossible,
  /// which is reported.
  std::optional<format::Record> record_at(const std::uint8_t* at) const {
    std::optional<format::Record> record = format::read_record(at, end());
    if (!record && at != end()) report_bad_size(at);
    return record;
  }

  /// The index of the chunk's constants, which is built on first use.
  const PoolIndex& pools() const {
    if (!indexed_.load(std::memory_order_acquire)) index_pools();
    return pools_;
  }

  /// Builds the index from the given checkpoints, for a chunk whose header cannot be trusted.
  void index(const std::vector<format::Record>& checkpoints) const;

  /// Reports a tick frequency that is zero or negative.
  void check_clock() const;
  /// Logs "FILE: chunk N: the WHAT at byte OFFSET CAUSE".
  void report(const std::string& what, const std::uint8_t* at, const std::string& cause,
              ErrorCode code = ErrorCode::damaged) const;

 private:
  std::optional<format::Record> record_of_type(format::TypeId type, std::uint64_t offset) const;
  void index_pools() const;
  void report_bad_size(const std::uint8_t* at) const;

  format::ChunkHeader header_;
  Block block_;
  ChunkPlace place_;
  format::TickClock clock_;
  std::shared_ptr<ProblemLog> log_;
  Limits limits_;
  std::shared_ptr<const Plans> plans_;
  std::size_t repeated_size_ = 0;

  mutable std::mutex indexing_;
  mutable std::atomic<bool> indexed_ = false;
  mutable PoolIndex pools_;
};

using ChunkPtr = std::shared_ptr<const Chunk>;

/// The records of a chunk from `offset` on.
struct ChunkRest {
  ChunkPtr chunk;
  std::uint64_t offset = format::ChunkHeader::kSize;
};

}  // namespace jfr::detail::read
