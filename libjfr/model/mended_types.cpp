#include "model/mended_types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include <jfr/model.hpp>

#include "model/declare.hpp"
#include "model/type_rules.hpp"

namespace jfr::detail::model {
namespace {

constexpr std::string_view kTimestampType = "jdk.jfr.Timestamp";
constexpr std::string_view kTimespanType = "jdk.jfr.Timespan";
// The number of an annotation's elements is limited, since each use is checked against all of them.
constexpr std::size_t kMaxElements = 256;

// Whether it is a base type whose fields readers know by name.
bool is_compound(Role role) {
  constexpr std::array kRoles = {Role::thread,       Role::thread_group, Role::java_class,
                                 Role::class_loader, Role::method,       Role::stack_trace,
                                 Role::stack_frame};
  return std::ranges::count(kRoles, role) > 0;
}

// Whether it is a base type that readers treat as the one string that it holds.
bool is_text(Role role) {
  return role == Role::symbol || role == Role::frame_type || role == Role::thread_state;
}

bool has_plain_elements(const Layout& annotation) {
  return std::ranges::none_of(annotation.slots, [](const Slot& slot) {
    return slot.pooled || slot.type->kind == Kind::structure;
  });
}

// Whether the type has a name that readers rely on, but not the shape that they expect.
bool misuses_known_name(const Layout& type) {
  const Type& declared = type.declared;
  if ((type.role == Role::symbol || type.role == Role::frame_type) &&
      (type.slots.size() != 1 || type.slots[0].array || type.slots[0].type->kind != Kind::string))
    return true;
  if (kind_of(type.name()) != Kind::structure || role_of(type.name()) != Role::none)
    return declared.kind != TypeKind::value;
  if (type.name() == kContentType)
    return declared.kind != TypeKind::annotation || !type.slots.empty();
  if (type.name() != kTimestampType && type.name() != kTimespanType) return false;
  return declared.kind != TypeKind::annotation || type.slots.size() != 1 ||
         type.slots[0].name != "value" || type.slots[0].array ||
         type.slots[0].type->kind != Kind::string;
}

std::string as_java_name(std::string_view name) {
  std::string result;
  for (;;) {
    std::string part(name.substr(0, name.find('.')));
    const std::size_t length = part.size();
    if (!is_java_name(part)) {
      std::ranges::replace_if(
          part, [](char c) { return c != '_' && !is_java_name(std::string{'$', c}); }, '_');
      while (!is_java_name(part)) part.insert(0, 1, '_');
    }
    result += part;
    if (length == name.size()) return result;
    result += '.';
    name.remove_prefix(length + 1);
  }
}

class Mender {
 public:
  Mender(const TypeTable& types, const FlawListener& listener)
      : types_(types), listener_(listener) {}

  std::deque<MendedType> run(const std::string& stack_beside) {
    positions_.assign(types_.layouts().size(), kLeftOut);
    for (const Layout& type : types_.layouts()) admit(type);
    const std::size_t admitted = result_.size();
    for (const std::string& name : displaced_) need(name);
    for (std::size_t i = 0; i < admitted; ++i) link_fields(result_[i]);
    for (std::size_t i = 0; i < admitted; ++i) {
      mend_annotations(result_[i].type);
      if (result_[i].type.kind == TypeKind::event) mend_event(result_[i], stack_beside);
      if (is_compound(result_[i].source->role)) mend_base_type(result_[i], result_[i].source->role);
    }
    // The fields of an added type may be of the chunk's own types, which can have any shape.
    for (std::size_t i = admitted; i < result_.size(); ++i) {
      if (const Role role = role_of(result_[i].type.name); is_compound(role))
        mend_base_type(result_[i], role);
    }
    return std::move(result_);
  }

 private:
  static constexpr std::size_t kLeftOut = SIZE_MAX;

  void flaw(TypeFlaw kind, const std::string& type, const std::string& message) const {
    if (listener_) listener_(kind, type, message);
  }

  std::size_t add(MendedType type) {
    result_.push_back(std::move(type));
    by_name_.emplace(result_.back().type.name, result_.size() - 1);
    return result_.size() - 1;
  }

  void admit(const Layout& layout) {
    const std::string& name = layout.name();
    if (const Layout* first = types_.find(layout.id); first != &layout) {
      flaw(TypeFlaw::duplicate_id, name,
           fmt::format("{} and {} both have the id {}", first->name(), name, layout.id));
      return;
    }
    if (!layout.defect.empty()) {
      constexpr std::array kFlaws = {TypeFlaw::undefined_type, TypeFlaw::recursive_type,
                                     TypeFlaw::too_large};
      flaw(kFlaws.at(static_cast<std::size_t>(layout.defect_kind)), name, layout.defect);
      return;
    }
    if (layout.declared.kind == TypeKind::annotation && layout.slots.size() > kMaxElements) {
      flaw(TypeFlaw::too_large, name,
           fmt::format("the annotation {} has more than {} elements", name, kMaxElements));
      return;
    }
    if (layout.declared.kind == TypeKind::annotation && !has_plain_elements(layout)) {
      flaw(TypeFlaw::invalid_shape, name,
           "the annotation " + name + " has an element that is no primitive or string");
      return;
    }
    Type type = layout.declared;
    const bool primitive = layout.kind != Kind::structure;
    if (primitive ? !type.fields.empty() || type.simple || type.kind != TypeKind::value
                  : type.simple && (type.fields.size() != 1 || type.kind == TypeKind::event ||
                                    is_compound(layout.role))) {
      flaw(TypeFlaw::invalid_shape, name,
           name + (primitive ? " is a primitive, but is declared as more"
                             : " is marked simple, but is no plain value with one field"));
      type.simple = false;
      if (primitive) type = Type{name};
    }
    if (is_text(layout.role) && !type.simple && type.fields.size() == 1 &&
        type.kind == TypeKind::value) {
      flaw(TypeFlaw::invalid_shape, name, name + " is not marked simple");
      type.simple = true;
    }
    if (!primitive && misuses_known_name(layout)) {
      flaw(TypeFlaw::invalid_shape, name, name + " is not what readers take that name for");
      if (builtin_types().find(name) != nullptr) displaced_.push_back(name);
      type.name += '_';
    }
    if (!primitive && !is_java_name(type.name)) {
      flaw(TypeFlaw::invalid_name, name, '"' + name + "\" is not a Java name");
      type.name = as_java_name(type.name);
    }
    if (!primitive && type.kind == TypeKind::value && type.fields.empty()) return;
    positions_[layout.index] = add({.source = &layout, .type = std::move(type), .links = {}});
  }

  // Adds a built-in type, with those of its fields, unless the chunk has its own.
  std::size_t need(std::string_view name) {
    if (const auto found = by_name_.find(std::string(name)); found != by_name_.end())
      return found->second;
    const Type& builtin = builtin_types().find(name)->declared;
    const std::size_t position =
        add({.type = {.name = builtin.name, .kind = builtin.kind, .simple = builtin.simple},
             .links = {}});
    for (const Field& field : builtin.fields) add_field(result_[position], field);
    if (is_unit_type(name)) mark_as_unit(result_[position].type);
    return position;
  }

  void add_field(MendedType& owner, Field field) {
    field.annotations.clear();
    owner.links.push_back({.type = need(field.type)});
    owner.type.fields.push_back(std::move(field));
  }

  void mark_as_unit(Type& type) {
    need(kContentType);
    type.annotations.push_back({std::string(kContentType)});
  }

  void retype(MendedType& owner, std::size_t position, std::string_view type) {
    owner.links[position].type = need(type);
    owner.type.fields[position].type = type;
  }

  void empty_out(MendedType& owner, std::size_t position) {
    owner.links[position].blank = true;
    owner.type.fields[position] = {.name = owner.type.fields[position].name, .type = {}};
    retype(owner, position, kStringType);
  }

  static void rename(Type& type, std::size_t position) {
    std::string name = type.fields[position].name + '_';
    while (std::ranges::count(type.fields, name, &Field::name) > 0) name += '_';
    type.fields[position].name = std::move(name);
  }

  void link_fields(MendedType& owner) {
    const std::string& name = owner.source->name();
    std::unordered_set<std::string> names;
    for (const Slot& slot : owner.source->slots) {
      const std::size_t position = owner.links.size();
      Field& field = owner.type.fields[position];
      owner.links.push_back({.source = &slot, .type = positions_[slot.type->index]});
      if (slot.pooled && slot.type->kind < Kind::string) {
        flaw(TypeFlaw::invalid_shape, name,
             fmt::format("{}.{} is a primitive, but is pooled", name, slot.name));
        empty_out(owner, position);
      } else if (owner.links.back().type == kLeftOut ||
                 (slot.type->kind == Kind::structure &&
                  slot.type->declared.kind != TypeKind::value)) {
        if (slot.type->defect.empty())
          flaw(
              TypeFlaw::undefined_type, name,
              fmt::format("{}.{}: {} is not a type of values", name, slot.name, slot.type->name()));
        empty_out(owner, position);
      } else if (const bool ticks = slot.unit == Unit::ticks || slot.unit == Unit::timestamp_ticks;
                 ticks && !slot.pooled && is_integer(slot.type->kind)) {
        if (slot.type->kind != Kind::int64)
          retype(owner, position, "long");  // another clock's ticks may not fit
      }
      const Type& field_type = result_[owner.links.back().type].type;
      field.type = field_type.name;
      // This flaw is only reported here. encode_metadata() mends it, by declaring the simple type's
      // only field in its place.
      if (field_type.simple && !field.pooled)
        flaw(TypeFlaw::inline_simple, name,
             fmt::format("{}.{} is of a simple type, but is not pooled", name, slot.name));
      if (names.insert(field.name).second) continue;
      flaw(TypeFlaw::duplicate_field, name,
           fmt::format("{}.{} is declared twice", name, slot.name));
      do field.name += fmt::format("_{}", position);
      while (!names.insert(field.name).second);
    }
  }

  const Type* find(std::string_view name) const {
    const auto found = by_name_.find(std::string(name));
    return found == by_name_.end() ? nullptr : &result_[found->second].type;
  }

  void keep_sound(std::vector<Annotation>& annotations, const std::string& type,
                  const std::string& member) const {
    for (Annotation& annotation : annotations) {
      const Type* declared = find(annotation.type);
      // Readers pass over an element that the annotation's type lacks.
      std::erase_if(annotation.elements, [&](const Annotation::Element& element) {
        return declared != nullptr &&
               std::ranges::count(declared->fields, element.name, &Field::name) == 0;
      });
    }
    std::erase_if(annotations, [&](const Annotation& annotation) {
      const std::string cause =
          check_annotation(annotation, [&](std::string_view name) { return find(name); });
      if (!cause.empty())
        flaw(TypeFlaw::invalid_annotation, type,
             fmt::format("{}{}: the annotation {} {}", type, member, annotation.type, cause));
      return !cause.empty();
    });
  }

  void mend_annotations(Type& type) {
    keep_sound(type.annotations, type.name, "");
    for (Field& field : type.fields) keep_sound(field.annotations, type.name, "." + field.name);
    std::erase_if(type.settings, [&](const Setting& setting) {
      if (find(setting.type) != nullptr) return false;
      flaw(TypeFlaw::undefined_type, type.name,
           fmt::format("{}#{}: its type is not declared", type.name, setting.name));
      return true;
    });
    for (Setting& setting : type.settings)
      keep_sound(setting.annotations, type.name, "#" + setting.name);
    if (type.kind == TypeKind::annotation && is_unit_type(type.name) &&
        find_annotation(type.annotations, kContentType) == nullptr) {
      flaw(TypeFlaw::content_type, "", type.name + " is not marked jdk.jfr.ContentType");
      mark_as_unit(type);
    }
  }

  static std::size_t position_in(const Type& type, std::string_view field) {
    return static_cast<std::size_t>(std::ranges::find(type.fields, field, &Field::name) -
                                    type.fields.begin());
  }

  // Makes the field a long that counts ticks, and moves it to the position `wanted`. Returns false
  // if the event has no such integer field.
  bool place_time(MendedType& event, std::string_view name, std::size_t wanted, Unit unit,
                  TypeFlaw kind) {
    Type& type = event.type;
    const std::size_t position = position_in(type, name);
    if (position == type.fields.size()) return false;
    Field& field = type.fields[position];
    const Unit given = unit_of(field.annotations);
    if (position != wanted) {
      flaw(kind, type.name,
           fmt::format("{}.{} is field {}, not field {}", type.name, name, position + 1,
                       wanted + 1));
    } else if (event.links[position].source->type->kind != Kind::int64 || field.array ||
               field.pooled || (given != unit && given != Unit::none)) {
      flaw(kind, type.name, fmt::format("{}.{} is not a long that counts ticks", type.name, name));
    }
    if (!is_integer(kind_of(field.type)) || field.array || field.pooled) {
      rename(type, position);
      return false;
    }
    if (field.type != "long") retype(event, position, "long");
    if (given != unit) {
      set_unit(field.annotations, unit);
      need(field.annotations.back().type);
    }
    const auto move_forward = [&](auto& list) {
      const auto at = [&](std::size_t i) { return list.begin() + static_cast<std::ptrdiff_t>(i); };
      std::rotate(at(wanted), at(position), at(position + 1));
    };
    move_forward(type.fields);
    move_forward(event.links);
    return true;
  }

  void place_times(MendedType& event) {
    Type& type = event.type;
    if (position_in(type, kStartTime) == type.fields.size())
      flaw(TypeFlaw::start_time, type.name, type.name + " has no startTime");
    if (!place_time(event, kStartTime, 0, Unit::timestamp_ticks, TypeFlaw::start_time)) {
      type.fields.insert(type.fields.begin(),
                         {.name = std::string(kStartTime),
                          .type = "long",
                          .annotations = {annotation_for(Unit::timestamp_ticks)}});
      event.links.insert(event.links.begin(), {.type = need("long")});
      need(kTimestampType);
    }
    place_time(event, kDuration, 1, Unit::ticks, TypeFlaw::duration);
  }

  // Makes a field match `wanted`. An integer is widened. Any other field is renamed, and an empty
  // field takes its place if one is required.
  void conform(MendedType& event, const Field& wanted, TypeFlaw kind, bool required) {
    Type& type = event.type;
    const std::size_t position = position_in(type, wanted.name);
    const Field* given = position < type.fields.size() ? &type.fields[position] : nullptr;
    const std::string cause = given != nullptr || required ? field_mismatch(given, wanted) : "";
    if (cause.empty()) return;
    flaw(kind, type.name, fmt::format("{}.{} {}", type.name, wanted.name, cause));
    if (given != nullptr && wanted.type == "long" && is_integer(kind_of(given->type)) &&
        !given->array && !given->pooled) {
      retype(event, position, "long");
      return;
    }
    if (given != nullptr) rename(type, position);
    if (required) add_field(event, wanted);
  }

  // The field as a reader sees it: a simple type is replaced by the type of its only field.
  template <class Find>
  static Field seen_as(Field field, Find find) {
    for (std::size_t depth = 0; depth < kMaxInlineDepth; ++depth) {
      const Type* type = find(field.type);
      if (type == nullptr || !type->simple) break;
      field.array |= type->fields[0].array;
      field.type = type->fields[0].type;
    }
    if (role_of(field.type) == Role::symbol) field.type = "a structure";
    // Producers differ in the widths of numbers, but the JDK's printer casts a line to int.
    if (is_integer(kind_of(field.type)) && field.name != "lineNumber") field.type = "an integer";
    return field;
  }

  // It looks through simple types as encode_metadata() does, so that a copy gets the same answer.
  bool is_inline_structure(const Field& field) const {
    const Field* inner = &field;
    for (std::size_t depth = 0; depth < kMaxInlineDepth && !inner->pooled; ++depth) {
      const Type* type = find(inner->type);
      if (type == nullptr || !type->simple) break;
      inner = type->fields.data();
    }
    return !inner->pooled && kind_of(inner->type) == Kind::structure;
  }

  // Whether the JDK's printer crashes without the field.
  bool is_required(Role role, const std::string& field) const {
    if (role == Role::stack_trace && field == "frames") {
      // Frames are inline, so a frame must not hold a structure that could hold them again.
      const Type* frame = find(name_of(Role::stack_frame));
      return frame == nullptr || std::ranges::none_of(frame->fields, [&](const Field& each) {
               return is_inline_structure(each);
             });
    }
    return (role == Role::stack_frame && field == "method") ||
           (role == Role::method &&
            (field == "type" || field == "name" || field == "descriptor")) ||
           ((role == Role::java_class || role == Role::class_loader) && field == "name");
  }

  void mend_base_type(MendedType& owner, Role role) {
    Type& type = owner.type;
    if (type.kind != TypeKind::value) return;
    const auto in_chunk = [&](const std::string& name) { return find(name); };
    const auto built_in = [](const std::string& name) {
      return &builtin_types().find(name)->declared;
    };
    for (const Field& wanted : built_in(std::string(name_of(role)))->fields) {
      const std::size_t position = position_in(type, wanted.name);
      const bool given = position < type.fields.size();
      const bool required = is_required(role, wanted.name);
      const Field seen = given ? seen_as(type.fields[position], in_chunk) : Field();
      const std::string cause = field_mismatch(given ? &seen : nullptr, seen_as(wanted, built_in));
      if (cause.empty() || !(given || required)) continue;
      flaw(TypeFlaw::invalid_shape, type.name,
           fmt::format("{}.{} {}", type.name, wanted.name, cause));
      if (given) rename(type, position);
      if (required) add_field(owner, wanted);
      // Mission Control takes a frame's fields by position.
      if (given && required) {
        std::swap(type.fields[position], type.fields.back());
        std::swap(owner.links[position], owner.links.back());
      }
    }
  }

  void mend_event(MendedType& event, const std::string& stack_beside) {
    place_times(event);
    const Type& request = builtin_types().find(kRequestType)->declared;
    const Field& stack = request.fields[position_in(request, kStackTrace)];
    if (event.type.name == kRequestType) {
      for (const Field& field : request.fields)
        conform(event, field, TypeFlaw::schema_mismatch, true);
    }
    conform(event, request.fields[position_in(request, kEventThread)], TypeFlaw::field_type, false);
    conform(event, stack, TypeFlaw::field_type, false);
    const std::size_t count = event.type.fields.size();
    if (!stack_beside.empty() && position_in(event.type, stack_beside) < count &&
        position_in(event.type, kStackTrace) == count)
      add_field(event, stack);
  }

  const TypeTable& types_;
  const FlawListener& listener_;
  std::deque<MendedType> result_;
  std::vector<std::size_t> positions_;  // in result_, by Layout::index
  std::unordered_map<std::string, std::size_t> by_name_;
  // Built-in names that were taken away from types of the wrong shape.
  std::vector<std::string> displaced_;
};

}  // namespace

const TypeTable& builtin_types() {
  static const TypeTable table = [] {
    TypeTable declared;
    static_cast<void>(declare(declared, builtin_schema(), builtin_schema()));
    return declared;
  }();
  return table;
}

std::string field_mismatch(const Field* given, const Field& wanted) {
  if (given == nullptr) return "is missing";
  const Role role = role_of(given->type);
  if (is_compound(role) && role != Role::stack_frame && !given->pooled) return "is not pooled";
  // A string is a string however it is stored.
  const auto spelled = [](const Field& field) {
    const std::string name = role_of(field.type) == Role::symbol ? std::string(kStringType)
                                                                 : modern_type_name(field.type);
    return field.array ? name + "[]" : name;
  };
  return spelled(*given) == spelled(wanted)
             ? ""
             : fmt::format("is of type {}, not {}", spelled(*given), spelled(wanted));
}

std::deque<MendedType> mend_types(const TypeTable& types, const FlawListener& listener,
                                  const std::string& stack_beside) {
  return Mender(types, listener).run(stack_beside);
}

}  // namespace jfr::detail::model
