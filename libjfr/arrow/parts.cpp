#include "arrow/parts.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstring>
#include <memory>
#include <span>
#include <utility>

namespace jfr {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Filter, events, categories, threads, from, to, overlap, where,
                                   frames, no_frames)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Limits, chunk_size, expansion, metadata_size, constants, depth,
                                   event_size, output_ratio, table_size)

namespace detail::arrow {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shape, form, size, is_unsigned, is_list, unit)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Column, name, field, shape)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ChunkRun, file, first_number, begin, end, repeated, last_begin,
                                   last_header)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Request, is_for_stacks, type, columns, integer_timespans, filter)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PartDescription, chunks, request, threads, limits, skip_damage)

namespace {

// A description starts with this, and the rest is CBOR, in which a file's name may have any bytes.
constexpr std::string_view kPartHeading = "libjfr " JFR_VERSION " part\n";

bool is_plain(const read::InputFile& file) {
  read::Input input = file.input();
  return format::starts_with_magic(input.peek(format::kChunkMagic.size()));
}

bool can_seek_in(const std::string& path) {
  const Result<read::InputFile> file = read::InputFile::open(path);
  return file && is_plain(*file);
}

// The bytes of a run, as they were when the file was surveyed.
class RangeSource final : public read::Source {
 public:
  RangeSource(read::Input input, ChunkRun run) : input_(std::move(input)), run_(std::move(run)) {}

  Result<std::size_t> read(std::uint8_t* into, std::size_t size) override {
    constexpr std::uint64_t kStep = std::uint64_t{256} << 10;
    while (input_.offset() < run_.end) {
      const bool skips = input_.offset() < run_.begin;
      const std::uint64_t wanted = skips
                                       ? run_.begin - input_.offset()
                                       : std::min<std::uint64_t>(run_.end - input_.offset(), size);
      const base::Bytes bytes = input_.peek(std::min(wanted, kStep));
      if (bytes.empty() && !input_.status()) return input_.status().error();
      if (bytes.empty())
        return Error{ErrorCode::damaged, run_.file + ": the file has shrunk since it was divided"};
      const std::uint64_t offset = input_.offset();
      input_.skip(bytes.size());
      if (skips) continue;
      std::memcpy(into, bytes.data(), bytes.size());
      restore_last_header({into, bytes.size()}, offset);
      return bytes.size();
    }
    return std::size_t{0};
  }

 private:
  // Puts the surveyed header over whatever part of it is among `bytes`, which start at `offset`.
  void restore_last_header(std::span<std::uint8_t> bytes, std::uint64_t offset) const {
    for (std::uint64_t at = std::max(offset, run_.last_begin);
         at - offset < bytes.size() && at - run_.last_begin < run_.last_header.size(); ++at)
      bytes[at - offset] = run_.last_header[at - run_.last_begin];
  }

  read::Input input_;
  ChunkRun run_;
};

}  // namespace

std::vector<std::uint8_t> PartDescription::encode() const {
  std::vector<std::uint8_t> bytes(kPartHeading.begin(), kPartHeading.end());
  nlohmann::json::to_cbor(nlohmann::json(*this), bytes);
  return bytes;
}

Result<PartDescription> PartDescription::decode(base::Bytes bytes) {
  const Error refusal{ErrorCode::invalid_argument,
                      "these bytes do not describe a part that libjfr " JFR_VERSION " has made"};
  if (!base::as_text(bytes).starts_with(kPartHeading)) return refusal;
  try {
    return nlohmann::json::from_cbor(base::as_text(bytes).substr(kPartHeading.size()))
        .get<PartDescription>();
  } catch (const nlohmann::json::exception&) {
    return refusal;
  }
}

std::vector<ChunkRun> join_chunks(const std::vector<ChunkRun>& chunks, std::uint64_t size) {
  std::vector<ChunkRun> runs;
  for (const ChunkRun& chunk : chunks) {
    const bool follows = !runs.empty() && runs.back().file == chunk.file &&
                         runs.back().end == chunk.begin && chunk.repeated == 0;
    if (follows && (runs.back().end - runs.back().begin < size || !can_seek_in(chunk.file))) {
      runs.back().end = chunk.end;
      runs.back().last_begin = chunk.last_begin;
      runs.back().last_header = chunk.last_header;
    } else {
      runs.push_back(chunk);
    }
  }
  return runs;
}

Result<read::ChunkStream> chunks_of(const ChunkRun& run, const read::RecordingState& recording) {
  const Result<read::InputFile> file = read::InputFile::open(run.file);
  if (!file) return file.error();
  read::Input whole =
      is_plain(*file) ? file->input(run.begin)
                      : read::Part::open(run.file, file->input(), recording.options().limits).input;
  read::Input range(std::make_unique<RangeSource>(std::move(whole), run), run.begin);
  read::ChunkStream chunks(read::single_part(read::Part{run.file, std::move(range)}),
                           recording.shared_log(), recording.options());
  chunks.continue_after(run.first_number - 1, 0);
  chunks.skip_repeated(run.repeated);
  return chunks;
}

}  // namespace detail::arrow
}  // namespace jfr
