// What one type must satisfy for the JDK's reader to accept it.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include <jfr/model.hpp>
#include <jfr/result.hpp>

#include "base/internal_api.hpp"

namespace jfr::detail::model {

using FindType = std::function<const Type*(std::string_view name)>;

/// Whether the name consists of identifiers joined by dots, none of them a Java keyword.
JFR_INTERNAL_API bool is_java_name(std::string_view name);

/// Returns why the annotation does not fit its type, or empty text if it does. The text continues a
/// sentence that starts with the annotation's name.
JFR_INTERNAL_API std::string check_annotation(const Annotation& annotation, const FindType& find);

/// Fails with the first rule that `type` breaks, as "TYPE.FIELD: cause".
Status check_type(const Type& type, const FindType& find);

}  // namespace jfr::detail::model
