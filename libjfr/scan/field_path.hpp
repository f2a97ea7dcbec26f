// Compiles a path of field names, such as "eventThread.javaName", to the positions of those fields.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "read/node.hpp"

namespace jfr::detail::scan {

/// A path in one type. Following it compares no names.
class FieldPath {
 public:
  /// A path that leads nowhere.
  FieldPath() = default;
  /// `path` has a dot between two names.
  FieldPath(const model::Layout& type, std::string_view path);

  /// Whether the type has every field of the path.
  bool exists() const { return !positions_.empty(); }
  /// The position of the first field in the type. The path must exist.
  std::size_t first() const { return positions_.front(); }
  /// The field that the path ends at. The path must exist.
  const model::Slot& last() const { return *last_; }

  /// The value at the end of the path in `parent`, which has the path's type or is null. The result
  /// is null if the path does not exist, or if it meets a null on the way.
  read::Node in(const read::Node& parent) const {
    return exists() ? follow(parent, 0) : read::Node{};
  }
  /// The same, starting from the value of the first field.
  read::Node after_first(const read::Node& value) const {
    return exists() ? follow(value, 1) : read::Node{};
  }

 private:
  read::Node follow(read::Node node, std::size_t from) const;

  std::vector<std::size_t> positions_;
  const model::Slot* last_ = nullptr;
};

}  // namespace jfr::detail::scan
