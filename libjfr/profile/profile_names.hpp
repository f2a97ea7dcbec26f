// The last step of a profile: turns the contents of the stack table into the profile's frames,
// stacks and threads, and puts them in order.
#pragma once

#include <cstdint>

#include "profile/profile.hpp"
#include "scan/stack_table.hpp"

namespace jfr::detail::profile {

/// The keys of the profile's samples must number stacks and texts of `names`. Afterwards they are
/// positions in the profile's own lists. Returns false if the names of the frames would take more
/// than `size_limit` bytes.
bool name_profile(Profile& profile, scan::NamedStacks names, const ProfileDetail& detail,
                  std::uint64_t size_limit);

}  // namespace jfr::detail::profile
