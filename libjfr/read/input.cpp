#include "read/input.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <utility>

#include "format/chunk_header.hpp"

namespace jfr::detail::read {
namespace {

constexpr std::size_t kMaxRead = std::size_t{16} << 20;
constexpr std::size_t kLargeBlock = std::size_t{1} << 20;

class FileSource final : public Source {
 public:
  FileSource(std::shared_ptr<const base::File> file, std::string name, std::optional<off_t> offset,
             off_t size, Status ending)
      : file_(std::move(file)),
        name_(std::move(name)),
        offset_(offset),
        size_(size),
        ending_(std::move(ending)),
        grows_(offset && base::is_locked(file_->descriptor())) {}

  bool grows() const override { return grows_; }

  Result<std::size_t> read(std::uint8_t* into, std::size_t size) override {
    for (;;) {
      const int descriptor = file_->descriptor();
      const ssize_t got =
          offset_ ? ::pread(descriptor, into, size, *offset_) : ::read(descriptor, into, size);
      if (got == 0 && offset_ && *offset_ < size_) {
        return Error{ErrorCode::damaged, name_ + ": the file shrank while it was being read"};
      }
      if (got == 0 && !ending_) return ending_.error();
      if (got >= 0) {
        if (offset_) *offset_ += got;
        return static_cast<std::size_t>(got);
      }
      if (errno != EINTR) return base::io_error(name_, "read");
    }
  }

 private:
  std::shared_ptr<const base::File> file_;
  std::string name_;
  std::optional<off_t> offset_;
  off_t size_;
  Status ending_;
  bool grows_;
};

// A file that is still being recorded is not mapped, since its header would soon describe more
// bytes than the mapping has. Our recorder holds a lock on such a file, and a JVM marks its chunk.
Block map_if_finished(const base::File& file, off_t file_size) {
  std::array<std::uint8_t, format::ChunkHeader::kSize> header{};
  if (::pread(file.descriptor(), header.data(), header.size(), 0) != std::ssize(header) ||
      !format::starts_with_magic(header) || !format::ChunkHeader::decode(header).finished() ||
      base::is_locked(file.descriptor()) || !std::in_range<std::size_t>(file_size))
    return {};
  const auto size = static_cast<std::size_t>(file_size);
  void* const address = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
  if (address == MAP_FAILED) return {};
  return {{static_cast<const std::uint8_t*>(address), size},
          std::shared_ptr<void>(address, [size](void* start) { ::munmap(start, size); })};
}

}  // namespace

// Keeps the buffers of finished chunks for reuse. Any thread may return one. Freeing and allocating
// them would cost page faults, and leave a hole of a chunk's size in each thread's heap.
class Input::BufferPool {
 public:
  void put(base::Buffer& buffer) {
    const std::scoped_lock lock(mutex_);
    if (count_ < buffers_.size()) buffers_[count_++] = std::move(buffer);
  }
  base::Buffer take() {
    const std::scoped_lock lock(mutex_);
    base::Buffer buffer = count_ > 0 ? std::move(buffers_[--count_]) : base::Buffer();
    buffer.clear();
    return buffer;
  }

 private:
  std::mutex mutex_;
  std::array<base::Buffer, 4> buffers_;
  std::size_t count_ = 0;
};

std::shared_ptr<Input::BufferPool> Input::make_buffer_pool() {
  return std::make_shared<BufferPool>();
}

base::Bytes Input::peek(std::size_t size) {
  if (source_ && window_.size() < size) {
    // The window moves to the front of the buffer only once it is no larger than the skipped bytes.
    // That keeps the total cost of the moves linear.
    std::size_t skipped = buffer_.size() - window_.size();
    if (skipped >= window_.size()) {
      if (!window_.empty()) std::memmove(buffer_.data(), window_.data(), window_.size());
      buffer_.truncate(window_.size());
      skipped = 0;
    }
    if (pool_ && size >= kLargeBlock && buffer_.size() < kLargeBlock) {
      base::Buffer spare = pool_->take();
      spare.append(buffer_.bytes());
      buffer_ = std::move(spare);
    }
    while (source_ && buffer_.size() - skipped < size) {
      const std::size_t wanted = std::min(size - (buffer_.size() - skipped), kMaxRead);
      std::uint8_t* const room = buffer_.room(wanted);
      const Result<std::size_t> got = source_->read(room, wanted);
      if (!got) status_ = got.error();
      if (!got || *got == 0)
        source_.reset();
      else
        buffer_.commit(room + *got);
    }
    window_ = buffer_.bytes().subspan(skipped);
  }
  return window_.first(std::min(size, window_.size()));
}

Block Input::take(std::size_t size) {
  const base::Bytes bytes = peek(size);
  skip(bytes.size());
  if (buffer_.empty()) return {bytes, window_owner_};
  if (bytes.size() < std::max(buffer_.size() / 2, kLargeBlock)) {
    auto owner = std::make_shared<base::Buffer>();
    owner->append(bytes);
    return {owner->bytes(), owner};
  }
  if (!pool_) pool_ = make_buffer_pool();
  const std::shared_ptr<base::Buffer> owner(new base::Buffer(), [pool = pool_](base::Buffer* done) {
    const std::unique_ptr<base::Buffer> owned(done);
    pool->put(*owned);
  });
  std::swap(*owner, buffer_);
  buffer_.append(window_);
  window_ = buffer_.bytes();
  // The buffer may have served a much larger chunk, whose memory this one must not hold on to.
  const auto start = static_cast<std::size_t>(bytes.data() - owner->data());
  const std::size_t count = bytes.size();
  owner->shrink_to_fit();
  return {owner->bytes().subspan(start, count), owner};
}

Result<InputFile> InputFile::open(const std::string& path, bool may_map) {
  InputFile opened;
  opened.name_ = path == "-" ? "standard input" : path;
  base::File file(path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                              : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat facts{};
  if (!file || ::fstat(file.descriptor(), &facts) != 0) return base::io_error(opened.name_, "open");
  if (S_ISREG(facts.st_mode)) opened.start_ = ::lseek(file.descriptor(), 0, SEEK_CUR);
  opened.size_ = facts.st_size;
  if (may_map && opened.start_ == 0) opened.mapping_ = map_if_finished(file, facts.st_size);
  opened.file_ = std::make_shared<base::File>(std::move(file));
  return opened;
}

Input InputFile::input(std::uint64_t offset) const {
  if (offset < mapping_.bytes.size()) return {mapping_, static_cast<std::size_t>(offset)};
  const auto start = start_ ? std::optional(*start_ + static_cast<off_t>(offset)) : std::nullopt;
  return Input(std::make_unique<FileSource>(file_, name_, start, size_, ending_), offset);
}

Result<InputFile> InputFile::spool(Input& input, std::string name) {
  std::error_code no_folder;
  std::string path = std::filesystem::temp_directory_path(no_folder) / "jfr-XXXXXX";
  base::File file(::mkostemp(path.data(), O_CLOEXEC));
  if (!file) return base::io_error(path, "create");
  ::unlink(path.c_str());
  for (base::Bytes bytes = input.peek(kMaxRead); !bytes.empty(); bytes = input.peek(kMaxRead)) {
    if (!base::write_all(file.descriptor(), bytes)) return base::io_error(path, "write");
    input.skip(bytes.size());
  }
  InputFile spooled;
  spooled.ending_ = input.status();
  spooled.file_ = std::make_shared<base::File>(std::move(file));
  spooled.name_ = std::move(name);
  spooled.start_ = 0;
  return spooled;
}

}  // namespace jfr::detail::read
