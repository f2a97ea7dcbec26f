#include "profile/sample_scan.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "format/strings.hpp"
#include "scan/sample_events.hpp"

namespace jfr::detail::profile {
namespace {

// A count, or an amount in bytes or nanoseconds. A value that is unset or negative gives 0.
std::uint64_t quantity_of(const scan::Column& column, std::size_t row,
                          const format::TickClock& clock) {
  std::int64_t amount = column.integer(row);
  if (amount <= 0) return 0;
  if (column.unit() == model::Unit::ticks)
    amount = clock.span(amount);
  else if (model::is_timespan(column.unit()))
    amount = read::time_of(amount, column.unit(), clock).saturated_nanos();
  return static_cast<std::uint64_t>(amount);
}

std::uint64_t whole_number(double value) {
  return static_cast<std::uint64_t>(std::max<std::int64_t>(0, format::saturate(value)));
}

ThreadState state_of(const read::Node& state) {
  std::string scratch;
  const std::string_view name = read::text_of(state, scratch);
  if (name == "STATE_SLEEPING") return ThreadState::sleeping;
  if (name == "STATE_DEFAULT") return ThreadState::cpu_sample;
  for (const std::string_view word : {"WAIT", "PARKED", "BLOCKED"}) {
    if (name.find(word) != std::string_view::npos) return ThreadState::waiting;
  }
  return ThreadState::running;
}

// Cuts a setting's text short, since many events may share one long constant.
std::string setting_text(const read::Node& node) {
  constexpr std::size_t kMaxSize = 200;
  std::string scratch;
  std::string replaced;
  std::string_view text = read::text_of(node, scratch);
  std::size_t size = std::min(text.size(), kMaxSize);
  while (size > 0 && size < text.size() && (text[size] & 0xC0) == 0x80) --size;
  text = text.substr(0, size);
  return std::string(format::without_surrogates(text, format::kReplacementCharacter, replaced));
}

// Rounds a weight that the user chose, and returns whether it had a fraction or was negative.
bool round_weight(const TypePlan& plan, const read::Node& weight, Amount& amount) {
  const double exact = read::floating_of(weight);
  if (plan.weight.kind() == scan::ValueKind::floating)
    amount.weight = whole_number(std::round(exact));
  return exact < 0 || exact != std::round(exact);
}

}  // namespace

std::uint64_t samples_inside(const scan::TimeWindow& window, std::int64_t start,
                             std::uint64_t count, std::uint64_t span) {
  const auto before = [&](std::int64_t time) -> std::uint64_t {
    if (time <= start) return 0;
    const long double elapsed = static_cast<long double>(time) - static_cast<long double>(start);
    if (elapsed > static_cast<long double>(span)) return count;
    const long double steps =
        elapsed * static_cast<long double>(count - 1) / static_cast<long double>(span);
    return std::clamp<std::uint64_t>(static_cast<std::uint64_t>(std::ceil(steps)), 1, count);
  };
  const std::uint64_t end = window.to ? before(*window.to) : count;
  return end - std::min(end, window.from ? before(*window.from) : 0);
}

void share_out_series(const TimeBuckets& buckets, const scan::TimeWindow& window,
                      std::int64_t start, std::uint64_t span, const Amount& amount,
                      const std::function<void(std::int64_t, const Amount&)>& take) {
  const std::int64_t end =
      start + static_cast<std::int64_t>(std::min(
                  span, static_cast<std::uint64_t>(INT64_MAX - std::max<std::int64_t>(start, 0))));
  Amount left = amount;
  buckets.share_out(
      amount.samples, std::max(start, window.from.value_or(start)),
      std::min(end, window.to.value_or(end)), [&](std::int64_t bucket, std::uint64_t samples) {
        const std::uint64_t weight =
            samples == left.samples ? left.weight : left.weight / left.samples * samples;
        left = {left.samples - samples, left.weight - weight};
        take(bucket, {samples, weight});
      });
}

// The columns of a sample, in the order of the paths in paths_of_samples().
struct SampleScan::Columns {
  explicit Columns(const scan::Batch& of)
      : batch(of),
        clock(of.chunk().clock()),
        stack(of.column(0)),
        thread(of.column(1)),
        state(of.column(2)),
        user_data(of.column(3)),
        value(of.column(4)),
        count(of.column(5)),
        weight(of.column(6)),
        weight_if_zero(of.column(7)),
        factor(of.column(8)),
        failed(of.column(9)),
        biased(of.column(10)),
        start(of.column(11)),
        span(of.column(12)),
        allocated(of.column(13)) {}

  Amount natural_amount(std::size_t row, ProfileUnit unit) const {
    Amount amount{.samples = count.exists() ? quantity_of(count, row, clock) : 1};
    amount.weight = unit == ProfileUnit::samples ? amount.samples : quantity_of(weight, row, clock);
    if (amount.weight == 0) amount.weight = quantity_of(weight_if_zero, row, clock);
    if (factor.exists())
      amount.weight =
          whole_number(static_cast<double>(amount.weight) * read::floating_of(factor.value(row)));
    return amount;
  }

  const scan::Batch& batch;
  const format::TickClock& clock;
  scan::Column stack, thread, state, user_data, value, count, weight, weight_if_zero, factor,
      failed, biased, start, span, allocated;
};

std::size_t SampleScan::GroupHash::operator()(const GroupKey& key) const noexcept {
  return spread(spread(spread(key[1]) + key[2]) + (key[0] << 32) + key[3]) + spread(key[4]);
}

void SampleScan::start(const read::Chunk& chunk, Rank worst) {
  worst_ = worst;
  types_.clear();
  if (plans_ != chunk.shared_plans()) {
    plans_ = chunk.shared_plans();
    type_plans_ = plan_.plan(*plans_);
    async_profiler_ = scan::is_from_async_profiler(plans_->types());
  }
  filter_.emplace(plan_.selection(), *plans_);
  read::clear_and_shrink(groups_);
  read::clear_and_shrink(firsts_);
  settings_.clear();
  started_threads_.clear();
}

// An empty path gives a column that does not exist.
scan::FieldPaths SampleScan::paths_of_samples(const TypePlan& type) const {
  const auto only_if = [](bool wanted, std::string_view path) { return wanted ? path : ""; };
  const model::Layout& layout = *type.layout;
  const bool natural = plan_.options().weight.empty();
  const bool allocations =
      type.sampler == Sampler::alloc_sample && (natural || type.weight.path() == type.type->weight);
  const std::size_t thread = plans_->event_fields(layout).thread;
  const bool by_thread = (plan_.detail().threads || allocations) && thread < layout.slots.size();
  return {model::kStackTrace,
          by_thread ? layout.slots[thread].name : "",
          only_if(type.type->sampler == Sampler::execution, "state"),
          only_if(plan_.detail().user_data, "userData"),
          type.value.path(),
          type.type->count,
          type.weight.path(),
          only_if(natural, type.type->weight_if_zero),
          only_if(natural, type.type->factor),
          "failed",
          "biased",
          only_if(allocations, model::kStartTime),
          only_if(type.sampler == Sampler::wall_clock, "timeSpan"),
          only_if(allocations, type.type->weight)};
}

std::optional<scan::FieldPaths> SampleScan::paths_of(const model::Layout& layout) {
  const auto found = type_plans_.find(layout.index);
  if (found == type_plans_.end()) return std::nullopt;
  const TypePlan& type = found->second;
  std::optional<scan::FieldPaths> paths;
  switch (type.type->use) {
    case SampleType::Use::sample:
      if (type.selected && is_candidate(plan_.best_rank_of(type))) paths = paths_of_samples(type);
      break;
    case SampleType::Use::loss:
    case SampleType::Use::process_time:
      paths = scan::FieldPaths{type.type->count};
      break;
    case SampleType::Use::setting:
      paths = scan::FieldPaths{"id", "name", "value"};
      break;
    case SampleType::Use::datadog_config:
      paths = scan::FieldPaths{"cpuInterval", "wallInterval"};
      break;
    case SampleType::Use::thread_start:
      if (is_candidate(plan_.rank_of(Sampler::alloc_sample)))
        paths = scan::FieldPaths{"thread.javaThreadId"};
  }
  if (paths) types_[layout.index] = {.plan = &type};
  return paths;
}

void SampleScan::consume(const scan::Batch& batch) {
  TypeScan& type = types_.at(batch.type().index);
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): start() has made it
  scan::ChunkSelection& filter = *filter_;
  switch (type.plan->type->use) {
    case SampleType::Use::sample:
      add_samples(type, batch, filter);
      break;
    case SampleType::Use::loss:
    case SampleType::Use::process_time:
      add_counts(type, batch, filter);
      break;
    case SampleType::Use::setting:
      add_settings(batch);
      break;
    case SampleType::Use::datadog_config:
      add_datadog_config(batch);
      break;
    case SampleType::Use::thread_start:
      for (std::size_t row = 0; row < batch.size(); ++row)
        started_threads_.push_back(batch.column(0).integer(row));
  }
}

// Returns whether the sample passes, and leaves it with its part that is inside the filter's times.
bool SampleScan::cut_to_filter(const TypePlan& type, const Columns& columns, std::size_t row,
                               scan::ChunkSelection& filter, SampleGroup& sample) const {
  const read::Node event = columns.batch.event(row);
  const scan::TimeWindow& window = plan_.selection().window();
  if (!window.bounded()) return filter.accepts_values(event, true);
  const read::EventTicks ticks = read::ticks_of(event);
  const std::int64_t start = columns.clock.time(ticks.start);
  Amount& amount = sample.amount;
  const auto keep_share = [&](long double part, long double whole) {
    amount.weight = static_cast<std::uint64_t>(
        std::round(static_cast<long double>(amount.weight) * (part / whole)));
  };

  // async-profiler writes one event for all the samples of a thread that stays asleep.
  if (type.sampler == Sampler::wall_clock && amount.samples > 1) {
    if (!columns.span.exists()) {
      sample.series_start = start;
      return filter.accepts_values(event, !window.to || start < *window.to);
    }
    const std::uint64_t inside = samples_inside(window, start, amount.samples,
                                                quantity_of(columns.span, row, columns.clock));
    keep_share(static_cast<long double>(inside), static_cast<long double>(amount.samples));
    amount.samples = inside;
    return filter.accepts_values(event, inside > 0);
  }

  const std::int64_t end = scan::end_of(ticks, columns.clock);
  if (!filter.accepts_values(event, window.overlaps(start, end))) return false;
  if (end > start && type.unit != ProfileUnit::samples) {
    const auto length = [](std::int64_t from, std::int64_t to) {
      return static_cast<long double>(to) - static_cast<long double>(from);
    };
    keep_share(length(std::max(start, window.from.value_or(start)),
                      std::min(end, window.to.value_or(end))),
               length(start, end));
  }
  return true;
}

// Keeps each thread's earliest sample out of the groups. `passed` is null if the filter stops it.
bool SampleScan::hold_if_first(TypeScan& type, const Columns& columns, std::size_t row,
                               const SampleGroup* passed) {
  const std::uint64_t thread = columns.thread.key(row);
  const std::int64_t ticks = columns.start.integer(row);
  const std::uint64_t bytes = quantity_of(columns.allocated, row, columns.clock);
  const auto [found, added] =
      firsts_.try_emplace({type.plan->layout->index, thread}, type.firsts.size());
  if (added) type.firsts.emplace_back();
  FirstAllocation& first = type.firsts[found->second];
  if (!added && first.ticks <= ticks) {
    type.largest_later = std::max(type.largest_later, bytes);
    return false;
  }
  type.largest_later = std::max(type.largest_later, first.bytes);
  if (first.passed) type.groups.push_back(*first.passed);
  first = {ticks, thread, bytes};
  if (passed != nullptr) {
    first.passed = *passed;
    first.passed->value = columns.value.value(row);
  }
  return true;
}

inline void SampleScan::add_to_group(TypeScan& type, const Columns& columns, std::size_t row,
                                     const SampleGroup& sample) {
  const GroupKey key = {type.plan->layout->index << 2 | static_cast<std::size_t>(sample.state),
                        sample.stack, sample.thread, columns.value.key(row),
                        static_cast<std::uint64_t>(sample.user_data)};
  const std::size_t position = sample.series_start
                                   ? type.groups.size()
                                   : groups_.try_emplace(key, type.groups.size()).first->second;
  if (position == type.groups.size()) {
    type.groups.emplace_back(sample).value = columns.value.value(row);
    return;
  }
  SampleGroup& group = type.groups[position];
  group.amount.add(sample.amount);
  Amount::add(group.failed, sample.failed);
  Amount::add(group.biased, sample.biased);
}

// Adds the sample to each time bucket that it lasts through.
void SampleScan::add_by_time(TypeScan& type, const Columns& columns, std::size_t row,
                             SampleGroup sample) {
  const TimeBuckets& buckets = plan_.detail().buckets;
  const scan::TimeWindow& window = plan_.selection().window();
  const read::EventTicks ticks = read::ticks_of(columns.batch.event(row));
  const std::int64_t start = columns.clock.time(ticks.start);
  const Amount whole = sample.amount;
  const auto add_part = [&](std::int64_t bucket, const Amount& part) {
    sample.user_data = bucket;
    sample.amount = part;
    add_to_group(type, columns, row, sample);
    sample.failed = sample.biased = 0;
  };
  if (type.plan->sampler == Sampler::wall_clock && whole.samples > 1) {
    if (columns.span.exists()) {
      share_out_series(buckets, window, start, quantity_of(columns.span, row, columns.clock), whole,
                       add_part);
      return;
    }
    sample.series_start = start;
  } else if (type.plan->weight.path() == model::kDuration && whole.weight > 0) {
    const std::int64_t end = scan::end_of(ticks, columns.clock);
    std::uint64_t samples = whole.samples;
    buckets.share_out(whole.weight, std::max(start, window.from.value_or(start)),
                      std::min(end, window.to.value_or(end)),
                      [&](std::int64_t bucket, std::uint64_t weight) {
                        add_part(bucket, {std::exchange(samples, 0), weight});
                      });
    return;
  }
  add_to_group(type, columns, row, sample);
}

void SampleScan::add_samples(TypeScan& type, const scan::Batch& batch,
                             scan::ChunkSelection& filter) {
  const TypePlan& plan = *type.plan;
  const Columns columns(batch);
  type.stacks = columns.stack;
  type.threads = columns.thread;
  const bool own_weight = !plan_.options().weight.empty();
  const TimeBuckets& buckets = plan_.detail().buckets;
  std::optional<std::uint64_t> state_key;
  ThreadState state = ThreadState::running;
  SampleGroup sample;
  for (std::size_t row = 0; row < batch.size(); ++row) {
    sample.amount = columns.natural_amount(row, plan.unit);
    if (sample.amount.samples == 0) continue;
    if (std::exchange(state_key, columns.state.key(row)) != columns.state.key(row))
      state = state_of(columns.state.value(row));
    type.states[static_cast<std::size_t>(state)] = true;
    const bool inexact = own_weight && round_weight(plan, columns.weight.value(row), sample.amount);
    sample.stack = columns.stack.key(row);
    sample.thread = plan_.detail().threads ? columns.thread.key(row) : 0;
    sample.state = state;
    sample.user_data = columns.user_data.integer(row);
    if (buckets.count > 0)
      sample.user_data =
          buckets.bucket_of(columns.clock.time(read::ticks_of(batch.event(row)).start));
    sample.series_start.reset();
    const bool passed = !filter.tests_values() || cut_to_filter(plan, columns, row, filter, sample);
    sample.failed = columns.failed.boolean(row) ? sample.amount.samples : 0;
    sample.biased = columns.biased.boolean(row) ? sample.amount.samples : 0;
    if ((columns.allocated.exists() &&
         hold_if_first(type, columns, row, passed ? &sample : nullptr)) ||
        !passed)
      continue;
    type.inexact |= inexact;

    if (buckets.count == 0)
      add_to_group(type, columns, row, sample);
    else
      add_by_time(type, columns, row, sample);
  }
}

// Only the filters on time and threads apply to these counts, since a count of lost samples does
// not have the samples' fields. A count that names no thread may belong to any thread, so it passes
// the filter on threads.
void SampleScan::add_counts(TypeScan& type, const scan::Batch& batch,
                            scan::ChunkSelection& filter) const {
  const format::TickClock& clock = batch.chunk().clock();
  for (std::size_t row = 0; row < batch.size(); ++row) {
    const read::Node event = batch.event(row);
    const read::Node thread = read::thread_of(event);
    if (plan_.selection().window().contains(clock.time(read::ticks_of(event).start)) &&
        (read::is_null(thread) || filter.accepts_thread(thread)))
      Amount::add(type.sum, quantity_of(batch.column(0), row, clock));
  }
}

void SampleScan::add_settings(const scan::Batch& batch) {
  const scan::Column ids = batch.column(0);
  const scan::Column names = batch.column(1);
  const scan::Column values = batch.column(2);
  for (std::size_t row = 0; row < batch.size(); ++row) {
    const model::Layout* layout =
        plans_->types().find(static_cast<format::TypeId>(ids.integer(row)));
    const auto type = layout != nullptr ? type_plans_.find(layout->index) : type_plans_.end();
    const bool is_for_samples =
        type != type_plans_.end() && type->second.type->use == SampleType::Use::sample;
    if (!is_for_samples && !async_profiler_) continue;
    settings_.push_back({std::string(is_for_samples ? type->second.type->name : ""),
                         setting_text(names.value(row)), setting_text(values.value(row))});
  }
}

void SampleScan::add_datadog_config(const scan::Batch& batch) {
  for (std::size_t row = 0; row < batch.size(); ++row) {
    std::size_t column = 0;
    for (const char* type : {"datadog.ExecutionSample", "datadog.MethodSample"}) {
      const std::uint64_t nanos = quantity_of(batch.column(column++), row, batch.chunk().clock());
      settings_.push_back({type, "period", std::to_string(nanos) + "ns"});
    }
  }
}

}  // namespace jfr::detail::profile
