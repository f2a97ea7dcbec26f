// Tells a thread that is parked because it has no work from one that is parked on a contended lock.
#pragma once

#include <vector>

#include "scan/stack_table.hpp"

namespace jfr::detail::profile {

/// For each stack of `names`, whether a thread that is parked there is idle. It is if it waits in a
/// pool's loop for a task, or takes from an empty queue, and is not acquiring a lock to do so.
std::vector<bool> find_idle_stacks(const scan::NamedStacks& names);

}  // namespace jfr::detail::profile
