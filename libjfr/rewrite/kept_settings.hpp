// Finds the settings that a filtered copy must keep, because they give its samples their meaning.
#pragma once

#include <span>
#include <vector>

#include "scan/selection.hpp"

namespace jfr::detail::rewrite {

/// async-profiler's settings say what its samples measure, so they are kept whenever the type of
/// those samples is kept.
///
/// The sampling period of other samples is kept too, with three exceptions: the filter leaves out
/// the type jdk.ActiveSetting, its times leave out the whole chunk, or it selects threads with a
/// flag that must give the same result as in `jfr scrub`.
class KeptSettings {
 public:
  KeptSettings() = default;
  KeptSettings(const read::Chunk& chunk, std::span<const scan::Selection> include);

  /// Whether keeps() may be true for an event of the type.
  bool may_keep(const model::Layout& type) const { return &type == settings_type_; }
  bool keeps(const read::Node& event) const;

 private:
  const model::Layout* settings_type_ = nullptr;
  bool of_async_profiler_ = false;
  std::vector<format::TypeId> with_period_;
};

}  // namespace jfr::detail::rewrite
