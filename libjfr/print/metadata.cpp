// Prints types as Java declarations, as `jfr metadata` does.
#include <algorithm>
#include <array>
#include <string>
#include <tuple>
#include <vector>

#include <jfr/print.hpp>

#include "read/all_types.hpp"
#include "scan/name_check.hpp"
#include "scan/patterns.hpp"

namespace jfr::detail::print {
namespace {

std::string literal(const Annotation& annotation, const model::Slot& slot) {
  const auto element =
      std::ranges::find(annotation.elements, slot.name, &Annotation::Element::name);
  if (element == annotation.elements.end()) return slot.array ? "{}" : "null";
  const std::string quote =
      slot.type != nullptr && slot.type->kind == model::Kind::string ? "\"" : "";
  std::string list;
  for (const std::string& value : element->values)
    list.append(list.empty() ? "" : ", ").append(quote).append(value).append(quote);
  return element->values.size() == 1 ? list : "{" + list + "}";
}

void append_annotations(std::string& out, const std::vector<Annotation>& annotations,
                        const model::TypeTable& table, std::string_view indent) {
  for (const Annotation& annotation : annotations) {
    const model::Layout* type = table.find(annotation.type);
    if (type == nullptr || annotation.type == "jdk.jfr.Name") continue;  // the name comes first
    out.append(indent).append("@").append(model::simple_name(annotation.type));
    for (const model::Slot& slot : type->slots) {
      out += &slot == &type->slots.front() ? "(" : ", ";
      if (type->slots.size() > 1 || slot.name != "value") out.append(slot.name).append("=");
      out += literal(annotation, slot);
    }
    out += type->slots.empty() ? "\n" : ")\n";
  }
}

std::string declaration(const model::Layout& layout, const model::TypeTable& table) {
  const Type& type = layout.declared;
  std::string out;
  if (type.name.find('.') != std::string::npos) {
    out = "@Name(\"" + type.name + "\")\n";
  }
  append_annotations(out, type.annotations, table, "");
  out.append("class ").append(model::simple_name(type.name));
  if (type.kind != TypeKind::value) out.append(" extends ").append(model::super_type_of(type.kind));
  out += " {\n";
  for (const Field& field : type.fields) {
    if (&field != &type.fields.front()) out += '\n';
    append_annotations(out, field.annotations, table, "  ");
    const model::Layout* declared = table.find(field.type);
    const bool simple =
        declared != nullptr && declared->declared.simple && declared->slots.size() == 1;
    const std::string& shown = simple ? declared->declared.fields[0].type : field.type;
    out.append("  ")
        .append(model::simple_name(shown))
        .append(field.array ? "[] " : " ")
        .append(field.name)
        .append(";\n");
  }
  return out + "}\n\n";
}

// Value types come first, then annotations, settings and events. Within each kind, types are sorted
// by package, then by name, and then in file order.
auto sort_key(const read::AllTypes::Entry& entry) {
  static constexpr std::array kRanks = {0, 3, 1, 2};  // in the order of TypeKind
  const std::string_view name = entry.type->name();
  return std::tuple(kRanks.at(static_cast<std::size_t>(entry.type->declared.kind)),
                    name.substr(0, name.rfind('.') + 1), name, &entry);
}

Status print_declarations(Recording& recording, const Filter& filter, const Output& output) {
  const read::AllTypes all(read::RecordingState::of(recording));
  std::vector<const read::AllTypes::Entry*> entries;
  for (const read::AllTypes::Entry& entry : all.entries()) entries.push_back(&entry);
  std::ranges::sort(entries, {},
                    [](const read::AllTypes::Entry* entry) { return sort_key(*entry); });
  const scan::TypeSelection selection(filter);
  scan::NameCheck names(filter, {});
  for (const read::AllTypes::Entry& entry : all.entries()) names.see(*entry.type);
  for (const std::string& text : names.unknown_names())
    read::RecordingState::of(recording).log().notice(text);
  for (const read::AllTypes::Entry* entry : entries) {
    const auto& [type, table] = *entry;
    if (!selection.everything() && !(type->is_event() && selection.accepts(type->declared)))
      continue;
    if (Status written = output(declaration(*type, *table)); !written) return written;
  }
  return {};
}

}  // namespace
}  // namespace jfr::detail::print

namespace jfr {

Status print_metadata(Recording& recording, const Filter& filter, const Output& output) {
  return detail::print::print_declarations(recording, filter, output);
}

}  // namespace jfr
