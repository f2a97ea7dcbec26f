#include "scan/name_check.hpp"

#include <fmt/core.h>

#include "base/suggestions.hpp"

namespace jfr::detail::scan {

NameCheck::NameCheck(const Filter& filter, std::span<const Condition> conditions)
    : selection_(filter) {
  for (const std::string& name : filter.events)
    events_.push_back({std::string(base::trimmed(name)), Patterns({name})});
  for (const std::string& name : filter.categories)
    categories_.push_back({std::string(base::trimmed(name)), Patterns({name})});
  for (const Condition& condition : conditions) fields_.push_back({&condition});
}

void NameCheck::see(const model::Layout& type) {
  if (!type.is_event()) return;
  std::erase_if(events_, [&](const Name& name) { return name.pattern.match_type(type.name()); });
  std::erase_if(categories_,
                [&](const Name& name) { return name.pattern.match_category(type.declared); });
  if (!events_.empty() || !categories_.empty()) {
    known_events_.insert(type.name());
    const auto categories =
        model::values_of(find_annotation(type.declared.annotations, model::kCategory));
    known_categories_.insert(categories.begin(), categories.end());
  }
  if (fields_.empty() || !type.defect.empty() || !selection_.accepts(type.declared)) return;
  any_selected_ = true;
  for (auto wanted = fields_.begin(); wanted != fields_.end();) {
    const Condition& condition = *wanted->condition;
    if (const EventField field(type, condition.field); !field.exists()) {
      const std::vector<std::string> others = fields_in_place_of(type, condition.field);
      wanted->others.insert(others.begin(), others.end());
    } else if (const Result<FieldTest> test = FieldTest::make(condition, field); test) {
      wanted = fields_.erase(wanted);
      continue;
    } else if (!wanted->mismatch) {
      wanted->mismatch = test.error();
    }
    ++wanted;
  }
}

std::vector<std::string> NameCheck::unknown_names() const {
  std::vector<std::string> messages;
  if (known_events_.empty()) return messages;
  for (const Name& name : events_) {
    std::set<std::string_view> known;
    const bool is_full = name.typed.find('.') != std::string::npos;
    for (const std::string& each : known_events_)
      known.insert(is_full ? std::string_view(each) : model::simple_name(each));
    messages.push_back(fmt::format("no event type matches \"{}\"{}", name.typed,
                                   base::did_you_mean(name.typed, known)));
  }
  for (const Name& name : categories_) {
    messages.push_back(fmt::format("no category matches \"{}\"{}", name.typed,
                                   base::did_you_mean(name.typed, known_categories_)));
  }
  return messages;
}

Status NameCheck::check_fields() const {
  if (fields_.empty() || !any_selected_) return {};
  const auto& [condition, mismatch, others] = fields_.front();
  if (mismatch) return *mismatch;
  return condition->error_at(
      condition->field_offset,
      fmt::format("no {}event type has the field {}{}", selection_.everything() ? "" : "selected ",
                  condition->field, base::did_you_mean(condition->field, others)));
}

}  // namespace jfr::detail::scan
