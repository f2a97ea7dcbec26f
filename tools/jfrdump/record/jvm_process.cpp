#include "jvm_process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <optional>
#include <sstream>
#include <string_view>
#include <tuple>
#include <vector>

#include "surroundings.hpp"

namespace jfrdump::record {
namespace {

namespace base = jfr::detail::base;
namespace fs = std::filesystem;

fs::path proc_of(pid_t pid) { return "/proc/" + std::to_string(pid); }

std::vector<std::string> words_of(std::string text) {
  std::ranges::replace_if(
      text, [](char each) { return each == '\0' || each == '"' || each == '\''; }, ' ');
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

// The words after a key of /proc/PID/status.
std::vector<std::string> values_of(const std::string& status, const std::string& key) {
  const std::size_t line = status.find('\n' + key + ':');
  if (line == std::string::npos) return {};
  const std::size_t start = line + key.size() + 2;
  return words_of(status.substr(start, status.find('\n', start) - start));
}

// Reads a file by its name in the process's root or working folder. The result is empty unless that
// is a regular file.
std::string file_of(const JvmProcess& jvm, const fs::path& name) {
  const fs::path path =
      proc_of(jvm.pid) / (name.is_absolute() ? "root" : "cwd") / name.relative_path();
  std::error_code missing;
  return fs::is_regular_file(path, missing) ? text_of_file(path) : "";
}

// HotSpot publishes counters in a file that it has mapped. The value of sun.rt.jvmCapabilities
// starts with 1 if the JVM allows attaching. An entry has a head of 20 bytes, which ends with the
// offset of its value, and then its name.
std::optional<bool> attachable_by_counters(const JvmProcess& jvm, const std::string& maps) {
  constexpr std::size_t kHeadSize = 20;
  std::istringstream lines(maps);
  for (std::string line; std::getline(lines, line);) {
    if (line.find("/hsperfdata_") == std::string::npos ||
        !line.ends_with('/' + std::to_string(jvm.own_pid)))
      continue;
    const std::string counters = file_of(jvm, line.substr(line.find('/')));
    const std::size_t name = counters.find("sun.rt.jvmCapabilities");
    if (name == std::string::npos || name < kHeadSize) break;
    std::uint32_t offset = 0;
    std::memcpy(&offset, &counters[name - sizeof offset], sizeof offset);
    if (const std::size_t value = name - kHeadSize + offset; value < counters.size())
      return counters[value] == '1';
  }
  return std::nullopt;
}

// Searches the command line, the environment and the files that they name for options. Their order
// is not considered, so a flag that is later taken back still counts.
bool options_disable_attaching(const JvmProcess& jvm) {
  constexpr std::size_t kMaxFiles = 64;
  std::string text = text_of_file(proc_of(jvm.pid) / "cmdline");
  std::istringstream variables(text_of_file(proc_of(jvm.pid) / "environ"));
  for (std::string variable; std::getline(variables, variable, '\0');) {
    for (const std::string_view name :
         {"JAVA_TOOL_OPTIONS=", "JDK_JAVA_OPTIONS=", "_JAVA_OPTIONS="}) {
      if (variable.starts_with(name)) text += ' ' + variable.substr(name.size());
    }
  }
  std::vector<std::string> words = words_of(text);
  std::size_t files = 0;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string word = words[i];
    if (word.ends_with("+DisableAttachMechanism")) return true;
    for (const std::string_view start : {"@", "-XX:Flags=", "-XX:VMOptionsFile="}) {
      if (word.starts_with(start) && ++files <= kMaxFiles)
        std::ranges::move(words_of(file_of(jvm, word.substr(start.size()))),
                          std::back_inserter(words));
    }
  }
  return false;
}

std::string obstacle_to_signal_of(const JvmProcess& jvm, const std::string& status,
                                  const std::string& maps) {
  const std::optional<bool> attachable = attachable_by_counters(jvm, maps);
  if (attachable ? !*attachable : options_disable_attaching(jvm))
    return "it has attaching turned off by -XX:+DisableAttachMechanism";
  if (!attachable && maps.find("/libjli.so") == std::string::npos) {
    return "whether it allows attaching cannot be told from outside; start it with "
           "-XX:+StartAttachListener";
  }
  const std::vector<std::string> caught = values_of(status, "SigCgt");
  if (caught.empty() || (std::stoull(caught[0], nullptr, 16) >> (SIGQUIT - 1) & 1) == 0)
    return "it does not handle SIGQUIT; it may still be starting";
  return {};
}

}  // namespace

jfr::Error JvmProcess::error(const std::string& cause) const {
  return {jfr::ErrorCode::io, fmt::format("process {}: {}", pid, cause)};
}

jfr::Result<JvmProcess> JvmProcess::find(pid_t pid) {
  JvmProcess jvm{.pid = pid};
  if (!jvm.is_alive()) return jvm.error("there is no such process");
  const std::string status = text_of_file(proc_of(pid) / "status");
  const auto number = [&](const char* key, std::size_t position) {
    const std::vector<std::string> values = values_of(status, key);
    return values.empty() ? 0 : std::stoll(values[std::min(position, values.size() - 1)]);
  };
  jvm.pid = static_cast<pid_t>(number("Tgid", 0));  // the user may have given the id of a thread
  jvm.own_pid = static_cast<pid_t>(number("NStgid", SIZE_MAX));
  if (jvm.own_pid == 0) jvm.own_pid = jvm.pid;
  jvm.user = static_cast<uid_t>(number("Uid", 1));
  jvm.group = static_cast<gid_t>(number("Gid", 1));
  if (::geteuid() != 0 && ::geteuid() != jvm.user)
    return jvm.error(
        fmt::format("it belongs to user {}; run this as that user or as root", jvm.user));

  const std::string maps = text_of_file(proc_of(jvm.pid) / "maps");
  if (maps.empty())
    return jvm.error("its memory map cannot be read; in a container, root needs CAP_SYS_PTRACE");
  if (maps.find("/libjvm.so") == std::string::npos)
    return jvm.error(
        "it is not a JVM; start a native program with `jfrdump record -o OUT -- COMMAND`");
  if (maps.find("/libj9vm") != std::string::npos)
    return jvm.error("it is OpenJ9, and only HotSpot can be attached to");
  const fs::path tmp = proc_of(jvm.pid) / "root/tmp";
  jvm.tmp = base::File(::open(tmp.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (!jvm.tmp) return base::io_error(tmp, "open");
  jvm.obstacle_to_signal = obstacle_to_signal_of(jvm, status, maps);
  return jvm;
}

bool JvmProcess::is_alive() const {
  const std::vector<std::string> state = values_of(text_of_file(proc_of(pid) / "status"), "State");
  return !state.empty() && state[0] != "Z" && state[0] != "X";
}

fs::path JvmProcess::temporary_folder() const {
  return "/proc/self/fd/" + std::to_string(tmp.descriptor());
}

AsUserOf::AsUserOf(const JvmProcess& jvm) : user_(::geteuid()), group_(::getegid()) {
  if (user_ == 0 && (::setegid(jvm.group) != 0 || ::seteuid(jvm.user) != 0))
    status_ = base::io_error("process " + std::to_string(jvm.pid), "become its user");
}

AsUserOf::~AsUserOf() {
  // The saved ids are still ours, so this does not fail.
  if (::seteuid(user_) == 0) std::ignore = ::setegid(group_);
}

}  // namespace jfrdump::record
