// Limits the chunks that are kept, and joins them.
#include "recorder/output/kept_chunks.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/whole_file.hpp"
#include "base/zstd_frame.hpp"
#include "recorder/output/live_file.hpp"

namespace jfr::detail::output {
namespace {

Status read_chunk_file(const KeptChunks::Chunk& chunk, base::Buffer& out) {
  Status read = base::read_whole_file(chunk.path, chunk.size, out);
  if (!read || out.size() == chunk.size) return read;
  return Error{ErrorCode::io, chunk.path + ": it has been cut short"};
}

}  // namespace

void KeptChunks::delete_oldest() noexcept {
  if (!chunks_[0].path.empty()) ::unlink(chunks_[0].path.c_str());
  chunks_.pop_front();
}

void KeptChunks::delete_old() {
  std::uint64_t total = 0;
  for (const Chunk& chunk : chunks_) total += chunk.size;
  const auto too_old = [&](const Chunk& chunk) {
    return max_age_ != 0 && chunks_.back().end_nanos - chunk.end_nanos > max_age_;
  };
  while (chunks_.size() > 1 && ((max_size_ != 0 && total > max_size_) || too_old(chunks_[0]))) {
    total -= chunks_[0].size;
    delete_oldest();
  }
}

void KeptChunks::delete_all() noexcept {
  while (!chunks_.empty()) delete_oldest();
}

// Opening a pipe would wait for its reader, and closing it would send that reader away.
Status KeptChunks::check_target(const std::string& path) {
  struct stat existing{};
  if (::stat(path.c_str(), &existing) == 0 &&
      (!S_ISREG(existing.st_mode) || ::faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) == 0))
    return {};
  return base::WholeFile().open(path);
}

template <class Write>
Status KeptChunks::write_each(const std::string& path, Status& left_out, Write write) const {
  base::Buffer from_file;
  base::Buffer frame;
  std::size_t missing = 0;
  std::string first_cause;
  for (const Chunk& chunk : chunks_) {
    if (const Status read = chunk.path.empty() ? Status() : read_chunk_file(chunk, from_file);
        !read) {
      if (missing++ == 0) first_cause = read.error().message;
      continue;
    }
    const base::Bytes bytes = chunk.path.empty() ? chunk.bytes.bytes() : from_file.bytes();
    const bool compress = base::names_zstd_file(path);
    Status status = compress ? base::compress_frame(bytes, frame) : Status();
    if (status) status = write(compress ? frame.bytes() : bytes);
    if (!status) return status;
  }
  if (missing == 0) return {};
  if (missing == chunks_.size())
    return Error{ErrorCode::io, path + ": no chunk is left to write: " + first_cause};
  left_out = Error{ErrorCode::io, path + ": it lacks " + std::to_string(missing) + " of " +
                                      std::to_string(chunks_.size()) + " chunks: " + first_cause};
  return {};
}

Status KeptChunks::join(const std::string& path, Status& left_out) const {
  {
    base::WholeFile out;
    Status status = out.open(path);
    if (status) {
      status = write_each(path, left_out, [&](base::Bytes bytes) { return out.write(bytes); });
      if (!status) return status;
      status = out.commit();
    }
    if (status || !forbids_replacing(errno)) return status;
  }
  base::File out(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!out) return base::io_error(path, "write");
  const Status written = write_each(path, left_out, [&](base::Bytes bytes) {
    return base::write_all(out.descriptor(), bytes) ? Status() : base::io_error(path, "write");
  });
  return !written || out.close() ? written : base::io_error(path, "write");
}

}  // namespace jfr::detail::output
