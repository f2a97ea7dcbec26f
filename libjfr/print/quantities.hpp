// Formats numbers with their units, as `jfr print` does.
#pragma once

#include "base/buffer.hpp"
#include "print/times.hpp"
#include "read/node.hpp"

namespace jfr::detail::print {

/// A number with its field's unit as `jfr print` shows it: "1.5 kB", "12.35%", "1.23 ms", "N/A".
void append_quantity(base::Buffer& out, const read::Node& number, bool exact,
                     InstantFormatter& instants);
/// A number of bytes, such as "1.5 kB".
void append_bytes(base::Buffer& out, std::int64_t amount);
/// A number of bytes or bits, or a rate of them such as "1.5 kbps".
void append_amount(base::Buffer& out, std::int64_t amount, bool bits, bool rate);

}  // namespace jfr::detail::print
