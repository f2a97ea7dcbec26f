#include "profile/sample_scan.hpp"

#include <algorithm>
#include <string>

namespace jfr::detail::profile {
namespace {

// The columns of a sample or a loss, in the order of the paths in SampleScan::paths_of().
struct SampleColumns {
  explicit SampleColumns(const scan::Batch& batch)
      : stack(batch.column(0)),
        thread(batch.column(1)),
        state(batch.column(2)),
        user_data(batch.column(3)),
        count(batch.column(4)),
        weight(batch.column(5)),
        weight_if_zero(batch.column(6)),
        factor(batch.column(7)),
        failed(batch.column(8)),
        biased(batch.column(9)) {}

  scan::Column stack, thread, state, user_data, count, weight, weight_if_zero, factor, failed,
      biased;
};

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

Amount amount_of(const SampleType& type, const SampleColumns& columns, std::size_t row,
                 const format::TickClock& clock) {
  Amount amount{.samples = columns.count.exists() ? quantity_of(columns.count, row, clock) : 1};
  amount.weight = type.weight.empty() ? amount.samples : quantity_of(columns.weight, row, clock);
  if (amount.weight == 0) amount.weight = quantity_of(columns.weight_if_zero, row, clock);
  if (columns.factor.exists()) {
    const double scaled =
        static_cast<double>(amount.weight) * read::floating_of(columns.factor.value(row));
    amount.weight = static_cast<std::uint64_t>(std::max<std::int64_t>(0, format::saturate(scaled)));
  }
  return amount;
}

SampleGroup::State state_of(const read::Node& state) {
  std::string scratch;
  const std::string_view name = read::text_of(state, scratch);
  if (name == "STATE_SLEEPING") return SampleGroup::State::sleeping;
  return name == "STATE_DEFAULT" ? SampleGroup::State::cpu_sample : SampleGroup::State::other;
}

bool is_from_async_profiler(const read::Plans& plans) {
  return std::ranges::any_of(plans.types().layouts(), [](const model::Layout& type) {
    return type.name().starts_with("profiler.");
  });
}

}  // namespace

std::size_t SampleScan::GroupHash::operator()(const GroupKey& key) const noexcept {
  return spread(spread(spread(key[1]) + key[2]) + (key[0] << 32) + key[3]) + spread(key[4]);
}

void SampleScan::start(const read::Chunk& chunk, SamplerSet wanted) {
  wanted_ = wanted;
  if (plans_ != chunk.shared_plans()) {
    plans_ = chunk.shared_plans();
    async_profiler_ = is_from_async_profiler(*plans_);
  }
  filter_.emplace(selection_, *plans_);
  types_.clear();
  read::clear_and_shrink(groups_);
  wall_clock_.reset();
}

std::optional<scan::FieldPaths> SampleScan::paths_of(const model::Layout& layout) {
  const SampleType* type = find_sample_type(layout.name());
  const bool is_setting = type != nullptr && type->use == SampleType::Use::setting;
  if (type == nullptr || (is_setting && !async_profiler_)) return std::nullopt;
  const TypeScan& scan =
      types_[layout.index] = {.layout = &layout,
                              .type = type,
                              .by_state = async_profiler_ && type->sampler == Sampler::execution,
                              .selected = type->use != SampleType::Use::sample ||
                                          selection_.types().accepts(layout.declared)};
  const auto wants = [&](Sampler sampler) {
    return sampler == Sampler::none || wanted_[static_cast<std::size_t>(sampler)];
  };
  if (!scan.selected || !(wants(type->sampler) || (scan.by_state && wants(Sampler::wall_clock))))
    return std::nullopt;
  if (is_setting) return scan::FieldPaths{"name", "value"};

  // An empty path gives a column that does not exist.
  const std::size_t thread = plans_->event_fields(layout).thread;
  return scan::FieldPaths{
      model::kStackTrace,
      detail_.threads && thread < layout.slots.size() ? layout.slots[thread].name : "",
      scan.by_state ? "state" : "",
      detail_.user_data ? "userData" : "",
      type->count,
      type->weight,
      type->weight_if_zero,
      type->factor,
      "failed",
      "biased"};
}

void SampleScan::consume(const scan::Batch& batch) {
  TypeScan& type = types_.at(batch.type().index);
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): start() has made it
  scan::ChunkSelection& filter = *filter_;
  if (type.type->use == SampleType::Use::sample)
    add_samples(type, batch, filter);
  else if (type.type->use == SampleType::Use::loss)
    add_losses(type, batch, filter);
  else
    note_settings(batch);
}

void SampleScan::add_samples(TypeScan& type, const scan::Batch& batch,
                             scan::ChunkSelection& filter) {
  const SampleColumns columns(batch);
  type.stacks = columns.stack;
  type.threads = columns.thread;
  const bool filtered = selection_.tests_values();
  for (std::size_t row = 0; row < batch.size(); ++row) {
    if (filtered && !filter.accepts_values(batch.event(row))) continue;
    const Amount amount = amount_of(*type.type, columns, row, batch.chunk().clock());
    if (amount.samples == 0) continue;

    const std::int64_t user_data = columns.user_data.integer(row);
    const GroupKey key = {type.layout->index, columns.stack.key(row), columns.thread.key(row),
                          columns.state.key(row), static_cast<std::uint64_t>(user_data)};
    const auto [found, added] = groups_.try_emplace(key, type.groups.size());
    if (added) {
      type.groups.push_back(
          {.stack = columns.stack.key(row),
           .thread = columns.thread.key(row),
           .state = type.by_state ? state_of(columns.state.value(row)) : SampleGroup::State::other,
           .user_data = user_data});
    }
    SampleGroup& group = type.groups[found->second];
    group.amount.add(amount);
    if (columns.failed.boolean(row)) Amount::add(group.failed, amount.samples);
    if (columns.biased.boolean(row)) Amount::add(group.biased, amount.samples);
  }
}

void SampleScan::add_losses(TypeScan& type, const scan::Batch& batch,
                            scan::ChunkSelection& filter) const {
  const SampleColumns columns(batch);
  for (std::size_t row = 0; row < batch.size(); ++row) {
    const read::Node event = batch.event(row);
    // A loss that names no thread may belong to any thread, so only its time is tested.
    const read::Node thread = read::thread_of(event);
    if (selection_.window().contains(batch.chunk().clock().time(read::ticks_of(event).start)) &&
        (read::is_null(thread) || filter.accepts_thread(thread)))
      Amount::add(type.lost_samples, quantity_of(columns.count, row, batch.chunk().clock()));
  }
}

// async-profiler writes the setting "event" first. It writes "wall" only if the wall-clock sampler
// runs beside another event.
void SampleScan::note_settings(const scan::Batch& batch) {
  const scan::Column names = batch.column(0);
  const scan::Column values = batch.column(1);
  std::string scratch;
  for (std::size_t row = 0; row < batch.size(); ++row) {
    const std::string_view name = read::text_of(names.value(row), scratch);
    if (name == "wall")
      wall_clock_ = true;
    else if (name == "event")
      wall_clock_ = read::text_of(values.value(row), scratch) == "wall";
  }
}

// Since version 2.10, async-profiler gives its CPU samples a state of their own. Before that they
// were "runnable", like the wall-clock samples of running threads.
Sampler SampleScan::sampler_of(const TypeScan& type, const SampleGroup& group, bool wall_clock) {
  if (!type.by_state) return type.type->sampler;
  const bool by_wall_clock = group.state == SampleGroup::State::sleeping ||
                             (wall_clock && group.state != SampleGroup::State::cpu_sample);
  return by_wall_clock ? Sampler::wall_clock : Sampler::execution;
}

}  // namespace jfr::detail::profile
