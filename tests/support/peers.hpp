// Other people's readers as judges. Each call starts one JVM, however many files it is given.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "support/jdks.hpp"

namespace test {

/// What a reader made of a file. Its sums wrap, and do not depend on the order of the events.
struct Reading {
  struct Tally {
    std::uint64_t count = 0;
    /// Of hashes. The JDK's cover every value but times, down through the constants;
    /// Mission Control's cover the thread's name and the frames.
    std::uint64_t values = 0;
    std::uint64_t nanos = 0;  ///< Of times and durations.
  };

  std::map<std::string, Tally> types;
  std::string error;          ///< What it threw; empty if it read to the end.
  std::string printer_error;  ///< What the JDK threw when it printed the first events of a type.

  std::uint64_t events() const;
  /// Makes it the reading of both files.
  void add(const Reading& other);
};

/// With RecordingFile, of JDK 11 or later. The files are uncompressed, and named by full paths.
std::vector<Reading> read_with_jdk(const Jdk& jdk, const std::vector<std::string>& files);

/// Whether JMC_CLASSPATH names Mission Control's parser.
bool has_jmc();
/// With that parser, on a JDK 17 or later.
std::vector<Reading> read_with_jmc(const Jdk& jdk, const std::vector<std::string>& files);

/// Where `actual` has an error, or other events than `expected`; empty if nowhere. Each event's
/// times may be off by `slack_nanos` on average.
std::string difference(const Reading& expected, const Reading& actual, std::uint64_t slack_nanos);

}  // namespace test
