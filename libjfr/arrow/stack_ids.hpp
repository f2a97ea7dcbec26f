// Gives each stack an id that is a hash of its frames, and so is the same in every process.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "scan/stack_table.hpp"

namespace jfr::detail::arrow {

/// One thread's stack table, which is emptied between chunks when it has grown large.
class StackIds {
 public:
  /// Says which chunk the next stacks are from. For a new chunk, earlier numbers become invalid.
  void start(const read::Chunk& chunk);
  /// The number of a stack trace in stacks().
  std::uint32_t number_of(const read::Node& trace);
  /// Users store these ids, so the way in which they are computed must never change.
  std::uint64_t id_of(std::uint32_t number) const { return state_->stack_hashes[number]; }
  const scan::NamedStacks& stacks() const { return state_->named; }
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
    std::vector<std::uint64_t> stack_hashes;
    std::uint64_t bytes = 0;
  };

  void hash_new_values();

  std::unique_ptr<State> state_ = std::make_unique<State>();
  std::uint64_t chunk_position_ = UINT64_MAX;
  std::vector<std::uint64_t> words_;
};

}  // namespace jfr::detail::arrow
