// What top, flame and convert share.
#pragma once

#include <algorithm>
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
  jfr::ProfileOptions rest;

  /// Adds FILE..., --profile, --weight, --leaf, --limit and the filters.
  void add_to(std::vector<cli::Option>& options) {
    options.push_back(cli::files_argument(source));
    options.push_back({"--profile",
                       cli::Option::Choice{&kind,
                                           {"cpu", "wall", "request", "alloc", "lock", "exception",
                                            "io", "leak", "malloc"}},
                       "Which samples (default: the first from cpu to lock that there are, or "
                       "those of --events)"});
    options.push_back({"--weight", &rest.weight,
                       "Adds up this field in place of the events' natural weight", "FIELD"});
    options.push_back(
        {"--leaf", &rest.leaf,
         "Adds the field's value as the innermost frame; auto is the allocated class or the lock "
         "(default: auto in a flame graph, else none)",
         "FIELD"});
    options.push_back(cli::limit_option(source));
    cli::add_filters(options, rest.filter);
  }

  jfr::ProfileOptions options() const {
    jfr::ProfileOptions all = rest;
    if (kind) all.kind = static_cast<jfr::ProfileKind>(*kind);
    return all;
  }
};

/// Like cli::with_recording(), but it also opens `base_path`. If that is empty, the base is null.
inline int with_base(const cli::Source& source, const std::string& base_path,
                     const std::function<jfr::Status(jfr::Recording&, jfr::Recording* base)>& job) {
  if (base_path.empty())
    return cli::with_recording(source,
                               [&](jfr::Recording& recording) { return job(recording, nullptr); });
  if (base_path == "-" && std::ranges::count(source.paths, "-") > 0)
    return cli::finish(cli::usage_error("only one of BASE and FILE can be standard input"));
  jfr::Result<jfr::Recording> base = cli::open_recording({base_path, source.limits});
  if (!base) return cli::finish(base.error());
  const int exit_code = cli::with_recording(
      source, [&](jfr::Recording& recording) { return job(recording, &*base); });
  return std::max(exit_code, cli::report_problems(*base, {base_path}));
}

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
