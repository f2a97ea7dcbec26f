#include "read/plans.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "format/strings.hpp"
#include "read/varint_skip.hpp"

namespace jfr::detail::read {
namespace {

// The plan of an inline structure is copied into its parent's only up to this length. A longer one
// is called, so that the size of the plans stays in proportion to the metadata.
constexpr std::size_t kMaxFlattenedSteps = 8;

Plans::EventFields find_event_fields(const model::Layout& type) {
  const auto single = [&](std::string_view name, auto accept) {
    const std::size_t position = type.position_of(name);
    const bool found =
        position < type.slots.size() && !type.slots[position].array && accept(type.slots[position]);
    return found ? position : type.slots.size();
  };
  const auto integer = [](const model::Slot& slot) { return model::is_integer(slot.type->kind); };
  const auto thread = [](const model::Slot& slot) {
    return slot.type->role == model::Role::thread;
  };
  const std::size_t event_thread = single(model::kEventThread, thread);
  return {
      .start_time = single(model::kStartTime, integer),
      .duration = single(model::kDuration, integer),
      .thread = event_thread < type.slots.size() ? event_thread : single("sampledThread", thread)};
}

}  // namespace

Plans::Plans(model::Metadata metadata)
    : metadata_(std::move(metadata)), plans_(types().layouts().size()) {
  for (const model::Layout& type : types().layouts()) {
    if (!type.defect.empty()) continue;
    compile(type);
    if (type.is_event()) plans_[type.index].event = find_event_fields(type);
  }
}

const std::vector<Plans::Step>& Plans::compile(const model::Layout& type) {
  std::vector<Step>& steps = plans_[type.index].steps;
  if (!steps.empty()) return steps;
  const auto add = [&](const Step& step) {
    if (!steps.empty() && step.op != Op::slot && steps.back().op == step.op)
      steps.back().count += step.count;
    else
      steps.push_back(step);
  };
  switch (type.kind) {
    case model::Kind::boolean:
    case model::Kind::int8:
      add({Op::bytes, 1});
      break;
    case model::Kind::float32:
      add({Op::bytes, 4});
      break;
    case model::Kind::float64:
      add({Op::bytes, 8});
      break;
    case model::Kind::string:
      add({Op::strings, 1});
      break;
    case model::Kind::structure:
      break;
    default:
      add({Op::varints, 1});
  }
  for (const model::Slot& slot : type.slots) {
    if (slot.pooled && !slot.array) {
      add({Op::varints, 1});
    } else if (slot.array || compile(*slot.type).size() > kMaxFlattenedSteps) {
      add({Op::slot, 1, &slot});
    } else {
      for (const Step& step : compile(*slot.type)) add(step);
    }
  }
  return steps;
}

void Plans::skip_value(const model::Layout& type, format::Cursor& cursor) const {
  for (const Step& step : plans_[type.index].steps) {
    switch (step.op) {
      case Op::varints:
        skip_varints(cursor, step.count);
        break;
      case Op::bytes:
        cursor.take(step.count);
        break;
      case Op::slot:
        skip_slot(*step.slot, cursor);
        break;
      case Op::strings:
        for (std::size_t left = step.count; left > 0 && cursor.ok(); --left)
          format::skip_string(cursor);
    }
    if (!cursor.ok()) return;
  }
}

void Plans::skip_array(const model::Slot& slot, format::Cursor& cursor) const {
  const std::size_t count = cursor.count();
  const std::vector<Step>& element = plans_[slot.type->index].steps;
  if (slot.pooled) {
    skip_varints(cursor, count);
  } else if (element.size() == 1 && element[0].op == Op::varints) {  // as in a stack trace
    skip_varints(cursor, count * element[0].count);
  } else {
    for (std::size_t i = 0; i < count && cursor.ok(); ++i) skip_value(*slot.type, cursor);
  }
}

std::string Plans::find_ambiguity() const {
  std::vector<std::string_view> names;
  for (const model::Layout& type : types().layouts()) {
    if (const model::Layout* first = types().find(type.id); first != &type) {
      return "gives the id " + std::to_string(type.id) + " to both " + first->name() + " and " +
             type.name();
    }
    names.clear();
    for (const model::Slot& slot : type.slots) names.push_back(slot.name);
    std::ranges::sort(names);
    if (const auto twice = std::ranges::adjacent_find(names); twice != names.end())
      return "declares " + type.name() + "." + std::string(*twice) + " twice";
  }
  return {};
}

}  // namespace jfr::detail::read
