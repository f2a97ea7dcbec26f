#include "scan/field_path.hpp"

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

// The field whose name `path` starts with. A name may itself have dots, as Datadog's
// "_dd.trace.operation" has, so the longest one counts.
const model::Slot* first_field(const model::Layout* type, std::string_view path) {
  if (type == nullptr || !type->defect.empty()) return nullptr;
  const model::Slot* longest = nullptr;
  for (const model::Slot& slot : type->slots) {
    const std::size_t size = slot.name.size();
    const bool fits = path.starts_with(slot.name) && (size == path.size() || path[size] == '.');
    if (fits && size > (longest != nullptr ? longest->name.size() : 0)) longest = &slot;
  }
  return longest;
}

}  // namespace

FieldPath::FieldPath(const model::Layout& type, std::string_view path) {
  const model::Layout* parent = &type;
  for (std::size_t begin = 0; begin <= path.size(); begin += last_->name.size() + 1) {
    last_ = first_field(parent, path.substr(begin));
    if (last_ == nullptr) {
      positions_.clear();
      return;
    }
    positions_.push_back(static_cast<std::size_t>(last_ - parent->slots.data()));
    parent = resolved_type(last_);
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
