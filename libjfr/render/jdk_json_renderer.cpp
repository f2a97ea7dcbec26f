// The events of `jfr print --json`.
#include <cmath>
#include <utility>

#include "render/escape.hpp"
#include "render/numbers.hpp"
#include "render/renderer.hpp"

namespace jfr::detail {
namespace {

class JdkJsonRenderer final : public Renderer {
 public:
  using Renderer::Renderer;

 private:
  void draw_event(const Node& event, std::span<const Node> /*contexts*/) override {
    put("{\n      \"type\": ");
    append_jdk_json(out(), event.type->name());
    put(", \n      \"values\": ");
    structure(event, 3);
    put("\n    }");
  }

  void structure(const Node& node, std::size_t level) {
    put('{');
    std::string_view separator = "\n";
    for_each_field(node, [&](const Slot& slot, const Node& child) {
      put(std::exchange(separator, ", \n"));
      indent(level + 1);
      append_jdk_json(out(), slot.name);
      put(": ");
      value(child, level + 1);
    });
    put(node.type->slots.empty() ? "\n\n" : "\n");
    indent(level);
    put('}');
  }

  void array(const Node& node, std::size_t level) {
    put('[');
    for_each_element(node, [&](std::size_t index, const Node& element) {
      if (index == shown(node)) return false;
      if (index > 0) put(", ");
      value(element, level);
      return true;
    });
    put(']');
  }

  void value(const Node& node, std::size_t level) {
    const auto null = [&] { put("null"); };
    if (is_null(node)) {
      null();
    } else if (node.array) {
      nested(node, level, [&] { array(node, level); }, null);
    } else if (node.type->kind == Kind::structure) {
      nested(node, level, [&] { structure(node, level); }, null);
    } else {
      primitive(node);
    }
  }

  void primitive(const Node& node) {
    const Kind kind = node.type->kind;
    if (kind == Kind::boolean) {
      put(truth_of(node) ? "true" : "false");
    } else if (kind == Kind::string || kind == Kind::character) {
      append_jdk_json(out(), text(node));
    } else if (is_time(node)) {
      put('"');
      append_jdk_time(out(), node, instants());
      put('"');
    } else if (is_integer(kind) || std::isfinite(floating_of(node))) {
      append_number(out(), node);
    } else {
      put("null");
    }
  }
};

}  // namespace

std::unique_ptr<Renderer> make_jdk_json_renderer(std::size_t stack_depth) {
  return std::make_unique<JdkJsonRenderer>(stack_depth);
}

}  // namespace jfr::detail
