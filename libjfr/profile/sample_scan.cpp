#include "profile/sample_scan.hpp"

#include <algorithm>
#include <string>

namespace jfr::detail::profile {
namespace {

// Bytes or nanoseconds. What is unset or negative weighs nothing.
std::uint64_t quantity_of(const read::Node& node) {
  std::int64_t amount = read::integer_of(node);
  if (amount <= 0) return 0;
  if (read::unit_of(node) == model::Unit::ticks)
    amount = node.chunk->clock().span(amount);
  else if (model::is_timespan(read::unit_of(node)))
    amount = read::time_of(amount, read::unit_of(node), node.chunk->clock()).saturated_nanos();
  return static_cast<std::uint64_t>(amount);
}

bool is_from_async_profiler(const read::Plans& plans) {
  return std::ranges::any_of(plans.types().layouts(), [](const model::Layout& type) {
    return type.name().starts_with("profiler.");
  });
}

}  // namespace

read::Node SampleGroup::stack() const { return read::field(first, model::kStackTrace); }

std::size_t SampleScan::GroupHash::operator()(const GroupKey& key) const noexcept {
  return spread(spread(spread(key[1]) + key[2]) + (key[0] << 32) + key[3]) + spread(key[4]);
}

void SampleScan::bind_fields(TypeScan& scan, const read::Plans& plans) const {
  const model::Layout& layout = *scan.layout;
  scan.parts.assign(layout.slots.size(), kParts);
  const auto use = [&](Part part, std::size_t position) {
    if (position >= layout.slots.size()) return;
    scan.fields[part] = &layout.slots[position];
    scan.parts[position] = part;
  };
  const auto use_named = [&](Part part, std::string_view name) {
    if (!name.empty()) use(part, layout.position_of(name));
  };
  use_named(kStack, model::kStackTrace);
  if (detail_.threads) use(kThread, plans.event_fields(layout).thread);
  if (scan.by_state) use_named(kState, "state");
  if (detail_.user_data) use_named(kUserData, "userData");
  use_named(kCount, scan.type->count);
  use_named(kWeight, scan.type->weight);
  use_named(kWeightIfZero, scan.type->weight_if_zero);
  use_named(kFactor, scan.type->factor);
  use_named(kFailed, "failed");
  use_named(kBiased, "biased");
}

void SampleScan::bind(const read::Plans& plans) {
  types_.clear();
  const bool async_profiler = is_from_async_profiler(plans);
  for (const model::Layout& layout : plans.types().layouts()) {
    const SampleType* type = layout.is_event() ? find_sample_type(layout.name()) : nullptr;
    if (type == nullptr || (type->use == SampleType::Use::setting && !async_profiler)) continue;
    TypeScan& scan = types_.emplace_back(
        TypeScan{.layout = &layout,
                 .type = type,
                 .by_state = async_profiler && type->sampler == Sampler::execution,
                 .selected = type->use != SampleType::Use::sample ||
                             selection_.types().accepts(layout.declared)});
    if (layout.defect.empty()) bind_fields(scan, plans);
  }
}

void SampleScan::start(const read::Chunk& chunk, SamplerSet wanted) {
  chunk_ = &chunk;
  if (plans_ != chunk.shared_plans()) {
    plans_ = chunk.shared_plans();
    bind(*plans_);
  }
  verdicts_.emplace(selection_, *plans_);
  counters_.assign(plans_->types().layouts().size(), {});
  read::forget_all(groups_);
  wall_clock_.reset();
  const auto wants = [&](Sampler sampler) {
    return sampler == Sampler::none || wanted[static_cast<std::size_t>(sampler)];
  };
  for (TypeScan& scan : types_) {
    scan.lost_samples = 0;
    scan.unsound = {};
    scan.groups.clear();
    if (scan.selected &&
        (wants(scan.type->sampler) || (scan.by_state && wants(Sampler::wall_clock))))
      counters_[scan.layout->index].scan = &scan;
  }
}

read::Node SampleScan::value(const TypeScan& scan, const Addresses& at, Part part) const {
  const model::Slot* slot = scan.fields[part];
  return slot == nullptr ? read::Node{} : read::node_at(*chunk_, *slot, at[part], slot->array);
}

// A constant's key, which spares a look-up for each event; for a value in place, its position.
std::uint64_t SampleScan::identity(const TypeScan& scan, const Addresses& at, Part part) const {
  const model::Slot* slot = scan.fields[part];
  if (slot == nullptr) return 0;
  return slot->pooled && !slot->array ? format::Cursor(at[part], chunk_->end()).varint()
                                      : chunk_->offset_of(at[part]);
}

void SampleScan::decode(TypeScan& scan, const format::Record& record) {
  const model::Layout& layout = *scan.layout;
  Addresses at{};
  format::Cursor cursor = record.cursor();
  for (std::size_t position = 0; position < scan.parts.size(); ++position) {
    if (scan.parts[position] != kParts) at[scan.parts[position]] = cursor.at();
    plans_->skip_slot(layout.slots[position], cursor);
  }
  if (!cursor.ok() || !layout.defect.empty()) {
    scan.unsound.add(*chunk_, record, cursor.fault());
    return;
  }
  const read::Node event = read::event_node(*chunk_, layout, record.payload);
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): start() has made it
  scan::ChunkSelection& verdicts = *verdicts_;
  if (scan.type->use == SampleType::Use::setting) {
    note_setting(event);
  } else if (scan.type->use == SampleType::Use::loss) {
    // A loss that names no thread may be any thread's.
    if (read::is_null(read::thread_of(event)) ? selection_.accepts_time(event)
                                              : verdicts.accepts_values(event))
      Amount::add(scan.lost_samples, quantity_of(value(scan, at, kCount)));
  } else if (!selection_.tests_values() || verdicts.accepts_values(event)) {
    add_sample(scan, event, at);
  }
}

void SampleScan::add_sample(TypeScan& scan, const read::Node& event, const Addresses& at) {
  const auto has = [&](Part part) { return scan.fields[part] != nullptr; };
  Amount amount{.samples = has(kCount) ? quantity_of(value(scan, at, kCount)) : 1};
  if (amount.samples == 0) return;
  amount.weight =
      scan.type->weight.empty() ? amount.samples : quantity_of(value(scan, at, kWeight));
  if (amount.weight == 0) amount.weight = quantity_of(value(scan, at, kWeightIfZero));
  if (has(kFactor)) {
    const double scaled =
        static_cast<double>(amount.weight) * read::floating_of(value(scan, at, kFactor));
    amount.weight = static_cast<std::uint64_t>(std::max<std::int64_t>(0, format::saturate(scaled)));
  }

  const std::int64_t user_data = has(kUserData) ? read::integer_of(value(scan, at, kUserData)) : 0;
  const GroupKey key = {scan.layout->index, identity(scan, at, kStack), identity(scan, at, kThread),
                        identity(scan, at, kState), static_cast<std::uint64_t>(user_data)};
  const auto [found, added] = groups_.try_emplace(key, scan.groups.size());
  if (added) scan.groups.push_back({.first = event, .user_data = user_data});
  SampleGroup& group = scan.groups[found->second];
  group.amount.add(amount);
  if (has(kFailed) && read::truth_of(value(scan, at, kFailed)))
    Amount::add(group.failed, amount.samples);
  if (has(kBiased) && read::truth_of(value(scan, at, kBiased)))
    Amount::add(group.biased, amount.samples);
}

// It writes "event" first, and "wall" only if that runs beside another event.
void SampleScan::note_setting(const read::Node& event) {
  std::string scratch;
  const std::string_view name = read::text_of(read::field(event, "name"), scratch);
  if (name == "wall")
    wall_clock_ = true;
  else if (name == "event")
    wall_clock_ = read::text_of(read::field(event, "value"), scratch) == "wall";
}

// Since version 2.10 its CPU samples have a state of their own. Before, they were "runnable".
Sampler SampleScan::sampler_of(const TypeScan& type, const SampleGroup& group, bool wall_clock) {
  if (!type.by_state) return type.type->sampler;
  std::string scratch;
  const std::string_view state = read::text_of(read::field(group.first, "state"), scratch);
  return state == "STATE_SLEEPING" || (wall_clock && state != "STATE_DEFAULT") ? Sampler::wall_clock
                                                                               : Sampler::execution;
}

}  // namespace jfr::detail::profile
