// Renders events for `jfr2json`. import/json_values.cpp is its inverse.
#include <cmath>
#include <utility>

#include "print/escape.hpp"
#include "print/numbers.hpp"
#include "print/renderer.hpp"

namespace jfr::detail::print {
namespace {

class JsonRenderer final : public Renderer {
 public:
  JsonRenderer(std::size_t stack_depth, bool int64_as_string)
      : Renderer(stack_depth), long_quote_(int64_as_string ? "\"" : "") {}

 private:
  enum Variant : std::uint8_t { kValue, kMethodMembers };

  void draw_event(const read::Node& event, std::span<const read::Node> /*contexts*/) override {
    if (read::is_null(event) || !event.type->is_event()) {
      value(event);
      return;
    }
    put("{\"type\":");
    append_json(out(), event.type->name());
    put(",\"values\":");
    structure(event);
    put('}');
  }

  void value(const read::Node& node) {
    const auto null = [&] { put("null"); };
    if (read::is_null(node))
      null();
    else if (node.array)
      nested(node, kValue, [&] { array(node); }, null);
    else if (node.type->kind == model::Kind::structure)
      nested(node, kValue, [&] { by_role(node); }, null);
    else
      primitive(node);
  }

  void array(const read::Node& node) {
    put('[');
    read::for_each_element(node, [&](std::size_t index, const read::Node& element) {
      if (index == shown(node)) return false;
      if (index > 0) put(',');
      value(element);
      return true;
    });
    put(']');
  }

  void structure(const read::Node& node) {
    put('{');
    std::string_view separator;
    const auto member = [&](const model::Slot& slot, const read::Node& child) {
      put(std::exchange(separator, ","));
      append_json(out(), slot.name);
      put(':');
      value(child);
    };
    // An event's times come first even if its producer put them elsewhere, because encoding the
    // JSON again puts them first too.
    const auto& slots = node.type->slots;
    const read::Plans::EventFields& times = node.chunk->plans().event_fields(*node.type);
    if (node.type->is_event()) {
      for (const std::size_t position : {times.start_time, times.duration}) {
        if (position < slots.size()) member(slots[position], read::field_at(node, position));
      }
    }
    read::for_each_field(node, [&](const model::Slot& slot, const read::Node& child) {
      const auto position = static_cast<std::size_t>(&slot - slots.data());
      if (!node.type->is_event() || (position != times.start_time && position != times.duration))
        member(slot, child);
    });
    put('}');
  }

  // The well-known types have the same shape in the output, whichever producer wrote them.
  void by_role(const read::Node& node) {
    switch (node.type->role) {
      case model::Role::java_class:
        class_name(node);
        break;
      case model::Role::thread:
        thread(node);
        break;
      case model::Role::stack_trace:
        stack_trace(node);
        break;
      case model::Role::stack_frame:
        frame(node);
        break;
      case model::Role::method:
        put('{');
        method_members(node);
        put('}');
        break;
      default:
        structure(node);
    }
  }

  void class_name(const read::Node& type) {
    if (read::is_null(read::field(type, "name")))
      put("null");
    else
      append_json(out(), dotted_name(type));
  }

  void string_member(std::string_view prefix, const read::Node& node) {
    put(prefix);
    if (read::is_a(node, model::Kind::string))
      append_json(out(), text(node));
    else
      put("null");
  }

  void thread(const read::Node& node) {
    string_member("{\"osName\":", read::field(node, "osName"));
    put(",\"osThreadId\":");
    long_value(read::integer_of(read::field(node, "osThreadId")));
    string_member(",\"javaName\":", read::field(node, "javaName"));
    put(",\"javaThreadId\":");
    long_value(read::integer_of(read::field(node, "javaThreadId")));
    string_member(",\"group\":", read::field(read::field(node, "group"), "name"));
    put(read::truth_of(read::field(node, "virtual")) ? ",\"virtual\":true}"
                                                     : ",\"virtual\":false}");
  }

  void stack_trace(const read::Node& node) {
    const read::Node frames = read::field(node, "frames");
    const bool truncated =
        read::truth_of(read::field(node, "truncated")) || read::length_of(frames) > stack_depth();
    put(truncated ? R"({"truncated":true,"frames":)" : R"({"truncated":false,"frames":)");
    array(frames);
    put('}');
  }

  void method_members(const read::Node& method) {
    put("\"class\":");
    class_name(read::field(method, "type"));
    string_member(",\"method\":", read::field(method, "name"));
    string_member(",\"descriptor\":", read::field(method, "descriptor"));
  }

  void frame(const read::Node& node) {
    put('{');
    const read::Node method = read::field(node, "method");
    const auto members = [&] { method_members(method); };
    if (read::is_null(method))
      members();
    else
      nested(method, kMethodMembers, members, members);
    put(",\"line\":");
    append_integer(out(), read::integer_of(read::field(node, "lineNumber")));
    put(",\"bci\":");
    append_integer(out(), read::integer_of(read::field(node, "bytecodeIndex")));
    string_member(",\"type\":", read::field(node, "type"));
    put('}');
  }

  void long_value(std::int64_t number) {
    put(long_quote_);
    append_integer(out(), number);
    put(long_quote_);
  }

  void time(const read::Node& node) {
    const std::int64_t amount = read::integer_of(node);
    const read::Time converted = read::time_of(amount, read::unit_of(node), node.chunk->clock());
    if (amount == read::kUnset) {
      put("null");
    } else if (model::is_timespan(read::unit_of(node))) {
      long_value(amount == read::kForever ? read::kForever : converted.saturated_nanos());
    } else {
      put('"');
      instants().utc(out(), converted);
      put('"');
    }
  }

  void primitive(const read::Node& node) {
    const model::Kind kind = node.type->kind;
    if (kind == model::Kind::boolean) {
      put(read::truth_of(node) ? "true" : "false");
    } else if (kind == model::Kind::string || kind == model::Kind::character) {
      append_json(out(), text(node));
    } else if (read::is_time(node)) {
      time(node);
    } else {
      // JSON has no number for NaN and the infinities.
      std::string_view quote = kind == model::Kind::int64 ? long_quote_ : "";
      if (!model::is_integer(kind) && !std::isfinite(read::floating_of(node))) quote = "\"";
      put(quote);
      append_number(out(), node);
      put(quote);
    }
  }

  std::string_view long_quote_;
};

}  // namespace

std::unique_ptr<Renderer> make_json_renderer(std::size_t stack_depth, bool int64_as_string) {
  return std::make_unique<JsonRenderer>(stack_depth, int64_as_string);
}

}  // namespace jfr::detail::print
