// A chunk that is cut into slices must give the same results as one that is not.
//
// Only chunks of many megabytes are cut. So the input's events are repeated, and put between two
// large records that readers skip, such that a cut falls among them. The same chunk without those
// two records is the reference.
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
// A slice looks for its first record in the two kilobytes before its cut.
constexpr std::size_t kBeforeCut = 2100;
constexpr std::size_t kRepeatedSize = 3000;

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

// Makes the range a metadata record to which no header points. Its size takes four bytes.
void put_skipped_record(std::span<std::uint8_t> range) {
  for (std::size_t i = 0; i < 4; ++i)
    range[i] = static_cast<std::uint8_t>((range.size() >> (7 * i) & 0x7F) | (i < 3 ? 0x80 : 0));
  range[4] = jfr::detail::format::kMetadataRecord;
}

void put_size_in_header(std::span<std::uint8_t> chunk) {
  ChunkHeader header = ChunkHeader::decode(chunk);
  header.size = chunk.size();
  std::ranges::copy(header.encode(), chunk.begin());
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
  static_cast<void>(
      jfr::print_summary(*recording, {}, fuzz::into(text)));  // it counts every record
  std::string results = jfr::print_collapsed(*recording, {}, fuzz::into(text)) ? text : "none\n";

  std::string copy;
  if (!jfr::scrub(*recording, {}, fuzz::into(copy))) return results;
  fuzz::expect_valid(copy, "scrub");
  jfr::Result<jfr::Recording> copied =
      open({reinterpret_cast<const std::uint8_t*>(copy.data()), copy.size()});
  const jfr::PrintOptions options{.format = jfr::PrintFormat::json_lines, .stack_depth = 1};
  return results + (jfr::print_events(*copied, options, fuzz::into(text)) ? text : "too much");
}

void compare(Bytes input) {
  if (input.size() < ChunkHeader::kSize) return;
  const ChunkHeader header = ChunkHeader::decode(input);
  if (header.size < ChunkHeader::kSize || header.size > std::min(input.size(), kSliceSize / 2))
    return;
  // An offset past the chunk's end would point at different records in the two forms.
  if (header.metadata_offset >= header.size || header.checkpoint_offset >= header.size) return;
  const Bytes chunk = input.first(header.size);
  const std::vector<std::uint8_t> events = repeated_events(chunk);
  if (events.empty()) return;

  std::vector<std::uint8_t> small(chunk.begin(), chunk.end());
  small.insert(small.end(), events.begin(), events.end());
  put_size_in_header(small);

  // Filling this anew for each input would take longer than reading it.
  static std::vector<std::uint8_t> buffer(kLargeSize);
  const std::span large(buffer);
  const std::size_t events_at = kFirstCut - kBeforeCut - input.size() % 512;
  const std::span after = large.subspan(events_at + events.size());
  std::ranges::copy(chunk, large.begin());
  put_skipped_record(large.subspan(chunk.size(), events_at - chunk.size()));
  std::ranges::copy(events, large.subspan(events_at).begin());
  put_skipped_record(after);
  put_size_in_header(large);

  const std::string whole = results_of(small);
  const std::string sliced = results_of(large);
  if (whole != sliced) fuzz::fail("as a whole:\n" + whole + "\nin slices:\n" + sliced);

  std::ranges::fill(large.first(chunk.size() + 5), 0);
  std::ranges::fill(large.subspan(events_at, events.size() + 5), 0);
}

}  // namespace
}  // namespace slices_fuzzer

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  slices_fuzzer::compare({data, size});
  return 0;
}
