// Gives a value the text by which filters match it and by which rows are named.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "read/node.hpp"

namespace jfr::detail::scan {

/// What the values of a field can be compared as.
enum class ValueKind : std::uint8_t {
  none,  ///< An array, or a structure that has no name.
  text,  ///< A string, or a structure with a name, such as a class, a thread or a method.
  boolean,
  integer,
  floating,
};

ValueKind value_kind_of(const model::Slot& slot);

/// The text of a value of any kind but `none`: "byte[]" for a class, "demo.App.work" for a method,
/// and for a thread its Java name or else its OS name. It is empty for null.
std::string name_of(const read::Node& value);
/// The parameters that `top` shows after a method's name, such as "(String, int)". It is empty for
/// any value but a Java method.
std::string parameters_of(const read::Node& value);

/// Whether a method's descriptor is one that async-profiler gives to code that is not Java.
bool is_native_descriptor(std::string_view descriptor);

/// The method of a stack trace's innermost frame, or null.
read::Node top_method(const read::Node& stack);
/// The method of the innermost Java frame that is outside the JDK, or null.
read::Node app_method(const read::Node& stack);

}  // namespace jfr::detail::scan
