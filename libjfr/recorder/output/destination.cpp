// Chooses the destination that the options name, and writes to files, pipes and callbacks.
#include "recorder/output/destination.hpp"

#include <fcntl.h>

#include <utility>

#include "base/zstd_frame.hpp"
#include "recorder/output/live_file.hpp"
#include "recorder/output/output_thread.hpp"

namespace jfr::detail::output {
namespace {

// Closing a stream has a time limit, since a slow reader could otherwise delay it for ever.
constexpr std::int64_t kMostSecondsToCloseStream = 30;

// Writes to a regular file. After each flush the file is a complete recording, so the JDK can open
// it even if the process is killed.
class PlainFileSink final : public write::Sink {
 public:
  explicit PlainFileSink(std::shared_ptr<LiveFile> file) : file_(std::move(file)) {}

  Status write(const format::ChunkHeader& header, base::Bytes records, bool sealed) override {
    const bool first = chunk_start_ == good_size_;
    Status written = first ? file_->append(header.encode()) : Status();
    if (written) written = file_->append(records);
    if (written && !first) written = file_->overwrite(chunk_start_, header.encode());
    if (!written) return written;
    good_size_ = file_->size();
    good_header_ = header;
    if (sealed) chunk_start_ = good_size_;
    return {};
  }

  void abandon() override {
    file_->cut_to(good_size_);
    // The write that failed may have been the header's.
    if (chunk_start_ != good_size_)
      static_cast<void>(file_->overwrite(chunk_start_, good_header_.encode()));
    chunk_start_ = good_size_;
  }

 private:
  std::shared_ptr<LiveFile> file_;
  std::uint64_t chunk_start_ = 0;
  std::uint64_t good_size_ = 0;
  format::ChunkHeader good_header_;
};

Destination whole_chunks(bool compress, Writer::ChunkCallback deliver) {
  if (compress) deliver = write::compressing(std::move(deliver));
  return {.sink = std::make_unique<write::WholeChunkSink>(std::move(deliver))};
}

// Opens a pipe or a device. If nobody reads the pipe, this fails instead of waiting.
Result<Destination> open_stream(const std::string& path) {
  base::File file(::open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file || ::fcntl(file.descriptor(), F_SETFL, 0) != 0) return base::io_error(path, "write");
  return whole_chunks(
      base::names_zstd_file(path),
      [path, out = std::make_shared<os::ParentOnlyFile>(std::move(file))](base::Bytes chunk) {
        return base::write_all(out->descriptor(), chunk) ? Status() : base::io_error(path, "write");
      });
}

Result<Destination> open_regular_file(const config::RecorderOptions& options) {
  const std::string& path = options.filename;
  const auto file = std::make_shared<LiveFile>(path);
  Destination destination;
  if (base::names_zstd_file(path)) {
    destination = whole_chunks(true, [file](base::Bytes frame) {
      Status written = file->append(frame);
      if (!written) file->cut_to(file->size());
      return written;
    });
  } else {
    destination.sink = std::make_unique<PlainFileSink>(file);
    destination.takes_flushes = true;
  }
  const auto choice = options.avoids_locked_output ? LiveFile::IfLocked::take_another_name
                                                   : LiveFile::IfLocked::refuse;
  destination.publish = [file, path, choice, say = options.say] {
    Status published = file->publish(choice);
    if (published && file->path() != path) say_other_name(say, path, file->path());
    return published;
  };
  return destination;
}

Result<Destination> open_path(const config::RecorderOptions& options, bool is_stream) {
  if (!options.on_disk) return open_memory_output(options);
  if (!options.repository.empty() || options.max_size != 0 || options.max_age != 0 ||
      !options.dump_on_exit)
    return open_repository(options);
  return is_stream ? open_stream(options.filename) : open_regular_file(options);
}

}  // namespace

void say_other_name(const config::Say& say, const std::string& wanted, const std::string& taken) {
  say(locked_error(wanted).message + ", so this process records into " + taken);
}

Result<Destination> open_destination(const config::RecorderOptions& options,
                                     Writer::ChunkCallback callback) {
  const bool has_path = !options.filename.empty() || !options.repository.empty();
  if (has_path == static_cast<bool>(callback)) {
    return Error{ErrorCode::invalid_argument,
                 has_path ? "a callback takes the place of filename and repository"
                          : "the options need a filename or a repository"};
  }
  if (callback) return whole_chunks(false, std::move(callback));
  const bool is_stream = names_stream(options.filename);
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): it loses track of a std::function
  Result<Destination> direct = open_path(options, is_stream);
  if (!direct) return direct;
  return on_output_thread(*std::move(direct), options, is_stream ? kMostSecondsToCloseStream : 0);
}

}  // namespace jfr::detail::output
