// Checks a schema, completes it with what the format implies, and adds it to a type table.
#include "model/declare.hpp"

#include <algorithm>
#include <deque>
#include <string>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "model/type_rules.hpp"

namespace jfr::detail::model {
namespace {

Type completed(Type type) {
  if (type.kind == TypeKind::event) {
    if (std::ranges::count(type.fields, kStartTime, &Field::name) == 0) {
      const Annotation label = text_annotation(kLabel, "Start Time");
      type.fields.insert(type.fields.begin(),
                         {.name = std::string(kStartTime), .type = "long", .annotations = {label}});
    }
    for (Field& field : type.fields) {
      if (unit_of(field.annotations) != Unit::none) continue;
      if (field.name == kStartTime)
        field.annotations.push_back(annotation_for(Unit::timestamp_ticks));
      if (field.name == kDuration) field.annotations.push_back(annotation_for(Unit::ticks));
    }
  }
  for (Field& field : type.fields) {
    // The JDK overflows its stack on a constant that refers to the pool of strings.
    if (field.pooled && field.type == kStringType) field.type = name_of(Role::symbol);
    const Role role = role_of(field.type);
    field.pooled |= role != Role::none && role != Role::stack_frame;
  }
  // Without the ContentType annotation, the JDK prints a unit's values as plain numbers.
  if (is_unit_type(type.name) && find_annotation(type.annotations, kContentType) == nullptr) {
    type.annotations.push_back({std::string(kContentType)});
  }
  return type;
}

// The types that one call adds, in the order of their ids.
class Additions {
 public:
  explicit Additions(const TypeTable& table) : table_(table) {}

  const std::deque<Type>& types() const { return types_; }

  const Type* find(std::string_view name) const {
    if (const Layout* layout = table_.find(name)) return &layout->declared;
    const auto found = positions_.find(name);
    return found == positions_.end() ? nullptr : &types_[found->second];
  }

  bool has(const Type& type) const {
    for (const Layout* layout = table_.find(type.name); layout != nullptr;
         layout = layout->namesake) {
      if (same_encoding(layout->declared, type)) return true;
    }
    const auto [begin, end] = positions_.equal_range(type.name);
    return std::any_of(
        begin, end, [&](const auto& entry) { return same_encoding(types_[entry.second], type); });
  }

  void add(Type type) {
    types_.push_back(std::move(type));
    positions_.emplace(types_.back().name, types_.size() - 1);
  }

  void add_what_they_need(const Schema& builtin) {
    const auto need = [&](std::string_view name) {
      if (find(name) != nullptr) return;
      if (kind_of(name) != Kind::structure)
        add({std::string(name)});
      else if (const Type* type = find_type(builtin, name))
        add(completed(*type));
    };
    const auto need_annotations = [&](const auto& annotated) {
      for (const Annotation& annotation : annotated.annotations) need(annotation.type);
    };
    const auto need_for_members = [&](const auto& members) {
      for (const auto& member : members) {
        need(member.type);
        need_annotations(member);
      }
    };
    for (const std::string_view name : primitive_names()) need(name);
    for (std::size_t next = 0; next < types_.size();) {  // the list grows meanwhile
      const Type& type = types_[next++];
      need_annotations(type);
      need_for_members(type.fields);
      need_for_members(type.settings);
    }
  }

  void add_to(TypeTable& table) const {
    for (const Type& type : types_) add_one(type, table);
    table.link();
  }

 private:
  void add_one(const Type& type, TypeTable& table) const {
    std::vector<format::TypeId> field_types;
    field_types.reserve(type.fields.size());
    for (const Field& field : type.fields) {
      const Layout* known = table_.find(field.type);
      field_types.push_back(known != nullptr ? known->id
                                             : first_id_ + positions_.find(field.type)->second);
    }
    table.add(type, format::kFirstTypeId + table.layouts().size(), field_types);
  }

  const TypeTable& table_;
  format::TypeId first_id_ = format::kFirstTypeId + table_.layouts().size();
  std::deque<Type> types_;
  std::unordered_multimap<std::string_view, std::size_t> positions_;
};

}  // namespace

bool same_encoding(const Type& one, const Type& other) {
  const auto shape = [](const Field& field) {
    return std::tuple(std::string_view(field.name), std::string_view(field.type), field.array,
                      field.pooled, unit_of(field.annotations),
                      find_annotation(field.annotations, kUnsigned) != nullptr);
  };
  return one.kind == other.kind && one.simple == other.simple &&
         std::ranges::equal(one.fields, other.fields, {}, shape, shape);
}

const Type* find_type(const Schema& schema, std::string_view name) {
  const auto found = std::ranges::find(schema, name, &Type::name);
  return found == schema.end() ? nullptr : &*found;
}

Status declare(TypeTable& table, const Schema& schema, const Schema& builtin) {
  Additions additions(table);
  for (const Type& given : schema) {
    Type type = completed(given);
    if (additions.has(type)) continue;
    // One schema may declare an event several times with different fields. A second schema that
    // does so is an error.
    const Type* known = additions.find(type.name);
    const bool another_shape = known != nullptr && known->kind == TypeKind::event &&
                               type.kind == TypeKind::event && table.find(type.name) == nullptr;
    if (known != nullptr && !another_shape) {
      return Error{ErrorCode::invalid_schema, type.name + ": declared already, with other fields"};
    }
    additions.add(std::move(type));
  }
  additions.add_what_they_need(builtin);
  if (additions.types().empty()) return {};

  for (const Type& type : additions.types()) {
    const auto find = [&](std::string_view name) { return additions.find(name); };
    if (Status checked = check_type(type, find); !checked) return checked;
  }
  // Only linking finds a type that contains itself, so the types are added and then taken back.
  const std::size_t before = table.layouts().size();
  try {
    additions.add_to(table);
  } catch (...) {
    table.shrink_to(before);
    throw;
  }
  for (std::size_t i = before; i < table.layouts().size(); ++i) {
    if (table.layouts()[i].defect.empty()) continue;
    Error error{ErrorCode::invalid_schema, table.layouts()[i].defect};
    table.shrink_to(before);
    return error;
  }
  return {};
}

}  // namespace jfr::detail::model
