// Writes a repository: a folder with a file for each chunk, in the form that the JDK's EventStream
// can follow.
#include <fcntl.h>
#include <sys/stat.h>

#include <deque>
#include <filesystem>
#include <utility>
#include <vector>

#include "base/whole_file.hpp"
#include "base/zstd_frame.hpp"
#include "recorder/output/destination.hpp"
#include "recorder/output/live_file.hpp"

namespace jfr::detail::output {
namespace {

constexpr std::size_t kStateOffset = 64;
constexpr std::uint8_t kHeaderInFlux = 255;

std::string absolute_path(const std::string& path) {
  std::error_code ignored;
  return path.empty() ? path : std::filesystem::absolute(path, ignored).string();
}

class RepositorySink final : public write::Sink {
 public:
  // The paths are made absolute, because the host may change its working folder.
  explicit RepositorySink(const config::RecorderOptions& options)
      : folder_(absolute_path(options.repository)),
        joined_(absolute_path(options.filename)),
        max_size_(options.max_size),
        max_age_(options.max_age) {}
  RepositorySink(const RepositorySink&) = delete;
  RepositorySink& operator=(const RepositorySink&) = delete;
  RepositorySink(RepositorySink&&) = delete;
  RepositorySink& operator=(RepositorySink&&) = delete;
  ~RepositorySink() override {
    if (published_) return;
    file_.reset();
    for (const ChunkFile& chunk : chunks_) ::unlink(chunk.path.c_str());
    for (; !made_folders_.empty(); made_folders_.pop_back()) ::rmdir(made_folders_.back().c_str());
  }

  Status open() {
    for (std::size_t end = 0; end != std::string::npos;) {
      end = folder_.find('/', end + 1);
      made_folders_.push_back(folder_.substr(0, end));
      if (::mkdir(made_folders_.back().c_str(), 0777) == 0) continue;
      made_folders_.pop_back();
      if (errno != EEXIST) return base::io_error(folder_, "create");
    }
    base::File folder(::open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!folder) return base::io_error(folder_, "open");
    lock_ = os::ParentOnlyFile(std::move(folder));
    Status ready = lock_for_recording(lock_.descriptor(), folder_);
    if (ready && !joined_.empty()) ready = base::WholeFile().open(joined_);
    return ready;
  }
  void publish() { published_ = true; }

  Status write(const format::ChunkHeader& finished, base::Bytes records, bool sealed) override {
    format::ChunkHeader header = finished;
    if (!sealed) header.state = static_cast<std::uint8_t>(generation_++ % (kHeaderInFlux - 1) + 1);
    if (Status written = file_ ? extend(header, records) : start(header, records); !written)
      return written;
    header_ = header;
    chunks_.back().size = header.size;
    chunks_.back().end_nanos = header.start_nanos + header.duration_nanos;
    if (sealed) file_.reset();
    delete_old_chunks();
    return {};
  }

  Status finish() override { return joined_.empty() ? Status() : join_chunks(); }

  void abandon() override {
    if (!file_) return;
    file_->cut_to(header_.size);
    header_.state = format::ChunkHeader::kFinished;
    static_cast<void>(update_header(header_));
    file_.reset();
  }

 private:
  struct ChunkFile {
    std::string path;
    std::uint64_t size = 0;
    std::int64_t end_nanos = 0;
  };

  // File names sort in the order of their chunks, and never replace a file of an earlier run.
  std::string next_path() {
    if (std::string time = config::file_name_time(); time != last_time_) {
      last_time_ = std::move(time);
      number_ = 0;
    }
    for (;;) {
      const std::string number = std::to_string(1'000'000 + number_++).substr(1);
      std::string path = folder_ + "/" + last_time_ + "_" + number + ".jfr";
      if (::access(path.c_str(), F_OK) != 0) return path;
    }
  }

  Status start(const format::ChunkHeader& header, base::Bytes records) {
    std::string path = next_path();
    Result<std::unique_ptr<LiveFile>> file = LiveFile::create(path);
    if (!file) return file.error();
    Status written = (*file)->append(header.encode());
    if (written) written = (*file)->append(records);
    if (!written) return written;
    chunks_.push_back({std::move(path)});
    written = (*file)->publish();
    if (written)
      file_ = *std::move(file);
    else
      chunks_.pop_back();
    return written;
  }

  Status extend(const format::ChunkHeader& header, base::Bytes records) {
    const Status written = file_->append(records);
    return written ? update_header(header) : written;
  }

  // A program that follows the chunk trusts the header only if it reads the same state byte before
  // and after the other fields. The state therefore says "changing" while they are written.
  Status update_header(const format::ChunkHeader& header) {
    const auto encoded = header.encode();
    Status written = file_->overwrite(kStateOffset, {&kHeaderInFlux, 1});
    if (written) written = file_->overwrite(0, base::Bytes(encoded).first(kStateOffset));
    if (written)
      written = file_->overwrite(kStateOffset, base::Bytes(encoded).subspan(kStateOffset));
    return written;
  }

  void delete_old_chunks() {
    std::uint64_t total = 0;
    for (const ChunkFile& chunk : chunks_) total += chunk.size;
    const auto too_old = [&](const ChunkFile& chunk) {
      return max_age_ != 0 && chunks_.back().end_nanos - chunk.end_nanos > max_age_;
    };
    while (chunks_.size() > 1 && ((max_size_ != 0 && total > max_size_) || too_old(chunks_[0]))) {
      ::unlink(chunks_[0].path.c_str());
      total -= chunks_[0].size;
      chunks_.pop_front();
    }
  }

  Status join_chunks() {
    base::WholeFile out;
    Status status = out.open(joined_);
    base::Buffer chunk;
    base::Buffer frame;
    for (const ChunkFile& each : chunks_) {
      if (status) status = base::read_whole_file(each.path, each.size, chunk);
      const bool compress = base::names_zstd_file(joined_);
      if (status && compress) status = base::compress_frame(chunk.bytes(), frame);
      if (status) status = out.write(compress ? frame.bytes() : chunk.bytes());
    }
    return status ? out.commit() : status;
  }

  std::string folder_;
  std::string joined_;
  std::uint64_t max_size_;
  std::int64_t max_age_;
  std::vector<std::string> made_folders_;
  os::ParentOnlyFile lock_;
  bool published_ = false;

  std::deque<ChunkFile> chunks_;
  std::unique_ptr<LiveFile> file_;
  format::ChunkHeader header_;
  std::uint64_t generation_ = 0;
  std::string last_time_;
  unsigned number_ = 0;
};

}  // namespace

Result<Destination> open_repository(const config::RecorderOptions& options) {
  auto sink = std::make_unique<RepositorySink>(options);
  if (const Status opened = sink->open(); !opened) return opened.error();
  Destination destination{.sink = nullptr, .takes_flushes = true, .publish = [to = sink.get()] {
                            to->publish();
                            return Status();
                          }};
  destination.sink = std::move(sink);
  return destination;
}

}  // namespace jfr::detail::output
