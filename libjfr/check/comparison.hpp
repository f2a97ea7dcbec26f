// Compares the values of two constants, for the rules on keys that are defined twice.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "read/node.hpp"

namespace jfr::detail::check {

enum class Difference : std::uint8_t {
  none,
  slight,  ///< A difference that JDKs have between their own chunks.
  real,
};

/// Compares constants by what they resolve to, whatever their keys and their chunks.
class Comparison {
 public:
  /// The total work of all comparisons is limited in proportion to the chunk's size.
  explicit Comparison(const read::Chunk& chunk)
      : steps_(64 * static_cast<std::size_t>(chunk.end() - chunk.begin()) + 1'000'000),
        max_depth_(chunk.limits().depth) {}

  Difference between(const read::Node& one, const read::Node& other, std::size_t depth = 0);

 private:
  Difference of_contents(const read::Node& one, const read::Node& other, std::size_t depth);
  Difference of_arrays(const read::Node& one, const read::Node& other, std::size_t depth);
  Difference of_structures(const read::Node& one, const read::Node& other, std::size_t depth);

  std::size_t steps_;
  std::size_t max_depth_;
  std::map<std::pair<const std::uint8_t*, const std::uint8_t*>, Difference> known_;
  std::string scratch_;
  std::string other_scratch_;
};

inline read::Node constant_node(const read::Chunk& chunk, const model::Layout& type,
                                const std::uint8_t* value) {
  read::Node node = read::resolve({.chunk = &chunk, .type = &type, .at = value});
  node.pooled |= !node.array;
  return node;
}

}  // namespace jfr::detail::check
