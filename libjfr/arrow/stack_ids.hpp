// Gives each stack an id that is a hash of its frames, and so is the same in every process.
#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "scan/stack_table.hpp"

namespace jfr::detail::arrow {

/// The ids that any thread has computed for a chunk. The threads that share a large chunk meet the
/// same stacks, so this saves each of them most of the work. Thread-safe.
class SharedStackIds {
 public:
  struct OfChunk {
    std::mutex mutex;
    tsl::robin_map<std::uintptr_t, std::uint64_t, read::KeyHash> by_address;
  };

  /// They are kept as long as a thread holds them.
  std::shared_ptr<OfChunk> of(const read::Chunk& chunk);

 private:
  std::mutex mutex_;
  std::map<std::uint64_t, std::weak_ptr<OfChunk>> by_position_;
};

/// It keeps the names of one thread's frames, and drops them between chunks when they have grown
/// large. It keeps no stacks.
class StackIds {
 public:
  explicit StackIds(SharedStackIds& shared) : shared_(shared) {}

  /// Says which chunk the next stacks are from.
  void start(const read::Chunk& chunk);
  /// Users store these ids, so the way in which they are computed must never change.
  std::uint64_t id_of(const read::Node& trace);

  /// The frames of a stack trace, until the next call. They are positions in names().
  const scan::NamedStack& frames_of(const read::Node& trace) {
    return state_->namer.frames_of(trace);
  }
  const scan::NamedStacks& names() const { return state_->named; }
  /// As in StackNamer.
  bool over_limit() const { return state_->namer.over_limit(); }

 private:
  struct State {
    scan::StackTable table{
        {.descriptors = true, .lines = true, .frame_types = true, .bytecode = true}};
    scan::NamedStacks named;
    scan::StackNamer namer{table, named};
    std::vector<std::uint64_t> text_hashes;
    std::vector<std::uint64_t> frame_hashes;
    std::uint64_t bytes = 0;
  };

  std::uint64_t hash_stack(const read::Node& trace);
  void hash_new_frames();

  SharedStackIds& shared_;
  std::unique_ptr<State> state_ = std::make_unique<State>();
  std::uint64_t chunk_position_ = UINT64_MAX;
  std::shared_ptr<SharedStackIds::OfChunk> known_;
  std::vector<std::uint64_t> words_;
};

}  // namespace jfr::detail::arrow
