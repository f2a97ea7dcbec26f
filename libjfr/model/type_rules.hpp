// What one type must satisfy for the JDK's reader to accept it.
#pragma once

#include <functional>
#include <string_view>

#include <jfr/model.hpp>
#include <jfr/result.hpp>

namespace jfr::detail {

using FindType = std::function<const Type*(std::string_view name)>;

/// Identifiers joined by dots, none of them a Java keyword.
bool is_java_name(std::string_view name);

/// The first rule that `type` breaks, as "TYPE.FIELD: cause".
Status check_type(const Type& type, const FindType& find);

}  // namespace jfr::detail
