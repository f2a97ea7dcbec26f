#include "read/pool_index.hpp"

#include <algorithm>
#include <random>

namespace jfr::detail::read {

std::uint64_t KeyHash::seed() {
  static const std::uint64_t drawn = std::uint64_t{std::random_device()()} * 0x100000001;
  return drawn;
}

void PoolIndex::Pool::make_room() {
  constexpr std::uint64_t kMaxSpread = 16;
  // Longer probe sequences cost less than the cache misses and page faults of a larger table.
  constexpr float kMaxLoad = 0.8F;
  has_room = true;
  by_key.max_load_factor(kMaxLoad);
  if ((last_key - first_key) / kMaxSpread <= count)
    by_near_key.resize(static_cast<std::size_t>(last_key - first_key) + 1, kNone);
  else
    by_key.reserve(count);
}

bool PoolIndex::Pool::insert(std::uint64_t key, std::uint32_t number) {
  if (!has_room) make_room();
  if (key - first_key >= by_near_key.size()) return by_key.try_emplace(key, number).second;
  std::uint32_t& place = by_near_key[key - first_key];
  if (place != kNone) return false;
  place = number;
  return true;
}

void PoolIndex::place_waiting() {
  for (const Waiting& each : waiting_) {
    if (pools_[each.pool].insert(each.key, static_cast<std::uint32_t>(size())))
      values_.push_back(each.value);
  }
  waiting_.clear();
}

std::string PoolIndex::add(const Plans& plans, const format::Record& checkpoint,
                           std::uint64_t max_constants) {
  constexpr std::size_t kMaxWaiting = 1 << 17;
  max_constants = std::min<std::uint64_t>(max_constants, kNone);
  pools_.resize(plans.types().layouts().size());
  return walk_checkpoint(
      plans, checkpoint,
      [](const model::Layout& /*type*/, std::size_t /*count*/, const std::uint8_t* /*begin*/) {},
      [&](const model::Layout& type, std::uint64_t key, const std::uint8_t* /*begin*/,
          base::Bytes value) {
        // Repeated keys do not count toward the limit.
        if (waiting_.size() == kMaxWaiting || size() + waiting_.size() >= max_constants) {
          place_waiting();
          overflowed_ = size() >= max_constants;
          if (overflowed_) return;
        }
        if (Pool& pool = pools_[type.index]; !pool.has_room) {
          pool.first_key = std::min(pool.first_key, key);
          pool.last_key = std::max(pool.last_key, key);
          ++pool.count;
        }
        waiting_.push_back({type.index, key, value.data()});
      });
}

void PoolIndex::finish() {
  values_.reserve(size() + waiting_.size());
  place_waiting();
  waiting_ = std::vector<Waiting>();
}

}  // namespace jfr::detail::read
