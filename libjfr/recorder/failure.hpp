// Turns errors into the statuses and the message of the C API.
#pragma once

#include <string_view>

#include <jfr/recorder.h>
#include <jfr/result.hpp>

#include "base/exceptions.hpp"
#include "base/internal_api.hpp"

namespace jfr::detail::recorder {

/// Stores `message` for jfr_last_error(), and returns `status`.
JFR_INTERNAL_API jfr_status fail(jfr_status status, std::string_view message) noexcept;

/// Converts a Status to its C form. The message of an error is stored for jfr_last_error().
JFR_INTERNAL_API jfr_status report(const Status& status) noexcept;

/// Runs the body of a C function. An error or an exception becomes a status and a message.
template <class Work>
jfr_status for_c(Work&& work) noexcept {
  return report(base::without_exceptions(work));
}

inline Error null_argument() { return {ErrorCode::invalid_argument, "an argument is null"}; }

}  // namespace jfr::detail::recorder
