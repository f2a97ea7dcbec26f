// Prints type descriptors as C++ initialisers.
#include "descriptors.hpp"

#include <fmt/format.h>

#include <array>
#include <vector>

#include "cpp_names.hpp"

namespace jfrgen {
namespace {

template <class Item, class Spell>
std::string braced(const std::vector<Item>& items, Spell spell) {
  std::string list;
  for (const Item& item : items) list += (list.empty() ? "" : ", ") + spell(item);
  return "{" + list + "}";
}

std::string annotations(const std::vector<jfr::Annotation>& list) {
  return braced(list, [](const jfr::Annotation& annotation) {
    const std::string elements =
        braced(annotation.elements, [](const jfr::Annotation::Element& element) {
          return fmt::format("::jfr::Annotation::Element{{{}, {}}}", string_literal(element.name),
                             braced(element.values, string_literal));
        });
    return fmt::format("::jfr::Annotation{{{}, {}}}", string_literal(annotation.type), elements);
  });
}

}  // namespace

std::string schema_function_body(const jfr::Schema& schema) {
  static constexpr std::array kKinds = {"value", "event", "annotation", "setting"};
  std::string body = "  ::jfr::Schema types;\n";
  for (const jfr::Type& type : schema) {
    body += fmt::format("  types.push_back({{{}, ::jfr::TypeKind::{}, {}, {{}}, {{}}, {}}});\n",
                        string_literal(type.name), kKinds.at(static_cast<std::size_t>(type.kind)),
                        type.simple, annotations(type.annotations));
    for (const jfr::Field& field : type.fields) {
      body += fmt::format("  types.back().fields.push_back({{{}, {}, {}, {}, {}}});\n",
                          string_literal(field.name), string_literal(field.type), field.array,
                          field.pooled, annotations(field.annotations));
    }
    for (const jfr::Setting& setting : type.settings) {
      body += fmt::format("  types.back().settings.push_back({{{}, {}, {}, {}}});\n",
                          string_literal(setting.name), string_literal(setting.type),
                          string_literal(setting.default_value), annotations(setting.annotations));
    }
  }
  return body + "  return types;\n";
}

}  // namespace jfrgen
