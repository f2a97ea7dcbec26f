// Interns the constants that emitted events carry.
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

/// Converts an emitted event into its form in the file: each constant that it carries (see
/// <jfr/carry.hpp>) becomes a constant-pool key, and its text becomes valid UTF-8.
class ConstantResolver {
 public:
  explicit ConstantResolver(write::ChunkWriter& writer) : writer_(writer) {}

  /// What an event is completed with.
  struct Extras {
    /// The keys of the emitting thread and of its stack, if the walker thread has named them.
    write::Key thread = 0;
    write::Key stack = 0;
    /// The event's field stackTrace becomes null.
    bool drops_stack = false;
    /// The event's last field, which is a number, is 0 if it was left out.
    bool pads = false;
  };

  /// Takes the thread and the stack from a record of threads::kNamedEventType.
  Extras take_names(format::Cursor& in);
  /// Returns the fields after startTime, valid until the next call, or nothing if they are
  /// malformed.
  std::optional<base::Bytes> resolve(const model::Layout& event, format::Cursor cursor,
                                     const std::shared_ptr<const threads::ThreadIdentity>& emitter,
                                     const Extras& extras);
  /// The emitter's key, once resolve() has put it into an event.
  write::Key last_emitter_key() const { return emitter_key_; }

  /// Estimates the bytes that all constants take, including those in the writer's pools.
  std::size_t memory() const { return writer_.pools().memory() + memory_; }
  void forget();

 private:
  // Each of these makes the cursor fail if what it reads is malformed.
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
  Extras extras_;
  base::Buffer out_;
  base::Buffer frames_;

  // These caches each save several look-ups in the pools. A method is looked up by its carried
  // bytes.
  std::deque<std::string> method_bytes_;
  std::unordered_map<std::string_view, write::Key> methods_;
  std::array<write::Key, 5> frame_types_ = {};
  std::shared_ptr<const threads::ThreadIdentity> emitter_;
  write::Key emitter_key_ = 0;
  std::size_t memory_ = 0;
};

}  // namespace jfr::detail::recorder
