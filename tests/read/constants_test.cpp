// The index of a chunk's constants keeps near keys in an array and others in a hash map, and lays a
// pool out before it has seen all keys if there are very many.
#include <map>
#include <random>

#include "support/checks.hpp"
#include "support/crafted.hpp"

namespace test {
namespace {

// Each constant is its own position in the pool. The events refer to some of the keys, and to keys
// beside those, which may be missing.
void expect_first_constant_of_each_key(const std::vector<std::uint64_t>& keys) {
  Crafted chunk(R"([
      {"name": "t.Box", "kind": "value", "fields": [{"name": "position", "type": "long"}]},
      {"name": "t.Use", "kind": "event", "fields": [{"name": "box", "type": "t.Box", "pooled": true}]}])");
  std::map<std::uint64_t, std::int64_t> positions;
  std::vector<std::string> entries;
  for (const std::uint64_t key : keys) {
    positions.emplace(key, std::ssize(entries));
    entries.push_back(varints({key, entries.size()}));
  }
  chunk.pool("t.Box", entries);

  std::vector<std::int64_t> expected;
  for (std::size_t i = 0; i < keys.size(); i += 1 + keys.size() / 500) {
    for (const std::uint64_t key : {keys[i] - 1, keys[i], keys[i] + 1}) {
      chunk.event("t.Use", varints({0, key}));
      expected.push_back(positions.contains(key) ? positions[key] : -1);
    }
  }
  const std::string bytes = chunk.bytes();
  jfr::Recording recording = open_bytes(bytes);
  std::vector<std::int64_t> found;
  for (const jfr::Event& event : recording.events("t.Use"))
    found.push_back(event["box"].is_null() ? -1 : event["box"]["position"].as_int());
  EXPECT_EQ(found, expected);
}

TEST(Constants, AreFoundByNearAndByFarKeysAndTheFirstOfAKeyWins) {
  expect_first_constant_of_each_key({7, 5, 9, 5, 20});
  expect_first_constant_of_each_key({3, UINT64_MAX - 1, 1U << 30, 3, UINT64_MAX});
  expect_first_constant_of_each_key({UINT64_MAX - 1, UINT64_MAX - 4, UINT64_MAX - 1});
}

TEST(Constants, AreFoundIfLateKeysLieOutsideTheRangeOfTheEarlyOnes) {
  std::mt19937_64 random(1);
  std::vector<std::uint64_t> keys;
  while (keys.size() < 140'000) keys.push_back(1'000'000 + random() % 200'000);
  while (keys.size() < 160'000) keys.push_back(900'000 + random() % 400'000);
  expect_first_constant_of_each_key(keys);
}

}  // namespace
}  // namespace test
