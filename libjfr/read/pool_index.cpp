#include "read/pool_index.hpp"

#include <algorithm>

namespace jfr::detail {

std::string PoolIndex::add(const Plans& plans, const Record& checkpoint) {
  // A count is only a claim until its entries have been seen.
  constexpr std::size_t kMaxReserved = 1 << 16;
  pools_.resize(plans.types().layouts().size());
  return walk_checkpoint(
      plans, checkpoint,
      [&](const Layout& type, std::size_t count, const std::uint8_t* /*begin*/) {
        Pool& pool = pools_[type.index];
        if (pool.empty()) pool.reserve(std::min(count, kMaxReserved));
      },
      [&](const Layout& type, std::uint64_t key, const std::uint8_t* /*begin*/, Bytes value) {
        pools_[type.index].try_emplace(key, value.data());
      });
}

}  // namespace jfr::detail
