#include "scan/event_field.hpp"

namespace jfr::detail::scan {

EventField::EventField(const model::Layout& type, std::string_view name) {
  if (name == "source") {
    origin_ = Origin::source;
    return;
  }
  const bool is_frame = name == "topFrame" || name == "appFrame";
  const std::string_view path =
      is_frame ? model::kStackTrace : name.substr(name.starts_with('.') ? 1 : 0);
  path_ = FieldPath(type, path);
  if (path_.exists()) path_text_ = path;
  // An event without a stack has these two fields as well, and they are null.
  if (is_frame)
    origin_ = name == "topFrame" ? Origin::top_frame : Origin::app_frame;
  else if (path_.exists())
    origin_ = Origin::path;
}

ValueKind EventField::kind() const {
  if (origin_ == Origin::path) return value_kind_of(path_.last());
  return exists() ? ValueKind::text : ValueKind::none;
}

read::Node EventField::value(const read::Node& stored) const {
  if (origin_ == Origin::top_frame) return top_method(stored);
  return origin_ == Origin::app_frame ? app_method(stored) : stored;
}

std::vector<std::string> fields_in_place_of(const model::Layout& type, std::string_view name) {
  std::vector<std::string> names = {"source", "topFrame", "appFrame"};
  const std::size_t first = name.starts_with('.') ? 1 : 0;
  const model::Layout* parent = &type;
  std::size_t begin = first;
  std::size_t end = name.find('.', begin);
  for (; end != std::string_view::npos; end = name.find('.', begin)) {
    const FieldPath known(type, name.substr(first, end - first));
    if (!known.exists() || known.last().array) break;
    parent = known.last().type;
    begin = end + 1;
  }
  const std::string_view rest = end == std::string_view::npos ? "" : name.substr(end);
  for (const model::Slot& slot : parent->slots) {
    std::string path = std::string(name.substr(0, begin)).append(slot.name).append(rest);
    if (path != name) names.push_back(std::move(path));
  }
  return names;
}

}  // namespace jfr::detail::scan
