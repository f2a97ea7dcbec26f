#pragma once

#include <optional>
#include <string>

namespace test {

struct Jdk {
  int version = 0;
  std::string home;

  /// One of its programs, quoted for the shell.
  std::string tool(const std::string& name) const;
  /// Its jfr tool, with the JVM flags that make a short run cheapest.
  std::string jfr() const;
};

/// Looks in the homes that JFR_TEST_JDKS lists, with colons between them; without that, among the
/// system's.
std::optional<Jdk> find_jdk(int version);

}  // namespace test
