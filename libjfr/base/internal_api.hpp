// The macro that lets libjfr's other shared libraries call a function of `jfr::detail`.
#pragma once

/// The libraries are compiled with hidden visibility. Put this before an internal function only if
/// another of our shared libraries calls it; the api tests fail on an export that none of them
/// uses.
#define JFR_INTERNAL_API __attribute__((visibility("default")))
