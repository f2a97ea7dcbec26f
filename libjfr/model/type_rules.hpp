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

/// Identifiers joined by dots, none of them a Java keyword.
JFR_INTERNAL_API bool is_java_name(std::string_view name);

/// Why the annotation does not fit its type, to follow its name in a sentence; empty if it does.
JFR_INTERNAL_API std::string check_annotation(const Annotation& annotation, const FindType& find);

/// The first rule that `type` breaks, as "TYPE.FIELD: cause".
Status check_type(const Type& type, const FindType& find);

}  // namespace jfr::detail::model
