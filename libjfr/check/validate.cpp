// Runs all checks over a recording in parallel, and explains the rules.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <jfr/check.hpp>
#include <jfr/writer.hpp>

#include "base/text.hpp"
#include "check/constant_checks.hpp"
#include "check/event_checks.hpp"
#include "check/layout_checks.hpp"
#include "check/thread_checks.hpp"
#include "model/declare.hpp"
#include "query/engine.hpp"
#include "read/recording_state.hpp"
#include "scan/ordered_work.hpp"

namespace jfr::detail::check {
namespace {

Error unknown_rule(std::string_view id) {
  return {ErrorCode::invalid_argument,
          fmt::format("there is no rule \"{}\"; `jfrdump validate --explain all` lists them", id)};
}

// Finds a rule by its id, and also accepts spellings such as "Empty_Pool".
std::size_t rule_position(std::string_view typed) {
  std::string id = base::lower_case(base::trimmed(typed));
  std::erase(id, ' ');
  std::ranges::replace(id, '_', '-');
  return RuleId::position_of(id);
}

// The schema's own types, completed as a writer would complete them. The base types are left out,
// since producers differ in those.
Result<model::TypeTable> wanted_types(const Schema& schema) {
  model::TypeTable all;
  if (const Status declared = model::declare(all, schema, builtin_schema()); !declared)
    return declared.error();
  model::TypeTable wanted;
  for (const model::Layout& type : all.layouts()) {
    if (type.name() != model::kRequestType && type.role == model::Role::none &&
        model::find_type(schema, type.name()) != nullptr)
      wanted.add(type.declared, type.id, std::vector<format::TypeId>(type.slots.size()));
  }
  return wanted;
}

// A unit of work: a whole piece, or for a large chunk either its constants or a range of its
// events.
struct WorkItem {
  read::ChunkPtr chunk;
  Findings findings;
  bool has_constants = true;
  base::Bytes events = {};
  // The chunk's records before this one were in an earlier chunk. They are checked but not counted.
  const std::uint8_t* first_new = nullptr;
  CheckedChunk checked = {};
  Census census = {};
};

// Groups the work into tasks of about equal size, since a recording may have many small chunks or a
// single large one.
class TaskStream {
 public:
  TaskStream(read::RecordingState& recording, const model::TypeTable& schema)
      : pieces_(recording.pieces()),
        layout_(schema, recording.options().limits),
        name_(recording.name()),
        may_repeat_(recording.may_repeat_chunks()) {}

  std::optional<std::vector<WorkItem>> next() {
    constexpr std::uint64_t kLargeChunk = 32 << 20;
    constexpr std::size_t kMaxItems = 4;  // each holds its chunk's types
    std::vector<WorkItem> task;
    if (large_) {
      task.push_back(next_of_large());
      return task;
    }
    for (std::uint64_t size = 0; size < kTaskSize && task.size() < kMaxItems;) {
      const std::optional<read::Piece> piece = pieces_.next();
      if (!piece) break;
      size += piece->size;
      WorkItem& item = task.emplace_back(WorkItem{nullptr, Findings(name_)});
      item.chunk = layout_.check(*piece, item.findings);
      if (!item.chunk) continue;
      item.first_new =
          may_repeat_ ? repeats_.first_new_record(*item.chunk) : item.chunk->first_record();
      const bool alone = piece->place.number == 1 && pieces_.at_end_of_file();
      if (piece->size < (alone ? kTaskSize : kLargeChunk)) {
        item.events = {item.chunk->first_record(), item.chunk->end()};
      } else {
        large_ = item.chunk;
        reached_ = large_->first_record();
        first_new_of_large_ = item.first_new;
      }
    }
    return task.empty() ? std::nullopt : std::optional(std::move(task));
  }

 private:
  static constexpr std::size_t kTaskSize = 2 << 20;

  WorkItem next_of_large() {
    WorkItem item{large_, Findings(name_), false};
    const std::uint8_t* const from = reached_;
    const std::uint8_t* at = from;
    const std::uint8_t* const end = large_->end();
    const std::size_t size = std::max(kTaskSize, static_cast<std::size_t>(end - from) / 4);
    while (large_ && static_cast<std::size_t>(at - from) < size) {
      if (const std::optional<format::Record> record = format::read_record(at, end))
        at = record->end;
      else
        large_.reset();
    }
    item.events = {from, reached_ = at};
    item.first_new = first_new_of_large_;
    return item;
  }

  read::ChunkCutter pieces_;
  LayoutChecks layout_;
  std::string name_;
  bool may_repeat_;
  read::RepeatedChunks repeats_;
  read::ChunkPtr large_;  // a large chunk whose events from reached_ on are in no task yet
  const std::uint8_t* reached_ = nullptr;
  const std::uint8_t* first_new_of_large_ = nullptr;
};

void check_item(WorkItem& item) {
  if (!item.chunk) return;
  if (item.has_constants) {
    item.checked = check_constants(item.chunk, item.findings);
    check_threads(item.checked, item.findings);
  }
  if (item.events.empty()) return;
  const auto repeated = static_cast<std::size_t>(
      std::clamp(item.first_new - item.events.data(), std::ptrdiff_t{0}, std::ssize(item.events)));
  if (repeated > 0) check_events(*item.chunk, item.events.first(repeated), item.findings);
  item.census = check_events(*item.chunk, item.events.subspan(repeated), item.findings);
}

Census check_chunks(read::RecordingState& recording, const model::TypeTable& schema,
                    Findings& all) {
  TaskStream tasks(recording, schema);
  Census census;
  CheckedChunk previous;
  std::shared_ptr<const read::Plans> previous_plans;
  const auto check = [&](std::vector<WorkItem>& task, const scan::OrderedWork::Turn& turn) {
    std::ranges::for_each(task, check_item);
    if (!turn.wait()) return false;
    for (WorkItem& item : task) {
      if (previous.chunk && item.checked.chunk) check_keys(previous, item.checked, item.findings);
      if (item.has_constants) previous = std::move(item.checked);
      all.add(item.findings);
      census.add(item.census);
      if (!item.chunk || item.chunk->shared_plans() == previous_plans) continue;
      previous_plans = item.chunk->shared_plans();
      for (const model::Layout& type : previous_plans->types().layouts()) {
        if (type.is_event()) census.declared.insert(type.name());
      }
    }
    return true;
  };
  scan::OrderedWork::run(recording.threads(), [&] { return tasks.next(); }, [&] { return check; });
  return census;
}

// Returns why each requirement that fails does so. Those on values share one more pass.
std::vector<std::string> check_requirements(std::span<const Requirement> requirements,
                                            const Census& census, Recording& recording) {
  std::vector<std::string> causes;
  std::vector<const Requirement*> asking;
  std::vector<query::Query> queries;
  for (const Requirement& requirement : requirements) {
    if (std::optional<query::Query> query = requirement.query(census)) {
      asking.push_back(&requirement);
      queries.push_back(*std::move(query));
    } else {
      causes.push_back(requirement.check(census));
    }
  }
  if (!queries.empty()) {
    const Result<query::Answers> answers = query::answer(recording, queries);
    for (std::size_t i = 0; i < queries.size(); ++i) {
      causes.push_back(answers ? asking[i]->check(queries[i], answers->tables[i], answers->catalog)
                               : fmt::format("{} cannot be tested: {}", asking[i]->text(),
                                             answers.error().message));
    }
  }
  std::erase(causes, "");
  return causes;
}

// The ids of rules as the table spells them.
Result<std::vector<std::string_view>> rule_ids(const std::vector<std::string>& typed) {
  std::vector<std::string_view> ids;
  for (const std::string& id : typed) {
    if (rule_position(id) == kRules.size()) return unknown_rule(id);
    ids.push_back(kRules.at(rule_position(id)).id);
  }
  return ids;
}

bool is_advisory(std::string_view rule) { return std::ranges::count(kAdvisoryRules, rule) > 0; }

std::string explanation(const Rule& rule) {
  const char* const warning =
      is_advisory(rule.id) ? "Warning, which `--strict` lets pass; `--deny` does not" : "Warning";
  return fmt::format("## {}\n\n{}. {}\n\n- Readers: {}\n- Fix: {}\n- `jfrdump repair`: {}.\n",
                     rule.id, rule.severity == Severity::error ? "Error" : warning, rule.meaning,
                     rule.readers, rule.fix, rule.repair.empty() ? "changes nothing" : rule.repair);
}

Result<std::string> explain(std::string_view id) {
  if (rule_position(id) < kRules.size()) return explanation(kRules.at(rule_position(id)));
  if (id != "all") return unknown_rule(id);
  std::string page =
      "# Validation rules\n\nThis is the output of `jfrdump validate --explain all`. \"The JDK\" "
      "is the reader of JDK 25.\n";
  for (const Rule& rule : kRules) page.append("\n").append(explanation(rule));
  return page;
}

Result<Validation> check_recording(Recording& recording, const ValidateOptions& options) {
  std::vector<Requirement> requirements;
  for (const std::string& text : options.require) {
    Result<Requirement> parsed = Requirement::parse(text);
    if (!parsed) return parsed.error();
    requirements.push_back(*std::move(parsed));
  }
  const Result<std::vector<std::string_view>> allowed = rule_ids(options.allow);
  if (!allowed) return allowed.error();
  const Result<std::vector<std::string_view>> denied = rule_ids(options.deny);
  if (!denied) return denied.error();
  const Result<model::TypeTable> schema = wanted_types(options.schema);
  if (!schema) return Error{ErrorCode::invalid_argument, "the schema: " + schema.error().message};

  read::RecordingState& state = read::RecordingState::of(recording);
  if (std::ranges::any_of(requirements, &Requirement::needs_values)) {
    if (const Status copied = state.make_repeatable(); !copied) return copied.error();
  }
  Findings findings(state.name());
  const Census census = check_chunks(state, *schema, findings);
  const read::ChunkPlace nowhere{.file = state.name()};
  for (const Error& problem : recording.problems()) {
    // A problem without an offset is a folder's file that cannot be opened, or a pipe that was read
    // before.
    if (!problem.offset)
      findings.add({"unreadable", problem.message}, {nowhere}, "{}", problem.message);
  }
  if (census.lost_events > 0)
    findings.add({"events-lost"}, {nowhere}, "events were lost: at least {}", census.lost_events);
  for (const std::string& cause : check_requirements(requirements, census, recording))
    findings.add({"requirement", cause}, {nowhere}, "{}", cause);

  Validation result{.path = state.name(), .findings = findings.sorted()};
  std::erase_if(result.findings, [&](const Finding& finding) {
    return std::ranges::count(*allowed, finding.rule) > 0;
  });
  result.valid = std::ranges::none_of(result.findings, [&](const Finding& finding) {
    return finding.severity == Severity::error || std::ranges::count(*denied, finding.rule) > 0 ||
           (options.strict && !is_advisory(finding.rule));
  });
  return result;
}

}  // namespace
}  // namespace jfr::detail::check

namespace jfr {

std::span<const Rule> validation_rules() { return detail::check::kRules; }

Result<std::string> explain_rule(std::string_view id) { return detail::check::explain(id); }

Result<Validation> validate(Recording& recording, const ValidateOptions& options) {
  return detail::check::check_recording(recording, options);
}

Validation unreadable(std::string path, const Error& cause) {
  using detail::check::RuleId;
  const RuleId rule =
      cause.code == ErrorCode::not_a_recording ? RuleId("not-a-recording") : RuleId("unreadable");
  return {.path = std::move(path),
          .findings = {
              {.rule = std::string(rule->id), .message = detail::check::printable(cause.message)}}};
}

}  // namespace jfr
