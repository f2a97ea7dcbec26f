// The object behind a jfr_walk handle.
#pragma once

#include <cstdint>
#include <optional>

#include <jfr/walker.h>

#include "recorder/threads/thread_state.hpp"

namespace jfr::detail::sampling {

/// Every jfr_request that a consumer gets with a stack or a failure is one of these.
struct FullRequest : jfr_request {
  std::int64_t period = 0;  ///< Of a CPU-time sample.
  base::Bytes record = {};  ///< Of an emitted event.
  /// If true, the walker cannot attribute the request to another thread.
  bool keeps_thread = false;
};

}  // namespace jfr::detail::sampling

/// Passes one request's frames from the walker to its consumer. It drops hidden frames, and applies
/// the options skipframes and stackdepth.
struct jfr_walk {
  jfr_walk(const jfr_consumer& consumer, const jfr::detail::sampling::FullRequest& request,
           std::uint32_t skip, std::uint32_t depth)
      : consumer_(consumer), request_(request), to_skip_(skip), depth_(depth) {}

  bool add(const jfr_frame& frame, bool hidden);
  void set_thread(const jfr_thread_info& thread) noexcept;
  /// Says that the walk succeeded, and found that the thread has no frames to show.
  void mark_stack_as_empty() { stack_is_empty_ = true; }
  bool stack_is_empty() const { return stack_is_empty_; }
  /// Calls the consumer's `end`, or its `failure` if no frame was shown.
  void finish(std::uint32_t flags) const;

 private:
  const jfr_consumer& consumer_;
  jfr::detail::sampling::FullRequest request_;
  std::optional<jfr::detail::threads::ThreadIdentity> thread_;
  std::uint32_t to_skip_;
  std::uint32_t depth_;
  std::uint32_t shown_ = 0;
  bool truncated_ = false;
  bool stack_is_empty_ = false;
};
