// Compiles each type to a plan: a flat list of steps that skips one value of the type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "format/cursor.hpp"
#include "model/metadata.hpp"

namespace jfr::detail::read {

/// A chunk's types with their plans. Chunks with the same metadata share one object.
class Plans {
 public:
  /// The positions of the fields that every pass needs. A missing field has slots.size().
  struct EventFields {
    std::size_t start_time = 0;
    std::size_t duration = 0;
    std::size_t thread = 0;
  };

  explicit Plans(model::Metadata metadata);

  const model::TypeTable& types() const { return metadata_.types; }
  std::int32_t utc_offset_seconds() const { return metadata_.utc_offset_seconds; }
  bool has_region() const { return metadata_.has_region; }
  const std::string& bad_attribute() const { return metadata_.bad_attribute; }
  const EventFields& event_fields(const model::Layout& type) const {
    return plans_[type.index].event;
  }
  /// Describes a field name or a type id that is declared twice. The result is empty if there is
  /// none.
  std::string find_ambiguity() const;

  /// Moves the cursor past one value. The type must not have a defect.
  void skip_value(const model::Layout& type, format::Cursor& cursor) const;
  void skip_slot(const model::Slot& slot, format::Cursor& cursor) const {
    if (slot.array)
      skip_array(slot, cursor);
    else if (slot.pooled || model::is_varint(slot.type->kind))
      cursor.varint();
    else
      skip_value(*slot.type, cursor);
  }

 private:
  enum class Op : std::uint8_t { varints, bytes, strings, slot };
  struct Step {
    Op op;
    std::size_t count;
    const model::Slot* slot = nullptr;  // an array, or a structure too large to flatten
  };
  struct Plan {
    std::vector<Step> steps;
    EventFields event;
  };

  const std::vector<Step>& compile(const model::Layout& type);
  void skip_array(const model::Slot& slot, format::Cursor& cursor) const;

  model::Metadata metadata_;
  std::vector<Plan> plans_;  // by Layout::index
};

}  // namespace jfr::detail::read
