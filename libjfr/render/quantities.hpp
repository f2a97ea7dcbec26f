#pragma once

#include "format/buffer.hpp"
#include "read/node.hpp"
#include "render/times.hpp"

namespace jfr::detail {

/// A number with its field's unit as `jfr print` shows it: "1.5 kB", "12.35%", "1.23 ms", "N/A".
void append_quantity(Buffer& out, const Node& number, bool exact, InstantFormatter& instants);
/// "1.5 kB".
void append_bytes(Buffer& out, std::int64_t amount);

}  // namespace jfr::detail
