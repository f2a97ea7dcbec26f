// Turns errors into the statuses and the message of the C API.
#pragma once

#include <jfr/recorder.h>
#include <jfr/result.hpp>

#include "base/exceptions.hpp"

namespace jfr::detail::recorder {

/// Keeps the message for jfr_last_error().
jfr_status report(const Status& status) noexcept;

/// The body of a C function.
template <class Work>
jfr_status for_c(Work&& work) noexcept {
  return report(base::without_exceptions(work));
}

inline Error null_argument() { return {ErrorCode::invalid_argument, "an argument is null"}; }

}  // namespace jfr::detail::recorder
