#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "base/internal_api.hpp"
#include "unwind/eh_frame.hpp"
#include "unwind/frame_rule.hpp"
#include "unwind/loaded_objects.hpp"
#include "unwind/lossy_cache.hpp"

namespace jfr::detail::unwind {

/// The rules of recently seen instructions.
using RuleCache = LossyCache<FrameRule>;

/// Where the code of the program and its libraries lies, for signal handlers, which cannot ask the
/// dynamic linker. It knows nothing before the first refresh().
class Libraries {
 public:
  JFR_INTERNAL_API Libraries();
  Libraries(const Libraries&) = delete;
  Libraries& operator=(const Libraries&) = delete;
  Libraries(Libraries&&) = delete;
  Libraries& operator=(Libraries&&) = delete;
  JFR_INTERNAL_API ~Libraries();

  /// Thread-safe, but not signal-safe. It is cheap if nothing has been loaded or unloaded. It may
  /// throw std::bad_alloc, and then changes nothing.
  JFR_INTERNAL_API void refresh();

  // The rest is signal-safe.

  JFR_INTERNAL_API bool contains(std::uintptr_t pc) const noexcept;
  /// As contains(), and gives that library's index.
  bool find(std::uintptr_t pc, FdeIndex& index) const noexcept;
  RuleCache& rules() const noexcept { return *rules_; }

 private:
  struct Snapshot;

  Snapshot& spare_snapshot(std::size_t size);

  std::mutex mutex_;
  LoaderCounts counts_;
  /// Two are written in turn. One that is outgrown is kept, since a handler may still be reading
  /// it; sizes double, so that is bounded by the most libraries that were ever loaded at once.
  std::vector<std::unique_ptr<Snapshot>> snapshots_;
  Snapshot* spare_ = nullptr;
  std::atomic<Snapshot*> current_ = nullptr;
  std::unique_ptr<RuleCache> rules_;
};

}  // namespace jfr::detail::unwind
