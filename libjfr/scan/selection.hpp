// Applies a Filter to event types and events.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include <jfr/reader.hpp>

#include "read/node.hpp"
#include "read/recording_state.hpp"

namespace jfr::detail::scan {

/// Whether a type's full or simple name fits a pattern with * and ?.
bool names_type(const std::string& pattern, const std::string& type_name);

/// The part of a Filter that depends only on an event's type.
class TypeSelection {
 public:
  explicit TypeSelection(const Filter& filter);
  bool everything() const { return events_.empty() && categories_.empty(); }
  bool accepts(const Type& type) const;

 private:
  std::vector<std::string> events_;
  std::vector<std::string> categories_;
};

/// A Filter with its patterns and times parsed.
class Selection {
 public:
  /// A time that is an offset from the start or the end costs an extra pass over the chunks.
  static Result<Selection> make(const Filter& filter, read::RecordingState& recording);

  const TypeSelection& types() const { return types_; }
  bool tests_values() const { return !threads_.empty() || from_ || to_; }
  bool accepts_time(const read::Node& event) const;
  bool tests_threads() const { return !threads_.empty(); }
  bool accepts_thread(const read::Node& thread) const;
  /// Matches threads as `jfr scrub` does: only the field eventThread, and only by its Java name.
  void narrow_threads() { narrow_ = true; }
  bool narrow() const { return narrow_; }

 private:
  explicit Selection(const Filter& filter);

  TypeSelection types_;
  std::vector<std::string> threads_;
  bool narrow_ = false;
  std::optional<std::int64_t> from_;
  std::optional<std::int64_t> to_;
};

/// Applies a Selection to one chunk, and caches its result for each type and each thread.
class ChunkSelection {
 public:
  ChunkSelection(const Selection& selection, const read::Plans& plans)
      : selection_(&selection), types_(plans.types().layouts().size()) {}

  bool accepts_type(const model::Layout& type) {
    Verdict& verdict = types_[type.index];
    if (verdict == Verdict::unknown)
      verdict = selection_->types().accepts(type.declared) ? Verdict::yes : Verdict::no;
    return verdict == Verdict::yes;
  }
  bool accepts(const read::Node& event) {
    return accepts_type(*event.type) && (!selection_->tests_values() || accepts_values(event));
  }
  /// Tests the event's time and thread, but not its type.
  bool accepts_values(const read::Node& event);

 private:
  enum class Verdict : std::uint8_t { unknown, no, yes };

  const Selection* selection_;
  std::vector<Verdict> types_;  // by Layout::index
  std::unordered_map<const std::uint8_t*, bool> threads_;
};

}  // namespace jfr::detail::scan
