// How many processors this process can keep busy.
#pragma once

#include <string>

namespace jfr::detail::os {

/// The processors that the process may run on, or the CPU quota of its control group, rounded up,
/// if that is less. It is at least 1.
unsigned usable_processors();

/// The least CPU quota of the process's control group and those above it, in processors rounded up;
/// or 0 if there is none. `process` is the folder with the process's `cgroup` and `mountinfo`.
unsigned cpu_quota(const std::string& process = "/proc/self");

}  // namespace jfr::detail::os
