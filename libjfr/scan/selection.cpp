#include "scan/selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "base/text.hpp"
#include "scan/name_check.hpp"

namespace jfr::detail::scan {
namespace {

// The tests of an event, in their order. The conditions come last, and each has two tests: whether
// the event has its field, and whether it holds.
enum FilterTest : std::uint8_t {
  kNoTest,
  kTypeTest,
  kTimeTest,
  kThreadTest,
  kFramesTest,
  kNoFramesTest,
  kFirstCondition
};
constexpr std::size_t kAllPassed = SIZE_MAX;

// The size of a class's package, with its last dot. A part that starts with a digit belongs to the
// name before it, as in "demo.App$$Lambda.0x000077". A library such as "libc.so.6" has no package.
std::size_t package_size(std::string_view name) {
  std::size_t dot = name.rfind('.');
  while (dot != std::string_view::npos && name.find_first_of("0123456789", dot) == dot + 1) {
    name = name.substr(0, dot);
    dot = name.rfind('.');
  }
  return dot == std::string_view::npos || name.ends_with(".so") || name.ends_with(".dylib")
             ? 0
             : dot + 1;
}

// A list that was split at its commas has "work(String, int)" as two items. This joins them again.
std::vector<std::string> with_whole_parameters(const std::vector<std::string>& items) {
  std::vector<std::string> methods;
  for (const std::string& item : items) {
    if (!methods.empty() &&
        std::ranges::count(methods.back(), '(') > std::ranges::count(methods.back(), ')'))
      methods.back().append(", ").append(base::trimmed(item));
    else
      methods.push_back(item);
  }
  return methods;
}

}  // namespace

struct Selection::Notes {
  Notes(Filter given, std::vector<Condition> parsed, std::shared_ptr<read::ProblemLog> into)
      : filter(std::move(given)),
        conditions(std::move(parsed)),
        log(std::move(into)),
        names(filter, conditions) {}

  const Filter filter;
  const std::vector<Condition> conditions;
  const std::shared_ptr<read::ProblemLog> log;
  std::mutex mutex;
  NameCheck names;                // guarded by `mutex`
  std::size_t reached = kNoTest;  // the last test that any event came to; guarded by `mutex`
};

Selection::Selection(const Filter& filter)
    : types_(filter),
      overlap_(filter.overlap),
      threads_(filter.threads),
      frames_(with_whole_parameters(filter.frames)),
      no_frames_(with_whole_parameters(filter.no_frames)),
      tests_values_(!filter.from.empty() || !filter.to.empty() || !threads_.empty() ||
                    !frames_.empty() || !no_frames_.empty() || !filter.where.empty()) {}

Result<Selection> Selection::make_part(const Filter& filter, read::RecordingState& recording,
                                       const Selection* first) {
  std::vector<Condition> conditions;
  for (const std::string& text : filter.where) {
    Result<Condition> condition = Condition::parse(text);
    if (!condition) return condition.error();
    conditions.push_back(*std::move(condition));
  }
  const Result<TimeWindow> window = TimeWindow::make(filter, recording);
  if (!window) return window.error();
  Selection selection(filter);
  selection.window_ = *window;
  selection.notes_ = first != nullptr
                         ? first->notes_
                         : std::make_shared<Notes>(filter, conditions, recording.shared_log());
  return selection;
}

Result<Selection> Selection::make(const Filter& filter, read::RecordingState& recording) {
  Result<Selection> selection = make_part(filter, recording, nullptr);
  if (!selection || filter.where.empty() || !recording.repeatable()) return selection;
  // This usually ends at the first chunk.
  read::ChunkStream chunks = recording.chunks();
  while (const read::ChunkPtr chunk = chunks.next()) {
    selection->note_types(chunk->plans());
    if (selection->notes_->names.fields_found()) break;
  }
  if (const Status fields = selection->check_fields(); !fields) return fields.error();
  return selection;
}

void Selection::note_types(const read::Plans& plans) const {
  const std::scoped_lock lock(notes_->mutex);
  for (const model::Layout& type : plans.types().layouts()) {
    if (notes_->names.done()) break;
    notes_->names.see(type);
  }
}

void Selection::tell_unknown_names() const {
  const std::scoped_lock lock(notes_->mutex);
  for (const std::string& text : notes_->names.unknown_names()) notes_->log->notice(text);
}

Status Selection::check_fields() const {
  const std::scoped_lock lock(notes_->mutex);
  return notes_->names.check_fields();
}

std::string Selection::why_none_passed() const {
  const std::scoped_lock lock(notes_->mutex);
  const Filter& filter = notes_->filter;
  const std::size_t test = notes_->reached;
  if (test == kNoTest || test == kAllPassed) return "";
  if (test == kTypeTest) return "is of the selected types";

  std::string failed;
  if (test == kTimeTest) {
    failed =
        fmt::format("is in the time from {} to {}", filter.from.empty() ? "the start" : filter.from,
                    filter.to.empty() ? "the end" : filter.to);
  } else if (test == kThreadTest) {
    failed = fmt::format("is of a thread named {}", fmt::join(filter.threads, " or "));
  } else if (test == kFramesTest) {
    failed = fmt::format("has a frame that matches {}",
                         fmt::join(with_whole_parameters(filter.frames), " or "));
  } else if (test == kNoFramesTest) {
    failed = fmt::format("lacks a frame that matches {}",
                         fmt::join(with_whole_parameters(filter.no_frames), " or "));
  } else {
    const Condition& condition = notes_->conditions[(test - kFirstCondition) / 2];
    failed =
        ((test - kFirstCondition) % 2 == 0 ? "has a field that suits " : "has ") + condition.text;
  }
  const bool others_came_first =
      !types_.everything() || (test > kTimeTest && window_.bounded()) ||
      (test > kThreadTest && !threads_.empty()) || (test > kFramesTest && !frames_.empty()) ||
      (test > kNoFramesTest && !no_frames_.empty()) || test >= kFirstCondition + 2;
  return others_came_first ? "that passes the other filters " + failed : failed;
}

Status Selection::conclude() const {
  if (Status fields = check_fields(); !fields) return fields;
  tell_unknown_names();
  const std::string cause = why_none_passed();
  const std::scoped_lock lock(notes_->mutex);
  // A name that matches nothing has been told already, and is the likely cause.
  if (!cause.empty() && notes_->names.unknown_names().empty())
    notes_->log->notice("no event " + cause);
  return {};
}

ChunkSelection::ChunkSelection(const Selection& selection, const read::Plans& plans)
    : selection_(&selection), types_(plans.types().layouts().size()) {
  selection.note_types(plans);
  if (!selection.notes_->conditions.empty()) tests_.resize(types_.size());
}

void ChunkSelection::note_reached(std::size_t test) {
  if (test <= reached_) return;
  Selection::Notes& notes = *selection_->notes_;
  const std::scoped_lock lock(notes.mutex);
  reached_ = notes.reached = std::max(notes.reached, test);
}

ChunkSelection::Verdict ChunkSelection::judge(const model::Layout& type) {
  const bool accepted = selection_->types().accepts(type.declared);
  note_reached(accepted && !tests_values() ? kAllPassed : std::size_t{kTypeTest});
  return accepted ? Verdict::yes : Verdict::no;
}

bool ChunkSelection::starts_in_time(const read::Node& event) const {
  const TimeWindow& window = selection_->window();
  if (!window.bounded()) return true;
  const format::TickClock& clock = event.chunk->clock();
  const read::EventTicks ticks = read::ticks_of(event);
  return selection_->overlap_ ? window.overlaps(clock.time(ticks.start), end_of(ticks, clock))
                              : window.contains(clock.time(ticks.start));
}

bool ChunkSelection::accepts_thread(const read::Node& thread) {
  const Selection& selection = *selection_;
  if (selection.threads_.empty()) return true;
  if (read::is_null(thread) || (selection.narrow_ && thread.slot->name != model::kEventThread))
    return false;
  const auto has_name = [&] {
    std::string scratch;
    const auto fits = [&](const char* name_field) {
      const read::Node name = read::field(thread, name_field);
      return !read::is_null(name) && selection.threads_.match(read::text_of(name, scratch));
    };
    return fits("javaName") || (!selection.narrow_ && fits("osName"));
  };
  if (!thread.pooled) return has_name();
  const auto [verdict, added] = threads_.try_emplace(read::address_of(thread));
  if (added) verdict.value() = has_name();
  return verdict->second;
}

std::uint8_t ChunkSelection::match_method(const read::Node& method) {
  const auto [entry, added] = methods_.try_emplace(read::address_of(method));
  if (!added) return entry->second;
  const std::string full = name_of(method);
  const std::string own = name_of(read::field(method, "name"));
  const std::string_view simple =
      std::string_view(full).substr(package_size(read::class_name_of(read::field(method, "type"))));
  const std::string parameters = parameters_of(method);
  const auto fits = [&](const Patterns& patterns) {
    return patterns.match_method(full, parameters) || patterns.match_method(simple, parameters) ||
           patterns.match_method(own, parameters);
  };
  return entry.value() = static_cast<std::uint8_t>((fits(selection_->frames_) ? kWanted : 0) |
                                                   (fits(selection_->no_frames_) ? kUnwanted : 0));
}

std::uint8_t ChunkSelection::match_stack(const read::Node& stack) {
  if (const auto found = stacks_.find(read::address_of(stack)); found != stacks_.end())
    return found->second;
  std::uint8_t matches = 0;
  read::for_each_element(read::field(stack, "frames"),
                         [&](std::size_t /*index*/, const read::Node& frame) {
                           matches |= match_method(read::field(frame, "method"));
                           return true;
                         });
  if (stack.pooled) stacks_.emplace(read::address_of(stack), matches);
  return matches;
}

std::vector<ChunkSelection::TypeTest>& ChunkSelection::tests_of(const model::Layout& type) {
  std::vector<TypeTest>& tests = tests_[type.index];
  if (!tests.empty()) return tests;
  for (const Condition& condition : selection_->notes_->conditions) {
    TypeTest& added = tests.emplace_back();
    const EventField field(type, condition.field);
    if (!field.exists()) continue;
    if (Result<FieldTest> test = FieldTest::make(condition, field)) added.test = *std::move(test);
  }
  return tests;
}

// A text inside the record is not cached, since no other event shares it.
bool ChunkSelection::passes(TypeTest& test, const FieldTest& compiled, const read::Node& event) {
  const read::Node stored = compiled.field().stored_in(event);
  const bool is_shared = read::is_null(stored) || stored.pooled ||
                         compiled.field().path().find('.') != std::string::npos;
  if (!compiled.reads_text() || !is_shared) return compiled.holds(stored, *event.chunk);
  const auto [result, added] = test.results.try_emplace(read::address_of(stored));
  if (added) result.value() = compiled.holds(stored, *event.chunk);
  return result->second;
}

std::size_t ChunkSelection::first_failed_test(const read::Node& event, bool in_time) {
  const Selection& selection = *selection_;
  if (!in_time) return kTimeTest;
  if (!selection.threads_.empty() && !accepts_thread(read::thread_of(event))) return kThreadTest;
  if (!selection.frames_.empty() || !selection.no_frames_.empty()) {
    const std::uint8_t matches = match_stack(read::field(event, model::kStackTrace));
    if (!selection.frames_.empty() && (matches & kWanted) == 0) return kFramesTest;
    if ((matches & kUnwanted) != 0) return kNoFramesTest;
  }
  if (tests_.empty()) return kAllPassed;
  std::size_t number = kFirstCondition;
  for (TypeTest& test : tests_of(*event.type)) {
    if (!test.test) return number;
    if (!passes(test, *test.test, event)) return number + 1;
    number += 2;
  }
  return kAllPassed;
}

bool ChunkSelection::accepts_values(const read::Node& event, bool in_time) {
  const std::size_t failed = first_failed_test(event, in_time);
  note_reached(failed);
  return failed == kAllPassed;
}

}  // namespace jfr::detail::scan
