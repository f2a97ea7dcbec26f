// Records a running JVM. The agent, its log and the recording are in a folder under the JVM's own
// /tmp, which it can reach whatever its mounts and its user.
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <array>

#include "attach.hpp"
#include "cli/messages.hpp"
#include "record.hpp"
#include "surroundings.hpp"

namespace jfrdump::record {
namespace {

namespace base = jfr::detail::base;
namespace fs = std::filesystem;
using std::chrono::seconds;

// If this program is killed, the agent ends the recording by itself this long after its duration.
constexpr seconds kSpareTime(10);

jfr::Status copy_contents(const base::File& from, const base::File& to, const std::string& name) {
  std::array<std::uint8_t, 65536> part{};
  for (ssize_t size = 0; (size = ::read(from.descriptor(), part.data(), part.size())) != 0;) {
    if (size < 0 ||
        !base::write_all(to.descriptor(), {part.data(), static_cast<std::size_t>(size)}))
      return base::io_error(name, "copy");
  }
  return {};
}

// One recording of a running JVM, with its folder in the JVM's /tmp. All members but the
// constructor are called as the JVM's user.
class Visit {
 public:
  Visit(const JvmProcess& jvm, const fs::path& agent)
      : jvm_(jvm),
        name_(".libjfr-record-" + std::to_string(jvm.own_pid)),
        agent_(::open(agent.c_str(), O_RDONLY | O_CLOEXEC)) {
    struct stat ours{};
    struct stat theirs{};
    ::fstat(agent_.descriptor(), &ours);
    // A JVM never unloads an agent. It reuses a loaded one of the same name, so the name identifies
    // the build.
    agent_name_ = fmt::format("libjfr-agent-{:x}-{:x}.so", ours.st_size, ours.st_mtime);
    const std::string in_their_root = fmt::format("/proc/{}/root{}", jvm.pid, agent.string());
    if (::stat(in_their_root.c_str(), &theirs) == 0 && theirs.st_ino == ours.st_ino &&
        theirs.st_dev == ours.st_dev)
      visible_agent_ = agent;
  }

  jfr::Status start(const Request& request) {
    if (jfr::Status made = make_folder(); !made) return made;
    // An earlier `record` was killed, and its recording may still be running.
    const bool was_left = static_cast<bool>(open("log", O_RDONLY));
    if (jfr::Status placed = place_agent(); !placed) return placed;
    if (was_left) static_cast<void>(load_agent(jvm_, library_, "stop"));
    for (const char* name : {"log", "recording.jfr"}) ::unlinkat(folder_.descriptor(), name, 0);
    open("log", O_WRONLY | O_CREAT);
    std::string options =
        fmt::format("{0}filename=/tmp/{1}/recording.jfr,log=/tmp/{1}/log", request.options, name_);
    if (request.duration)
      options += fmt::format(",duration={}ns", (*request.duration + kSpareTime).count());
    return command(options, "the agent did not start");
  }

  jfr::Status stop() { return command("stop", "the agent had trouble with the recording"); }

  void show_log() {
    if (const base::File log = open("log", O_RDONLY))
      log_.show(text_of_file("/proc/self/fd/" + std::to_string(log.descriptor())));
  }

  base::File open_recording() const { return open("recording.jfr", O_RDONLY); }

  void clean_up() const {
    std::error_code ignored;
    if (folder_) fs::remove_all(jvm_.temporary_folder() / name_, ignored);
  }

 private:
  // The JVM's user controls the folder, so this opens nothing but a regular file in it.
  base::File open(const std::string& name, int flags) const {
    base::File file(::openat(folder_.descriptor(), name.c_str(),
                             flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0700));
    if (struct stat found{};
        file && (::fstat(file.descriptor(), &found) != 0 || !S_ISREG(found.st_mode)))
      file.close();
    return file;
  }

  jfr::Status make_folder() {
    ::mkdirat(jvm_.tmp.descriptor(), name_.c_str(), 0700);
    base::File folder(::openat(jvm_.tmp.descriptor(), name_.c_str(),
                               O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    if (!folder) return jvm_.error(base::io_error("its /tmp/" + name_, "make").message);
    // The JVM is going to load a library from there.
    if (struct stat found{}; ::fstat(folder.descriptor(), &found) != 0 ||
                             found.st_uid != jvm_.user ||
                             (found.st_mode & (S_IWGRP | S_IWOTH)) != 0)
      return jvm_.error("another user can write its /tmp/" + name_ + "; remove that folder");
    if (::flock(folder.descriptor(), LOCK_EX | LOCK_NB) != 0)
      return jvm_.error("another jfrdump is recording it");
    folder_ = std::move(folder);
    return {};
  }

  // A copy is preferred, since the JVM may be using the original for a recording of its own.
  jfr::Status place_agent() {
    if (struct statvfs mount{};
        ::fstatvfs(folder_.descriptor(), &mount) == 0 && (mount.f_flag & ST_NOEXEC) != 0) {
      library_ = visible_agent_;
      if (!library_.empty()) return {};
      return jvm_.error("its /tmp is mounted noexec, and it cannot see libjfr-agent.so either");
    }
    library_ = fmt::format("/tmp/{}/{}", name_, agent_name_);
    // The JVM may have the file mapped, so it must not be written again.
    ::unlinkat(folder_.descriptor(), agent_name_.c_str(), 0);
    return copy_contents(agent_, open(agent_name_, O_WRONLY | O_CREAT | O_EXCL), library_);
  }

  jfr::Status command(const std::string& options, const char* failure) {
    const jfr::Result<bool> accepted = load_agent(jvm_, library_, options);
    show_log();
    if (!accepted) return accepted.error();
    if (*accepted) return {};
    return jvm_.error(std::string(failure) +
                      (log_.has_shown_any() ? "" : "; it says why on the JVM's standard error"));
  }

  const JvmProcess& jvm_;
  std::string name_;
  base::File agent_;
  std::string agent_name_;
  std::string visible_agent_;
  base::File folder_;
  std::string library_;
  LogRelay log_;
};

void wait_for_the_end(const JvmProcess& jvm, const Request& request, const HeldSignals& signals,
                      Visit& visit) {
  const auto whole = [](std::chrono::nanoseconds time) {
    return std::chrono::duration_cast<seconds>(time).count();
  };
  cli::tell(fmt::format("recording process {}; Ctrl-C stops{}", jvm.pid,
                        request.duration ? " early" : ""));
  const auto start = std::chrono::steady_clock::now();
  for (;;) {
    const std::chrono::nanoseconds passed = std::chrono::steady_clock::now() - start;
    const auto left = request.duration.value_or(std::chrono::nanoseconds::max()) - passed;
    visit.show_log();
    struct stat recording{};
    ::fstat(visit.open_recording().descriptor(), &recording);
    cli::show_status(
        fmt::format("{} s{}, {} kB", whole(passed),
                    request.duration ? fmt::format(" of {}", whole(*request.duration)) : "",
                    recording.st_size / 1000));
    if (left.count() <= 0 || !jvm.is_alive()) return;
    // A shell that execs this program leaves it its children, and their end is no reason to stop.
    if (const auto signal =
            signals.take(std::min<std::chrono::nanoseconds>(left, std::chrono::milliseconds(200)));
        signal && signal->si_signo != SIGCHLD)
      return;
  }
}

}  // namespace

jfr::Status record_running_jvm(pid_t pid, const Request& request) {
  const jfr::Result<JvmProcess> jvm = JvmProcess::find(pid);
  if (!jvm) return jvm.error();
  const jfr::Result<fs::path> agent = find_library("agent");
  if (!agent) return agent.error();
  const fs::path path = request.folder / fmt::format("process-{}.jfr", jvm->pid);
  const base::File copy(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
  Visit visit(*jvm, *agent);

  const HeldSignals signals;
  const AsUserOf as_user(*jvm);
  if (!as_user.status()) return as_user.status();
  jfr::Status status = visit.start(request);
  if (status) {
    wait_for_the_end(*jvm, request, signals, visit);
    // What was flushed is worth having, even if the end of the recording fails.
    if (const jfr::Status stopped = jvm->is_alive() ? visit.stop() : jvm->error("it has ended");
        !stopped)
      cli::tell(stopped.error().message);
    visit.show_log();
    status = copy_contents(visit.open_recording(), copy, "the recording");
  }
  visit.clean_up();
  return status;
}

}  // namespace jfrdump::record
