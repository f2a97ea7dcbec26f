// Reads a stream of JSON objects without holding more than one in memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include <jfr/datum.hpp>
#include <jfr/result.hpp>

#include "import/known_stacks.hpp"
#include "read/input.hpp"

namespace jfr::detail::import {

/// Reads JSON objects one at a time: the elements of an array, or objects that follow each other.
class JsonReader {
 public:
  static constexpr std::size_t kMaxObjectSize = std::size_t{64} << 20;

  JsonReader(read::Input input, std::string name);

  /// Returns the next object, or nothing at the end. A stack trace that `stacks` knows is replaced
  /// by its constant.
  Result<std::optional<Fields>> next(KnownStacks& stacks);

  /// "NAME: line N: cause", for the line on which the last object began.
  Error at_object(const Error& cause) const { return at_line(object_line_, cause); }
  /// The number of bytes read so far, without the text of the known stacks that were skipped.
  std::uint64_t bytes_parsed() const { return bytes_read() - bytes_skipped_; }

 private:
  class Iterator;

  std::uint64_t bytes_read() const { return input_.offset() + block_size_ - window_.size(); }
  const Datum* skip_known_stack(KnownStacks& stacks);
  Error at_line(std::size_t line, const Error& cause) const;
  Error mistake(const std::string& cause) const;
  // The next byte, or -1 at the end.
  int peek() { return window_.empty() ? peek_next_block() : window_.front(); }
  int peek_next_block();
  void refill();
  void advance();
  int peek_token();
  Status move_to_object();

  read::Input input_;
  std::string name_;
  std::size_t block_size_ = 0;  // of the block that starts at input_'s offset
  base::Bytes window_;          // the unread end of that block
  std::size_t line_ = 1;
  std::size_t object_line_ = 1;
  std::uint64_t bytes_skipped_ = 0;
  std::uint64_t limit_ = UINT64_MAX;
  bool in_array_ = false;
  bool after_element_ = false;
};

}  // namespace jfr::detail::import
