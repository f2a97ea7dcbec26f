// What /proc says about a running JVM, which may be in other namespaces and another user's.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>

#include <jfr/result.hpp>

#include "base/file.hpp"

namespace jfrdump::record {

struct JvmProcess {
  /// Fails unless the process is a HotSpot JVM that this user may attach to.
  static jfr::Result<JvmProcess> find(pid_t pid);

  bool is_alive() const;
  /// A path to the JVM's /tmp that stays valid after the JVM has ended.
  std::filesystem::path temporary_folder() const;
  /// An error whose message starts with the process's id.
  jfr::Error error(const std::string& cause) const;

  pid_t pid = 0;
  /// Its id as it sees it, in its own PID namespace.
  pid_t own_pid = 0;
  uid_t user = 0;
  gid_t group = 0;
  /// Why it must not be sent SIGQUIT, which starts its attach listener. It is empty if it may.
  std::string obstacle_to_signal = {};
  jfr::detail::base::File tmp = {};
};

/// While it exists, root acts as the JVM's user. A JVM talks only to that user, and the files in
/// its folders must not be made or removed with more rights than it has.
class AsUserOf {
 public:
  explicit AsUserOf(const JvmProcess& jvm);
  AsUserOf(const AsUserOf&) = delete;
  AsUserOf& operator=(const AsUserOf&) = delete;
  AsUserOf(AsUserOf&&) = delete;
  AsUserOf& operator=(AsUserOf&&) = delete;
  ~AsUserOf();

  const jfr::Status& status() const { return status_; }

 private:
  uid_t user_;
  gid_t group_;
  jfr::Status status_;
};

}  // namespace jfrdump::record
