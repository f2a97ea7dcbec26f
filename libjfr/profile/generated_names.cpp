#include "profile/generated_names.hpp"

#include <string_view>

namespace jfr::detail::profile {
namespace {

constexpr std::string_view kDecimalDigits = "0123456789";
constexpr std::string_view kHexDigits = "0123456789abcdef";

// If the name ends with `mark` and then some `digits`, this removes those digits, and the last
// `dropped` characters of the mark.
bool cut_number(std::string& name, std::string_view mark, std::string_view digits,
                std::size_t dropped) {
  const std::size_t start = name.find_last_not_of(digits) + 1;
  if (start == name.size() || !std::string_view(name).substr(0, start).ends_with(mark))
    return false;
  name.resize(start - dropped);
  return true;
}

bool has_part(const std::string& name, std::string_view part) {
  return name.find(part) != std::string::npos;
}

}  // namespace

std::string without_run_numbers(std::string name) {
  // A hidden class has an address, a number, or both. A library such as libc.so.6 has no "$".
  if (has_part(name, "$") || has_part(name, "+0x")) cut_number(name, ".", kDecimalDigits, 1);
  if (!cut_number(name, ".0x", kHexDigits, 3)) cut_number(name, "+0x", kHexDigits, 3);
  if (has_part(name, "$$Lambda")) cut_number(name, "$", kDecimalDigits, 1);
  // CGLIB, Guice and Javassist end a name with a hash.
  if (has_part(name, "By") || has_part(name, "CGLIB"))
    cut_number(name, "$$", "0123456789abcdef_", 2);
  if (has_part(name, "reflect.Generated")) cut_number(name, "Accessor", kDecimalDigits, 0);
  if (cut_number(name, "$Proxy", kDecimalDigits, 0) && name.starts_with("jdk.proxy"))
    name = "jdk.proxy.$Proxy";
  // Byte Buddy ends a name with random letters.
  for (const std::string_view maker : {"$ByteBuddy$", "$HibernateProxy$", "$MockitoMock$"}) {
    if (const std::size_t at = name.find(maker); at != std::string::npos)
      name.resize(at + maker.size() - 1);
  }
  return name;
}

}  // namespace jfr::detail::profile
