// Collects the stacks of stack-trace requests, so that `merge --join` can give them to other
// events.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

#include <jfr/datum.hpp>

#include "read/recording_state.hpp"
#include "scan/stack_table.hpp"

namespace jfr::detail::rewrite {

/// The stacks of jdk.StackTraceRequest events by their userData. They outlive their chunks.
class RequestedStacks {
 public:
  /// Makes a pass over the recording, and adds its requests.
  Status add(read::RecordingState& recording);
  /// Call it between the last add() and the first find().
  void sort();

  /// The stack of the request with that userData. Of several, it takes the nearest in time.
  std::optional<std::uint32_t> find(std::int64_t user_data, std::int64_t nanos) const;
  /// The total size of the names in the stack's frames.
  std::uint64_t text_size(std::uint32_t number) const;
  /// The stack as a value for the writer, with the JDK's field names.
  Datum stack(std::uint32_t number) const;

 private:
  struct Request {
    std::int64_t user_data;
    std::int64_t nanos;
    std::uint32_t stack;
    friend auto operator<=>(const Request&, const Request&) = default;
  };

  class Collector;

  std::vector<Request> requests_;
  scan::StackTable table_{
      {.descriptors = true, .lines = true, .frame_types = true, .bytecode = true}};
  scan::NamedStacks names_;  // the contents of table_, after sort()
};

}  // namespace jfr::detail::rewrite
