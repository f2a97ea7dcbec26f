// The newest chunks of a recording, which are joined into one file at its end.
#pragma once

#include <cstdint>
#include <deque>
#include <string>

#include <jfr/result.hpp>

#include "base/buffer.hpp"
#include "recorder/config/options.hpp"

namespace jfr::detail::output {

/// Lists chunks that are in files or in memory, oldest first.
class KeptChunks {
 public:
  struct Chunk {
    std::string path = {};  ///< Empty if the chunk is in `bytes`.
    base::Buffer bytes = {};
    std::uint64_t size = 0;
    std::int64_t end_nanos = 0;
  };

  explicit KeptChunks(const config::RecorderOptions& options)
      : max_size_(options.max_size), max_age_(options.max_age) {}

  std::deque<Chunk>& list() { return chunks_; }
  /// Deletes the chunks that are beyond `maxsize` or `maxage`. The newest one always stays.
  void delete_old();
  void delete_all() noexcept;

  /// Writes the chunks into a file that appears whole, or in place if it cannot be replaced. A
  /// chunk whose file has gone or changed is left out, and `left_out` then says so.
  Status join(const std::string& path, Status& left_out) const;
  /// Fails if join() would not be able to open the file. It changes nothing.
  static Status check_target(const std::string& path);

 private:
  template <class Write>
  Status write_each(const std::string& path, Status& left_out, Write write) const;
  void delete_oldest() noexcept;

  std::uint64_t max_size_;
  std::int64_t max_age_;
  std::deque<Chunk> chunks_;
};

}  // namespace jfr::detail::output
