// Writes the jfrdump commands that findings suggest.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <jfr/reader.hpp>

#include "report/scope.hpp"

namespace jfr::detail::report {

/// The words of a command, before they are quoted.
using Words = std::vector<std::string>;

struct Suggestion {
  enum class Events : std::uint8_t {
    of_finding,  ///< Those that pass the report's filters, in the finding's times.
    of_report,   ///< Those that pass the report's filters.
    all,
  };

  /// The command and its own options, such as {"top", "--profile", "lock"}.
  Words words;
  Events events = Events::of_finding;
};

/// A line for a shell. The times are those of the finding.
std::string command_line(const Suggestion& suggestion, const Scope& scope, const RunScope& run,
                         std::int64_t from, std::int64_t to);

}  // namespace jfr::detail::report
