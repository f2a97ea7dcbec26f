#pragma once

#include <array>
#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "runtime/thread_state.hpp"
#include "write/chunk_writer.hpp"

namespace jfr::detail {

/// Turns an event as it was emitted into one for the file: each constant that it carries
/// (<jfr/carry.hpp>) becomes a key, and text becomes valid UTF-8.
class ConstantResolver {
 public:
  explicit ConstantResolver(ChunkWriter& writer) : writer_(writer) {}

  /// The fields after startTime, good until the next call; nothing if they are not sound.
  std::optional<Bytes> resolve(const Layout& event, Cursor cursor,
                               const std::shared_ptr<const ThreadIdentity>& emitter);

  /// Of all constants, the writer's included.
  std::size_t memory() const { return writer_.pools().memory() + memory_; }
  void forget();

 private:
  // Each of these makes the cursor fail if what it reads is not sound.
  void copy_fields(std::span<const Slot> slots, Cursor& in, std::size_t depth);
  void copy_value(const Layout& type, Cursor& in, std::size_t depth);
  Key take_constant(const Layout& type, Cursor& in, std::size_t depth);
  Key take_stack(const Layout& type, Cursor& in);
  Key take_method(Cursor& in);
  Key take_thread(Cursor& in);
  Key emitter_key(Cursor& in);
  Key frame_type(std::uint8_t kind, Cursor& in);
  Key intern_from(std::size_t start, const Layout& type, Cursor& in);

  ChunkWriter& writer_;
  Buffer out_;
  Buffer frames_;

  // Each spares a dozen look-ups in the pools. The methods' keys are their carried bytes.
  std::deque<std::string> method_bytes_;
  std::unordered_map<std::string_view, Key> methods_;
  std::array<Key, 5> frame_types_ = {};
  std::shared_ptr<const ThreadIdentity> emitter_;
  Key emitter_key_ = 0;
  std::size_t memory_ = 0;
};

}  // namespace jfr::detail
