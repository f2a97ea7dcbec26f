// Links types to each other, and finds those that cannot be decoded.
#include "model/type_table.hpp"

#include <algorithm>
#include <utility>

namespace jfr::detail::model {
namespace {

// Ids below this are looked up in an array, because the reader does a look-up for every record.
constexpr format::TypeId kSmallIds = 1 << 16;

Slot slot_for(const Field& field, format::TypeId type_id) {
  const auto has = [&](std::string_view annotation) {
    return find_annotation(field.annotations, annotation) != nullptr;
  };
  return {.name = field.name,
          .type_id = type_id,
          .array = field.array,
          .pooled = field.pooled,
          .is_unsigned = has(kUnsigned),
          .frequency = has(kFrequency),
          .contextual = has("jdk.jfr.Contextual"),
          .unit = unit_of(field.annotations)};
}

std::uint64_t bit_for_length(std::string_view name) { return std::uint64_t{1} << name.size() % 64; }

}  // namespace

std::size_t Layout::position_of(std::string_view field) const {
  return static_cast<std::size_t>(std::ranges::find(slots, field, &Slot::name) - slots.begin());
}

Layout::Layout(Type type, format::TypeId type_id, const std::vector<format::TypeId>& field_types)
    : owner(std::make_shared<const Type>(std::move(type))),
      declared(*owner),
      id(type_id),
      kind(is_event() ? Kind::structure : kind_of(name())),
      role(is_event() ? Role::none : role_of(name())),
      is_content_type(find_annotation(declared.annotations, kContentType) != nullptr) {
  if (kind != Kind::structure) return;
  slots.reserve(field_types.size());
  for (std::size_t i = 0; i < field_types.size(); ++i) {
    slots.push_back(slot_for(declared.fields[i], field_types[i]));
    contextual |= slots.back().contextual;
  }
}

void TypeTable::add(Layout unlinked) {
  Layout& layout = layouts_.emplace_back(std::move(unlinked));
  const format::TypeId id = layout.id;
  layout.index = layouts_.size() - 1;
  if (layout.is_content_type) content_type_lengths_ |= bit_for_length(layout.name());
  if (const auto [named, first] = by_name_.try_emplace(layout.name(), Namesakes{&layout, &layout});
      !first) {
    std::exchange(named->second.last, &layout)->namesake = &layout;
  }
  if (id >= kSmallIds) {
    by_large_id_.emplace(id, &layout);
  } else if (find(id) == nullptr) {
    by_small_id_.resize(std::max<std::size_t>(by_small_id_.size(), id + 1));
    by_small_id_[id] = &layout;
  }
}

void TypeTable::link() {
  const std::size_t first = extents_.size();
  extents_.resize(layouts_.size());
  for (std::size_t i = first; i < layouts_.size(); ++i) {
    Layout& layout = layouts_[i];
    for (std::size_t position = 0; position < layout.slots.size(); ++position) {
      Slot& slot = layout.slots[position];
      slot.type = find(slot.type_id);
      for (const Annotation& annotation : layout.declared.fields[position].annotations) {
        if ((content_type_lengths_ & bit_for_length(annotation.type)) == 0) continue;
        const Layout* annotation_type = find(annotation.type);
        slot.has_content_type |= annotation_type != nullptr && annotation_type->is_content_type;
      }
    }
  }
  for (std::size_t i = first; i < layouts_.size(); ++i) measure(layouts_[i], 0);
}

void TypeTable::shrink_to(std::size_t count) noexcept {
  for (; layouts_.size() > count; layouts_.pop_back()) {
    const Layout& layout = layouts_.back();
    by_name_.erase(layout.name());
    by_large_id_.erase(layout.id);
    if (layout.id < by_small_id_.size()) by_small_id_[layout.id] = nullptr;
  }
  while (extents_.size() > count) extents_.pop_back();
}

// Bounds the depth and the size of a type, so that decoders can safely recurse into it and flatten
// it.
void TypeTable::measure(Layout& layout, std::size_t nesting) {
  Extent& extent = extents_[layout.index];
  if (extent.depth != 0) return;
  extent = {.depth = 1, .values = 1, .open = true};
  for (const Slot& slot : layout.slots) {
    const auto fail = [&](DefectKind kind, const std::string& cause) {
      layout.defect_kind = kind;
      layout.defect = layout.name() + "." + std::string(slot.name) + ": " + cause;
    };
    if (slot.type == nullptr) {
      fail(DefectKind::undefined,
           "its type (id " + std::to_string(slot.type_id) + ") is not declared");
      break;
    }
    layout.has_references |= slot.pooled;
    if (slot.pooled) continue;
    const Extent& inner = extents_[slot.type->index];
    if (inner.open) {
      fail(DefectKind::recursive,
           slot.type->name() + " would contain itself; only a pooled field may refer back");
      break;
    }
    if (nesting < kMaxInlineDepth) measure(layouts_[slot.type->index], nesting + 1);
    extent.depth = std::max(extent.depth, inner.depth + 1);
    extent.values += inner.values;
    layout.has_references |= slot.type->has_references;
    if (!slot.type->defect.empty()) {
      layout.defect = slot.type->defect;
      layout.defect_kind = slot.type->defect_kind;
    } else if (nesting >= kMaxInlineDepth || extent.depth > kMaxInlineDepth) {
      fail(DefectKind::too_large,
           "types are nested more than " + std::to_string(kMaxInlineDepth) + " deep");
    } else if (extent.values > kMaxInlineValues) {
      fail(DefectKind::too_large,
           "the type has more than " + std::to_string(kMaxInlineValues) + " values inline");
    } else if (slot.type->kind == Kind::structure && slot.type->slots.empty()) {
      // Such a value takes no bytes, so a few bytes could stand for any number of them.
      fail(DefectKind::undefined,
           slot.type->name() + " has no fields, so it cannot be stored inline");
    }
    if (!layout.defect.empty()) break;
  }
  extent.open = false;
}

const Layout* TypeTable::find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second.first;
}

const Layout* TypeTable::find_large(format::TypeId id) const {
  const auto found = by_large_id_.find(id);
  return found == by_large_id_.end() ? nullptr : found->second;
}

}  // namespace jfr::detail::model
