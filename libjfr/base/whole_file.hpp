#pragma once

#include <string>

#include <jfr/result.hpp>

#include "base/buffer.hpp"
#include "base/file.hpp"

namespace jfr::detail::base {

/// A file that appears whole or not at all. A pipe, a device or standard output ("-") is written
/// directly.
class WholeFile {
 public:
  WholeFile() = default;
  WholeFile(const WholeFile&) = delete;
  WholeFile& operator=(const WholeFile&) = delete;
  WholeFile(WholeFile&&) = delete;
  WholeFile& operator=(WholeFile&&) = delete;
  /// Removes what was not committed.
  ~WholeFile();

  Status open(const std::string& path);
  Status write(Bytes bytes);
  Status commit();

 private:
  std::string path_;
  std::string target_;     // path_ with its links followed
  std::string temporary_;  // empty when writing directly
  File file_;
};

}  // namespace jfr::detail::base
