#include "read/gzip.hpp"

#define ZLIB_CONST
#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <memory>
#include <new>
#include <utility>

namespace jfr::detail::read {
namespace {

class GzipSource final : public Source {
 public:
  GzipSource(Input input, std::string name, ExpansionLimit limit)
      : input_(std::move(input)), name_(std::move(name)), limit_(std::move(limit)) {
    constexpr int kGzipOnly = 16;
    if (inflateInit2(&stream_, MAX_WBITS + kGzipOnly) != Z_OK) throw std::bad_alloc();
  }
  GzipSource(const GzipSource&) = delete;
  GzipSource& operator=(const GzipSource&) = delete;
  GzipSource(GzipSource&&) = delete;
  GzipSource& operator=(GzipSource&&) = delete;
  ~GzipSource() override { inflateEnd(&stream_); }

  // A failure waits until the bytes before it have been delivered.
  Result<std::size_t> read(std::uint8_t* into, std::size_t size) override {
    constexpr std::size_t kMaxStep = std::size_t{1} << 20;
    const auto room = static_cast<uInt>(std::min(size, kMaxStep));
    stream_.next_out = into;
    stream_.avail_out = room;
    while (status_ && !ended_ && stream_.avail_out == room) status_ = step();
    const std::size_t got = room - stream_.avail_out;
    produced_ += got;
    if (status_) status_ = limit_.check(produced_, name_);
    return got > 0 || status_ ? Result<std::size_t>(got) : status_.error();
  }

 private:
  Status step() {
    if (stream_.avail_in == 0) {
      const base::Bytes block = limit_.take_block(input_);
      stream_.next_in = block.data();
      stream_.avail_in = static_cast<uInt>(block.size());
    }
    const bool at_end = stream_.avail_in == 0;
    if (!in_member_) {
      // Tape blocks and some archivers pad a file with zeros.
      for (; stream_.avail_in > 0 && *stream_.next_in == 0; ++stream_.next_in) --stream_.avail_in;
      ended_ = at_end;
      if (stream_.avail_in == 0) return at_end ? input_.status() : Status();
      in_member_ = true;
      ++member_;
      inflateReset(&stream_);
    }
    const int result = inflate(&stream_, Z_NO_FLUSH);
    in_member_ = result != Z_STREAM_END;
    if (result == Z_OK || result == Z_STREAM_END) return {};
    if (result == Z_MEM_ERROR) throw std::bad_alloc();
    if (at_end && !input_.status()) return input_.status();
    return Error{ErrorCode::damaged, fmt::format("{}: cannot decompress: gzip member {} {}", name_,
                                                 member_, describe(result))};
  }

  std::string describe(int result) const {
    if (result == Z_BUF_ERROR) return "is truncated";
    const std::string cause = stream_.msg != nullptr ? stream_.msg : "unknown cause";
    return cause == "incorrect data check" ? "has a wrong checksum" : "is damaged: " + cause;
  }

  Input input_;
  std::string name_;
  ExpansionLimit limit_;
  z_stream stream_{};
  std::uint64_t produced_ = 0;
  std::size_t member_ = 0;  // from 1
  bool in_member_ = false;
  bool ended_ = false;
  Status status_;
};

}  // namespace

Input gunzip(Input input, std::string name, ExpansionLimit limit) {
  return Input(std::make_unique<GzipSource>(std::move(input), std::move(name), std::move(limit)));
}

}  // namespace jfr::detail::read
