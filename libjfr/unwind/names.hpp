// Turns the symbols of C++ and Rust into names that fit on a line of a profile.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace jfr::detail::unwind {

/// A list of template or generic arguments that is longer is shown as "<...>".
inline constexpr std::size_t kMaxArgumentsLength = 32;
inline constexpr std::size_t kMaxFunctionName = 512;

/// The function's qualified name, with no return type, parameters or hash. A symbol that is not
/// mangled, or not in a way that we know, stays as it is.
std::string readable_name(std::string_view symbol);

// Each of these gives nothing for a symbol that is not of its kind.
std::optional<std::string> cpp_name(const std::string& symbol);
std::optional<std::string> rust_legacy_name(std::string_view symbol);
std::optional<std::string> rust_v0_name(std::string_view symbol);

// Parts that the three share.

/// Removes a decimal length and that many characters from the start of `text`, and returns the
/// characters. If they are not there, it returns nothing and leaves `text` alone.
std::string_view take_counted_name(std::string_view& text);
void append_code_point(std::string& text, char32_t code);

}  // namespace jfr::detail::unwind
