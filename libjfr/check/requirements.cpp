#include "check/requirements.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

#include "base/suggestions.hpp"
#include "check/standard_types.hpp"
#include "query/value_text.hpp"
#include "scan/condition.hpp"
#include "scan/patterns.hpp"

namespace jfr::detail::check {
namespace {

// In the order of Requirement::Subject.
constexpr auto kSubjectWords =
    std::to_array<std::string_view>({"failed", "biased", "lost", "lostEvents", "truncated"});

constexpr std::string_view kNotARequirement =
    "is not a requirement such as jdk.StackTraceRequest>=100, failed<=5% or "
    "max(GCPhasePause.duration)<50ms; quote it for the shell";

Error bad_requirement(std::string_view text, std::string_view cause) {
  return {ErrorCode::invalid_argument, fmt::format("\"{}\" {}", text, cause)};
}

// The declared types by their full names if `typed` has a dot, and otherwise by their simple names.
std::set<std::string_view> declared_like(std::string_view typed, const Census& census) {
  std::set<std::string_view> names;
  for (const std::string& name : census.declared)
    names.insert(typed.find('.') == std::string_view::npos ? model::simple_name(name) : name);
  return names;
}

// The unit in which a bound on such a value is written.
model::Unit unit_of_bound(const query::Value& value) {
  using query::Measure;
  if (value.is_instant()) return model::Unit::timestamp_ticks;
  if (value.measure == Measure::timespan) return model::Unit::nanos;
  if (value.measure == Measure::percentage) return model::Unit::percentage;
  return value.measure == Measure::bytes || value.measure == Measure::bytes_per_second
             ? model::Unit::bytes
             : model::Unit::none;
}

// The rounded text could seem to be within the bound, so the exact value follows it.
std::string found_text(const query::Value& value) {
  base::Buffer exact;
  query::append_csv_value(exact, value);
  if (value.measure == query::Measure::none || value.is_instant()) return std::string(exact.text());
  return fmt::format("{} ({}{})", query::readable_text(value), exact.text(),
                     value.measure == query::Measure::timespan ? " ns" : "");
}

}  // namespace

void Census::add(const Census& other) {
  for (const auto& [type, count] : other.events) events[type] += count;
  samples += other.samples;
  failed += other.failed;
  biased += other.biased;
  lost += other.lost;
  lost_events += std::min(other.lost_events, UINT64_MAX - lost_events);
}

Result<Requirement> Requirement::parse(std::string_view text) {
  Requirement result;
  std::string& bare = result.text_ = text;
  std::erase_if(bare, [](unsigned char c) { return std::isspace(c) != 0; });
  const std::size_t begin = std::min(bare.find_first_of("<>=!"), bare.size());
  const std::size_t end = std::min(bare.find_first_not_of("<>=!", begin), bare.size());
  result.name_ = bare.substr(0, begin);
  result.comparison_ = bare.substr(begin, end - begin);
  result.bound_text_ = bare.substr(end);
  constexpr std::array<std::string_view, 7> kComparisons = {"<", "<=", "=", "==", "!=", ">=", ">"};
  if (begin == 0 || std::ranges::count(kComparisons, result.comparison_) == 0)
    return bad_requirement(text, kNotARequirement);

  if (result.name_.find_first_of("()") == std::string::npos) {
    const auto* const word =
        std::ranges::find(kSubjectWords, base::lower_case(result.name_), base::lower_case);
    result.subject_ = static_cast<Subject>(word - kSubjectWords.begin());
    if (const Status parsed = result.parse_count_bound(); !parsed)
      return bad_requirement(text, parsed.error().message);
    return result;
  }
  Result<query::Column> aggregate = query::parse_column(result.name_);
  if (!aggregate) return aggregate.error();
  const bool counts = aggregate->function == query::Function::count;
  if (aggregate->field.empty() || (!counts && aggregate->field.find('.') == std::string::npos))
    return bad_requirement(
        text, "must name an event type and its field, as in p99(shop.Request.duration)");
  constexpr std::array kUnits = {model::Unit::bytes, model::Unit::nanos, model::Unit::percentage,
                                 model::Unit::timestamp_ticks};
  if (std::ranges::none_of(kUnits, [&](model::Unit unit) {
        return scan::parse_number(result.bound_text_, unit).has_value();
      }))
    return bad_requirement(text, "needs a bound such as 100, 50ms, 64MB or 80%");
  result.subject_ = Subject::aggregate;
  result.aggregate_ = *std::move(aggregate);
  return result;
}

Status Requirement::parse_count_bound() {
  const auto refuse = [](std::string_view cause) {
    return Error{ErrorCode::invalid_argument, std::string(cause)};
  };
  percent_ = bound_text_.ends_with('%');
  const char* const last = bound_text_.data() + bound_text_.size() - (percent_ ? 1 : 0);
  const auto [stop, error] = std::from_chars(bound_text_.data(), last, bound_);
  if (error != std::errc() || stop != last || !std::isfinite(bound_) || bound_ < 0)
    return refuse(kNotARequirement);
  if (percent_ && subject_ == Subject::type)
    return refuse("bounds a share, which only failed, biased, lost, lostEvents and truncated have");
  // A dot without a % could be meant as a share or as a thousands separator, so it is refused.
  if (!percent_ && bound_text_.find('.') != std::string::npos)
    return refuse("needs a whole number, or a share with %");
  return {};
}

std::optional<query::Query> Requirement::query(const Census& census) const {
  if (subject_ == Subject::truncated) {
    const std::string flag = "stackTrace.truncated";
    return query::Query{.sources = {{"*"}},
                        .keys = {flag},
                        .columns = {{.name = flag, .field = flag},
                                    {.name = "count", .function = query::Function::count}}};
  }
  if (subject_ != Subject::aggregate) return std::nullopt;
  // Both the type and the field may have dots. The longest start that names a type is the type.
  const std::string& both = aggregate_.field;
  for (std::size_t end = aggregate_.function == query::Function::count ? both.size()
                                                                       : both.rfind('.');
       end != std::string::npos && end > 0; end = both.rfind('.', end - 1)) {
    const std::string type = both.substr(0, end);
    if (std::ranges::none_of(census.declared,
                             [&](const std::string& name) { return query::fits(type, name); }))
      continue;
    query::Column column = aggregate_;
    column.field = both.substr(std::min(end + 1, both.size()));
    if (column.field.empty() && end < both.size()) break;
    return query::Query{.sources = {{type}}, .columns = {column}};
  }
  return std::nullopt;
}

std::string Requirement::failure(std::string_view cause) const {
  return fmt::format("{} does not hold: {}", text_, cause);
}

bool Requirement::holds_for(long double value, long double bound) const {
  const char order = value < bound ? '<' : (value > bound ? '>' : '=');
  return comparison_ == "!=" ? order != '=' : comparison_.find(order) != std::string::npos;
}

std::string Requirement::check_share(std::uint64_t count, std::uint64_t total,
                                     std::string_view things) const {
  const double share =
      total == 0 ? 0 : 100 * static_cast<double>(count) / static_cast<double>(total);
  if (holds_for(percent_ ? share : static_cast<double>(count), bound_)) return {};
  return failure(fmt::format("{} of {} {} ({:.2f}%)", count, total, things, share));
}

std::string Requirement::check_type(const Census& census) const {
  const scan::Patterns pattern({name_});
  const bool is_known = name_.find_first_of("*?") != std::string::npos || is_standard_type(name_) ||
                        std::ranges::any_of(census.declared, [&](const std::string& type) {
                          return pattern.match_type(type);
                        });
  if (!is_known) {
    // A producer may declare a type only with its first event, so only a near miss is a mistake.
    std::set<std::string_view> near = declared_like(name_, census);
    if (std::islower(static_cast<unsigned char>(name_[0])) != 0)
      near.insert(kSubjectWords.begin(), kSubjectWords.end());
    const std::size_t most = std::clamp<std::size_t>(model::simple_name(name_).size() / 4, 1, 3);
    std::erase_if(near, [&](std::string_view name) {
      return base::edit_distance(base::lower_case(name_), base::lower_case(name), most) > most;
    });
    if (!near.empty())
      return failure(
          fmt::format("there is no event type {}{}", name_, base::did_you_mean(name_, near)));
  }
  std::uint64_t count = 0;
  for (const auto& [type, events] : census.events) count += pattern.match_type(type) ? events : 0;
  return holds_for(static_cast<double>(count), bound_)
             ? ""
             : failure(fmt::format("there are {}", count));
}

std::string Requirement::check(const Census& census) const {
  switch (subject_) {
    case Subject::failed:
      return check_share(census.failed, census.samples, "samples");
    case Subject::biased:
      return check_share(census.biased, census.samples, "samples");
    case Subject::lost:
      return check_share(census.lost, census.samples + census.lost, "samples");
    case Subject::lost_events: {
      std::uint64_t total = census.lost_events;
      for (const auto& [type, events] : census.events)
        total += std::min(events, UINT64_MAX - total);
      return check_share(census.lost_events, total, "events");
    }
    case Subject::type:
      return check_type(census);
    default:
      break;
  }
  const std::string& both = aggregate_.field;
  const std::string type =
      aggregate_.function == query::Function::count ? both : both.substr(0, both.rfind('.'));
  return failure(fmt::format("there is no event type {}{}", type,
                             base::did_you_mean(type, declared_like(type, census))));
}

std::string Requirement::check_aggregate(const query::Table& table) const {
  if (table.events == 0) return failure("there are no such events");
  const query::Value& value = table.cells.front();
  if (value.is_missing())
    return failure(fmt::format("none of the {} events has a value", table.events));
  if (!value.is_number()) return failure("the field is not a number");
  const model::Unit unit = unit_of_bound(value);
  std::optional<long double> bound = scan::parse_number(bound_text_, unit);
  if (!bound)
    return failure(fmt::format("it is {}, and the bound must be {}", found_text(value),
                               scan::example_for(unit)));
  // The bound is rounded as the value was, so that a float can equal 0.1.
  if (value.kind == query::Value::Kind::float32) bound = static_cast<float>(*bound);
  if (value.kind == query::Value::Kind::float64) bound = static_cast<double>(*bound);
  if (holds_for(value.number(), *bound)) return {};
  return failure(fmt::format("it is {}, over {} event{}", found_text(value), table.events,
                             table.events == 1 ? "" : "s"));
}

std::string Requirement::check(const query::Query& query, const query::Table& table,
                               const query::Catalog& catalog) const {
  if (subject_ == Subject::aggregate) {
    const Status checked = catalog.check_fields(query);
    return checked ? check_aggregate(table) : failure(checked.error().message);
  }
  std::uint64_t truncated = 0;
  std::uint64_t stacks = 0;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const query::Value& flag = table.row(row)[0];
    const auto events = static_cast<std::uint64_t>(table.row(row)[1].bits);
    stacks += flag.is_null() ? 0 : events;
    truncated += flag.bits != 0 ? events : 0;
  }
  return check_share(truncated, stacks, "stacks");
}

}  // namespace jfr::detail::check
