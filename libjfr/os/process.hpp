// What the recorders of a process share, and how that survives a fork. None of it is destroyed at
// exit, since the host's threads may outlive static destructors.
#pragma once

#include <sys/types.h>

#include <mutex>
#include <string>

#include "base/file.hpp"

namespace jfr::detail::os {

/// Guards the links from threads' handles to their recorders. A forked child finds it unlocked.
std::mutex& handle_mutex();

/// A descriptor that a forked child closes at once. The child would otherwise share its lock, and
/// a follower would take a killed parent for alive.
class ParentsFile {
 public:
  ParentsFile() = default;
  explicit ParentsFile(base::File file);
  ParentsFile(const ParentsFile&) = delete;
  ParentsFile& operator=(const ParentsFile&) = delete;
  ParentsFile(ParentsFile&&) noexcept = default;
  ParentsFile& operator=(ParentsFile&&) noexcept = default;
  ~ParentsFile();

  explicit operator bool() const { return static_cast<bool>(file_); }
  int descriptor() const { return file_.descriptor(); }

 private:
  base::File file_;
};

}  // namespace jfr::detail::os
