// Durations and sizes.
#pragma once

#include <cstdint>

namespace jfr::detail::base {

inline constexpr std::int64_t kNanosPerSecond = 1'000'000'000;

}  // namespace jfr::detail::base
