// Files that are written under a temporary name and then renamed, so that they appear whole.
#pragma once

#include <string>

#include <jfr/result.hpp>

#include "base/buffer.hpp"
#include "base/file.hpp"
#include "base/internal_api.hpp"

namespace jfr::detail::base {

struct ListedName;

/// The hidden name that a new file has until it replaces its target. The owner of this object
/// holds the descriptor, so it can go on writing after the rename.
class TemporaryName {
 public:
  TemporaryName() = default;
  TemporaryName(const TemporaryName&) = delete;
  TemporaryName& operator=(const TemporaryName&) = delete;
  TemporaryName(TemporaryName&&) = delete;
  TemporaryName& operator=(TemporaryName&&) = delete;
  /// Removes the file unless it was renamed.
  ~TemporaryName();

  /// Creates an empty file in the folder of `path`, or of the file that `path` links to. If that
  /// file exists, the new one has no more permissions than it.
  Result<File> create(const std::string& path);
  /// Renames the file to its target. It does nothing if there is no file to rename.
  Status publish();
  /// Does the same, but fails with errno set to EEXIST if the target exists.
  Status publish_if_absent();

 private:
  std::string path_;              // as the caller gave it, for messages
  std::string target_;            // path_ with its symbolic links resolved
  std::string temporary_;         // empty before create() and after publish()
  ListedName* listed_ = nullptr;  // its entry for remove_temporary_files()
};

/// Removes the files that still have a temporary name, for a program that is about to die.
/// Signal-safe.
JFR_INTERNAL_API void remove_temporary_files() noexcept;

/// An output file that appears whole or not at all. A pipe, a device, standard output ("-") or
/// another open descriptor (/dev/fd/3) cannot be renamed, so it is written directly.
class WholeFile {
 public:
  WholeFile() = default;
  WholeFile(const WholeFile&) = delete;
  WholeFile& operator=(const WholeFile&) = delete;
  WholeFile(WholeFile&&) = delete;
  WholeFile& operator=(WholeFile&&) = delete;
  /// Removes the file unless commit() has succeeded.
  JFR_INTERNAL_API ~WholeFile();

  JFR_INTERNAL_API Status open(const std::string& path);
  JFR_INTERNAL_API Status write(Bytes bytes);
  /// Closes the file and gives it its name.
  JFR_INTERNAL_API Status commit();

 private:
  std::string path_;
  TemporaryName name_;
  File file_;
};

}  // namespace jfr::detail::base
