// Turns JVM descriptors into the type names of Java source code.
#pragma once

#include <string>
#include <string_view>

namespace jfr::detail::read {

/// "[[I" gives "int[][]", or "int[7][]" with the length "7". Other names than those of arrays are
/// returned unchanged.
std::string source_type_name(std::string_view name, std::string_view length = "");

/// "(Ljava/lang/String;[I)V" gives "String, int[]".
std::string parameter_list(std::string_view descriptor);

}  // namespace jfr::detail::read
