#include "rewrite/fingerprint.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "read/pool_index.hpp"

namespace jfr::detail::rewrite {

Fingerprint fingerprint(base::Bytes bytes, std::uint64_t salt) {
  static const read::KeyHash spread;
  const XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data(), bytes.size(), spread(salt));
  return {hash.low64, hash.high64};
}

}  // namespace jfr::detail::rewrite
