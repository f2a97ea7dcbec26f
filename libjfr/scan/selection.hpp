// Applies a Filter to event types and events.
//
// A job makes a Selection, applies it to each chunk through a ChunkSelection, and at the end of its
// pass calls conclude(), which reports misspelt names and says why no event passed.
#pragma once

#include <tsl/robin_map.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <jfr/reader.hpp>

#include "read/node.hpp"
#include "read/recording_state.hpp"
#include "scan/condition.hpp"
#include "scan/patterns.hpp"
#include "scan/time_window.hpp"

namespace jfr::detail::scan {

/// A Filter with its patterns, conditions and times parsed. Its const functions are thread-safe,
/// and copies share what they have noted.
class Selection {
 public:
  /// A time that is not an instant costs an extra pass over the chunks. Conditions are checked
  /// against the recording's types at once, unless it is a pipe.
  static Result<Selection> make(const Filter& filter, read::RecordingState& recording);
  /// The same for one of several recordings, which need not have the conditions' fields by itself.
  /// It shares its notes with `first`, the selection for the first of them, unless that is null.
  static Result<Selection> make_part(const Filter& filter, read::RecordingState& recording,
                                     const Selection* first);

  const TypeSelection& types() const { return types_; }
  const TimeWindow& window() const { return window_; }
  /// Whether events of one type may differ in their result.
  bool tests_values() const { return tests_values_; }
  /// Matches threads as `jfr scrub` does: only the field eventThread, and only by its Java name.
  void narrow_threads() { narrow_ = true; }
  bool narrow() const { return narrow_; }

  /// Notes which names of the filter these types have. A ChunkSelection does that by itself.
  void note_types(const read::Plans& plans) const;
  /// Gives the recording a notice of each type and category that matched nothing.
  void tell_unknown_names() const;
  /// Fails if a condition suited none of the selected types.
  Status check_fields() const;
  /// If events were tested and none passed, this names the test that stopped the last of them, in
  /// words that complete "no event ...". Otherwise it is empty.
  std::string why_none_passed() const;
  /// Ends a pass. It fails if check_fields() does. Otherwise it gives the recording a notice of
  /// each unknown name, or else of the reason why no event passed.
  Status conclude() const;

 private:
  friend class ChunkSelection;
  struct Notes;

  explicit Selection(const Filter& filter);

  TypeSelection types_;
  TimeWindow window_;
  bool overlap_;
  Patterns threads_;
  Patterns frames_;
  Patterns no_frames_;
  bool tests_values_;
  bool narrow_ = false;
  std::shared_ptr<Notes> notes_;
};

/// Applies a Selection to one chunk. It caches its result for each type, thread, stack and
/// constant.
class ChunkSelection {
 public:
  ChunkSelection(const Selection& selection, const read::Plans& plans);

  bool tests_values() const { return selection_->tests_values(); }
  bool accepts_type(const model::Layout& type) {
    Verdict& verdict = types_[type.index];
    if (verdict == Verdict::unknown) verdict = judge(type);
    return verdict == Verdict::yes;
  }
  bool accepts(const read::Node& event) {
    return accepts_type(*event.type) && (!tests_values() || accepts_values(event));
  }
  /// Tests all but the event's type.
  bool accepts_values(const read::Node& event) {
    return accepts_values(event, starts_in_time(event));
  }
  /// The same for a job that has judged the event's time by itself.
  bool accepts_values(const read::Node& event, bool in_time);
  /// Whether an event's thread, which may be null, passes the filter.
  bool accepts_thread(const read::Node& thread);

 private:
  enum class Verdict : std::uint8_t { unknown, no, yes };
  // Which lists of frame patterns match, as bits.
  enum FrameMatch : std::uint8_t { kWanted = 1, kUnwanted = 2 };
  template <class T>
  using ByAddress = tsl::robin_map<std::uintptr_t, T, read::KeyHash>;
  struct TypeTest {
    std::optional<FieldTest> test;  // nothing if the condition does not suit the type
    ByAddress<bool> results = {};
  };

  Verdict judge(const model::Layout& type);
  bool starts_in_time(const read::Node& event) const;
  std::size_t first_failed_test(const read::Node& event, bool in_time);
  std::vector<TypeTest>& tests_of(const model::Layout& type);
  static bool passes(TypeTest& test, const FieldTest& compiled, const read::Node& event);
  std::uint8_t match_stack(const read::Node& stack);
  std::uint8_t match_method(const read::Node& method);
  void note_reached(std::size_t test);

  const Selection* selection_;
  std::vector<Verdict> types_;                // by Layout::index
  std::vector<std::vector<TypeTest>> tests_;  // by Layout::index, and then by condition
  ByAddress<bool> threads_;
  ByAddress<std::uint8_t> stacks_;
  ByAddress<std::uint8_t> methods_;
  std::size_t reached_ = 0;
};

}  // namespace jfr::detail::scan
