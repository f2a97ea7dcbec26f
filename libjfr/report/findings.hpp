// Applies the rules to a recording's measurements, and ranks and completes what they find.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "report/commands.hpp"
#include "report/measurements.hpp"
#include "report/report.hpp"
#include "report/rules.hpp"

namespace jfr::detail::report {

/// A finding before it is known whether the report will list it.
struct Draft {
  /// The rows that answer each of a draft's questions, for its own run.
  using Answers = std::vector<std::vector<Row>>;

  RuleId rule;
  bool is_problem = false;
  std::int64_t from = 0;
  std::int64_t to = 0;
  /// Orders the findings of one rank, the largest first.
  double size = 0;
  std::string message = {};
  Suggestion suggestion = {};
  /// Some evidence can be looked for only once a finding's time is known. The questions of all the
  /// listed findings are answered in one more pass, and `complete` then adds to the message.
  std::vector<query::Query> questions = {};
  std::function<void(Draft&, const Answers&)> complete = {};
};

/// What a rule looks at, and where it puts what it finds.
struct Examination {
  const Scope& scope;
  const Measurements& measurements;
  const Run& run;
  std::vector<Draft> drafts = {};

  /// The run's time in steps of Scope::step, each with its part of the stretches.
  std::vector<Stretch> in_steps(std::span<const Stretch> stretches) const {
    return in_buckets(stretches, run.from, run.to, scope.step);
  }
  /// "12 pauses", or "at least 12 pauses" if the lists of long events are not complete.
  std::string count_of_listed(std::size_t count, std::string_view noun) const;
  /// " In all, 12 pauses took 100 ms or more, 2.50 s together.", or nothing for a single one.
  std::string in_all(std::size_t count, std::string_view noun, std::int64_t least,
                     double total) const;
};

// apply_lock_rules() is defined in lock_rules.cpp, and likewise for the others.
void apply_lock_rules(Examination& examination);
void apply_pause_rules(Examination& examination);
void apply_heap_rules(Examination& examination);
void apply_wait_rules(Examination& examination);
void apply_load_rules(Examination& examination);
void apply_coverage_rules(Examination& examination);

/// " in demo.App.run()", or nothing if the place is not known.
inline std::string in_place(const std::string& place) {
  return place.empty() ? "" : " in " + place;
}
/// " from demo.App.run()", or nothing if the row has no `appFrame`.
inline std::string from_app_frame(const Row& row) {
  return row.has("appFrame") ? " from " + row.name("appFrame") : "";
}
/// The events that lie in that time, wholly or in part.
inline std::vector<query::Range> during(std::int64_t from, std::int64_t to) {
  return {{std::string(query::kEndField), from}, {"startTime", INT64_MIN, to}};
}
double sum_of(const std::vector<Row>& rows, std::string_view column);

/// Worst first. This makes a pass over the events only if a finding has questions.
Result<std::vector<Finding>> find(Recording& recording, const Scope& scope,
                                  const Measurements& measurements);

}  // namespace jfr::detail::report
