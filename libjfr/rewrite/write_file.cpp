#include <jfr/rewrite.hpp>

#include "format/whole_file.hpp"
#include "write/zstd_frame.hpp"

namespace jfr {

Status write_file(const std::string& path, const std::function<Status(const Output&)>& job) {
  detail::WholeFile file;
  if (Status opened = file.open(path); !opened) return opened;
  detail::Buffer frame;
  const Status done = job([&](std::string_view bytes) {
    if (!detail::names_zstd_file(path)) return file.write(detail::as_bytes(bytes));
    const Status compressed = detail::compress_frame(detail::as_bytes(bytes), frame);
    return compressed ? file.write(frame.bytes()) : compressed;
  });
  return done ? file.commit() : done;
}

}  // namespace jfr
