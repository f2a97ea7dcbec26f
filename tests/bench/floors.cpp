// What a job would cost if it did nothing but the one thing that it cannot avoid.
#include <algorithm>
#include <chrono>
#include <cstring>
#include <filesystem>
#include <stdexcept>

#include "bench/bench.hpp"
#include "format/chunk_header.hpp"
#include "format/record.hpp"
#include "read/varint_skip.hpp"
#include "support/shell.hpp"

namespace bench {
namespace {

using namespace jfr::detail;

std::uint64_t hop_over_records(base::Bytes bytes) {
  std::uint64_t types = 0;
  while (!bytes.empty()) {
    const std::uint64_t size = format::ChunkHeader::decode(bytes).size;
    if (size < format::ChunkHeader::kSize || size > bytes.size())
      throw std::runtime_error("a bad chunk");
    const std::uint8_t* const end = bytes.data() + size;
    for (auto record = format::read_record(bytes.data() + format::ChunkHeader::kSize, end); record;
         record = format::read_record(record->end, end))
      types += record->type;
    bytes = bytes.subspan(size);
  }
  return types;
}

std::uint64_t skip_all_varints(base::Bytes bytes) {
  format::Cursor cursor(bytes);
  read::skip_many_varints(cursor, bytes.size());
  return cursor.remaining();
}

std::uint64_t decode_all_varints(base::Bytes bytes) {
  std::uint64_t sum = 0;
  for (format::Cursor cursor(bytes); cursor.ok();) sum += cursor.varint();
  return sum;
}

// As many bytes as the output has, between two places that stay in the cache.
std::uint64_t copy_bytes(std::uint64_t count) {
  constexpr std::size_t kPiece = std::size_t{128} << 10;
  std::vector<std::uint8_t> both(2 * kPiece + 1);
  for (std::uint64_t done = 0; done < count; done += kPiece)
    std::memcpy(both.data() + kPiece, both.data() + both.back(), kPiece);
  return both[kPiece];
}

}  // namespace

double time_floor(Floor floor, const std::string& input, const Command& ours, Workshop& workshop) {
  const std::string bytes = test::read_file(input);
  std::uint64_t output_size = 0;
  if (floor == Floor::copy) {
    const std::string output = workshop.expand("{folder}/output");
    run(ours, {.output = output});
    output_size = std::filesystem::file_size(output);
    std::filesystem::remove(output);
  }
  std::vector<double> times(5);
  for (double& seconds : times) {
    [[maybe_unused]] static volatile std::uint64_t result = 0;
    const auto start = std::chrono::steady_clock::now();
    if (floor == Floor::hop) result = hop_over_records(base::as_bytes(bytes));
    if (floor == Floor::skip) result = skip_all_varints(base::as_bytes(bytes));
    if (floor == Floor::decode) result = decode_all_varints(base::as_bytes(bytes));
    if (floor == Floor::copy) result = copy_bytes(output_size);
    seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  return median(times);
}

}  // namespace bench
