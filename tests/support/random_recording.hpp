#pragma once

#include <cstdint>
#include <string>

#include <jfr/model.hpp>

namespace test {

/// Random types and random events of them, over several chunks.
struct RandomRecording {
  /// `for_the_jdk` leaves out what no JDK can print: arrays of references, and of floats that are
  /// not finite.
  RandomRecording(std::uint64_t seed, bool for_the_jdk);

  jfr::Schema schema;
  std::string bytes;
  /// The "events" array that `jfr print --json` must give, built from the values that the writer
  /// got.
  std::string expected_json;
};

/// Where two JSON texts differ in value; empty if they do not. `document` is the JDK's.
std::string json_difference(const std::string& expected_events, const std::string& document);

}  // namespace test
