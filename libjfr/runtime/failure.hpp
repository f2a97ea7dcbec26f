// Where exceptions and errors become statuses.
#pragma once

#include <jfr/recorder.h>
#include <jfr/result.hpp>

namespace jfr::detail {

/// Runs `work`, and turns an exception into an Error. Its text needs no memory.
template <class Work>
Status without_exceptions(Work&& work) noexcept {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    return Error{ErrorCode::no_resources, "out of memory"};
  } catch (...) {
    return Error{ErrorCode::io, "an exception"};
  }
}

/// Keeps the message for jfr_last_error().
jfr_status report(const Status& status) noexcept;

/// The body of a C function.
template <class Work>
jfr_status for_c(Work&& work) noexcept {
  return report(without_exceptions(work));
}

inline Error null_argument() { return {ErrorCode::invalid_argument, "an argument is null"}; }

}  // namespace jfr::detail
