// Adds up the values of one column in one group.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "query/query.hpp"
#include "query/value.hpp"

namespace jfr::detail::query {

/// What an accumulator keeps. Columns with the same Keep and the same field share an accumulator.
enum class Keep : std::uint8_t {
  count,
  total,
  min,
  max,
  first,
  last,
  known,
  ends,
  numbers,
  distinct
};

Keep keep_for(Function function);
/// Whether the value that is kept depends on the events' end times.
constexpr bool goes_by_time(Keep keep) { return keep >= Keep::first && keep <= Keep::ends; }
/// Whether the function takes only numbers.
bool is_arithmetic(Function function);

/// The bytes that a table has taken, and whether it was given numbers that cannot be added up.
struct Tally {
  /// False for a slice's tables, since the ValueNamer counts a slice's objects.
  bool counts_objects = true;
  bool mixed_units = false;
  std::uint64_t bytes = 0;
  /// The number of the producer's run to which the slice being merged belongs.
  std::int64_t run = 0;

  void add_object(const Value& value) {
    if (!counts_objects || !value.object || value.object->counted) return;
    value.object->counted = true;
    bytes += value.object->bytes();
  }
};

/// Every call on one accumulator must give the same Keep.
class Accumulator {
 public:
  Accumulator();
  Accumulator(const Accumulator&) = delete;
  Accumulator& operator=(const Accumulator&) = delete;
  Accumulator(Accumulator&& other) noexcept;
  Accumulator& operator=(Accumulator&& other) noexcept;
  ~Accumulator();

  void count_events(std::size_t count) { count_ += count; }
  /// `time` is the end of the value's event. It decides which value is first or last.
  void add(Keep keep, const Value& value, std::int64_t time, Tally& tally);
  /// Takes over the values of events that came later in the file.
  void merge(Keep keep, Accumulator&& later, Tally& tally);
  /// This may reorder the numbers that are kept.
  Value result(const Column& column);

 private:
  struct Kept;

  Kept& kept(Tally& tally);
  bool agrees_in_unit(const Value& value, Tally& tally);
  void choose(Keep keep, const Value& value, std::int64_t time, Tally& tally);
  void add_end(const Value& value, std::int64_t time, bool is_first, Tally& tally);
  void add_distinct(const Value& value, Tally& tally);
  void merge_ends(const Accumulator& later, Tally& tally);
  Value number_like_mine(long double number) const;
  Value percentile(const Column& column);
  Value change() const;
  Value list_of_values() const;

  long double total_ = 0;
  std::uint64_t count_ = 0;
  std::int64_t time_ = 0;
  // The value that was chosen so far, or else the first one, which gives the kind and the unit.
  Value value_;
  std::unique_ptr<Kept> kept_;
};

}  // namespace jfr::detail::query
