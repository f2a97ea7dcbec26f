#pragma once

#include <optional>
#include <string>

namespace test {

struct Jdk {
  int version = 0;
  std::string home;

  /// One of its programs, quoted for the shell.
  std::string tool(const std::string& name) const;
};

/// Looks in the homes that JFR_TEST_JDKS lists, with colons between them; without that, among the
/// system's.
std::optional<Jdk> find_jdk(int version);

}  // namespace test
