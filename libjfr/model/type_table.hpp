// Types with their ids, linked to each other so that values can be decoded without look-ups.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <jfr/model.hpp>

#include "base/internal_api.hpp"
#include "format/record.hpp"
#include "model/names.hpp"

namespace jfr::detail::model {

/// Limits on how deeply structures may nest inline, and on how many values one type may then hold.
inline constexpr std::size_t kMaxInlineDepth = 32;
inline constexpr std::size_t kMaxInlineValues = 65536;

struct Layout;

/// A field, with its type and the meaning of its annotations looked up.
struct Slot {
  std::string_view name;
  format::TypeId type_id = 0;
  const Layout* type = nullptr;  ///< Null only in a type that has a defect.
  bool array = false;
  bool pooled = false;
  bool is_unsigned = false;
  bool frequency = false;
  bool contextual = false;
  /// One of its annotations is marked ContentType; without that the JDK's text shows no unit.
  bool has_content_type = false;
  Unit unit = Unit::none;
};

enum class DefectKind : std::uint8_t { undefined, recursive, too_large };

/// A type with its id, linked to the types of its fields.
struct Layout {
  /// `field_types` has the id of each field's type. TypeTable::link() looks those types up.
  JFR_INTERNAL_API Layout(Type type, format::TypeId type_id,
                          const std::vector<format::TypeId>& field_types);

  std::shared_ptr<const Type> owner;  ///< The tables of several chunks may share a type.
  const Type& declared;
  format::TypeId id = 0;
  std::size_t index = 0;  ///< Its position in the table.
  Kind kind = Kind::structure;
  Role role = Role::none;
  std::vector<Slot> slots;
  /// Why its values cannot be decoded; empty if they can.
  std::string defect;
  DefectKind defect_kind = DefectKind::undefined;
  bool has_references = false;   ///< It, or a structure in it, has a pooled field.
  bool is_content_type = false;  ///< It is an annotation that gives a unit.
  bool contextual = false;       ///< It has a contextual field.

  /// The next type with the same name, or null. A recording may declare a name more than once.
  const Layout* namesake = nullptr;

  const std::string& name() const { return declared.name; }
  bool is_event() const { return declared.kind == TypeKind::event; }
  /// The position of the first field of that name; slots.size() if there is none.
  JFR_INTERNAL_API std::size_t position_of(std::string_view field) const;
};

/// The types of one chunk or one writer. Layouts keep their addresses.
class TypeTable {
 public:
  TypeTable() = default;
  ~TypeTable() = default;
  TypeTable(const TypeTable&) = delete;
  TypeTable& operator=(const TypeTable&) = delete;
  // NOLINTNEXTLINE(performance-noexcept-move-constructor): moving a deque may allocate
  TypeTable(TypeTable&&) = default;
  TypeTable& operator=(TypeTable&&) = default;

  /// Adds a layout that is not linked yet. Where ids or names repeat, look-ups give the first.
  JFR_INTERNAL_API void add(Layout unlinked);
  void add(Type type, format::TypeId id, const std::vector<format::TypeId>& field_types) {
    add(Layout(std::move(type), id, field_types));
  }
  /// Links the types added since the last call, and finds their defects.
  JFR_INTERNAL_API void link();
  /// Removes the newest types until `count` are left. No type that stays may refer to one of them,
  /// or share its name or its id.
  void shrink_to(std::size_t count) noexcept;

  const std::deque<Layout>& layouts() const { return layouts_; }
  JFR_INTERNAL_API const Layout* find(std::string_view name) const;
  const Layout* find(format::TypeId id) const {
    return id < by_small_id_.size() ? by_small_id_[id] : find_large(id);
  }

 private:
  struct Extent {
    std::size_t depth = 0;  // 0 until measured
    std::size_t values = 0;
    bool open = false;
  };

  JFR_INTERNAL_API const Layout* find_large(format::TypeId id) const;
  void measure(Layout& layout, std::size_t nesting);

  std::deque<Layout> layouts_;
  std::vector<Extent> extents_;
  // Bit N is set if a content type has a name whose length is N modulo 64. link() need not look up
  // an annotation whose name has any other length.
  std::uint64_t content_type_lengths_ = 0;
  std::vector<const Layout*> by_small_id_;
  std::unordered_map<format::TypeId, const Layout*> by_large_id_;
  struct Namesakes {
    Layout* first;
    Layout* last;
  };
  std::unordered_map<std::string_view, Namesakes> by_name_;
};

}  // namespace jfr::detail::model
