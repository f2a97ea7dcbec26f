// Compresses output with zstd.
#pragma once

#include <string_view>

#include <jfr/result.hpp>

#include "base/buffer.hpp"
#include "base/internal_api.hpp"

namespace jfr::detail::base {

inline bool names_zstd_file(std::string_view path) { return path.ends_with(".zst"); }

/// Compresses `plain` into `frame`, as one standard zstd frame. A sequence of frames is a valid
/// file.
JFR_INTERNAL_API Status compress_frame(Bytes plain, Buffer& frame);

}  // namespace jfr::detail::base
