// Prints a recording's samples as a table, a flame graph, collapsed stacks or pprof. Link with
// `jfr-read`.
//
// Each function makes one pass, keeps only the distinct stacks in memory, and reports damage in
// Recording::status(). If no sample matches, it writes nothing and fails with
// ErrorCode::unsupported and a message that says what the recording holds. Calls on different
// recordings are thread-safe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <jfr/reader.hpp>
#include <jfr/result.hpp>

namespace jfr {

enum class ProfileKind : std::uint8_t { cpu, wall, request, alloc, lock };
enum class ProfileUnit : std::uint8_t { samples, nanoseconds, bytes };

struct ProfileOptions {
  /// By default the first kind that has samples.
  std::optional<ProfileKind> kind = std::nullopt;
  Filter filter = {};
};

/// What went into a profile.
struct ProfileTotals {
  ProfileKind kind = ProfileKind::cpu;
  ProfileUnit unit = ProfileUnit::samples;  ///< The unit of `weight`.
  std::vector<std::string> events = {};     ///< The types that were added up.
  std::vector<std::string> left_out = {};   ///< Types that measure the same thing another way.
  std::uint64_t samples = 0;
  std::uint64_t weight = 0;
  /// Failed, biased and truncated samples are also counted in `samples`.
  std::uint64_t failed = 0;
  std::uint64_t biased = 0;
  std::uint64_t truncated = 0;
  std::uint64_t lost = 0;         ///< Samples that the producer says it dropped.
  std::uint64_t lost_events = 0;  ///< Dropped events of unknown type, which may include samples.
};

/// Describes the totals in one line of text.
JFR_API std::string describe_profile(const ProfileTotals& totals);

struct TopOptions {
  enum class By : std::uint8_t { method, class_name, line, thread, user_data };

  By by = By::method;
  /// Sorts by total weight, which includes callees, instead of by self weight.
  bool sort_by_total = false;
  std::size_t rows = SIZE_MAX;
  bool json = false;
};

JFR_API Result<ProfileTotals> print_top(Recording& recording, const ProfileOptions& profile,
                                        const TopOptions& options, const Output& output);

/// Writes a self-contained HTML page. If `base` is not null, the page shows the change from that
/// recording.
JFR_API Result<ProfileTotals> print_flame_graph(Recording& recording, Recording* base,
                                                const ProfileOptions& profile,
                                                const Output& output);

/// Writes a line for each stack: its frames from the outermost, separated by ";", and its weight.
JFR_API Result<ProfileTotals> print_collapsed(Recording& recording, const ProfileOptions& profile,
                                              const Output& output);

/// Writes pprof's profile.proto, compressed with gzip as that format requires.
JFR_API Result<ProfileTotals> write_pprof(Recording& recording, const ProfileOptions& profile,
                                          const Output& output);

}  // namespace jfr
