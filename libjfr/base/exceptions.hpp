// Turns exceptions into errors, for code that must not throw.
#pragma once

#include <new>

#include <jfr/result.hpp>

namespace jfr::detail::base {

/// Runs `work`, and turns an exception into an Error. The messages are short enough to need no
/// allocation.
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

/// Runs `work`, which returns nothing, and drops any exception.
template <class Work>
void ignoring_exceptions(Work&& work) noexcept {
  static_cast<void>(without_exceptions([&] { return work(), Status(); }));
}

}  // namespace jfr::detail::base
