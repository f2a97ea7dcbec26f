// The event types of a recorder, and what their settings mean for an emit.
#pragma once

#include <array>
#include <deque>
#include <string_view>

#include "recorder/config/settings.hpp"
#include "recorder/thread_field.hpp"
#include "recorder/threads/shared_state.hpp"
#include "write/chunk_writer.hpp"

namespace jfr::detail::recorder {

/// Declares types to the writer, and publishes them to the emitting threads. Only the flusher
/// thread uses it once that has started.
class EventTypes {
 public:
  EventTypes(write::ChunkWriter& writer, threads::SharedState& shared);

  /// The recorder's jdk.CPUTimeSample has userData after the fields of the built-in type. Both
  /// shapes may be declared and emitted.
  Status declare_cpu_sample();
  Status declare(const Schema& schema);
  Result<const model::Layout*> find(std::string_view name) { return writer_.layout_of(name); }
  Result<const model::Layout*> find(const wire::GeneratedType& type);

  bool is_published(const model::Layout& type) const { return shared_.layouts[type.id] != nullptr; }
  /// Call this once for a type, and then apply().
  void publish(const model::Layout& type);
  void apply(const config::Settings& settings, const model::Layout& type);
  jfr_type handle_of(const model::Layout& type) const {
    return first_handle_ + static_cast<jfr_type>(type.id);
  }
  /// Whether records of that type can be copied to the file exactly as they were emitted.
  bool is_verbatim(std::size_t id) const { return verbatim_[id]; }
  const ThreadFields& thread_fields() const { return thread_fields_; }

 private:
  write::ChunkWriter& writer_;
  threads::SharedState& shared_;
  const jfr_type first_handle_;
  std::array<bool, threads::kMaxRecorderTypes> verbatim_ = {};
  ThreadFields thread_fields_;
  std::deque<threads::EmitRules> rules_;
};

}  // namespace jfr::detail::recorder
