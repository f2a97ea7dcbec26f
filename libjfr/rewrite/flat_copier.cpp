#include "rewrite/flat_copier.hpp"

#include "read/node.hpp"
#include "rewrite/flat_fields.hpp"

namespace jfr::detail {

FlatCopier::FlatCopier(const Chunk& chunk, const Translation& translation,
                       std::int64_t origin_nanos, bool keeps_text)
    : chunk_(chunk),
      index_(chunk.pools()),
      origin_nanos_(origin_nanos),
      plans_(chunk.plans().types().layouts().size()),
      keys_(index_.size()) {
  for (const Layout& type : chunk.plans().types().layouts()) {
    if (type.is_event()) plans_[type.index] = plan_for(translation.target(type), keeps_text);
  }
}

FlatCopier::Plan FlatCopier::plan_for(const Translation::Target& target, bool keeps_text) {
  using Action = Translation::Action;
  if (target.type == nullptr || target.reordered) return {};
  Plan plan{.steps = {}, .id = target.type->id};
  for (const Translation::Step& step : target.steps) {
    if (step.from == nullptr || step.from->array) return {};
    const Slot& slot = *step.from;
    const bool is_long = slot.type->kind == Kind::int64;
    if (step.action == Action::varint)
      plan.steps.push_back({Op::varint});
    else if (step.action == Action::reference && slot.type->role != Role::frame_type)
      plan.steps.push_back({Op::key, 0, slot.type});
    else if (step.action == Action::timestamp && is_long && slot.unit == Unit::timestamp_ticks)
      plan.steps.push_back({Op::timestamp});
    else if (step.action == Action::timespan && is_long && slot.unit == Unit::ticks)
      plan.steps.push_back({Op::timespan});
    else if (step.action == Action::general && fixed_size(slot) > 0)
      plan.steps.push_back({Op::bytes, static_cast<std::uint8_t>(fixed_size(slot))});
    else if (step.action == Action::general && slot.type->kind == Kind::string && keeps_text)
      plan.steps.push_back({Op::string, 0, slot.type});
    else
      return {};
  }
  return plan;
}

inline std::uint32_t FlatCopier::published(const Layout& type, std::uint64_t key) const {
  const std::uint32_t number = index_.number_of(type, key);
  if (number == PoolIndex::kNone) return key == 0 ? 1 : 0;
  return keys_[number].load(std::memory_order_relaxed);
}

bool FlatCopier::copy(const Layout& type, const Record& record, Buffer& out) const {
  const Plan& plan = plans_[type.index];
  if (plan.steps.empty() ||
      static_cast<std::size_t>(chunk_.end() - record.end) < FlatCursor::kMargin)
    return false;
  // Its size takes one byte unless that turns out too little.
  std::uint8_t* const begin = out.room(
      record.size() + wire::kMaxVarintSize * (plan.steps.size() + 2) + FlatCursor::kMargin);
  std::uint8_t* to = wire::put_varint(begin + 1, plan.id);
  const TickClock clock = chunk_.clock();
  FlatCursor in(record);
  for (const Step& step : plan.steps) {
    const std::uint8_t* const from = in.at();
    if (step.op == Op::bytes) {
      std::memcpy(to, from, 8);
      to += step.size;
      in.skip(step.size);
    } else if (step.op != Op::string) {
      const auto value = static_cast<std::int64_t>(in.varint());
      std::int64_t result = value;
      if (step.op == Op::key) {
        result = std::int64_t{published(*step.type, static_cast<std::uint64_t>(value))} - 1;
        if (result < 0) return false;
      } else if (step.op != Op::varint) {
        if (value == kUnset || value == kForever) return false;
        result = step.op == Op::timestamp ? wrapping_sub(clock.time(value), origin_nanos_)
                                          : clock.span(value);
      }
      to = wire::put(to, result);
    } else if (const StringForm form = in.string_form(); form == StringForm::pooled) {
      const std::uint32_t key = published(*step.type, in.varint());
      if (key <= 1) return false;
      *to++ = static_cast<std::uint8_t>(form);
      to = wire::put_varint(to, key - 1);
    } else {
      if (!in.skip_ascii(form) || in.overran()) return false;
      const auto size = static_cast<std::size_t>(in.at() - from);
      // A size that is known when it is compiled takes no call.
      size <= 16 ? std::memcpy(to, from, 16) : std::memcpy(to, from, size);
      to += size;
    }
    if (in.overran()) return false;
  }
  const auto body = static_cast<std::size_t>(to - begin) - 1;
  const std::size_t size = record_size(body);
  if (size > body + 1) std::memmove(begin + size - body, begin + 1, body);
  wire::put_varint(begin, size);
  out.commit(begin + size);
  return true;
}

}  // namespace jfr::detail
