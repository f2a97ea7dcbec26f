// Decompresses a recording as it is read, with libarchive and zlib.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "read/input.hpp"

namespace jfr::detail::read {

/// Returns the contents of gzip, zip, lz4, xz or zstd input, and any other input unchanged. From a
/// zip file it takes the entries that start with `magic`, one after another. `expansion` is
/// Limits::expansion.
Input decompress(Input input, std::string name, std::string_view magic, std::uint64_t expansion);

}  // namespace jfr::detail::read
