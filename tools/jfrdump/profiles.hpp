// What top, flame and convert share.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <jfr/profile.hpp>

#include "cli/messages.hpp"
#include "cli/output.hpp"
#include "cli/reading.hpp"

namespace jfrdump {

struct ProfileArguments {
  cli::Source source;
  std::optional<std::size_t> kind;
  jfr::Filter filter;

  /// Adds FILE, --profile, --limit and the filters.
  void add_to(std::vector<cli::Option>& options) {
    options.push_back(cli::file_argument(source));
    options.push_back({"--profile",
                       cli::Option::Choice{&kind, {"cpu", "wall", "request", "alloc", "lock"}},
                       "Which samples (default: the first of these that there are)"});
    options.push_back(cli::limit_option(source));
    cli::add_filters(options, filter);
  }

  jfr::ProfileOptions options() const {
    return {kind ? std::optional(static_cast<jfr::ProfileKind>(*kind)) : std::nullopt, filter};
  }
};

/// Writes a profile in a format that has no place for its totals, and prints the totals as a
/// message.
inline jfr::Status write_profile(
    const std::vector<std::string>& inputs, const std::string& output, cli::Content content,
    const std::function<jfr::Result<jfr::ProfileTotals>(const jfr::Output&)>& job) {
  jfr::ProfileTotals totals;
  jfr::Status written = cli::write_output(inputs, output, content, [&](const jfr::Output& into) {
    return cli::keep(job(into), totals);
  });
  if (written) cli::tell(jfr::describe_profile(totals));
  return written;
}

}  // namespace jfrdump
