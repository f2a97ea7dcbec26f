// Runs a command under the agent or the preload library, and passes on signals and its exit status.
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "cli/messages.hpp"
#include "record.hpp"
#include "surroundings.hpp"

namespace jfrdump::record {
namespace {

namespace fs = std::filesystem;

// A link in the folder has a path that needs no quoting, which LD_PRELOAD could not give.
jfr::Result<std::string> link_to_library(const std::string& name, const fs::path& folder) {
  const jfr::Result<fs::path> library = find_library(name);
  if (!library) return library.error();
  const fs::path link = folder / (name + ".so");
  fs::create_symlink(*library, link);
  return link.string();
}

// NOLINTBEGIN(concurrency-mt-unsafe): this program has no other thread yet

// tools/preload/preload.cpp describes these variables.
jfr::Status prepare_preloading(const fs::path& folder, const std::string& options) {
  const jfr::Result<std::string> preload = link_to_library("preload", folder);
  if (!preload) return preload.error();
  const char* const others = std::getenv("LD_PRELOAD");
  // A sanitizer's library insists on being the first.
  ::setenv("LD_PRELOAD", (others == nullptr ? *preload : others + (':' + *preload)).c_str(), 1);
  ::setenv("LIBJFR_FOLDER", folder.c_str(), 1);
  ::setenv("LIBJFR_OPTIONS", options.c_str(), 1);
  return {};
}

// NOLINTEND(concurrency-mt-unsafe)

// Returns 0, or the error's number.
int spawn(std::vector<std::string>& command, const HeldSignals& signals, pid_t& child) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& argument : command) arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  sigset_t ignored_by_us;
  ::sigemptyset(&ignored_by_us);
  for (const int signal : {SIGPIPE, SIGXFSZ}) ::sigaddset(&ignored_by_us, signal);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigmask(&attributes, &signals.earlier_mask());
  ::posix_spawnattr_setsigdefault(&attributes, &ignored_by_us);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  const int failure =
      ::posix_spawnp(&child, arguments[0], nullptr, &attributes, arguments.data(), environ);
  ::posix_spawnattr_destroy(&attributes);
  return failure;
}

int wait_for_command(pid_t child, const HeldSignals& signals, const fs::path& log) {
  LogRelay relay;
  int status = 0;
  while (::waitpid(child, &status, WNOHANG) == 0) {
    // A signal from the terminal is not passed on, since the command gets it too.
    if (const auto signal = signals.take(std::chrono::milliseconds(200));
        signal && signal->si_signo != SIGCHLD && signal->si_code != SI_KERNEL)
      ::kill(child, signal->si_signo);
    relay.show(text_of_file(log));
  }
  relay.show(text_of_file(log));
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace

jfr::Result<int> record_command(std::vector<std::string> command, const Request& request) {
  const fs::path log = request.folder / "log";
  std::string options = request.options + "log=" + log.string();
  if (request.duration) options += fmt::format(",duration={}ns", request.duration->count());
  // Any other command may start JVMs, so it gets the agent too, if there is one.
  const jfr::Result<std::string> agent = link_to_library("agent", request.folder);
  if (fs::path(command[0]).filename() == "java") {
    if (!agent) return agent.error();
    command.insert(command.begin() + 1, fmt::format("-agentpath:{}=filename={}/java.jfr,{}", *agent,
                                                    request.folder.string(), options));
  } else if (const jfr::Status prepared = prepare_preloading(request.folder, options); !prepared) {
    return prepared.error();
  }

  const HeldSignals signals;
  pid_t child = 0;
  if (const int failure = spawn(command, signals, child); failure != 0) {
    cli::tell(command[0] + ": cannot run: " + std::generic_category().message(failure));
    return failure == ENOENT ? 127 : 126;
  }
  return wait_for_command(child, signals, log);
}

}  // namespace jfrdump::record
