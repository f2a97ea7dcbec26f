// Renders events as `jfr print` does.
#include <string>
#include <unordered_set>

#include "print/escape.hpp"
#include "print/numbers.hpp"
#include "print/quantities.hpp"
#include "print/renderer.hpp"
#include "read/java_names.hpp"

namespace jfr::detail::print {
namespace {

class TextRenderer final : public Renderer {
 public:
  TextRenderer(std::size_t stack_depth, bool exact) : Renderer(stack_depth), exact_(exact) {}

 private:
  // The variant for nested() of an event's own stack trace. Every other variant is a level of
  // indentation.
  static constexpr std::size_t kEventStack = 0xFFFF;

  void plain(std::string_view name) { append_plain(out(), name); }

  void draw_event(const read::Node& event, std::span<const read::Node> contexts) override {
    event_ = event;
    plain(event.type->name());
    put(" {\n");
    for (const read::Node& context : contexts) context_lines(context);
    read::Node thread;
    read::Node stack;
    read::for_each_field(event, [&](const model::Slot& slot, const read::Node& child) {
      if (slot.name == model::kEventThread)
        thread = child;
      else if (slot.name == model::kStackTrace)
        stack = child;
      else if (slot.name != model::kDuration || !is_zero_timespan(child))
        field_line(slot.name, child, 1);
    });
    if (!read::is_null(thread)) field_line(model::kEventThread, thread, 1);
    if (read::role_of(stack) == model::Role::stack_trace) {
      nested(stack, kEventStack, [&] { stack_trace(stack); }, [] {});
    } else if (!read::is_null(stack)) {
      field_line(model::kStackTrace, stack, 1);
    }
    put("}\n\n");
  }

  static bool is_zero_timespan(const read::Node& node) {
    return read::is_time(node) && read::time_of(read::integer_of(node), read::unit_of(node),
                                                node.chunk->clock()) == read::Time{};
  }

  void context_lines(const read::Node& context) {
    read::for_each_field(context, [&](const model::Slot& slot, const read::Node& child) {
      if (!slot.contextual) return;
      put("  Context: ");
      plain(model::simple_name(context.type->name()));
      put('.');
      assignment(slot.name, child, 1);
    });
  }

  void field_line(std::string_view name, const read::Node& node, std::size_t level) {
    indent(level);
    assignment(name, node, level);
  }

  void assignment(std::string_view name, const read::Node& node, std::size_t level) {
    put(name);
    put(" = ");
    value(node, level);
    put('\n');
  }

  void value(const read::Node& node, std::size_t level) {
    const auto null = [&] { put("N/A"); };
    if (read::is_null(node)) {
      null();
    } else if (node.array) {
      nested(node, level, [&] { array(node, level); }, null);
    } else if (node.type->role == model::Role::old_object) {
      old_object(node, level);  // not cached, since the array's length is a field of the event
    } else if (node.type->kind == model::Kind::structure) {
      nested(node, level, [&] { by_role(node, level); }, null);
    } else if (node.type->kind == model::Kind::boolean) {
      put(read::truth_of(node) ? "true" : "false");
    } else if (node.type->kind == model::Kind::character) {
      plain(text(node));
    } else if (node.type->kind == model::Kind::string) {
      put('"');
      plain(text(node));
      put('"');
    } else {
      append_quantity(out(), node, exact_, instants());
    }
  }

  void array(const read::Node& node, std::size_t level) {
    put("[\n");
    const std::size_t length = read::length_of(node);
    read::for_each_element(node, [&](std::size_t index, const read::Node& element) {
      indent(level + 1);
      value(element, level + 1);
      put(index + 1 < length ? ", \n" : "\n");
      return true;
    });
    indent(level);
    put(']');
  }

  void by_role(const read::Node& node, std::size_t level) {
    switch (node.type->role) {
      case model::Role::thread:
        thread(node);
        break;
      case model::Role::java_class:
        java_class(node);
        break;
      case model::Role::class_loader:
        class_loader(node);
        break;
      case model::Role::method:
        method(node);
        break;
      case model::Role::stack_frame:
        frame(node);
        break;
      default:
        put("{\n");
        read::for_each_field(node, [&](const model::Slot& slot, const read::Node& child) {
          field_line(slot.name, child, level + 1);
        });
        indent(level);
        put('}');
    }
  }

  void text_or_null(const read::Node& node) { plain(read::is_null(node) ? "null" : text(node)); }

  void thread(const read::Node& node) {
    const std::int64_t java_id = read::integer_of(read::field(node, "javaThreadId"));
    put('"');
    text_or_null(read::field(node, java_id > 0 ? "javaName" : "osName"));
    put(java_id > 0 ? "\" (javaThreadId = " : "\" (osThreadId = ");
    append_integer(out(),
                   java_id > 0 ? java_id : read::integer_of(read::field(node, "osThreadId")));
    put(java_id > 0 && read::truth_of(read::field(node, "virtual")) ? ", virtual)" : ")");
  }

  void java_class(const read::Node& node) {
    plain(read::source_type_name(dotted_name(node)));
    put(" (classLoader = ");
    const read::Node loader = read::field(node, "classLoader");
    const read::Node name = read::field(loader, "name");
    const read::Node loader_class = read::field(loader, "type");
    if (read::is_null(name) && !read::is_null(loader_class))
      plain(dotted_name(loader_class));
    else
      text_or_null(name);
    put(')');
  }

  void class_loader(const read::Node& node) {
    const read::Node type = read::field(node, "type");
    if (read::is_null(type)) {
      put("null");
      return;
    }
    plain(dotted_name(type));
    put(" (id = ");
    append_integer(out(), static_cast<std::int64_t>(node.key));
    put(')');
  }

  void method(const read::Node& node) {
    plain(dotted_name(read::field(node, "type")));
    put('.');
    text_or_null(read::field(node, "name"));
    put('(');
    plain(read::parameter_list(text(read::field(node, "descriptor"))));
    put(')');
  }

  void frame(const read::Node& node) {
    value(read::field(node, "method"), 0);
    const read::Node line = read::field(node, "lineNumber");
    if (read::is_null(line) || read::integer_of(line) < 0) return;
    put(" line: ");
    append_integer(out(), read::integer_of(line));
  }

  void stack_trace(const read::Node& node) {
    put("  stackTrace = [\n");
    std::size_t lines = 0;
    std::size_t passed = 0;
    read::for_each_element(
        read::field(node, "frames"), [&](std::size_t /*index*/, const read::Node& element) {
          if (lines == stack_depth()) return false;
          ++passed;
          if (read::truth_of(read::field(read::field(element, "method"), "hidden"))) return true;
          indent(2);
          frame(element);
          put('\n');
          ++lines;
          return true;
        });
    if (read::truth_of(read::field(node, "truncated")) || passed == stack_depth()) put("    ...\n");
    put("  ]\n");
  }

  // Renders one object of a leak's reference chain: its class, an array's length, and its
  // description.
  void chain_object(const read::Node& object, const read::Node& length) {
    if (const read::Node type = read::field(object, "type"); !read::is_null(type)) {
      const bool known = !read::is_null(length) && read::integer_of(length) > 0;
      plain(read::source_type_name(dotted_name(type),
                                   known ? std::to_string(read::integer_of(length)) : ""));
    }
    if (const read::Node description = read::field(object, "description");
        !read::is_null(description)) {
      put(' ');
      plain(text(description));
    }
  }

  // Renders the leaked object, and then the chain of objects that refer to it, up to the GC root.
  void old_object(read::Node object, std::size_t level) {
    put(" [\n");
    indent(level + 1);
    chain_object(object, read::field(event_, "arrayElements"));
    std::unordered_set<const std::uint8_t*> seen = {object.at};
    for (read::Node link = read::field(object, "referrer"); !read::is_null(link);
         link = read::field(object, "referrer")) {
      object = read::field(link, "object");
      if (!seen.insert(object.at).second) break;
      put('\n');
      if (read::integer_of(read::field(link, "skip")) > 0) {
        indent(level + 1);
        put("...\n");
      }
      indent(level + 1);
      const read::Node array = read::field(link, "array");
      if (!read::is_null(array))
        put("[" + std::to_string(read::integer_of(read::field(array, "index"))) + "]");
      plain(text(read::field(read::field(link, "field"), "name")));
      put(" : ");
      chain_object(object, read::field(array, "size"));
    }
    put('\n');
    indent(level);
    put(']');
  }

  bool exact_;
  read::Node event_;
};

}  // namespace

std::unique_ptr<Renderer> make_text_renderer(std::size_t stack_depth, bool exact) {
  return std::make_unique<TextRenderer>(stack_depth, exact);
}

}  // namespace jfr::detail::print
