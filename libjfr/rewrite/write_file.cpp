// Gives a job an Output that leads to a file, compressed or not.
#include <jfr/rewrite.hpp>

#include "base/whole_file.hpp"
#include "base/zstd_frame.hpp"

namespace jfr {

Status write_file(const std::string& path, const std::function<Status(const Output&)>& job) {
  detail::base::WholeFile file;
  if (Status opened = file.open(path); !opened) return opened;
  detail::base::Buffer frame;
  const Status done = job([&](std::string_view bytes) {
    if (!detail::base::names_zstd_file(path)) return file.write(detail::base::as_bytes(bytes));
    const Status compressed = detail::base::compress_frame(detail::base::as_bytes(bytes), frame);
    return compressed ? file.write(frame.bytes()) : compressed;
  });
  return done ? file.commit() : done;
}

void remove_unfinished_files() noexcept { detail::base::remove_temporary_files(); }

}  // namespace jfr
