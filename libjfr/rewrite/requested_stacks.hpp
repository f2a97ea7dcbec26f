#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <jfr/datum.hpp>

#include "read/recording_state.hpp"

namespace jfr::detail::rewrite {

/// The stacks of jdk.StackTraceRequest events by their userData, apart from any chunk.
class RequestedStacks {
 public:
  /// Makes a pass.
  void add(read::RecordingState& recording);
  /// Call it between the last add() and the first find().
  void sort();

  /// The stack of the request with that userData; of several, the one nearest in time.
  std::optional<std::uint32_t> find(std::int64_t user_data, std::int64_t nanos) const;
  /// The bytes of all its frames' names.
  std::uint64_t text_size(std::uint32_t number) const;
  /// With the names of the JDK's fields.
  Datum stack(std::uint32_t number) const;

 private:
  struct Request {
    std::int64_t user_data;
    std::int64_t nanos;
    std::uint32_t stack;
    friend auto operator<=>(const Request&, const Request&) = default;
  };

  /// Numbers equal values alike.
  template <class T>
  class Numbered {
   public:
    std::uint32_t number_of(T value) {
      const auto [entry, added] =
          numbers_.try_emplace(std::move(value), static_cast<std::uint32_t>(values_.size()));
      if (added) values_.push_back(&entry->first);
      return entry->second;
    }
    const T& operator[](std::int64_t number) const {
      return *values_[static_cast<std::size_t>(number)];
    }

   private:
    std::map<T, std::uint32_t> numbers_;
    std::vector<const T*> values_;
  };
  struct MethodParts {
    std::uint32_t type, name, descriptor;
    std::int64_t modifiers;
    bool hidden;
    friend auto operator<=>(const MethodParts&, const MethodParts&) = default;
  };
  struct FrameParts {
    std::uint32_t method, type;
    std::int32_t line, bytecode_index;
    friend auto operator<=>(const FrameParts&, const FrameParts&) = default;
  };
  struct StackParts {
    std::vector<std::uint32_t> frames;
    bool truncated;
    friend auto operator<=>(const StackParts&, const StackParts&) = default;
  };
  class ChunkStacks;

  std::vector<Request> requests_;
  Numbered<std::string> texts_;
  Numbered<MethodParts> methods_;
  Numbered<FrameParts> frames_;
  Numbered<StackParts> stacks_;
};

}  // namespace jfr::detail::rewrite
