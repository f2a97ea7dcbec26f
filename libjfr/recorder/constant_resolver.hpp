#pragma once

#include <array>
#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "recorder/threads/thread_state.hpp"
#include "write/chunk_writer.hpp"

namespace jfr::detail::recorder {

/// Turns an event as it was emitted into one for the file: each constant that it carries
/// (<jfr/carry.hpp>) becomes a key, and text becomes valid UTF-8.
class ConstantResolver {
 public:
  explicit ConstantResolver(write::ChunkWriter& writer) : writer_(writer) {}

  /// The fields after startTime, good until the next call; nothing if they are not sound.
  std::optional<base::Bytes> resolve(const model::Layout& event, format::Cursor cursor,
                                     const std::shared_ptr<const threads::ThreadIdentity>& emitter);

  /// Of all constants, the writer's included.
  std::size_t memory() const { return writer_.pools().memory() + memory_; }
  void forget();

 private:
  // Each of these makes the cursor fail if what it reads is not sound.
  void copy_fields(std::span<const model::Slot> slots, format::Cursor& in, std::size_t depth);
  void copy_value(const model::Layout& type, format::Cursor& in, std::size_t depth);
  write::Key take_constant(const model::Layout& type, format::Cursor& in, std::size_t depth);
  write::Key take_stack(const model::Layout& type, format::Cursor& in);
  write::Key take_method(format::Cursor& in);
  write::Key take_thread(format::Cursor& in);
  write::Key emitter_key(format::Cursor& in);
  write::Key frame_type(std::uint8_t kind, format::Cursor& in);
  write::Key intern_from(std::size_t start, const model::Layout& type, format::Cursor& in);

  write::ChunkWriter& writer_;
  base::Buffer out_;
  base::Buffer frames_;

  // Each spares a dozen look-ups in the pools. The methods' keys are their carried bytes.
  std::deque<std::string> method_bytes_;
  std::unordered_map<std::string_view, write::Key> methods_;
  std::array<write::Key, 5> frame_types_ = {};
  std::shared_ptr<const threads::ThreadIdentity> emitter_;
  write::Key emitter_key_ = 0;
  std::size_t memory_ = 0;
};

}  // namespace jfr::detail::recorder
