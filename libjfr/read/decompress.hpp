#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "read/input.hpp"

namespace jfr::detail::read {

/// The contents of gzip, zip, lz4, xz or zstd input; any other input as it is.
/// Of a zip file it gives, one after another, the entries that start with `magic`.
/// `expansion` is that of Limits.
Input decompress(Input input, std::string name, std::string_view magic, std::uint64_t expansion);

}  // namespace jfr::detail::read
