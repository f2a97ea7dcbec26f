// What the validator knows of the event types that JDKs and libjfr declare.
#pragma once

#include <string>
#include <string_view>

#include "model/type_table.hpp"

namespace jfr::detail::check {

/// Whether this is the full or simple name of an event type of JDK 8 to 25, or of libjfr.
bool is_standard_type(std::string_view name);

/// For one of the JDK's event types, the fields that it lacks and a view needs, in words such as
/// "address, which the view contention-by-address needs". It is empty if there is none. Fields that
/// older JDKs lack too do not count. Thread-safe.
std::string fields_missing_for_views(const model::Layout& type);

}  // namespace jfr::detail::check
