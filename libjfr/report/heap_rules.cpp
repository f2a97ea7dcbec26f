// The rules "heap-growth" and "heap-full".
//
// In any program, the heap in use after young collections rises until an old collection frees the
// garbage. So these rules use the heap's floor: at each time, the least that this or any later
// collection leaves in use.
#include <fmt/core.h>

#include <algorithm>

#include "report/findings.hpp"
#include "report/wording.hpp"

namespace jfr::detail::report {
namespace {

class HeapFloor {
 public:
  explicit HeapFloor(const Run& run) {
    for (const Reading& reading : run.heap) {
      if (reading.time > run.start_up_end) floor_.push_back(reading);
    }
    for (std::size_t i = floor_.size(); i > 1; --i)
      floor_[i - 2].amount = std::min(floor_[i - 2].amount, floor_[i - 1].amount);
    if (floor_.empty()) return;
    // A concurrent collection frees memory only after it has ended. The floor is therefore certain
    // only up to the start of the last old collection but one.
    const std::vector<std::int64_t>& old = run.old_collections;
    is_confirmed_ = old.size() >= 2 && old[old.size() - 2] >= floor_.front().time;
    end_ = is_confirmed_ ? std::min(old[old.size() - 2], floor_.back().time) : floor_.back().time;
  }

  bool empty() const { return floor_.empty(); }
  /// Whether old collections have failed to free the memory below the floor.
  bool is_confirmed() const { return is_confirmed_; }
  std::int64_t end() const { return end_; }
  double first() const { return floor_.front().amount; }
  double last() const { return at(end_); }
  double at(std::int64_t time) const {
    return std::ranges::lower_bound(floor_, time, {}, &Reading::time)->amount;
  }
  /// The last time at which the floor was at most `level`, which must not be below first().
  std::int64_t last_time_at(double level) const {
    return std::prev(std::ranges::upper_bound(floor_, level, {}, &Reading::amount))->time;
  }

 private:
  std::vector<Reading> floor_;
  bool is_confirmed_ = false;
  std::int64_t end_ = 0;
};

// The JVM samples objects that are still alive when it writes a recording, and knows their age.
void ask_for_leak_candidates(Draft& draft, std::int64_t allocated_from) {
  draft.suggestion = {{"view", "GCHeapSummary", "--every", "1s", "--show", "min(heapUsed)"}};
  draft.questions = {unfiltered(sorted_by(
      "objects",
      groups(events_of("jdk.OldObjectSample", {{"allocationTime", allocated_from, draft.to}}),
             "class=object.type, appFrame, objects=distinct(allocationTime)")))};
  draft.complete = [](Draft& it, const Draft::Answers& answers) {
    constexpr std::size_t kMostCandidates = 3;
    const std::vector<Row>& rows = answers[0];
    if (rows.empty()) {
      it.message += " No jdk.OldObjectSample from that time names a leak candidate.";
      return;
    }
    const double objects = sum_of(rows, "objects");
    Words candidates;
    for (const Row& row : rows) {
      const bool is_minor = !candidates.empty() && row.number("objects") < objects / 10;
      if (is_minor || candidates.size() == kMostCandidates) break;
      candidates.push_back(fmt::format("{}{} ({})", row.name("class"), from_app_frame(row),
                                       count_text(row.number("objects"))));
    }
    it.message += fmt::format(" Leak candidates, among {} still alive: {}.",
                              counted(objects, "sampled object"), listed(candidates));
    if (!rows[0].has("appFrame"))
      it.message += " With settings=profile, the JVM records where they were made.";
    it.suggestion = {{"view", "OldObjectSample", "--by", "object.type,appFrame", "--show",
                      "count,min(allocationTime),max(allocationTime)"},
                     Suggestion::Events::all};
  };
}

void find_heap_growth(Examination& examination, const HeapFloor& floor) {
  const double growth = floor.last() - floor.first();
  if (growth < kHeapGrowthBytes || growth < floor.first() * kHeapGrowthOfStart) return;
  const std::int64_t from = floor.last_time_at(floor.first() + growth / 20);
  // Growth that is nearly complete halfway through is a cache that has filled, or one large load,
  // and not a leak.
  if (floor.at(from + (floor.end() - from) / 2) > floor.first() + growth * 0.9) return;
  const double limit = examination.run.configuration.max_heap;
  const bool is_large = limit > 0 && growth >= limit * kHeapGrowthOfLimit;
  if (!is_large && !floor.is_confirmed()) return;

  Draft draft{RuleId::heap_growth, is_large && floor.is_confirmed(), from, floor.end(), growth};
  draft.message = fmt::format(
      "The heap in use after collections grew from {} to {}{}, by {} a second.",
      bytes_text(floor.at(from)), bytes_text(floor.last()),
      limit > 0 ? " of at most " + bytes_text(limit) : "",
      bytes_text(Stretch{from, floor.end(), floor.last() - floor.at(from)}.per_second()));
  draft.message += floor.is_confirmed()
                       ? " Collections of the old generation did not free it."
                       : " It may be garbage, since the old generation was not collected twice.";
  // A reading has the time of its interval's last collection, but its value may be from an earlier
  // one. So the search starts one interval sooner.
  ask_for_leak_candidates(draft, floor.last_time_at(floor.first()) - examination.scope.grain);
  examination.drafts.push_back(std::move(draft));
}

void find_full_heap(Examination& examination, const HeapFloor& floor) {
  const Run& run = examination.run;
  const double limit = run.configuration.max_heap;
  const double full = limit * kFullHeapShare;
  if (limit <= 0 || !floor.is_confirmed() || floor.last() < full) return;
  const std::int64_t from = floor.last_time_at(std::max(full, floor.first()));
  Draft draft{RuleId::heap_full, true, floor.first() < full ? from : run.from, run.to,
              floor.last() / limit};
  draft.message = fmt::format(
      "Even collections of the old generation left {} in use, which is {} of the heap's limit of "
      "{}.",
      bytes_text(floor.last()), percent_text(floor.last() / limit), bytes_text(limit));
  ask_for_leak_candidates(draft, 0);
  examination.drafts.push_back(std::move(draft));
}

}  // namespace

void apply_heap_rules(Examination& examination) {
  const HeapFloor floor(examination.run);
  if (floor.empty()) return;
  find_heap_growth(examination, floor);
  find_full_heap(examination, floor);
}

}  // namespace jfr::detail::report
