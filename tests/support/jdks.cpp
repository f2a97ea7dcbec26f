#include "support/jdks.hpp"

#include <filesystem>
#include <map>
#include <sstream>
#include <vector>

#include "support/shell.hpp"

namespace test {
namespace {

std::vector<std::string> homes() {
  std::vector<std::string> found;
  std::istringstream listed(environment("JFR_TEST_JDKS"));
  for (std::string home; std::getline(listed, home, ':');) found.push_back(home);
  if (!found.empty()) return found;
  found.push_back(environment("JAVA_HOME"));
  std::error_code none;
  for (const auto& entry : std::filesystem::directory_iterator("/usr/lib/jvm", none))
    found.push_back(entry.path());
  return found;
}

// 0 if it is not a JDK with a jfr tool. Not every build has a "release" file, so this asks it.
int version_of(const std::string& home) {
  if (home.empty() || !std::filesystem::exists(home + "/bin/jfr")) return 0;
  const std::string banner = Scratch().run(shell_word(home + "/bin/java") + " -version").err;
  const std::string key = "version \"";
  const std::size_t at = banner.find(key);
  if (at == std::string::npos) return 0;
  const std::string version = banner.substr(at + key.size());
  return std::stoi(version.starts_with("1.") ? version.substr(2) : version);
}

}  // namespace

std::string Jdk::tool(const std::string& name) const { return shell_word(home + "/bin/" + name); }

std::string Jdk::jfr() const {
  return tool("jfr") + " -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -J-XX:-UsePerfData";
}

std::optional<Jdk> find_jdk(int version) {
  static const std::map<int, std::string> found = [] {
    std::map<int, std::string> by_version;
    for (const std::string& home : homes()) by_version.emplace(version_of(home), home);
    return by_version;
  }();
  const auto jdk = found.find(version);
  return jdk == found.end() ? std::nullopt : std::optional(Jdk{version, jdk->second});
}

}  // namespace test
