#pragma once

#include <cstddef>
#include <cstdint>

#include "base/buffer.hpp"

namespace jfr::detail::rewrite {

/// Stands for some bytes, so that they need not be kept to be recognised.
struct Fingerprint {
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  friend bool operator==(const Fingerprint&, const Fingerprint&) = default;

  struct Hash {
    std::size_t operator()(const Fingerprint& print) const noexcept { return print.low; }
  };
};

/// It differs from run to run, so that no file can aim at a collision.
Fingerprint fingerprint(base::Bytes bytes, std::uint64_t salt);

}  // namespace jfr::detail::rewrite
