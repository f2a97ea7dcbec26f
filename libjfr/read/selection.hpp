#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <jfr/reader.hpp>

#include "read/node.hpp"
#include "read/recording_state.hpp"

namespace jfr::detail {

/// The part of a Filter that looks at types only.
class TypeSelection {
 public:
  explicit TypeSelection(const Filter& filter);
  bool everything() const { return events_.empty() && categories_.empty(); }
  bool accepts(const Type& type) const;

 private:
  std::vector<std::string> events_;
  std::vector<std::string> categories_;
};

/// A Filter, ready to test events.
class Selection {
 public:
  /// An offset from the start or the end costs a pass over the chunks' headers.
  static Result<Selection> make(const Filter& filter, RecordingState& recording);

  const TypeSelection& types() const { return types_; }
  bool tests_values() const { return !threads_.empty() || from_ || to_; }
  bool accepts_time(const Node& event) const;
  bool tests_threads() const { return !threads_.empty(); }
  bool accepts_thread(const Node& thread) const;

 private:
  explicit Selection(const Filter& filter);

  TypeSelection types_;
  std::vector<std::string> threads_;
  std::optional<std::int64_t> from_;
  std::optional<std::int64_t> to_;
};

}  // namespace jfr::detail
