// The events of `jfr print`.
#include <string>
#include <unordered_set>

#include "render/escape.hpp"
#include "render/java_names.hpp"
#include "render/numbers.hpp"
#include "render/quantities.hpp"
#include "render/renderer.hpp"

namespace jfr::detail {
namespace {

class TextRenderer final : public Renderer {
 public:
  TextRenderer(std::size_t stack_depth, bool exact) : Renderer(stack_depth), exact_(exact) {}

 private:
  // Otherwise a variant is the level of indentation.
  static constexpr std::size_t kEventStack = 0xFFFF;

  void plain(std::string_view name) { append_plain(out(), name); }

  void draw_event(const Node& event, std::span<const Node> contexts) override {
    event_ = event;
    plain(event.type->name());
    put(" {\n");
    for (const Node& context : contexts) context_lines(context);
    Node thread;
    Node stack;
    for_each_field(event, [&](const Slot& slot, const Node& child) {
      if (slot.name == kEventThread)
        thread = child;
      else if (slot.name == kStackTrace)
        stack = child;
      else if (slot.name != kDuration || !is_zero_timespan(child))
        field_line(slot.name, child, 1);
    });
    if (!is_null(thread)) field_line(kEventThread, thread, 1);
    if (role_of(stack) == Role::stack_trace) {
      nested(stack, kEventStack, [&] { stack_trace(stack); }, [] {});
    } else if (!is_null(stack)) {
      field_line(kStackTrace, stack, 1);
    }
    put("}\n\n");
  }

  static bool is_zero_timespan(const Node& node) {
    return is_time(node) && time_of(integer_of(node), unit_of(node), node.chunk->clock()) == Time{};
  }

  void context_lines(const Node& context) {
    for_each_field(context, [&](const Slot& slot, const Node& child) {
      if (!slot.contextual) return;
      put("  Context: ");
      plain(simple_name(context.type->name()));
      put('.');
      assignment(slot.name, child, 1);
    });
  }

  void field_line(std::string_view name, const Node& node, std::size_t level) {
    indent(level);
    assignment(name, node, level);
  }

  void assignment(std::string_view name, const Node& node, std::size_t level) {
    put(name);
    put(" = ");
    value(node, level);
    put('\n');
  }

  void value(const Node& node, std::size_t level) {
    const auto null = [&] { put("N/A"); };
    if (is_null(node)) {
      null();
    } else if (node.array) {
      nested(node, level, [&] { array(node, level); }, null);
    } else if (node.type->role == Role::old_object) {
      old_object(node, level);  // not remembered: the event has the array's length
    } else if (node.type->kind == Kind::structure) {
      nested(node, level, [&] { by_role(node, level); }, null);
    } else if (node.type->kind == Kind::boolean) {
      put(truth_of(node) ? "true" : "false");
    } else if (node.type->kind == Kind::character) {
      plain(text(node));
    } else if (node.type->kind == Kind::string) {
      put('"');
      plain(text(node));
      put('"');
    } else {
      append_quantity(out(), node, exact_, instants());
    }
  }

  void array(const Node& node, std::size_t level) {
    put("[\n");
    const std::size_t length = length_of(node);
    for_each_element(node, [&](std::size_t index, const Node& element) {
      indent(level + 1);
      value(element, level + 1);
      put(index + 1 < length ? ", \n" : "\n");
      return true;
    });
    indent(level);
    put(']');
  }

  void by_role(const Node& node, std::size_t level) {
    switch (node.type->role) {
      case Role::thread:
        thread(node);
        break;
      case Role::java_class:
        java_class(node);
        break;
      case Role::class_loader:
        class_loader(node);
        break;
      case Role::method:
        method(node);
        break;
      case Role::stack_frame:
        frame(node);
        break;
      default:
        put("{\n");
        for_each_field(node, [&](const Slot& slot, const Node& child) {
          field_line(slot.name, child, level + 1);
        });
        indent(level);
        put('}');
    }
  }

  void text_or_null(const Node& node) { plain(is_null(node) ? "null" : text(node)); }

  void thread(const Node& node) {
    const std::int64_t java_id = integer_of(field(node, "javaThreadId"));
    put('"');
    text_or_null(field(node, java_id > 0 ? "javaName" : "osName"));
    put(java_id > 0 ? "\" (javaThreadId = " : "\" (osThreadId = ");
    append_integer(out(), java_id > 0 ? java_id : integer_of(field(node, "osThreadId")));
    put(java_id > 0 && truth_of(field(node, "virtual")) ? ", virtual)" : ")");
  }

  void java_class(const Node& node) {
    plain(source_type_name(dotted_name(node)));
    put(" (classLoader = ");
    const Node loader = field(node, "classLoader");
    const Node name = field(loader, "name");
    const Node loader_class = field(loader, "type");
    if (is_null(name) && !is_null(loader_class))
      plain(dotted_name(loader_class));
    else
      text_or_null(name);
    put(')');
  }

  void class_loader(const Node& node) {
    const Node type = field(node, "type");
    if (is_null(type)) {
      put("null");
      return;
    }
    plain(dotted_name(type));
    put(" (id = ");
    append_integer(out(), static_cast<std::int64_t>(node.key));
    put(')');
  }

  void method(const Node& node) {
    plain(dotted_name(field(node, "type")));
    put('.');
    text_or_null(field(node, "name"));
    put('(');
    plain(parameter_list(text(field(node, "descriptor"))));
    put(')');
  }

  void frame(const Node& node) {
    value(field(node, "method"), 0);
    const Node line = field(node, "lineNumber");
    if (is_null(line) || integer_of(line) < 0) return;
    put(" line: ");
    append_integer(out(), integer_of(line));
  }

  void stack_trace(const Node& node) {
    put("  stackTrace = [\n");
    std::size_t lines = 0;
    std::size_t passed = 0;
    for_each_element(field(node, "frames"), [&](std::size_t /*index*/, const Node& element) {
      if (lines == stack_depth()) return false;
      ++passed;
      if (truth_of(field(field(element, "method"), "hidden"))) return true;
      indent(2);
      frame(element);
      put('\n');
      ++lines;
      return true;
    });
    if (truth_of(field(node, "truncated")) || passed == stack_depth()) put("    ...\n");
    put("  ]\n");
  }

  // One object of a leak's chain: its class, with an array's length, and its description.
  void chain_object(const Node& object, const Node& length) {
    if (const Node type = field(object, "type"); !is_null(type)) {
      const bool known = !is_null(length) && integer_of(length) > 0;
      plain(source_type_name(dotted_name(type), known ? std::to_string(integer_of(length)) : ""));
    }
    if (const Node description = field(object, "description"); !is_null(description)) {
      put(' ');
      plain(text(description));
    }
  }

  // The object, then each that refers to the one before, up to the root.
  void old_object(Node object, std::size_t level) {
    put(" [\n");
    indent(level + 1);
    chain_object(object, field(event_, "arrayElements"));
    std::unordered_set<const std::uint8_t*> seen = {object.at};
    for (Node link = field(object, "referrer"); !is_null(link); link = field(object, "referrer")) {
      object = field(link, "object");
      if (!seen.insert(object.at).second) break;
      put('\n');
      if (integer_of(field(link, "skip")) > 0) {
        indent(level + 1);
        put("...\n");
      }
      indent(level + 1);
      const Node array = field(link, "array");
      if (!is_null(array)) put("[" + std::to_string(integer_of(field(array, "index"))) + "]");
      plain(text(field(field(link, "field"), "name")));
      put(" : ");
      chain_object(object, field(array, "size"));
    }
    put('\n');
    indent(level);
    put(']');
  }

  bool exact_;
  Node event_;
};

}  // namespace

std::unique_ptr<Renderer> make_text_renderer(std::size_t stack_depth, bool exact) {
  return std::make_unique<TextRenderer>(stack_depth, exact);
}

}  // namespace jfr::detail
