// Assembles and disassembles recordings, which moves whole chunks without decoding their events.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include <jfr/rewrite.hpp>

#include "read/recording_state.hpp"

namespace jfr::detail::rewrite {
namespace {

// A live chunk is complete up to its last flush, but other readers refuse it unless its header says
// that it is finished.
Status write_finished(const read::Chunk& chunk, const Output& output) {
  format::ChunkHeader header = chunk.header();
  header.state = format::ChunkHeader::kFinished;
  const Status written = output(base::as_text(header.encode()));
  return written ? output(base::as_text({chunk.first_record(), chunk.end()})) : written;
}

Error no_chunks(const read::RecordingState& state) {
  return {ErrorCode::damaged, state.name() + ": it has no whole chunk"};
}

// Returns the number of chunks for each output file.
std::vector<std::size_t> plan_files(read::ChunkStream chunks, const DisassembleOptions& options) {
  std::vector<std::size_t> counts;
  std::uint64_t size = 0;
  while (const read::ChunkPtr chunk = chunks.next()) {
    size += chunk->header().size;
    if (counts.empty() || counts.back() >= options.max_chunks || size > options.max_size) {
      counts.push_back(0);
      size = chunk->header().size;
    }
    ++counts.back();
  }
  return counts;
}

Status join_chunks(Recording& recording, const Output& output) {
  read::RecordingState& state = read::RecordingState::of(recording);
  read::ChunkStream chunks = state.chunks_as_they_are();
  Status status = no_chunks(state);
  read::RepeatedChunks repeats;
  bool told = !state.combines_files();
  while (const read::ChunkPtr chunk = chunks.next()) {
    if (!told && repeats.first_new_record(*chunk) != chunk->first_record()) {
      state.log().notice(chunk->place().file +
                         ": it repeats events of an earlier chunk, and is copied as it is; "
                         "`jfrdump merge` would count them once");
      told = true;
    }
    status = write_finished(*chunk, output);
    if (!status) break;
  }
  return status;
}

Result<std::vector<std::string>> split_into_files(Recording& recording, const std::string& prefix,
                                                  const DisassembleOptions& options) {
  if (options.max_chunks == 0 || options.max_size == 0)
    return Error{ErrorCode::invalid_argument, "a file needs room for a chunk; 0 is too small"};
  read::RecordingState& state = read::RecordingState::of(recording);
  if (const Status repeatable = state.make_repeatable(); !repeatable) return repeatable.error();
  const std::vector<std::size_t> counts = plan_files(state.chunks_as_they_are(), options);
  if (counts.empty()) return no_chunks(state);

  std::vector<std::string> paths;
  const std::size_t digits = std::to_string(counts.size() - 1).size();
  while (paths.size() < counts.size()) {
    paths.push_back(fmt::format("{}_{:0{}}.jfr", prefix, paths.size(), digits));
    if (std::error_code missing; std::filesystem::exists(paths.back(), missing))
      return Error{ErrorCode::io, paths.back() + ": the file exists already"};
  }
  read::ChunkStream chunks = state.chunks_as_they_are();
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const Status written = write_file(paths[i], [&](const Output& output) {
      Status status;
      for (std::size_t left = counts[i]; left > 0 && status; --left) {
        const read::ChunkPtr chunk = chunks.next();
        status = chunk ? write_finished(*chunk, output)
                       : Error{ErrorCode::damaged,
                               state.name() + ": it changed while it was being read"};
      }
      return status;
    });
    if (!written) return written.error();
  }
  return paths;
}

}  // namespace
}  // namespace jfr::detail::rewrite

namespace jfr {

Status assemble(Recording& recording, const Output& output) {
  return detail::rewrite::join_chunks(recording, output);
}

Result<std::vector<std::string>> disassemble(Recording& recording, const std::string& prefix,
                                             const DisassembleOptions& options) {
  return detail::rewrite::split_into_files(recording, prefix, options);
}

}  // namespace jfr
