// Keeps the names of methods, and the frames that each place in compiled code stands for.
//
// A method stays loaded while it is on a stack, but may be unloaded or redefined before the walker
// thread names that stack. So the walk itself copies the names of each method that it sees for the
// first time, and no pointer or id of the JVM's is used afterwards.
//
// Signal handlers only ever add to the cache. To bound its memory there are two generations: when
// one is half full, new walks go to the other, and the first is emptied once its last stack has
// been named.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include "jvm/hotspot/methods.hpp"
#include "jvm/hotspot/raw_frame.hpp"
#include "unwind/lossy_cache.hpp"

namespace jfr::detail::hotspot {

/// All members but the constructor, the destructor and clear() are signal-safe and thread-safe.
class CacheGeneration {
 public:
  /// It throws std::bad_alloc.
  CacheGeneration();
  CacheGeneration(const CacheGeneration&) = delete;
  CacheGeneration& operator=(const CacheGeneration&) = delete;
  CacheGeneration(CacheGeneration&&) = delete;
  CacheGeneration& operator=(CacheGeneration&&) = delete;
  ~CacheGeneration();

  /// A frame of the kind `missing` if it is no method, or if there is no room for its names.
  RawFrame frame_in(unwind::Memory& memory, const MethodView& method, RawFrame::Kind kind,
                    std::int32_t bytecode_index) noexcept;

  /// The frames of a call site in the compilation `id`, innermost first; none if it is new.
  std::span<const RawFrame> find_site(Address pc, std::uint32_t id) const noexcept;
  /// Starts to load what find_site() will need.
  void prefetch_site(Address pc) const noexcept;
  void add_site(Address pc, std::uint32_t id, std::span<const RawFrame> frames) noexcept;

  /// The interpreted frames that recent walks have seen.
  unwind::LossyCache<RawFrame>& recent_frames() noexcept { return recent_frames_; }

 private:
  friend class FrameCache;
  struct Entry;

  const MethodNames* names_of(unwind::Memory& memory, const MethodView& method) noexcept;
  const Entry* find(Address key, std::uint32_t id) const noexcept;
  Entry* allocate(Address key, std::uint32_t id, std::size_t size) noexcept;
  void publish(const Entry& entry) noexcept;
  std::atomic_ref<std::uint32_t> slot(Address key, std::size_t step) const noexcept;
  void clear() noexcept;

  std::uint8_t* memory_;  // a hash table of offsets, and then the entries
  std::atomic<std::size_t> used_;
  std::atomic<std::uint32_t> stacks_ = 0;  // that are being walked, or wait to be named
  unwind::LossyCache<RawFrame> recent_frames_;
};

class FrameCache {
 public:
  /// Gives the number of the generation that a new stack is to use. Signal-safe.
  unsigned acquire() noexcept;
  /// The stack's frames are no longer needed. Signal-safe.
  void release(unsigned number) noexcept { generations_[number].stacks_.fetch_sub(1); }
  CacheGeneration& generation(unsigned number) noexcept { return generations_[number]; }

  /// Changes the generation and frees the older one, when it is time to. For the walker thread.
  void renew() noexcept;

 private:
  std::array<CacheGeneration, 2> generations_;
  std::atomic<unsigned> current_ = 0;
  bool older_is_empty_ = true;
};

}  // namespace jfr::detail::hotspot
