// A pass over the records on several threads, across chunks and inside a large one.
//
// Records can only be found one after another. So a thread that is given the middle of a chunk
// guesses where a record starts, and its work counts only if the slice before ended just there.
// Otherwise it does the slice again, which makes the result that of one thread on any input.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <future>
#include <optional>
#include <utility>

#include "read/chunk_stream.hpp"
#include "scan/event_cursor.hpp"
#include "scan/ordered_work.hpp"

namespace jfr::detail::scan {

/// The records of a chunk that start at `from` or later, and before `to`.
struct Slice {
  read::ChunkPtr chunk;
  const std::uint8_t* from = nullptr;
  const std::uint8_t* to = nullptr;

  bool is_first() const { return from == chunk->first_new_record(); }
  bool is_last() const { return to == chunk->end(); }
  /// Where the slice's first record probably starts, or null if nothing there looks like a record.
  const std::uint8_t* guess_start() const;
};

class SliceStream {
 public:
  /// A chunk is split only if it is at least four slices large. At this size, the JDK's usual
  /// chunks of 12 MB are not.
  static constexpr std::size_t kSliceSize = std::size_t{4} << 20;

  /// With `read_ahead`, another thread reads the next chunk while the slices of one are given out.
  /// Otherwise all threads would wait for it at once.
  SliceStream(read::ChunkStream chunks, std::size_t size, bool read_ahead)
      : chunks_(std::move(chunks)), size_(size), read_ahead_(read_ahead) {}
  std::optional<Slice> next();

 private:
  read::ChunkStream chunks_;
  std::size_t size_;
  bool read_ahead_;
  Slice rest_;
  // This is the last member, so that its thread has ended before the others are destroyed.
  std::future<read::ChunkPtr> ahead_;
};

/// Calls scanner.event() or scanner.other() for each record from `at` on that starts before `to`.
/// Returns the address at which it stopped, which is before `to` if a record has a bad size.
template <class Scanner>
const std::uint8_t* scan_records(const read::Chunk& chunk, const std::uint8_t* at,
                                 const std::uint8_t* to, Scanner& scanner, LostEvents& lost) {
  const model::TypeTable& types = chunk.plans().types();
  const std::uint8_t* const end = chunk.end();
  while (at < to) {
    // The processor's own prefetching stops at each page.
    __builtin_prefetch(at + std::min<std::ptrdiff_t>(end - at, 2048));
    const std::optional<format::Record> record = format::read_record(at, end);
    if (!record) break;
    if (record->type < format::kFirstTypeId) {
      scanner.other(*record);
    } else if (const model::Layout* type = types.find(record->type);
               type != nullptr && type->is_event()) {
      scanner.event(*type, *record);
    } else {
      // Passing a copy lets `record` stay in registers.
      lost.add(chunk, format::Record(*record), format::Fault::none);
    }
    at = record->end;
  }
  return at;
}

/// Each thread calls `make_scanner()` once, and then these on its result, for each slice:
///   start(chunk)         Begins a slice, and forgets what was not committed. It is called a
///                        second time if the slice's start was guessed wrongly.
///   event(type, record)  Takes a record of an event type.
///   other(record)        Takes a metadata record or a checkpoint.
///   end()                Follows the slice's last record. A scanner need not have it.
///   commit(slice, lost)  Runs in file order, one at a time, and adds unsound events to `lost`.
///   finish()             Runs in parallel again. Returning false stops the pass.
template <class MakeScanner>
void scan_in_slices(read::ChunkStream chunks, unsigned threads, MakeScanner make_scanner,
                    std::size_t slice_size = SliceStream::kSliceSize) {
  SliceStream slices(std::move(chunks), slice_size, threads > 1);
  const std::uint8_t* reached = nullptr;
  LostEvents lost_in_chunk;
  const auto make_worker = [&] {
    return
        [&, scanner = make_scanner()](const Slice& slice, const OrderedWork::Turn& turn) mutable {
          const read::Chunk& chunk = *slice.chunk;
          LostEvents lost;
          const auto scan = [&](const std::uint8_t* start) {
            lost = {};
            scanner.start(chunk);
            const std::uint8_t* const stop = scan_records(chunk, start, slice.to, scanner, lost);
            if constexpr (requires { scanner.end(); }) scanner.end();
            return stop;
          };
          const std::uint8_t* const guess = slice.guess_start();
          const std::uint8_t* const guessed_stop = guess != nullptr ? scan(guess) : nullptr;
          if (!turn.wait()) return false;
          reached = slice.is_first() || guess == reached ? guessed_stop : scan(reached);
          lost_in_chunk.add(lost);
          scanner.commit(slice, lost_in_chunk);
          if (slice.is_last()) {
            chunk.record_at(reached);  // reports a bad size
            lost_in_chunk.report(chunk);
          }
          turn.pass();
          return scanner.finish();
        };
  };
  OrderedWork::run(threads, [&] { return slices.next(); }, make_worker);
}

}  // namespace jfr::detail::scan
