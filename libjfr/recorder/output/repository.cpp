// Writes a repository: a folder with a file for each chunk, in the form that the JDK's EventStream
// can follow.
#include <fcntl.h>
#include <sys/stat.h>

#include <cstdlib>
#include <ctime>
#include <utility>
#include <vector>

#include "base/exceptions.hpp"
#include "base/quantities.hpp"
#include "recorder/output/destination.hpp"
#include "recorder/output/kept_chunks.hpp"
#include "recorder/output/live_file.hpp"

namespace jfr::detail::output {
namespace {

constexpr std::size_t kStateOffset = 64;
constexpr std::uint8_t kHeaderInFlux = 255;
constexpr int kMaxFolderNames = 100;

// The names use UTC so that they sort in order. Local time goes back when summer time ends.
std::string chunk_name_time(std::int64_t nanos) {
  const std::time_t seconds = nanos / base::kNanosPerSecond;
  std::tm utc{};
  static_cast<void>(::gmtime_r(&seconds, &utc));
  return config::file_name_time(utc);
}

class RepositorySink final : public write::Sink {
 public:
  // The paths are made absolute, because the host may change its working folder.
  explicit RepositorySink(const config::RecorderOptions& options)
      : is_temporary_(options.repository.empty()),
        folder_(base::absolute_path(options.repository)),
        joined_(base::absolute_path(options.filename)),
        kept_(options) {}
  RepositorySink(const RepositorySink&) = delete;
  RepositorySink& operator=(const RepositorySink&) = delete;
  RepositorySink(RepositorySink&&) = delete;
  RepositorySink& operator=(RepositorySink&&) = delete;
  ~RepositorySink() override {
    if (keeps_files_) return;
    file_.reset();
    kept_.delete_all();
    for (; !made_folders_.empty(); made_folders_.pop_back()) ::rmdir(made_folders_.back().c_str());
  }

  Status open(const config::RecorderOptions& options) {
    const std::string wanted_file = joined_;
    if (!options.dump_on_exit) joined_.clear();
    if (Status writable = joined_.empty() ? Status() : KeptChunks::check_target(joined_); !writable)
      return writable;
    if (is_temporary_) folder_ = wanted_file + ".chunks";
    const std::string wanted_folder = folder_;
    for (int tries = 0; tries < kMaxFolderNames; ++tries) {
      Status opened = is_temporary_ ? open_temporary_folder() : open_folder();
      if (!opened) return opened;
      if (lock_for_recording(lock_.descriptor())) {
        if (tries > 0) say_other_names(options.say, wanted_folder, wanted_file);
        return {};
      }
      made_folders_.clear();  // they are the other recorder's
      if (!options.avoids_locked_output) break;
      folder_ = unused_path_like(wanted_folder);
      if (!joined_.empty()) joined_ = unused_path_like(wanted_file);
    }
    return locked_error(wanted_folder);
  }
  void publish() { keeps_files_ = true; }

  Status write(const format::ChunkHeader& finished, base::Bytes records, bool sealed) override {
    format::ChunkHeader header = finished;
    if (!sealed) header.state = static_cast<std::uint8_t>(generation_++ % (kHeaderInFlux - 1) + 1);
    if (Status written = file_ ? extend(header, records) : start(header, records); !written)
      return written;
    header_ = header;
    kept_.list().back().size = header.size;
    kept_.list().back().end_nanos = header.start_nanos + header.duration_nanos;
    if (sealed) file_.reset();
    kept_.delete_old();
    return {};
  }

  Status finish() override {
    Status left_out;
    const Status joined = joined_.empty() ? Status() : kept_.join(joined_, left_out);
    if (!joined)
      return Error{joined.error().code, joined.error().message + "; the chunks are in " + folder_};
    keeps_files_ = !is_temporary_;
    return left_out;
  }

  void abandon() override {
    if (!file_) return;
    file_->cut_to(header_.size);
    header_.state = format::ChunkHeader::kFinished;
    static_cast<void>(update_header(header_));
    file_.reset();
  }

 private:
  Status open_folder() {
    for (std::size_t end = 0; end != std::string::npos;) {
      end = folder_.find('/', end + 1);
      made_folders_.push_back(folder_.substr(0, end));
      if (::mkdir(made_folders_.back().c_str(), 0777) == 0) continue;
      const int cause = errno;
      made_folders_.pop_back();
      errno = cause;
      if (cause != EEXIST) return base::io_error(folder_, "create");
    }
    base::File folder(::open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!folder) return base::io_error(folder_, "open");
    lock_ = os::ParentOnlyFile(std::move(folder));
    return {};
  }

  // The folder is made beside the output file, where a user finds it after a kill. If the output is
  // a stream, or no folder can be made there, it is made in TMPDIR.
  Status open_temporary_folder() {
    if (!names_stream(joined_) && !joined_.starts_with("/dev/std")) {
      Status opened = open_folder();
      if (opened || !forbids_replacing(errno)) return opened;
    }
    const char* const parent = std::getenv("TMPDIR");
    folder_ = base::absolute_path(parent == nullptr || *parent == '\0' ? "/tmp" : parent) +
              "/libjfr-XXXXXX";
    if (::mkdtemp(folder_.data()) == nullptr) return base::io_error(folder_, "create");
    made_folders_.push_back(folder_);
    return open_folder();
  }

  void say_other_names(const config::Say& say, const std::string& wanted_folder,
                       const std::string& wanted_file) const {
    if (!is_temporary_) say_other_name(say, wanted_folder, folder_);
    if (!joined_.empty()) say_other_name(say, wanted_file, joined_);
  }

  // File names sort in the order of their chunks, and never replace a file of an earlier run.
  std::string next_path(const format::ChunkHeader& header) {
    if (std::string time = chunk_name_time(header.start_nanos); time > last_time_) {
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
    // A program that cleans temporary folders may have removed ours.
    if (::access(folder_.c_str(), F_OK) != 0 && open_folder())
      lock_for_recording(lock_.descriptor());
    auto file = std::make_unique<LiveFile>(next_path(header));
    Status written = file->append(header.encode());
    if (written) written = file->append(records);
    if (!written) return written;
    kept_.list().push_back({.path = file->path()});
    written = base::without_exceptions([&] { return file->publish(); });
    if (written)
      file_ = std::move(file);
    else
      kept_.list().pop_back();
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

  const bool is_temporary_;
  std::string folder_;
  std::string joined_;  // empty if the chunks are not to be joined
  std::vector<std::string> made_folders_;
  os::ParentOnlyFile lock_;
  bool keeps_files_ = false;

  KeptChunks kept_;
  std::unique_ptr<LiveFile> file_;
  format::ChunkHeader header_;
  std::uint64_t generation_ = 0;
  std::string last_time_;
  unsigned number_ = 0;
};

}  // namespace

Result<Destination> open_repository(const config::RecorderOptions& options) {
  auto sink = std::make_unique<RepositorySink>(options);
  if (const Status opened = sink->open(options); !opened) return opened.error();
  Destination destination{.sink = nullptr, .takes_flushes = true, .publish = [to = sink.get()] {
                            to->publish();
                            return Status();
                          }};
  destination.sink = std::move(sink);
  return destination;
}

}  // namespace jfr::detail::output
