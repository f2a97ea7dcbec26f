// Says what a table is to hold: which events, grouped by what, with which columns and in which
// order. The views, `view --by` and the gates of `validate` are all queries.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <jfr/result.hpp>

namespace jfr::detail::query {

// A field is a path as users type it, or one of these, which only our own queries can name.
/// The event's type, by its label.
inline constexpr std::string_view kTypeField = "@type";
/// The class of the innermost frame.
inline constexpr std::string_view kTopClassField = "@topClass";
/// The innermost frame that is not a constructor. For an exception, that is where it was made.
inline constexpr std::string_view kCreatorField = "@creator";
/// The innermost frame whose class is not from the bootstrap loader.
inline constexpr std::string_view kLoadedFrameField = "@loadedFrame";
/// Before a path, this gives the key of its constant. It tells apart constants with equal values.
inline constexpr std::string_view kKeyPrefix = "@key.";
/// Before "a|b", this gives the first of those fields that the event's type has.
inline constexpr std::string_view kFirstOfPrefix = "@firstOf.";
/// When the event ended.
inline constexpr std::string_view kEndField = "@end";
/// The number of the producer's run, from 0. It cannot be given to a function, and a query with
/// groups must set Query::per_run to show it.
inline constexpr std::string_view kRunField = "@run";

/// The values from `least` to `most` of a field that is an integer or a time.
struct Range {
  std::string field;
  std::int64_t least = INT64_MIN;
  std::int64_t most = INT64_MAX;
};

/// Events that go into a table.
struct Source {
  /// A pattern of full or simple type names. "jdk.X" also fits the name that JDK 9 and 10 give X.
  std::string events;
  /// `events` is the full name of one type, and no pattern.
  bool exact = false;
  /// The name by which a column can take its values from this source alone.
  std::string alias = {};
  /// If it is not empty, only the events in which this field has the text `wanted` count.
  std::string tested = {};
  std::string wanted = {};
  /// These events only complete the rows of other sources. A filter does not test them, and keeps
  /// the rows in which another source has an event.
  bool completes = false;
  /// If it is not empty, these events count only in chunks that do not declare the type of this
  /// name. They then stand in for it, and their field `given_as` for its field `asked_as`.
  std::string stands_in_for = {};
  std::string asked_as = {};
  std::string given_as = {};
  /// Only the events that have a value in each of these ranges count.
  std::vector<Range> ranges = {};

  bool takes(const std::string& type_name) const;
  /// The field of these events that supplies `field`. It differs only for a stand-in.
  std::string field_for(const std::string& field) const {
    return field == asked_as ? given_as : field;
  }
};

enum class Function : std::uint8_t {
  none,  ///< The field itself. In a table of groups, it must be one of the keys.
  count,
  sum,
  avg,
  min,
  max,
  percentile,  ///< By nearest rank.
  distinct,
  // Users cannot type the rest.
  interpolated,  ///< A percentile that lies between the two nearest values, as in the JDK's views.
  first,         ///< The value of the event that ended first.
  last,
  /// The last value less the first, added up over the producers' runs. For a single instant, it is
  /// "forever".
  change,
  values,  ///< The distinct values, one on each line.
  known,   ///< The last value that is not null.
};

struct Column {
  /// Its key in JSON and CSV.
  std::string name;
  /// Its heading in a table of text. If this is empty, Catalog::describe() fills in both from the
  /// field's label.
  std::string label = name;
  Function function = Function::none;
  /// Empty only for a count of events.
  std::string field = {};
  /// The aliases of the sources that it takes values from; all of them if there is none.
  std::vector<std::string> sources = {};
  /// For a percentile, in millionths: 999,000 for p99.9.
  std::uint32_t rank = 0;
  /// It shows each row's share of the column's total.
  bool share = false;
  /// It only serves to sort the rows.
  bool hidden = false;

  // The rest concerns only tables of text.
  std::string if_missing = "N/A";
  std::size_t lines = 1;         ///< The most lines that a cell may take.
  bool cut_at_start = false;     ///< Text that is too long loses its start and not its end.
  bool in_milliseconds = false;  ///< Timespans have six decimals, so that they line up.
  bool is_text = false;          ///< Its width is flexible. Catalog::describe() sets this.
  bool aligns_left = false;      ///< Catalog::describe() sets this too.
};

struct SortKey {
  enum class Direction : std::uint8_t {
    ascending,
    descending,
    /// Descending for amounts, and ascending for instants and text. Missing values are last.
    natural,
  };

  std::size_t column = 0;
  Direction direction = Direction::natural;
};

/// A query with keys or a function has a row for each group. Any other has one for each event.
struct Query {
  std::vector<Source> sources;
  /// The fields whose values make a group.
  std::vector<std::string> keys = {};
  /// If this is not 0, the keys "startTime" and kEndField are rounded down to a multiple of so many
  /// nanoseconds.
  std::int64_t every = 0;
  std::vector<Column> columns = {};
  /// Ties are broken by the end time for events, and by the order of first appearance for groups.
  std::vector<SortKey> order = {};
  std::size_t max_rows = SIZE_MAX;
  /// Keeps only the groups that have an event among those that ended last. The JVM writes a census,
  /// such as that of the heap, as events with one time.
  bool latest_only = false;
  /// Each run of a producer has groups of its own, because ids and counters start again in each.
  bool per_run = false;
  /// All the events of its sources count, whatever the filter.
  bool ignores_filter = false;

  bool has_groups() const;
};

/// The error for a name, a column or an option that the user has got wrong.
inline Error wrong_usage(std::string message) {
  return {ErrorCode::invalid_argument, std::move(message)};
}

/// Parses a column as users type it: "path", "count", "sum(bytes)" or "p99.9(duration)". With
/// `internal`, it also takes the functions and fields that only our own queries have, and aliases,
/// as in "last(young+old:@type)".
Result<Column> parse_column(std::string_view text, bool internal = false);

/// The word for a function. For a percentile it is the letter before the rank, as in p99.
std::string_view name_of(Function function);

/// Whether the pattern of a Source fits the name of a type.
bool fits(const std::string& pattern, const std::string& type_name);

}  // namespace jfr::detail::query
