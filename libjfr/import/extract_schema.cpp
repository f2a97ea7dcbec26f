// Extracts from a recording the schema that is needed to encode its events again.
#include <algorithm>
#include <deque>
#include <iterator>
#include <map>
#include <set>
#include <string>

#include <jfr/rewrite.hpp>

#include "model/declare.hpp"
#include "read/all_types.hpp"
#include "scan/selection.hpp"

namespace jfr::detail::import {
namespace {

// Whether jfr2json gives the type the shape of the built-in type, whatever fields its producer gave
// it.
bool is_fixed(const Type& type) {
  switch (model::role_of(type.name)) {
    case model::Role::none:
      break;
    case model::Role::class_loader:
    case model::Role::package:
    case model::Role::module:
    case model::Role::thread_state:
    case model::Role::old_object:
      return false;
    default:
      return true;
  }
  return model::kind_of(type.name) != model::Kind::structure ||
         (type.kind >= TypeKind::annotation &&
          model::find_type(builtin_schema(), type.name) != nullptr);
}

// Readers need an event's times first, and in ticks.
void place_times(Type& event) {
  for (const std::string_view name : {model::kDuration, model::kStartTime}) {
    const auto field = std::ranges::find(event.fields, name, &Field::name);
    if (field == event.fields.end()) continue;
    model::set_unit(field->annotations,
                    name == model::kDuration ? model::Unit::ticks : model::Unit::timestamp_ticks);
    std::rotate(event.fields.begin(), field, field + 1);
  }
}

class Extractor {
 public:
  // Where chunks disagree on a type, an event type keeps each of its shapes, and any other type
  // gets the union of their fields.
  void add(Type type) {
    type.name = model::modern_type_name(type.name);
    for (Field& field : type.fields) field.type = model::modern_type_name(field.type);
    if (type.kind == TypeKind::event) {
      place_times(type);
      std::vector<Type>& shapes = events_[type.name];
      const auto same = [&](const Type& shape) { return model::same_encoding(shape, type); };
      if (std::ranges::none_of(shapes, same)) shapes.push_back(type);
      return;
    }
    const auto [entry, added] = types_.emplace(type.name, type);
    Type& known = entry->second;
    if (added || known.simple) return;
    std::set<std::string> names;
    for (const Field& field : known.fields) names.insert(field.name);
    for (const Field& field : type.fields) {
      if (!names.contains(field.name)) known.fields.push_back(field);
    }
  }

  Schema select(const scan::TypeSelection& selection) {
    for (const auto& [name, shapes] : events_) {
      std::ranges::copy_if(shapes, std::back_inserter(needed_),
                           [&](const Type& shape) { return selection.accepts(shape); });
    }
    for (std::size_t next = 0; next < needed_.size();) {  // the list grows meanwhile
      Type& type = needed_[next++];
      need_annotations(type.annotations);
      need_members(type.fields);
      std::erase_if(type.settings,
                    [&](const Setting& setting) { return !types_.contains(setting.type); });
      need_members(type.settings);
    }
    return {needed_.begin(), needed_.end()};
  }

 private:
  void need(const std::string& name) {
    const auto type = types_.find(name);
    if (type != types_.end() && !is_fixed(type->second) && seen_.insert(name).second)
      needed_.push_back(type->second);
  }

  void need_annotations(std::vector<Annotation>& annotations) {
    std::erase_if(annotations, [&](const Annotation& each) { return !types_.contains(each.type); });
    for (const Annotation& annotation : annotations) need(annotation.type);
  }

  template <class Member>
  void need_members(std::vector<Member>& members) {
    for (Member& member : members) {
      need(member.type);
      need_annotations(member.annotations);
    }
  }

  std::map<std::string, std::vector<Type>> events_;
  std::map<std::string, Type> types_;
  std::set<std::string> seen_;
  std::deque<Type> needed_;
};

Schema schema_of(Recording& recording, const Filter& filter) {
  Extractor extractor;
  const read::AllTypes all(read::RecordingState::of(recording));
  for (const read::AllTypes::Entry& entry : all.entries()) extractor.add(entry.type->declared);
  return extractor.select(scan::TypeSelection(filter));
}

}  // namespace
}  // namespace jfr::detail::import

namespace jfr {

Schema extract_schema(Recording& recording, const Filter& filter) {
  return detail::import::schema_of(recording, filter);
}

}  // namespace jfr
