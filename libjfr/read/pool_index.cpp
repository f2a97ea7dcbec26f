#include "read/pool_index.hpp"

#include <algorithm>
#include <random>

namespace jfr::detail::read {

std::uint64_t KeyHash::seed() {
  static const std::uint64_t drawn = std::uint64_t{std::random_device()()} * 0x100000001;
  return drawn;
}

std::string PoolIndex::add(const Plans& plans, const format::Record& checkpoint,
                           std::uint64_t max_constants) {
  // A pool's count may be false, so no more than this is reserved for it.
  constexpr std::size_t kMaxReserved = 1 << 16;
  // Longer probe sequences cost less than the cache misses and page faults of a larger table.
  constexpr float kMaxLoad = 0.8F;
  pools_.resize(plans.types().layouts().size());
  return walk_checkpoint(
      plans, checkpoint,
      [&](const model::Layout& type, std::size_t count, const std::uint8_t* /*begin*/) {
        auto& by_key = pools_[type.index].by_key;
        if (!by_key.empty()) return;
        by_key.max_load_factor(kMaxLoad);
        by_key.reserve(std::min(count, kMaxReserved));
      },
      [&](const model::Layout& type, std::uint64_t key, const std::uint8_t* /*begin*/,
          base::Bytes value) {
        overflowed_ = size() >= std::min<std::uint64_t>(max_constants, kNone);
        if (overflowed_) return;
        Pool& pool = pools_[type.index];
        const auto next = static_cast<std::uint32_t>(size());
        if (key >= kSmallKeys) {
          if (!pool.by_key.try_emplace(key, next).second) return;
        } else {
          if (key >= pool.by_near_key.size()) pool.by_near_key.resize(key + 1, kNone);
          if (pool.by_near_key[key] != kNone) return;
          pool.by_near_key[key] = next;
        }
        values_.push_back(value.data());
      });
}

void PoolIndex::compact() {
  constexpr std::uint64_t kMaxSpread = 16;
  for (Pool& pool : pools_) {
    std::uint64_t first = pool.by_near_key.empty() ? UINT64_MAX : 0;
    std::uint64_t last = 0;
    for (const auto& [key, number] : pool.by_key) {
      first = std::min(first, key);
      last = std::max(last, key);
    }
    if (pool.by_key.empty() || (last - first) / kMaxSpread > pool.by_key.size()) continue;
    pool.first_key = first;
    pool.by_near_key.resize(static_cast<std::size_t>(last - first) + 1, kNone);
    for (const auto& [key, number] : pool.by_key) pool.by_near_key[key - first] = number;
    pool.by_key = decltype(pool.by_key)();
  }
}

}  // namespace jfr::detail::read
