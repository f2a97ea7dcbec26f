// Finds the threads of this process, whoever has started them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace jfr::detail::os {

/// Their ids. There are none if /proc is missing, or belongs to another PID namespace.
std::vector<std::int32_t> list_threads();
/// Empty if the thread has ended.
std::string thread_name(std::int32_t id);
/// It is false too if /proc does not tell.
bool blocks_signal(std::int32_t id, int signal);

}  // namespace jfr::detail::os
