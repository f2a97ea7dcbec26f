// The state that all recorders of a process share, and what happens to it in a fork. None of it is
// destroyed at exit, since the host program's threads may outlive static destructors.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <mutex>

#include "base/file.hpp"

namespace jfr::detail::os {

/// Guards the links from threads' handles to their recorders. A forked child finds it unlocked.
std::mutex& handle_mutex();

/// Differs between a process and its forked child, even if the child has the same id in a new PID
/// namespace.
std::uint64_t process_identity() noexcept;

/// A file descriptor that only this process keeps: a forked child closes it at once. The child
/// would otherwise share the file's lock, and a reader would think that a killed parent is still
/// recording.
class ParentOnlyFile {
 public:
  ParentOnlyFile() = default;
  explicit ParentOnlyFile(base::File file);
  ParentOnlyFile(const ParentOnlyFile&) = delete;
  ParentOnlyFile& operator=(const ParentOnlyFile&) = delete;
  ParentOnlyFile(ParentOnlyFile&&) noexcept = default;
  ParentOnlyFile& operator=(ParentOnlyFile&&) noexcept = default;
  ~ParentOnlyFile();

  explicit operator bool() const { return static_cast<bool>(file_); }
  int descriptor() const { return file_.descriptor(); }

 private:
  base::File file_;
};

}  // namespace jfr::detail::os
