#include "scan/value_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "read/java_names.hpp"

namespace jfr::detail::scan {
namespace {

std::string string_in(const read::Node& parent, std::string_view field) {
  std::string scratch;
  return std::string(read::text_of(read::field(parent, field), scratch));
}

std::string java_type_name(const read::Node& type) {
  return read::source_type_name(read::class_name_of(type));
}

std::string thread_name(const read::Node& thread) {
  for (const char* field : {"javaName", "osName"}) {
    if (std::string name = string_in(thread, field); !name.empty()) return name;
  }
  return read::truth_of(read::field(thread, "virtual")) ? "[virtual]" : "";
}

std::string method_name(const read::Node& method) {
  const std::string owner = read::class_name_of(read::field(method, "type"));
  const std::string name = string_in(method, "name");
  return owner.empty() || name.empty() ? owner + name : owner + '.' + name;
}

std::string structure_name(const read::Node& value) {
  switch (value.type->role) {
    case model::Role::thread:
      return thread_name(value);
    case model::Role::java_class:
      return java_type_name(value);
    case model::Role::method:
      return method_name(value);
    case model::Role::old_object:
      return java_type_name(read::field(value, "type"));
    case model::Role::package:
      return read::class_name_of(value);
    default:
      break;
  }
  const std::vector<model::Slot>& slots = value.type->slots;
  const std::string name = string_in(value, slots.size() == 1 ? slots[0].name : "name");
  const bool by_class = name.empty() && value.type->role == model::Role::class_loader;
  return by_class ? java_type_name(read::field(value, "type")) : name;
}

bool has_name(const model::Layout& type) {
  return type.role == model::Role::thread || type.role == model::Role::old_object ||
         type.position_of("name") < type.slots.size() ||
         (type.slots.size() == 1 && type.slots[0].type->kind == model::Kind::string);
}

// Whether a class, with dots or slashes in its name, is in one of the JDK's packages.
bool is_jdk_class(std::string_view name) {
  constexpr auto kPackages =
      std::to_array<std::string_view>({"java.", "javax.", "jdk.", "sun.", "com.sun."});
  std::string start(name.substr(0, kPackages.back().size()));
  std::ranges::replace(start, '/', '.');
  return std::ranges::any_of(kPackages,
                             [&](std::string_view each) { return start.starts_with(each); });
}

// A native Java method has the frame type "Native" too, but it has a descriptor and a modifier.
bool is_java_frame(const read::Node& frame, const read::Node& method) {
  constexpr std::int64_t kNativeModifier = 0x100;
  const std::string type = name_of(read::field(frame, "type"));
  if (type != "Native") return type != "C++" && type != "Kernel";
  return (read::integer_of(read::field(method, "modifiers")) & kNativeModifier) != 0 &&
         !is_native_descriptor(string_in(method, "descriptor"));
}

}  // namespace

ValueKind value_kind_of(const model::Slot& slot) {
  const model::Slot* last = &slot;
  for (int step = 0; step < read::kMaxIndirections; ++step) {
    const model::Layout* type = last->type;
    if (last->array || type == nullptr || !type->defect.empty()) break;
    if (model::is_integer(type->kind)) return ValueKind::integer;
    if (type->kind == model::Kind::boolean) return ValueKind::boolean;
    if (type->kind == model::Kind::float32 || type->kind == model::Kind::float64)
      return ValueKind::floating;
    if (type->kind != model::Kind::structure) return ValueKind::text;
    if (!read::is_wrapper(*type)) return has_name(*type) ? ValueKind::text : ValueKind::none;
    last = type->slots.data();
  }
  return ValueKind::none;
}

std::string name_of(const read::Node& value) {
  if (read::is_null(value) || value.array) return "";
  if (read::is_integer(value)) {
    const std::int64_t number = read::integer_of(value);
    const auto bits = static_cast<std::uint64_t>(number);
    if (read::unit_of(value) == model::Unit::address) return fmt::format("0x{:08X}", bits);
    return read::is_unsigned(value) ? std::to_string(bits) : std::to_string(number);
  }
  std::string scratch;
  switch (value.type->kind) {
    case model::Kind::boolean:
      return read::truth_of(value) ? "true" : "false";
    case model::Kind::float32:
      return fmt::format("{}", static_cast<float>(read::floating_of(value)));
    case model::Kind::float64:
      return fmt::format("{}", read::floating_of(value));
    case model::Kind::structure:
      return structure_name(value);
    default:
      return std::string(read::text_of(value, scratch));
  }
}

std::string parameters_of(const read::Node& value) {
  if (read::role_of(value) != model::Role::method) return "";
  const std::string descriptor = string_in(value, "descriptor");
  return is_native_descriptor(descriptor) ? "" : '(' + read::parameter_list(descriptor) + ')';
}

bool is_native_descriptor(std::string_view descriptor) {
  return descriptor.empty() || descriptor == "()L;" || descriptor == "(Lk;)L;";
}

read::Node top_method(const read::Node& stack) {
  read::Node method;
  read::for_each_element(read::field(stack, "frames"),
                         [&](std::size_t /*index*/, const read::Node& frame) {
                           method = read::field(frame, "method");
                           return false;
                         });
  return method;
}

read::Node app_method(const read::Node& stack) {
  read::Node found;
  std::string scratch;
  read::for_each_element(
      read::field(stack, "frames"), [&](std::size_t /*index*/, const read::Node& frame) {
        const read::Node method = read::field(frame, "method");
        const std::string_view owner =
            read::text_of(read::field(read::field(method, "type"), "name"), scratch);
        if (!owner.empty() && !is_jdk_class(owner) && is_java_frame(frame, method)) found = method;
        return read::is_null(found);
      });
  return found;
}

}  // namespace jfr::detail::scan
