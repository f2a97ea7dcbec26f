// Tells the arguments of a JVM that cannot hold a secret from those that can.
#pragma once

#include <string>
#include <string_view>

namespace jfr::detail::rewrite {

/// Keeps the words that are only a switch or a number, such as "-Xmx2g" and "-XX:+UseG1GC". Each
/// run of other words becomes one "<redacted>". Set `from_flags_file` for the words of a flags
/// file, which are written without "-XX:".
std::string keep_harmless_arguments(std::string_view arguments, bool from_flags_file);

}  // namespace jfr::detail::rewrite
