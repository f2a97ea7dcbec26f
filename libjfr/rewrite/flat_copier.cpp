#include "rewrite/flat_copier.hpp"

#include "read/node.hpp"

namespace jfr::detail::rewrite {

FlatCopier::FlatCopier(const read::Chunk& chunk, const Translation& translation,
                       std::int64_t origin_nanos, bool keeps_text)
    : chunk_(chunk),
      index_(chunk.pools()),
      origin_nanos_(origin_nanos),
      plans_(chunk.plans().types().layouts().size()),
      keys_(index_.size()) {
  for (const model::Layout& type : chunk.plans().types().layouts()) {
    if (type.is_event()) plans_[type.index] = plan_for(translation.target(type), keeps_text);
  }
}

FlatCopier::Plan FlatCopier::plan_for(const Translation::Target& target, bool keeps_text) {
  using Action = Translation::Action;
  if (target.type == nullptr || target.reordered) return {};
  Plan plan{.steps = {}, .id = target.type->id};
  for (const Translation::Step& step : target.steps) {
    if (step.from == nullptr || step.from->array) return {};
    const model::Slot& slot = *step.from;
    const bool is_long = slot.type->kind == model::Kind::int64;
    if (step.action == Action::varint)
      plan.steps.push_back({Op::varint});
    else if (step.action == Action::reference && slot.type->role != model::Role::frame_type)
      plan.steps.push_back({Op::key, 0, slot.type});
    else if (step.action == Action::timestamp && is_long &&
             slot.unit == model::Unit::timestamp_ticks)
      plan.steps.push_back({Op::timestamp});
    else if (step.action == Action::timespan && is_long && slot.unit == model::Unit::ticks)
      plan.steps.push_back({Op::timespan});
    else if (step.action == Action::general && scan::fixed_size(slot) > 0)
      plan.steps.push_back({Op::bytes, static_cast<std::uint8_t>(scan::fixed_size(slot))});
    else if (step.action == Action::general && slot.type->kind == model::Kind::string && keeps_text)
      plan.steps.push_back({Op::string, 0, slot.type});
    else
      return {};
  }
  return plan;
}

inline std::uint32_t FlatCopier::published(const model::Layout& type, std::uint64_t key) const {
  const std::uint32_t number = index_.number_of(type, key);
  if (number == read::PoolIndex::kNone) return key == 0 ? 1 : 0;
  return keys_[number].load(std::memory_order_relaxed);
}

[[gnu::always_inline]] inline std::uint8_t* FlatCopier::number(const Step& step,
                                                               scan::FlatCursor& in,
                                                               std::uint8_t* to) const {
  const std::uint64_t value = in.varint();
  if (step.op == Op::varint) return wire::put_varint(to, value);
  if (step.op == Op::key) {
    const std::uint32_t key = published(*step.type, value);
    return key == 0 ? nullptr : wire::put_varint(to, key - 1);
  }
  const auto ticks = static_cast<std::int64_t>(value);
  if (ticks == read::kUnset || ticks == read::kForever) return nullptr;
  const format::TickClock& clock = chunk_.clock();
  return wire::put(to, step.op == Op::timestamp
                           ? format::wrapping_sub(clock.time(ticks), origin_nanos_)
                           : clock.span(ticks));
}

[[gnu::always_inline]] inline std::uint8_t* FlatCopier::string(const Step& step,
                                                               scan::FlatCursor& in,
                                                               std::uint8_t* to) const {
  const std::uint8_t* const from = in.at();
  const wire::StringForm form = in.string_form();
  if (form == wire::StringForm::pooled) {
    const std::uint32_t key = published(*step.type, in.varint());
    *to = *from;
    return key <= 1 ? nullptr : wire::put_varint(to + 1, key - 1);
  }
  if (!in.skip_ascii(form) || in.overran()) return nullptr;
  const auto size = static_cast<std::size_t>(in.at() - from);
  // A memcpy of a constant size is compiled inline.
  size <= 16 ? std::memcpy(to, from, 16) : std::memcpy(to, from, size);
  return to + size;
}

[[gnu::flatten]] bool FlatCopier::copy(const model::Layout& type, const format::Record& record,
                                       base::Buffer& out) const {
  const Plan& plan = plans_[type.index];
  if (plan.steps.empty() ||
      static_cast<std::size_t>(chunk_.end() - record.end) < scan::FlatCursor::kMargin)
    return false;
  // One byte is reserved for the record's size. If the size needs more, the body is moved
  // afterwards.
  std::uint8_t* const begin = out.room(
      record.size() + wire::kMaxVarintSize * (plan.steps.size() + 2) + scan::FlatCursor::kMargin);
  std::uint8_t* to = wire::put_varint(begin + 1, plan.id);
  scan::FlatCursor in(record);
  for (const Step& step : plan.steps) {
    if (step.op == Op::bytes) {
      std::memcpy(to, in.at(), 8);
      to += step.size;
      in.skip(step.size);
    } else {
      to = step.op == Op::string ? string(step, in, to) : number(step, in, to);
    }
    if (to == nullptr || in.overran()) return false;
  }
  const auto body = static_cast<std::size_t>(to - begin) - 1;
  const std::size_t size = format::record_size(body);
  if (size > body + 1) std::memmove(begin + size - body, begin + 1, body);
  wire::put_varint(begin, size);
  out.commit(begin + size);
  return true;
}

}  // namespace jfr::detail::rewrite
