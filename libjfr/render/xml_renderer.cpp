// The events of `jfr print --xml`.
#include "render/escape.hpp"
#include "render/numbers.hpp"
#include "render/renderer.hpp"

namespace jfr::detail {
namespace {

class XmlRenderer final : public Renderer {
 public:
  using Renderer::Renderer;

 private:
  void draw_event(const Node& event, std::span<const Node> /*contexts*/) override {
    put("    <event type=\"");
    append_xml(out(), event.type->name());
    put("\">\n");
    fields(event, 3);
    put("    </event>\n\n");
  }

  void fields(const Node& node, std::size_t level) {
    for_each_field(node, [&](const Slot& slot, const Node& child) {
      element(child, level, [&] {
        put(" name=\"");
        append_xml(out(), slot.name);
      });
    });
  }

  void elements(const Node& array, std::size_t level) {
    for_each_element(array, [&](std::size_t index, const Node& child) {
      if (index == shown(array)) return false;
      indexed_element(child, index, level);
      return true;
    });
  }

  void indexed_element(const Node& node, std::size_t index, std::size_t level) {
    element(node, level, [&] {
      put(" index=\"");
      append_integer(out(), index);
    });
  }

  // `identify` writes the first attribute, up to its closing quote.
  template <class Identify>
  void element(const Node& node, std::size_t level, Identify identify) {
    const bool structure =
        node.type->kind == Kind::structure && !(is_null(node) && node.type->declared.simple);
    indent(level);
    if (node.array)
      put("<array");
    else
      put(structure ? "<struct" : "<value");
    identify();
    const auto nil = [&] { put("\" xsi:nil=\"true\"/>\n"); };
    if (is_null(node)) {
      nil();
    } else if (node.array || node.type->kind == Kind::structure) {
      nested(node, level, [&] { children(node, level); }, nil);
    } else {
      put("\">");
      primitive(node);
      put("</value>\n");
    }
  }

  void children(const Node& node, std::size_t level) {
    if (node.array) {
      put("\" size=\"");
      append_integer(out(), length_of(node));
    }
    put("\">\n");
    if (node.array)
      elements(node, level + 1);
    else
      fields(node, level + 1);
    indent(level);
    put(node.array ? "</array>\n" : "</struct>\n");
  }

  void primitive(const Node& node) {
    const Kind kind = node.type->kind;
    if (kind == Kind::boolean)
      put(truth_of(node) ? "true" : "false");
    else if (kind == Kind::string || kind == Kind::character)
      append_xml(out(), text(node));
    else if (is_time(node))
      append_jdk_time(out(), node, instants());
    else
      append_number(out(), node);
  }
};

}  // namespace

std::unique_ptr<Renderer> make_xml_renderer(std::size_t stack_depth) {
  return std::make_unique<XmlRenderer>(stack_depth);
}

}  // namespace jfr::detail
