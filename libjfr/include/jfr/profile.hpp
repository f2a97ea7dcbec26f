// Adds up a recording's samples by stack, and gives them as data, a table, a flame graph, collapsed
// stacks or pprof. Link with `jfr-read`.
//
// Each function makes one pass, keeps only the distinct stacks in memory, and reports damage in
// Recording::status(). If no sample matches, it writes nothing and fails with
// ErrorCode::unsupported and a message that says what the recording holds. Calls on different
// recordings are thread-safe.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <jfr/reader.hpp>
#include <jfr/result.hpp>

namespace jfr {

enum class ProfileKind : std::uint8_t {
  cpu,
  wall,
  request,
  alloc,
  lock,
  exception,
  io,
  leak,
  malloc,
  other,  ///< Any other events with a stack, which Filter::events selects.
};
/// `count` is for a weight that is a plain number.
enum class ProfileUnit : std::uint8_t { samples, nanoseconds, bytes, count };

struct ProfileOptions {
  /// By default the first kind from `cpu` to `lock` that has samples. The others come after those
  /// if the filter selects types, or if a field is named. No other filter changes the kind.
  std::optional<ProfileKind> kind = std::nullopt;
  /// An event that lasts into the filter's time counts with its part inside.
  Filter filter = {};
  /// A numeric field to add up, in place of the events' natural weight.
  std::string weight = {};
  /// A field whose value becomes the innermost frame. "auto" means the allocated class or the lock,
  /// and "none" means no such frame. The default is "auto" in a flame graph, and otherwise "none".
  std::string leaf = {};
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
  /// The kind's name. For ProfileKind::other, it is the name of the event that was sampled.
  std::string name = {};
  /// What else a reader must know to trust the numbers, such as what was left out or assumed.
  std::vector<std::string> notes = {};
};

/// Describes the totals in one line of text.
JFR_API std::string describe_profile(const ProfileTotals& totals);

/// Every list is sorted and has no repeats.
struct Profile {
  struct Frame {
    std::string name;  ///< "demo.App.run", a leaf's value, or a mark such as "[truncated]".
    std::string parameters = {};  ///< "(int, String)"; empty for all but Java methods.
    std::int64_t line = 0;        ///< 0 if unknown.
  };
  /// The events that have the same stack and the same name of thread.
  struct Sample {
    std::uint32_t stack = 0;   ///< A position in `stacks`.
    std::uint32_t thread = 0;  ///< A position in `threads`.
    std::uint64_t samples = 0;
    std::uint64_t weight = 0;
  };

  ProfileTotals totals;
  TimeSpan span = {};                    ///< The recording's time, within the filter's.
  std::chrono::nanoseconds period = {};  ///< The sampling period; 0 if it is not known.
  std::vector<Frame> frames = {};
  /// Positions in `frames`, outermost first.
  std::vector<std::vector<std::uint32_t>> stacks = {};
  std::vector<std::string> threads = {};
  std::vector<Sample> samples = {};
};

JFR_API Result<Profile> read_profile(Recording& recording, const ProfileOptions& options = {});

struct TopOptions {
  enum class By : std::uint8_t { method, class_name, line, thread, user_data };

  By by = By::method;
  /// Sorts by total weight, which includes callees, instead of by self weight.
  bool sort_by_total = false;
  std::size_t rows = SIZE_MAX;
  bool json = false;
  /// If this is not empty, there is a row for each value of the field, and `by` is ignored.
  std::string field = {};
  /// The table is fitted to that many columns, by shortening names. 0 means any width.
  std::size_t width = 0;
};

JFR_API Result<ProfileTotals> print_top(Recording& recording, const ProfileOptions& profile,
                                        const TopOptions& options, const Output& output);

struct ProfileChange {
  ProfileTotals totals;
  ProfileTotals base;
  /// The row whose share grew most, whether it is printed or not. It is empty if none grew.
  std::string row = {};
  double points = 0;  ///< That growth, in percentage points.
};

/// Prints the rows whose share has changed most since `base`. The share is that of the self weight,
/// or with TopOptions::sort_by_total that of the total weight.
JFR_API Result<ProfileChange> print_top_change(Recording& recording, Recording& base,
                                               const ProfileOptions& profile,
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
