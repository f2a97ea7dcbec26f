#include "scan/field_path.hpp"

#include <algorithm>

namespace jfr::detail::scan {
namespace {

// The type that read::resolve() gives to a value of this field. A simple type stands for its only
// field. The result is null for an array, since a path cannot go on into one.
const model::Layout* resolved_type(const model::Slot* slot) {
  for (int step = 0; step < read::kMaxIndirections; ++step) {
    const model::Layout* type = slot->type;
    if (type == nullptr || slot->array) break;
    if (!read::is_wrapper(*type)) return type;
    slot = type->slots.data();
  }
  return nullptr;
}

}  // namespace

FieldPath::FieldPath(const model::Layout& type, std::string_view path) {
  const model::Layout* parent = &type;
  for (std::size_t begin = 0; begin <= path.size();) {
    const std::size_t end = std::min(path.find('.', begin), path.size());
    const std::string_view name = path.substr(begin, end - begin);
    const bool searchable = parent != nullptr && parent->defect.empty() && !name.empty();
    const std::size_t position = searchable ? parent->position_of(name) : 0;
    if (!searchable || position == parent->slots.size()) {
      positions_.clear();
      return;
    }
    positions_.push_back(position);
    last_ = &parent->slots[position];
    parent = resolved_type(last_);
    begin = end + 1;
  }
}

read::Node FieldPath::follow(read::Node node, std::size_t from) const {
  for (std::size_t step = from; step < positions_.size(); ++step) {
    if (!read::is_a(node, model::Kind::structure)) return {};
    node = read::field_at(node, positions_[step]);
  }
  return node;
}

}  // namespace jfr::detail::scan
