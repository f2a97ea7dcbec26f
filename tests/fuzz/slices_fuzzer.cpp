// Events through which a chunk is cut into slices must give the same results as in one slice.
//
// Only chunks of many megabytes are cut. So the input's events are repeated, and put between two
// large records that readers skip: once inside the first slice, and once across its end.
#include <algorithm>
#include <vector>

#include <jfr/print.hpp>
#include <jfr/profile.hpp>
#include <jfr/rewrite.hpp>

#include "format/chunk_header.hpp"
#include "format/record.hpp"
#include "fuzz/fuzzing.hpp"
#include "scan/slices.hpp"

namespace slices_fuzzer {
namespace {

using jfr::detail::format::ChunkHeader;
using Bytes = std::span<const std::uint8_t>;

// Slices of a smaller size, as in a copy, are cut here too, because their size divides this one.
constexpr std::size_t kSliceSize = jfr::detail::scan::SliceStream::kSliceSize;
constexpr std::size_t kFirstCut = ChunkHeader::kSize + kSliceSize;
constexpr std::size_t kLargeSize = kFirstCut + 3 * kSliceSize;
constexpr std::size_t kInFirstSlice = 100'000;
// A slice looks for its first record in the two kilobytes before its cut.
constexpr std::size_t kBeforeCut = 2100;
constexpr std::size_t kRepeatedSize = 3000;

// The size, in four bytes, and then a type that no chunk declares.
constexpr std::size_t kSkippedHeaderSize = 12;

// The chunk's event records, repeated. It is empty if the size of any record is wrong.
std::vector<std::uint8_t> repeated_events(Bytes chunk) {
  std::vector<std::uint8_t> once;
  const std::uint8_t* const end = chunk.data() + chunk.size();
  for (const std::uint8_t* at = chunk.data() + ChunkHeader::kSize; at != end;) {
    const auto record = jfr::detail::format::read_record(at, end);
    if (!record) return {};
    if (record->type >= jfr::detail::format::kFirstTypeId) once.insert(once.end(), at, record->end);
    at = record->end;
  }
  std::vector<std::uint8_t> all;
  while (!once.empty() && all.size() < kRepeatedSize)
    all.insert(all.end(), once.begin(), once.end());
  return all;
}

void put_skipped_record(std::span<std::uint8_t> range) {
  std::ranges::fill(range.first(kSkippedHeaderSize), 0xD5);
  for (std::size_t i = 0; i < 4; ++i)
    range[i] = static_cast<std::uint8_t>((range.size() >> (7 * i) & 0x7F) | (i < 3 ? 0x80 : 0));
  range[kSkippedHeaderSize - 1] = 1;
}

jfr::Result<jfr::Recording> open(Bytes bytes) {
  return jfr::Recording::from_memory(bytes, "input",
                                     {.threads = 1, .limits = {.event_size = 1 << 18}});
}

// What the jobs that work in slices make of the chunk.
std::string results_of(Bytes chunk) {
  jfr::Result<jfr::Recording> recording = open(chunk);
  if (!recording) return "not a recording";
  std::string text;
  std::string results = jfr::print_summary(*recording, {}, fuzz::into(text)) ? text : "none\n";
  results += jfr::print_collapsed(*recording, {}, fuzz::into(text)) ? text : "none\n";

  std::string copy;
  if (!jfr::scrub(*recording, {}, fuzz::into(copy))) return results;
  fuzz::expect_valid(copy, "scrub");
  jfr::Result<jfr::Recording> copied =
      open({reinterpret_cast<const std::uint8_t*>(copy.data()), copy.size()});
  const jfr::PrintOptions options{.format = jfr::PrintFormat::json_lines, .stack_depth = 1};
  return results + (jfr::print_events(*copied, options, fuzz::into(text)) ? text : "too much");
}

std::string results_with_events_at(std::size_t offset, Bytes chunk, Bytes events) {
  // Clearing all of this for each input would take longer than reading it.
  static std::vector<std::uint8_t> buffer(kLargeSize);
  const std::span large(buffer);
  ChunkHeader header = ChunkHeader::decode(chunk);
  header.size = large.size();
  std::ranges::copy(chunk, large.begin());
  std::ranges::copy(header.encode(), large.begin());
  put_skipped_record(large.subspan(chunk.size(), offset - chunk.size()));
  std::ranges::copy(events, large.subspan(offset).begin());
  put_skipped_record(large.subspan(offset + events.size()));

  std::string results = results_of(large);
  std::ranges::fill(large.first(chunk.size() + kSkippedHeaderSize), 0);
  std::ranges::fill(large.subspan(offset, events.size() + kSkippedHeaderSize), 0);
  return results;
}

void compare(Bytes input) {
  if (input.size() < ChunkHeader::kSize) return;
  const std::uint64_t size = ChunkHeader::decode(input).size;
  if (size < ChunkHeader::kSize || size > std::min(input.size(), kInFirstSlice / 2)) return;
  const Bytes chunk = input.first(size);
  const std::vector<std::uint8_t> events = repeated_events(chunk);
  if (events.empty()) return;

  const std::string whole = results_with_events_at(kInFirstSlice, chunk, events);
  const std::string cut =
      results_with_events_at(kFirstCut - kBeforeCut - input.size() % 512, chunk, events);
  if (whole != cut) fuzz::fail("in one slice:\n" + whole + "\nacross a cut:\n" + cut);
}

}  // namespace
}  // namespace slices_fuzzer

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  slices_fuzzer::compare({data, size});
  return 0;
}
