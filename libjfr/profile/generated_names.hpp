// Makes the names of generated classes the same in every run.
#pragma once

#include <string>

namespace jfr::detail::profile {

/// Removes the addresses, counters and hashes from the name of a lambda, a proxy or another class
/// that is generated at run time: "App$$Lambda$12.0x0000000801000a00" gives "App$$Lambda". The name
/// has dots. Any other name is returned unchanged.
std::string without_run_numbers(std::string name);

}  // namespace jfr::detail::profile
