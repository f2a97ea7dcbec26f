// Converts Java names to C++ identifiers, and text to C++ literals.
#include "cpp_names.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/names.hpp"

namespace jfrgen {
namespace {

bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }

// C++ keywords, then common macros, then what the generated header itself uses.
bool is_reserved(const std::string& name) {
  constexpr std::string_view kReserved =
      " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t "
      "char16_t char32_t class compl concept const consteval constexpr constinit const_cast "
      "continue co_await co_return co_yield decltype default delete do double dynamic_cast else "
      "enum explicit export extern false float for friend goto if inline int long mutable "
      "namespace new noexcept not not_eq nullptr operator or or_eq private protected public "
      "register reinterpret_cast requires return short signed sizeof static static_assert "
      "static_cast struct switch template this thread_local throw true try typedef typeid "
      "typename typeof union unsigned using virtual void volatile wchar_t while xor xor_eq "
      "errno linux unix stdin stdout stderr EOF NULL "
      "schema std jfr ";
  return kReserved.find(" " + name + " ") != std::string_view::npos;
}

std::string identifier(std::string name) {
  std::ranges::replace_if(
      name, [](char c) { return !is_upper(c) && !is_lower(c) && !is_digit(c); }, '_');
  if (is_digit(name[0])) return std::string(1, '_').append(name);
  return is_reserved(name) ? name + "_" : name;
}

}  // namespace

std::string struct_name(std::string_view type) {
  return identifier(std::string(jfr::detail::model::simple_name(type)));
}

std::string member_name(std::string_view field) {
  std::string name;
  for (std::size_t i = 0; i < field.size(); ++i) {
    const char c = field[i];
    const char before = i > 0 ? field[i - 1] : '_';
    const bool lower_follows = i + 1 < field.size() && is_lower(field[i + 1]);
    if (is_upper(c) &&
        (is_lower(before) || is_digit(before) || (is_upper(before) && lower_follows))) {
      name += '_';
    }
    name += is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return identifier(name);
}

bool is_namespace_name(std::string_view name) {
  const std::size_t colons = name.find("::");
  const std::string part(name.substr(0, colons));
  const auto allowed = [](char c) { return is_upper(c) || is_lower(c) || is_digit(c) || c == '_'; };
  return !part.empty() && !is_digit(part[0]) && std::ranges::all_of(part, allowed) &&
         !is_reserved(part) &&
         (colons == std::string_view::npos || is_namespace_name(name.substr(colons + 2)));
}

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    const bool plain = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?';
    literal += plain ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
  }
  literal += '"';
  const bool has_nul = text.find('\0') != std::string_view::npos;
  return has_nul ? fmt::format("std::string({}, {})", literal, text.size()) : literal;
}

}  // namespace jfrgen
