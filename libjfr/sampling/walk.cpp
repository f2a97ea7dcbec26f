// jfr_walk_frame and jfr_walk_thread, which a walker calls from `resolve`.
#include "sampling/walk.hpp"

#include "base/exceptions.hpp"

bool jfr_walk::add(const jfr_frame& frame, bool hidden) {
  if (hidden) return !truncated_;
  if (to_skip_ > 0) {
    --to_skip_;
    return true;
  }
  // The stack counts as truncated only if there is a visible frame past the limit.
  truncated_ = shown_ == depth_;
  if (truncated_) return false;
  if (shown_++ == 0 && consumer_.begin != nullptr) consumer_.begin(consumer_.context, &request_);
  if (consumer_.frame != nullptr) consumer_.frame(consumer_.context, &frame);
  return true;
}

void jfr_walk::set_thread(const jfr_thread_info& thread) noexcept {
  if (shown_ > 0 || thread_ || request_.keeps_thread) return;
  // If there is no memory for the copy, the request keeps the attached thread's name.
  jfr::detail::base::ignoring_exceptions(
      [&] { request_.thread = &thread_.emplace(thread).info(); });
}

void jfr_walk::finish(std::uint32_t flags) const {
  flags =
      (flags & (JFR_STACK_TRUNCATED | JFR_STACK_BIASED)) | (truncated_ ? JFR_STACK_TRUNCATED : 0);
  if (shown_ > 0 && consumer_.end != nullptr) consumer_.end(consumer_.context, &request_, flags);
  if (shown_ == 0 && consumer_.failure != nullptr) consumer_.failure(consumer_.context, &request_);
}

bool jfr_walk_frame(jfr_walk* walk, const jfr_frame* frame, bool hidden) {
  return walk->add(*frame, hidden);
}

void jfr_walk_thread(jfr_walk* walk, const jfr_thread_info* thread) { walk->set_thread(*thread); }
