// Puts a profile and its base into one, so that a page folds both alike.
#pragma once

#include "profile/profile.hpp"

namespace jfr::detail::profile {

/// The result has the stacks of both, and the totals of `now`. SampleKey::user_data is 0 for the
/// samples of `now`, and 1 for those of `base`.
SummedProfile join_sides(SummedProfile now, SummedProfile base);

}  // namespace jfr::detail::profile
