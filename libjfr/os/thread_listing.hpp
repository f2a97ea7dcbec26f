// Finds the threads of this process, whoever has started them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/internal_api.hpp"

namespace jfr::detail::os {

/// Their ids. There are none if /proc is missing, or belongs to another PID namespace.
JFR_INTERNAL_API std::vector<std::int32_t> list_threads();
/// Empty if the thread has ended.
JFR_INTERNAL_API std::string thread_name(std::int32_t id);
/// The CPU time that the calling thread has used.
JFR_INTERNAL_API std::int64_t thread_cpu_nanos() noexcept;

}  // namespace jfr::detail::os
