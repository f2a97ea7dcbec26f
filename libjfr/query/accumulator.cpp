#include "query/accumulator.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "print/escape.hpp"
#include "query/value_index.hpp"

namespace jfr::detail::query {
namespace {

// Maps the bits of a number to an integer that sorts as the number does, and back again.
std::int64_t sortable(std::int64_t bits, const Value& like) {
  if (like.kind == Value::Kind::unsigned_integer) return bits ^ INT64_MIN;
  return like.is_real() && bits < 0 ? bits ^ INT64_MAX : bits;
}

}  // namespace

struct Accumulator::Kept {
  std::vector<std::int64_t> numbers;
  ValueIndex distinct{1};
  bool has_missing = false;  // a list of the distinct values shows that one was missing
  // For Keep::ends, the first value of the latest run. Its last value is in value_, and the change
  // in earlier runs is in total_.
  Value first;
  std::int64_t first_time = 0;
  std::int64_t run = 0;
};

Keep keep_for(Function function) {
  // In the order of Function.
  constexpr std::array kKeeps = {Keep::count,    Keep::count, Keep::total,   Keep::total,
                                 Keep::min,      Keep::max,   Keep::numbers, Keep::distinct,
                                 Keep::numbers,  Keep::first, Keep::last,    Keep::ends,
                                 Keep::distinct, Keep::known};
  return kKeeps.at(static_cast<std::size_t>(function));
}

bool is_arithmetic(Function function) {
  return keep_for(function) == Keep::total || keep_for(function) == Keep::numbers;
}

Accumulator::Accumulator() = default;
Accumulator::Accumulator(Accumulator&& other) noexcept = default;
Accumulator& Accumulator::operator=(Accumulator&& other) noexcept = default;
Accumulator::~Accumulator() = default;

Accumulator::Kept& Accumulator::kept(Tally& tally) {
  if (!kept_) {
    kept_ = std::make_unique<Kept>();
    tally.bytes += sizeof(Kept);
  }
  return *kept_;
}

bool Accumulator::agrees_in_unit(const Value& value, Tally& tally) {
  if (count_ == 0) {
    value_ = value;
  } else if (value.measure != value_.measure && !(value.is_instant() && value_.is_instant())) {
    tally.mixed_units = true;
    return false;
  }
  return true;
}

void Accumulator::choose(Keep keep, const Value& value, std::int64_t time, Tally& tally) {
  bool better = count_ == 0;
  if (keep == Keep::min || keep == Keep::max) {
    if (agrees_in_unit(value, tally) && !better)
      better = keep == Keep::min ? compare(value, value_) < 0 : compare(value, value_) > 0;
  } else {
    better |= keep == Keep::first ? time < time_ : time >= time_;
  }
  if (!better) return;
  if (count_ == 0) tally.add_object(value);
  value_ = value;
  time_ = time;
}

void Accumulator::add_end(const Value& value, std::int64_t time, bool is_first, Tally& tally) {
  Kept& ends = kept(tally);
  if (!is_first && time >= ends.first_time) return;
  ends.first = value;
  ends.first_time = time;
}

void Accumulator::add_distinct(const Value& value, Tally& tally) {
  const Value* const key = &value;
  kept(tally).distinct.number_of(&key, tally);
}

void Accumulator::add(Keep keep, const Value& value, std::int64_t time, Tally& tally) {
  if (value.is_missing() && keep == Keep::distinct) kept(tally).has_missing = true;
  if (value.is_missing() && keep != Keep::first && keep != Keep::last) return;
  switch (keep) {
    case Keep::count:
      break;
    case Keep::total:
      if (!value.is_number() || !agrees_in_unit(value, tally)) return;
      if (value.is_real() && !value_.is_real()) value_ = value;
      total_ += value.is_forever() ? HUGE_VALL : value.number();
      break;
    case Keep::numbers:
      if (!value.is_number() || !agrees_in_unit(value, tally)) return;
      tally.mixed_units |= value.is_real() != value_.is_real() || value.measure != value_.measure;
      kept(tally).numbers.push_back(sortable(value.bits, value_));
      tally.bytes += sizeof(std::int64_t);
      break;
    case Keep::distinct:
      add_distinct(value, tally);
      break;
    case Keep::ends:
      add_end(value, time, count_ == 0, tally);
      [[fallthrough]];
    default:
      choose(keep, value, time, tally);
  }
  ++count_;
}

void Accumulator::merge_ends(const Accumulator& later, Tally& tally) {
  const bool begins_run = count_ == 0 || kept_->run != tally.run;
  if (begins_run && count_ > 0) total_ += value_.number() - kept_->first.number();
  add_end(later.kept_->first, later.kept_->first_time, begins_run, tally);
  kept_->run = tally.run;
  if (begins_run) time_ = INT64_MIN;
  choose(Keep::last, later.value_, later.time_, tally);
}

void Accumulator::merge(Keep keep, Accumulator&& later, Tally& tally) {
  Accumulator taken = std::move(later);
  if (taken.kept_ && taken.kept_->has_missing) kept(tally).has_missing = true;
  if (taken.count_ == 0) return;
  switch (keep) {
    case Keep::count:
      break;
    case Keep::total:
      if (!agrees_in_unit(taken.value_, tally)) return;
      if (taken.value_.is_real()) value_ = taken.value_;
      total_ += taken.total_;
      break;
    case Keep::numbers: {
      if (!agrees_in_unit(taken.value_, tally)) return;
      tally.mixed_units |= taken.value_.is_real() != value_.is_real();
      std::vector<std::int64_t>& numbers = kept(tally).numbers;
      for (const std::int64_t number : taken.kept_->numbers)
        numbers.push_back(sortable(sortable(number, taken.value_), value_));
      tally.bytes += taken.count_ * sizeof(std::int64_t);
      break;
    }
    case Keep::distinct:
      for (const Value& value : taken.kept_->distinct.values()) add_distinct(value, tally);
      break;
    case Keep::ends:
      merge_ends(taken, tally);
      break;
    default:
      choose(keep, taken.value_, taken.time_, tally);
  }
  count_ += taken.count_;
}

// Gives a number the unit of the accumulated values. The result is an integer if they are integers
// and it fits a long.
Value Accumulator::number_like_mine(long double number) const {
  const bool fits_long = number > -0x1p63L && number < 0x1p63L - 1;
  if (value_.measure == Measure::timespan && !fits_long)
    return Value::of_integer(number < 0 ? INT64_MIN + 1 : INT64_MAX, Measure::timespan);
  if (value_.is_instant() && !fits_long)
    return Value::of_integer(std::llround(number / 1e6L), Measure::far_instant);
  const Measure measure = value_.is_instant() ? Measure::instant : value_.measure;
  if (value_.is_real() || !fits_long) return Value::of_real(static_cast<double>(number), measure);
  return Value::of_integer(std::llround(number), measure);
}

Value Accumulator::percentile(const Column& column) {
  std::vector<std::int64_t>& numbers = kept_->numbers;
  const auto ranked = [&](std::uint64_t rank) {
    const auto nth = numbers.begin() +
                     static_cast<std::ptrdiff_t>(std::clamp<std::uint64_t>(rank, 1, count_) - 1);
    std::nth_element(numbers.begin(), nth, numbers.end());
    Value value = value_;
    value.bits = sortable(*nth, value_);
    return value;
  };
  constexpr std::uint64_t kWhole = 1'000'000;
  if (column.function == Function::percentile)
    return ranked((count_ * column.rank + kWhole - 1) / kWhole);
  // This computes in double, as the JDK does, because the rounding shows in the last digit.
  const double place =
      static_cast<double>(count_ + 1) * (static_cast<double>(column.rank) / kWhole);
  const auto rank = static_cast<std::uint64_t>(place);
  const auto below = static_cast<double>(ranked(rank).number());
  const auto above = static_cast<double>(ranked(rank + 1).number());
  const double between = below + (place - static_cast<double>(rank)) * (above - below);
  return number_like_mine(value_.is_real() ? between : std::trunc(between));
}

Value Accumulator::change() const {
  if (!value_.is_number()) return {};
  const long double difference = total_ + value_.number() - kept_->first.number();
  if (!value_.is_instant()) return number_like_mine(difference);
  const bool unending = count_ == 1 || std::abs(difference) >= 0x1p63L;
  return Value::of_integer(unending ? INT64_MAX : std::llround(difference), Measure::timespan);
}

Value Accumulator::list_of_values() const {
  std::vector<std::string_view> texts;
  for (const Value& value : kept_->distinct.values()) texts.push_back(value.text());
  std::ranges::sort(texts);
  base::Buffer lines;
  base::Buffer json;
  for (const std::string_view text : texts) {
    json.append(json.empty() ? '[' : ',');
    print::append_json(json, text);
    if (!lines.empty()) lines.append('\n');
    print::append_one_line(lines, text);
  }
  if (kept_->has_missing) {
    json.append(",null");
    lines.append("\nN/A");
  }
  json.append(']');
  return Value::of_object({.shape = Object::Shape::lines,
                           .text = std::string(lines.text()),
                           .json = std::string(json.text())});
}

Value Accumulator::result(const Column& column) {
  if (column.function == Function::count)
    return Value::of_integer(static_cast<std::int64_t>(count_));
  if (column.function == Function::distinct)
    return Value::of_integer(kept_ ? std::ssize(kept_->distinct.values()) : 0);
  if (count_ == 0) return {};
  switch (column.function) {
    case Function::sum:
      return number_like_mine(total_);
    case Function::avg: {
      const long double mean = total_ / static_cast<long double>(count_);
      const bool is_time = value_.measure == Measure::timespan || value_.is_instant();
      return is_time ? number_like_mine(mean)
                     : Value::of_real(static_cast<double>(mean), value_.measure);
    }
    case Function::percentile:
    case Function::interpolated:
      return percentile(column);
    case Function::change:
      return change();
    case Function::values:
      return list_of_values();
    default:
      return value_;
  }
}

}  // namespace jfr::detail::query
