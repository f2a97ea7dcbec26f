// Collects the distinct types of a whole recording.
#pragma once

#include <memory>
#include <vector>

#include "read/recording_state.hpp"

namespace jfr::detail::read {

/// The types of all of a recording's chunks, in order. A type is left out if an earlier chunk
/// declares it in the same way.
class AllTypes {
 public:
  struct Entry {
    const model::Layout* type;
    const model::TypeTable* table;
  };

  explicit AllTypes(RecordingState& recording);
  const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::vector<std::shared_ptr<const Plans>> owners_;
  std::vector<Entry> entries_;
};

}  // namespace jfr::detail::read
