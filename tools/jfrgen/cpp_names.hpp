// Java names and text as C++ spells them.
#pragma once

#include <string>
#include <string_view>

namespace jfrgen {

/// The struct for a type: "demo.Order" gives "Order".
std::string struct_name(std::string_view type);
/// The member for a field: "userData" gives "user_data", and "virtual" gives "virtual_".
std::string member_name(std::string_view field);
/// Whether the name consists of identifiers joined by "::".
bool is_namespace_name(std::string_view name);
/// An expression that converts to a string with exactly these bytes.
std::string string_literal(std::string_view text);

}  // namespace jfrgen
