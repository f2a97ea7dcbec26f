// Decompresses gzip with zlib. libarchive checks neither a member's checksum nor what follows it.
#pragma once

#include <string>

#include "read/expansion_limit.hpp"
#include "read/input.hpp"

namespace jfr::detail::read {

inline bool starts_like_gzip(Input& input) { return base::as_text(input.peek(2)) == "\x1f\x8b"; }

/// Returns the contents of all members. A wrong checksum is a failure at the end of its member.
Input gunzip(Input input, std::string name, ExpansionLimit limit);

}  // namespace jfr::detail::read
