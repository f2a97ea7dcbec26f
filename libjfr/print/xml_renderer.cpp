// Renders events as `jfr print --xml` does.
#include "print/escape.hpp"
#include "print/numbers.hpp"
#include "print/renderer.hpp"

namespace jfr::detail::print {
namespace {

class XmlRenderer final : public Renderer {
 public:
  using Renderer::Renderer;

 private:
  void draw_event(const read::Node& event, std::span<const read::Node> /*contexts*/) override {
    put("    <event type=\"");
    append_xml(out(), event.type->name());
    put("\">\n");
    fields(event, 3);
    put("    </event>\n\n");
  }

  void fields(const read::Node& node, std::size_t level) {
    read::for_each_field(node, [&](const model::Slot& slot, const read::Node& child) {
      element(child, level, [&] {
        put(" name=\"");
        append_xml(out(), slot.name);
      });
    });
  }

  void elements(const read::Node& array, std::size_t level) {
    read::for_each_element(array, [&](std::size_t index, const read::Node& child) {
      if (index == shown(array)) return false;
      indexed_element(child, index, level);
      return true;
    });
  }

  void indexed_element(const read::Node& node, std::size_t index, std::size_t level) {
    element(node, level, [&] {
      put(" index=\"");
      append_integer(out(), index);
    });
  }

  // `identify` writes the first attribute, up to its closing quote.
  template <class Identify>
  void element(const read::Node& node, std::size_t level, Identify identify) {
    const bool structure = node.type->kind == model::Kind::structure &&
                           !(read::is_null(node) && node.type->declared.simple);
    indent(level);
    if (node.array)
      put("<array");
    else
      put(structure ? "<struct" : "<value");
    identify();
    const auto nil = [&] { put("\" xsi:nil=\"true\"/>\n"); };
    if (read::is_null(node)) {
      nil();
    } else if (node.array || node.type->kind == model::Kind::structure) {
      nested(node, level, [&] { children(node, level); }, nil);
    } else {
      put("\">");
      primitive(node);
      put("</value>\n");
    }
  }

  void children(const read::Node& node, std::size_t level) {
    if (node.array) {
      put("\" size=\"");
      append_integer(out(), read::length_of(node));
    }
    put("\">\n");
    if (node.array)
      elements(node, level + 1);
    else
      fields(node, level + 1);
    indent(level);
    put(node.array ? "</array>\n" : "</struct>\n");
  }

  void primitive(const read::Node& node) {
    const model::Kind kind = node.type->kind;
    if (kind == model::Kind::boolean)
      put(read::truth_of(node) ? "true" : "false");
    else if (kind == model::Kind::string || kind == model::Kind::character)
      append_xml(out(), text(node));
    else if (read::is_time(node))
      append_jdk_time(out(), node, instants());
    else
      append_number(out(), node);
  }
};

}  // namespace

std::unique_ptr<Renderer> make_xml_renderer(std::size_t stack_depth) {
  return std::make_unique<XmlRenderer>(stack_depth);
}

}  // namespace jfr::detail::print
