// Runs the Java programs of this folder under the agent.
#pragma once

#include <string>
#include <vector>

#include "support/checks.hpp"
#include "support/read_back.hpp"

namespace test {

inline constexpr const char* kAgent = JFR_BUILD_DIR "/tools/agent/libjfr-agent.so";
inline constexpr const char* kContextJar = JFR_BUILD_DIR "/java/libjfr-context.jar";

/// Its parameter is the JDK's version.
class OnJvm : public testing::TestWithParam<int> {
 protected:
  void SetUp() override;

  /// The agent's option; it records into r.jfr.
  static std::string agent(const std::string& options);
  /// The same with the extension, and then probe.c.
  static std::string agent_and_probe(const std::string& options);
  /// The folder of the compiled programs.
  std::string classes() const;
  /// A command that starts the JVM on the compiled programs.
  std::string java(const std::string& arguments) const;

  /// Read with JDK 25's jfr. The file must be valid, without a warning.
  std::vector<Json> events(const std::string& type, int stack_depth = 64,
                           const std::string& file = "r.jfr") const;

  Scratch scratch;
  Jdk jdk;
  Jdk reader;
};

/// Whether this user may sample with perf events. A POSIX timer gives at most one sample in a tick.
bool perf_is_permitted();

inline auto all_jdks() { return testing::Values(8, 11, 17, 21, 25); }

/// It throws unless there is just one.
Json with_user_data(const std::vector<Json>& events, std::int64_t user_data);
/// "NAME exact", "NAME biased" or "NAME failed" of its thread, with "virtual" and "truncated" if
/// so.
std::string kind_of(const Json& event);

}  // namespace test
