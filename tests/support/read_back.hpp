// Reads a recording through other programs: the JDK's jfr, or our tools. Each call throws if the
// program fails.
#pragma once

#include <nlohmann/json.hpp>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "support/jdks.hpp"
#include "support/shell.hpp"

namespace test {

using Json = nlohmann::json;
using Counts = std::map<std::string, std::int64_t>;

/// The standard output of a command that succeeds.
std::string output_of(const Scratch& scratch, const std::string& command);

/// The values of each event of that type, from `jfr print --json`.
std::vector<Json> jdk_events(const Scratch& scratch, const Jdk& jdk, const std::string& file,
                             const std::string& type, int stack_depth = 64);
/// The same from jfr2json.
std::vector<Json> our_events(const Scratch& scratch, const std::string& file,
                             const std::string& type);

/// By type, from the `summary` of `program`: "jfrdump", or a JDK's jfr.
Counts count_by_type(const Scratch& scratch, const std::string& program, const std::string& file);

/// The names of an event's methods, innermost first, from either program.
std::vector<std::string> methods_of(const Json& event);
/// Of the events whose innermost method is one of the two, the first one's share in percent.
double share_of(const std::vector<Json>& events, const std::string& first,
                const std::string& second);
std::int64_t sum_of(const std::vector<Json>& events, const std::string& field);

}  // namespace test
