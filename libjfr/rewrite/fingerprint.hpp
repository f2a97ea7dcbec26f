// A 128-bit hash that stands in for the bytes of a value.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/buffer.hpp"

namespace jfr::detail::rewrite {

/// Equal fingerprints are taken to mean equal bytes, so the bytes need not be kept.
struct Fingerprint {
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  friend bool operator==(const Fingerprint&, const Fingerprint&) = default;

  struct Hash {
    std::size_t operator()(const Fingerprint& print) const noexcept { return print.low; }
  };
};

/// The hash's seed differs from run to run, so that no file can be crafted to cause a collision.
Fingerprint fingerprint(base::Bytes bytes, std::uint64_t salt);

}  // namespace jfr::detail::rewrite
