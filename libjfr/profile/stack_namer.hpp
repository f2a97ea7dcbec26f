// The second half of a profile: the stacks and threads that samples refer to, turned into names.
#pragma once

#include <tsl/robin_map.h>

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "profile/profile.hpp"
#include "read/node.hpp"

namespace jfr::detail::profile {

struct NameHash {
  std::size_t operator()(std::string_view text) const noexcept;
  std::size_t operator()(const ProfileFrame& frame) const noexcept;
  std::size_t operator()(const ProfileStack& stack) const noexcept;
};

/// Gives equal values the same number. Thread-safe.
template <class T>
class Numbering {
 public:
  std::uint32_t number_of(const T& value) {
    const std::size_t hash = NameHash()(value);
    const std::scoped_lock lock(mutex_);
    const auto found = numbers_.find(value, hash);
    if (found != numbers_.end()) return found->second;
    return numbers_.emplace(value, static_cast<std::uint32_t>(numbers_.size())).first->second;
  }

  /// Empties it, and gives the values by number.
  std::vector<T> take() {
    const auto numbers = std::exchange(numbers_, {});
    std::vector<T> values(numbers.size());
    // The map keeps its keys as plain values, and is not used again.
    for (const auto& [value, number] : numbers) values[number] = std::move(const_cast<T&>(value));
    return values;
  }

 private:
  std::mutex mutex_;
  tsl::robin_map<T, std::uint32_t, NameHash, std::equal_to<>,
                 std::allocator<std::pair<T, std::uint32_t>>, true>
      numbers_;
};

/// What all threads have named.
struct ProfileNames {
  Numbering<ProfileFrame> frames;
  Numbering<ProfileStack> stacks;
  Numbering<std::string> threads;
};

/// Names each of a chunk's constants once. One thread uses it.
class StackNamer {
 public:
  struct NamedStack {
    std::uint32_t number = 0;
    bool truncated = false;
  };

  StackNamer(ProfileNames& names, const ProfileDetail& detail) : names_(names), detail_(detail) {}

  void start(const read::Chunk& chunk);
  NamedStack stack(const read::Node& trace);
  std::uint32_t thread(const read::Node& thread);
  /// Constants can share a long name or a deep stack, so a small chunk can stand for any amount of
  /// them. Once this is true, the rest of the chunk has no names.
  bool exhausted() const { return budget_ == 0; }

 private:
  // A frame's method, and its line and frame type where they matter.
  struct FrameKey {
    std::uint64_t method = 0;
    std::uint64_t line = 0;
    std::uint64_t type = 0;
    friend bool operator==(const FrameKey&, const FrameKey&) = default;
  };
  struct FrameHash {
    std::size_t operator()(const FrameKey& key) const noexcept {
      return spread(key.method + odd * (key.line + odd * key.type));
    }
    read::KeyHash spread;
    std::uint64_t odd = spread(0) | 1;
  };
  // The positions of those in a frame type that is all varints.
  struct FrameShape {
    const model::Layout* type = nullptr;
    bool plain = false;
    std::size_t method = 0;
    std::size_t line = 0;
    std::size_t frame_type = 0;
  };

  FrameShape shape_of(const model::Layout& type) const;
  void add_frames(const read::Node& frames);
  std::uint32_t name_frame(const read::Node& frame);
  std::uint32_t placeholder(const char* name);
  std::string text(const read::Node& node);
  bool spend(std::size_t bytes);

  ProfileNames& names_;
  ProfileDetail detail_;
  std::uint64_t chunk_position_ = UINT64_MAX;
  std::uint64_t budget_ = 1;
  std::uint64_t spent_ = 0;
  FrameShape shape_;
  tsl::robin_map<FrameKey, std::uint32_t, FrameHash> frames_;
  // By the value's address.
  tsl::robin_map<std::uintptr_t, NamedStack, read::KeyHash> stacks_;
  tsl::robin_map<std::uintptr_t, std::uint32_t, read::KeyHash> threads_;
  ProfileStack stack_;
};

}  // namespace jfr::detail::profile
