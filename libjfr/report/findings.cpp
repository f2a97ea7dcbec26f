#include "report/findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "report/wording.hpp"

namespace jfr::detail::report {
namespace {

struct Candidate {
  Draft draft;
  std::size_t run = 0;
  bool in_start_up = false;
  /// How many lesser findings of its rule are left out after it.
  std::size_t left_out = 0;
};

std::vector<Candidate> examine(const Scope& scope, const Measurements& measurements) {
  std::vector<Candidate> candidates;
  for (std::size_t i = 0; i < measurements.runs.size(); ++i) {
    const Run& run = measurements.runs[i];
    if (!run.is_covered()) continue;
    Examination examination{scope, measurements, run};
    for (const auto apply : {apply_lock_rules, apply_pause_rules, apply_heap_rules,
                             apply_wait_rules, apply_load_rules, apply_coverage_rules})
      apply(examination);
    for (Draft& draft : examination.drafts) {
      const bool in_start_up = draft.is_problem && draft.to <= run.start_up_end;
      if (in_start_up) draft.is_problem = false;
      candidates.push_back({std::move(draft), i, in_start_up});
    }
  }
  return candidates;
}

std::vector<Candidate> keep_worst(std::vector<Candidate> candidates) {
  std::ranges::sort(candidates, {}, [](const Candidate& each) {
    const Draft& draft = each.draft;
    return std::tuple(!draft.is_problem, rule_of(draft.rule).rank, -draft.size, each.run,
                      draft.from, std::string_view(draft.message));
  });
  std::vector<Candidate> kept;
  std::map<RuleId, std::vector<std::size_t>> positions;
  for (Candidate& candidate : candidates) {
    std::vector<std::size_t>& of_rule = positions[candidate.draft.rule];
    if (of_rule.size() == rule_of(candidate.draft.rule).most) {
      ++kept[of_rule.back()].left_out;
    } else {
      of_rule.push_back(kept.size());
      kept.push_back(std::move(candidate));
    }
  }
  return kept;
}

Status complete_drafts(Recording& recording, const Scope& scope,
                       std::vector<Candidate>& candidates) {
  std::vector<query::Query> queries;
  for (const Candidate& candidate : candidates)
    queries.insert(queries.end(), candidate.draft.questions.begin(),
                   candidate.draft.questions.end());
  if (queries.empty()) return {};
  // A filter that no question uses must not give the notice that no event passed it.
  const bool filters = !std::ranges::all_of(queries, &query::Query::ignores_filter);
  const Result<query::Answers> answers =
      query::answer(recording, queries, filters ? scope.filter : Filter());
  if (!answers) return answers.error();
  auto table = answers->tables.begin();
  for (Candidate& candidate : candidates) {
    Draft::Answers of_draft(candidate.draft.questions.size());
    for (std::vector<Row>& rows : of_draft) {
      for (std::size_t index = 0; index < table->rows(); ++index) {
        if (const Row row(*table, index); row.run() == candidate.run) rows.push_back(row);
      }
      ++table;
    }
    if (!of_draft.empty()) candidate.draft.complete(candidate.draft, of_draft);
  }
  return {};
}

Finding to_finding(const Candidate& candidate, const Scope& scope, const Run& run) {
  const Draft& draft = candidate.draft;
  const Rule& rule = rule_of(draft.rule);
  Finding finding{.id = std::string(rule.id),
                  .title = std::string(rule.title),
                  .severity = draft.is_problem ? Severity::problem : Severity::note,
                  .from = std::clamp(draft.from, run.from, run.to),
                  .to = std::clamp(std::max(draft.from, draft.to), run.from, run.to),
                  .message = draft.message};
  finding.command = command_line(draft.suggestion, scope, run, finding.from, finding.to);
  if (candidate.in_start_up) finding.message += " This was during start-up.";
  if (scope.runs.size() > 1) {
    const std::int64_t pid = run.configuration.pid;
    finding.message += fmt::format(" This is in {}{}.", name_text(run.inputs.front()),
                                   pid > 0 ? fmt::format(", pid {}", pid) : "");
  }
  if (candidate.left_out > 0) {
    finding.message +=
        fmt::format(" The report leaves out {} of this kind.",
                    counted(static_cast<double>(candidate.left_out), "more finding"));
  }
  return finding;
}

}  // namespace

std::string Examination::count_of_listed(std::size_t count, std::string_view noun) const {
  return (run.lists_are_cut ? "at least " : "") + counted(static_cast<double>(count), noun);
}

std::string Examination::in_all(std::size_t count, std::string_view noun, std::int64_t least,
                                double total) const {
  if (count == 1) return "";
  return fmt::format(" In all, {} took {} or more, {} together.", count_of_listed(count, noun),
                     duration_text(least), duration_text(total));
}

double sum_of(const std::vector<Row>& rows, std::string_view column) {
  double sum = 0;
  for (const Row& row : rows) sum += row.number(column);
  return sum;
}

Result<std::vector<Finding>> find(Recording& recording, const Scope& scope,
                                  const Measurements& measurements) {
  std::vector<Candidate> candidates = keep_worst(examine(scope, measurements));
  if (const Status completed = complete_drafts(recording, scope, candidates); !completed)
    return completed.error();
  std::vector<Finding> findings;
  findings.reserve(candidates.size());
  for (const Candidate& candidate : candidates)
    findings.push_back(to_finding(candidate, scope, measurements.runs[candidate.run]));
  return findings;
}

}  // namespace jfr::detail::report
