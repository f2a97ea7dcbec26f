// Converts between a timespec and nanoseconds. Both functions are signal-safe.
#pragma once

#include <cstdint>
#include <ctime>

#include "base/quantities.hpp"

namespace jfr::detail::os {

constexpr std::int64_t nanos_of(const timespec& time) noexcept {
  return time.tv_sec * base::kNanosPerSecond + time.tv_nsec;
}

constexpr timespec timespec_of(std::int64_t nanos) noexcept {
  return {.tv_sec = nanos / base::kNanosPerSecond, .tv_nsec = nanos % base::kNanosPerSecond};
}

}  // namespace jfr::detail::os
