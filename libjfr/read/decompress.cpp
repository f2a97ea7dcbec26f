#include "read/decompress.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <memory>
#include <new>
#include <utility>

#include "read/gzip.hpp"

namespace jfr::detail::read {
namespace {

class ArchiveSource final : public Source {
 public:
  ArchiveSource(Input input, std::string name, std::string_view magic, ExpansionLimit limit)
      : input_(std::move(input)), name_(std::move(name)), magic_(magic), limit_(std::move(limit)) {
    if (!archive_) throw std::bad_alloc();
  }

  Result<std::size_t> read(std::uint8_t* into, std::size_t size) override {
    if (!std::exchange(opened_, true) && !open()) return failure();
    while (block_.empty()) {
      if (!in_entry_) {
        archive_entry* entry = nullptr;
        const int found = archive_read_next_header(archive_.get(), &entry);
        if (found == ARCHIVE_EOF) return end();
        if (found < ARCHIVE_WARN) return failure();
        in_entry_ = skipping_ = !wanted(entry);
      }
      if (!next_block()) return failure();
      if (const Status within = limit_.check(produced_, name_); !within) return within.error();
    }
    size = std::min(size, block_.size());
    std::memcpy(into, block_.data(), size);
    block_ = block_.subspan(size);
    return size;
  }

 private:
  static la_ssize_t feed(archive* /*reader*/, void* self, const void** data) {
    auto& source = *static_cast<ArchiveSource*>(self);
    const base::Bytes bytes = source.limit_.take_block(source.input_);
    *data = bytes.data();
    return static_cast<la_ssize_t>(bytes.size());
  }

  bool open() {
    // Each filter is enabled by name, and must be built into libarchive. Other filters run external
    // programs, and so do these when libarchive answers with a warning.
    for (const auto enable : {archive_read_support_filter_gzip, archive_read_support_filter_lz4,
                              archive_read_support_filter_xz, archive_read_support_filter_zstd,
                              archive_read_support_format_zip_streamable,
                              archive_read_support_format_empty, archive_read_support_format_raw}) {
      if (enable(archive_.get()) != ARCHIVE_OK) return false;
    }
    return archive_read_open(archive_.get(), this, nullptr, feed, nullptr) == ARCHIVE_OK;
  }

  // macOS adds an entry of metadata for each file that it zips.
  static bool wanted(archive_entry* entry) {
    const char* path = archive_entry_pathname(entry);
    return path == nullptr || !std::string_view(path).starts_with("__MACOSX/");
  }

  bool next_block() {
    const void* data = nullptr;
    std::size_t size = 0;
    la_int64_t offset = 0;
    const int got = archive_read_data_block(archive_.get(), &data, &size, &offset);
    if (got != ARCHIVE_OK && got != ARCHIVE_EOF) return false;
    block_ = {static_cast<const std::uint8_t*>(data), size};
    produced_ += size;
    const bool foreign = !in_entry_ && archive_format(archive_.get()) == ARCHIVE_FORMAT_ZIP &&
                         !base::as_text(block_).starts_with(magic_.substr(0, size));
    skipping_ = foreign || (in_entry_ && skipping_);
    if (skipping_) block_ = {};
    in_entry_ = got == ARCHIVE_OK;
    return true;
  }

  Result<std::size_t> end() const {
    return input_.status() ? Result<std::size_t>(0) : input_.status().error();
  }

  Error failure() const {
    if (!input_.status()) return input_.status().error();
    const char* cause = archive_error_string(archive_.get());
    return {ErrorCode::damaged,
            name_ + ": cannot decompress: " + (cause != nullptr ? cause : "the data is damaged")};
  }

  Input input_;
  std::string name_;
  std::string_view magic_;
  ExpansionLimit limit_;
  std::uint64_t produced_ = 0;
  std::unique_ptr<archive, decltype(&archive_read_free)> archive_{archive_read_new(),
                                                                  archive_read_free};
  base::Bytes block_;
  bool opened_ = false;
  bool in_entry_ = false;
  bool skipping_ = false;  // a skipped entry is still decompressed, so it counts towards the limit
};

}  // namespace

Input decompress(Input input, std::string name, std::string_view magic, std::uint64_t expansion) {
  ExpansionLimit limit(expansion);
  if (starts_like_gzip(input)) {
    input = gunzip(std::move(input), name, limit);
    if ((!magic.empty() && base::as_text(input.peek(magic.size())) == magic) || !input.status())
      return input;
    limit.leave_counting_to_outer_layer();
  }
  return Input(std::make_unique<ArchiveSource>(std::move(input), std::move(name), magic, limit));
}

}  // namespace jfr::detail::read
