#include "support/shell.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace test {

Scratch::Scratch() {
  std::string pattern = std::filesystem::temp_directory_path() / "libjfr-test-XXXXXX";
  if (::mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot create " + pattern);
  folder_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Scratch::write(const std::string& name, std::string_view contents) const {
  std::filesystem::create_directories((folder_ / name).parent_path());
  std::ofstream(folder_ / name, std::ios::binary) << contents;
  return path(name);
}

Outcome Scratch::run(const std::string& command) const {
  std::string script = "set -o pipefail; export LC_ALL=C.UTF-8 PATH=";
  // A build without the tools, as for another processor, borrows another's.
  const std::string borrowed = environment("JFR_TOOLS_BUILD");
  for (const char* folder : {"tools/jfrdump", "tools/jfr2json", "tools/jfrgen", "docs/examples"}) {
    script += shell_word((borrowed.empty() ? JFR_BUILD_DIR : borrowed) + "/" + folder) + ":";
  }
  script +=
      "$PATH; cd " + shell_word(folder_) + " && exec </dev/null >.stdout 2>.stderr\n" + command;
  std::string shell = "bash";
  std::string flag = "-c";
  const std::array<char*, 4> arguments = {shell.data(), flag.data(), script.data(), nullptr};
  pid_t child = 0;
  int status = 0;
  if (::posix_spawnp(&child, "bash", nullptr, nullptr, arguments.data(), environ) != 0 ||
      ::waitpid(child, &status, 0) != child) {
    throw std::runtime_error("cannot run bash");
  }
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          read_file(path(".stdout")), read_file(path(".stderr"))};
}

std::string shell_word(const std::string& word) {
  std::string result = "'";
  for (const char c : word) result += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return result + "'";
}

std::string read_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

std::string source_path(const std::string& relative) { return JFR_SOURCE_DIR "/" + relative; }

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace test
