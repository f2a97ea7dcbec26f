#include "recorder/event_types.hpp"

#include <set>
#include <vector>

#include "model/declare.hpp"

namespace jfr::detail::recorder {
namespace {

jfr_type next_first_handle() {
  static std::atomic<jfr_type> recorders = 0;
  return recorders++ * jfr_type{threads::kMaxRecorderTypes};
}

// The roles of the types that the event's values may have, at any depth.
std::set<model::Role> roles_in(const model::Layout& event) {
  std::set<model::Role> roles;
  std::set<const model::Layout*> seen;
  for (std::vector pending = {&event}; !pending.empty();) {
    const model::Layout& type = *pending.back();
    pending.pop_back();
    roles.insert(type.role);
    for (const model::Slot& slot : type.slots) {
      if (seen.insert(slot.type).second) pending.push_back(slot.type);
    }
  }
  return roles;
}

bool has_duration(const model::Layout& type) {
  return type.slots.size() >= 2 && type.slots[1].name == model::kDuration;
}

const Type& builtin_cpu_sample() {
  return *model::find_type(builtin_schema(), config::kCpuTimeEvent);
}

bool is_builtin_cpu_sample(const Type& type) {
  model::TypeTable table;
  return type.name == config::kCpuTimeEvent &&
         model::declare(table, {builtin_cpu_sample()}, builtin_schema()) &&
         model::declare(table, {type}, builtin_schema());
}

}  // namespace

EventTypes::EventTypes(write::ChunkWriter& writer, threads::SharedState& shared)
    : writer_(writer), shared_(shared), first_handle_(next_first_handle()) {
  shared_.enabled[0] = shared_.unconditional[0] = threads::kNamedEventType;
}

Status EventTypes::declare_cpu_sample() {
  Type type = builtin_cpu_sample();
  type.fields.push_back(
      {.name = "userData",
       .type = "long",
       .annotations = {model::text_annotation(model::kLabel, "User Data"),
                       model::text_annotation(model::kDescription,
                                              "The thread's context, such as a span's id")}});
  Status declared = writer_.declare({type});
  shared_.cpu_sample = writer_.types().find(config::kCpuTimeEvent);
  return declared;
}

Status EventTypes::declare(const Schema& schema) {
  Schema others = schema;
  std::erase_if(others, is_builtin_cpu_sample);
  return writer_.declare(others);
}

Result<const model::Layout*> EventTypes::find(const wire::GeneratedType& type) {
  if (type.schema == nullptr && type.name != config::kCpuTimeEvent) return writer_.layout_of(type);
  // Declaring the schema again checks that the known type matches the generated encoder.
  if (type.schema != nullptr) {
    if (const Status declared = declare(type.schema()); !declared) return declared.error();
  }
  return find(type.name);
}

void EventTypes::publish(const model::Layout& type) {
  const std::set<model::Role> roles = roles_in(type);
  threads::EmitRules& rules = rules_.emplace_back();
  rules.has_thread = roles.contains(model::Role::thread);
  rules.has_stack = roles.contains(model::Role::stack_trace);
  verbatim_[type.id] = is_final_as_emitted(type);
  thread_fields_.add(type);
  shared_.rules[type.id] = &rules;
  shared_.layouts[type.id] = &type;
}

void EventTypes::apply(const config::Settings& settings, const model::Layout& type) {
  const config::EmitSettings wanted = settings.emit_settings(type.name());
  threads::EmitRules& rules = *shared_.rules[type.id];
  rules.threshold = has_duration(type) ? wanted.threshold : 0;
  rules.wants_stack = wanted.stack_trace;
  rules.throttle.set(wanted.rate);
  const jfr_type handle = settings.enabled(type.declared) ? handle_of(type) : 0;
  const bool has_conditions = rules.threshold != 0 || wanted.rate ||
                              (rules.has_thread && shared_.virtual_threads.is_mounted != nullptr);
  shared_.unconditional[type.id] = has_conditions ? 0 : handle;
  shared_.enabled[type.id] = handle;
}

}  // namespace jfr::detail::recorder
