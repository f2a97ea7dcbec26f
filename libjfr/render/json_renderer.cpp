// The events of `jfr2json`. rewrite/json_values.cpp is its inverse.
#include <cmath>
#include <utility>

#include "render/escape.hpp"
#include "render/numbers.hpp"
#include "render/renderer.hpp"

namespace jfr::detail {
namespace {

class JsonRenderer final : public Renderer {
 public:
  JsonRenderer(std::size_t stack_depth, bool int64_as_string)
      : Renderer(stack_depth), long_quote_(int64_as_string ? "\"" : "") {}

 private:
  enum Variant : std::uint8_t { kValue, kMethodMembers };

  void draw_event(const Node& event, std::span<const Node> /*contexts*/) override {
    if (is_null(event) || !event.type->is_event()) {
      value(event);
      return;
    }
    put("{\"type\":");
    append_json(out(), event.type->name());
    put(",\"values\":");
    structure(event);
    put('}');
  }

  void value(const Node& node) {
    const auto null = [&] { put("null"); };
    if (is_null(node))
      null();
    else if (node.array)
      nested(node, kValue, [&] { array(node); }, null);
    else if (node.type->kind == Kind::structure)
      nested(node, kValue, [&] { by_role(node); }, null);
    else
      primitive(node);
  }

  void array(const Node& node) {
    put('[');
    for_each_element(node, [&](std::size_t index, const Node& element) {
      if (index == shown(node)) return false;
      if (index > 0) put(',');
      value(element);
      return true;
    });
    put(']');
  }

  void structure(const Node& node) {
    put('{');
    std::string_view separator;
    const auto member = [&](const Slot& slot, const Node& child) {
      put(std::exchange(separator, ","));
      append_json(out(), slot.name);
      put(':');
      value(child);
    };
    // An event's times come first even if its producer misplaced them, as they do once encoded.
    const auto& slots = node.type->slots;
    const Plans::EventFields& times = node.chunk->plans().event_fields(*node.type);
    if (node.type->is_event()) {
      for (const std::size_t position : {times.start_time, times.duration}) {
        if (position < slots.size()) member(slots[position], field_at(node, position));
      }
    }
    for_each_field(node, [&](const Slot& slot, const Node& child) {
      const auto position = static_cast<std::size_t>(&slot - slots.data());
      if (!node.type->is_event() || (position != times.start_time && position != times.duration))
        member(slot, child);
    });
    put('}');
  }

  // These have one shape whichever producer wrote them.
  void by_role(const Node& node) {
    switch (node.type->role) {
      case Role::java_class:
        class_name(node);
        break;
      case Role::thread:
        thread(node);
        break;
      case Role::stack_trace:
        stack_trace(node);
        break;
      case Role::stack_frame:
        frame(node);
        break;
      case Role::method:
        put('{');
        method_members(node);
        put('}');
        break;
      default:
        structure(node);
    }
  }

  void class_name(const Node& type) {
    if (is_null(field(type, "name")))
      put("null");
    else
      append_json(out(), dotted_name(type));
  }

  void string_member(std::string_view prefix, const Node& node) {
    put(prefix);
    if (is_a(node, Kind::string))
      append_json(out(), text(node));
    else
      put("null");
  }

  void thread(const Node& node) {
    string_member("{\"osName\":", field(node, "osName"));
    put(",\"osThreadId\":");
    long_value(integer_of(field(node, "osThreadId")));
    string_member(",\"javaName\":", field(node, "javaName"));
    put(",\"javaThreadId\":");
    long_value(integer_of(field(node, "javaThreadId")));
    string_member(",\"group\":", field(field(node, "group"), "name"));
    put(truth_of(field(node, "virtual")) ? ",\"virtual\":true}" : ",\"virtual\":false}");
  }

  void stack_trace(const Node& node) {
    const Node frames = field(node, "frames");
    const bool truncated = truth_of(field(node, "truncated")) || length_of(frames) > stack_depth();
    put(truncated ? R"({"truncated":true,"frames":)" : R"({"truncated":false,"frames":)");
    array(frames);
    put('}');
  }

  void method_members(const Node& method) {
    put("\"class\":");
    class_name(field(method, "type"));
    string_member(",\"method\":", field(method, "name"));
    string_member(",\"descriptor\":", field(method, "descriptor"));
  }

  void frame(const Node& node) {
    put('{');
    const Node method = field(node, "method");
    const auto members = [&] { method_members(method); };
    if (is_null(method))
      members();
    else
      nested(method, kMethodMembers, members, members);
    put(",\"line\":");
    append_integer(out(), integer_of(field(node, "lineNumber")));
    put(",\"bci\":");
    append_integer(out(), integer_of(field(node, "bytecodeIndex")));
    string_member(",\"type\":", field(node, "type"));
    put('}');
  }

  void long_value(std::int64_t number) {
    put(long_quote_);
    append_integer(out(), number);
    put(long_quote_);
  }

  void time(const Node& node) {
    const std::int64_t amount = integer_of(node);
    const Time converted = time_of(amount, unit_of(node), node.chunk->clock());
    if (amount == kUnset) {
      put("null");
    } else if (is_timespan(unit_of(node))) {
      long_value(amount == kForever ? kForever : converted.saturated_nanos());
    } else {
      put('"');
      instants().utc(out(), converted);
      put('"');
    }
  }

  void primitive(const Node& node) {
    const Kind kind = node.type->kind;
    if (kind == Kind::boolean) {
      put(truth_of(node) ? "true" : "false");
    } else if (kind == Kind::string || kind == Kind::character) {
      append_json(out(), text(node));
    } else if (is_time(node)) {
      time(node);
    } else {
      // JSON has no number for NaN and the infinities.
      std::string_view quote = kind == Kind::int64 ? long_quote_ : "";
      if (!is_integer(kind) && !std::isfinite(floating_of(node))) quote = "\"";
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

}  // namespace jfr::detail
