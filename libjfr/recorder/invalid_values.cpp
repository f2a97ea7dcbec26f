// Says in words why an emit has refused its values.
#include <array>
#include <string>

#include "recorder/value_walk.hpp"

namespace jfr::detail::recorder {
namespace {

// A pass of ValueWalk that keeps the way to the refused value, innermost first.
struct Refusal {
  struct Step {
    const model::Slot* slot;
    std::size_t index;
    const jfr_value* value;
  };

  template <class T>
  static void add(const T& /*value*/) noexcept {}
  static void add_current_stack(void* /*ucontext*/) noexcept {}
  static bool too_large() noexcept { return false; }
  void refused(const model::Slot& slot, std::size_t index, const jfr_value& value) noexcept {
    if (count < steps.size()) steps[count++] = {&slot, index, &value};
  }

  std::array<Step, model::kMaxInlineDepth + 2> steps = {};
  std::size_t count = 0;
};

std::string description_of(const jfr_value& value) {
  // In the order of jfr_value_kind.
  constexpr std::array kKinds = {"null",    "an integer", "a real number", "text",    "a list",
                                 "a stack", "a stack",    "a thread",      "a stack", "a class"};
  const auto kind = static_cast<std::size_t>(value.kind);
  if (value.kind == JFR_VALUE_INTEGER) return "the integer " + std::to_string(value.as.integer);
  if (value.kind == JFR_VALUE_LIST) return "a list of length " + std::to_string(value.as.count);
  return kind < kKinds.size() ? kKinds.at(kind) : "a value of an unknown kind";
}

std::string type_text(const Refusal::Step& step) {
  const model::Layout& type = *step.slot->type;
  std::string text = (step.slot->is_unsigned ? "unsigned " : "") + type.name();
  if (step.slot->array && step.index == SIZE_MAX) return text + "[]";
  if (type.kind == model::Kind::structure && type.role == model::Role::none)
    text += ", whose number of fields is " + std::to_string(type.slots.size());
  return text;
}

}  // namespace

std::string why_invalid(const threads::SharedState& shared, const model::Layout& type,
                        const jfr_value* values, std::size_t count) {
  const std::span<const model::Slot> slots = slots_for(shared, type, count);
  Refusal refusal;
  if (ValueWalk(refusal).fields(slots, values, count)) return {};
  if (refusal.count == 0) {
    return type.name() + ": the number of its fields after startTime is " +
           std::to_string(slots.size()) + ", and that of the values is " +
           std::to_string(values == nullptr ? 0 : count);
  }
  std::string place = type.name();
  for (std::size_t i = refusal.count; i-- > 0;) {
    const Refusal::Step& step = refusal.steps.at(i);
    place.append(".").append(step.slot->name);
    if (step.index != SIZE_MAX) place.append("[").append(std::to_string(step.index)).append("]");
  }
  const Refusal::Step& innermost = refusal.steps.front();
  return place + ": " + description_of(*innermost.value) + " does not fit the type " +
         type_text(innermost);
}

}  // namespace jfr::detail::recorder
