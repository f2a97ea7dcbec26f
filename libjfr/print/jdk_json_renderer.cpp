// Renders events as `jfr print --json` does.
#include <cmath>
#include <utility>

#include "print/escape.hpp"
#include "print/numbers.hpp"
#include "print/renderer.hpp"

namespace jfr::detail::print {
namespace {

class JdkJsonRenderer final : public Renderer {
 public:
  using Renderer::Renderer;

 private:
  void draw_event(const read::Node& event, std::span<const read::Node> /*contexts*/) override {
    put("{\n      \"type\": ");
    append_jdk_json(out(), event.type->name());
    put(", \n      \"values\": ");
    structure(event, 3);
    put("\n    }");
  }

  void structure(const read::Node& node, std::size_t level) {
    put('{');
    std::string_view separator = "\n";
    read::for_each_field(node, [&](const model::Slot& slot, const read::Node& child) {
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

  void array(const read::Node& node, std::size_t level) {
    put('[');
    read::for_each_element(node, [&](std::size_t index, const read::Node& element) {
      if (index == shown(node)) return false;
      if (index > 0) put(", ");
      value(element, level);
      return true;
    });
    put(']');
  }

  void value(const read::Node& node, std::size_t level) {
    const auto null = [&] { put("null"); };
    if (read::is_null(node)) {
      null();
    } else if (node.array) {
      nested(node, level, [&] { array(node, level); }, null);
    } else if (node.type->kind == model::Kind::structure) {
      nested(node, level, [&] { structure(node, level); }, null);
    } else {
      primitive(node);
    }
  }

  void primitive(const read::Node& node) {
    const model::Kind kind = node.type->kind;
    if (kind == model::Kind::boolean) {
      put(read::truth_of(node) ? "true" : "false");
    } else if (kind == model::Kind::string || kind == model::Kind::character) {
      append_jdk_json(out(), text(node));
    } else if (read::is_time(node)) {
      put('"');
      append_jdk_time(out(), node, instants());
      put('"');
    } else if (model::is_integer(kind) || std::isfinite(read::floating_of(node))) {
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

}  // namespace jfr::detail::print
