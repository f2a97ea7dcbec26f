// Passes a recording's problems and notices on to the user's callback.
#pragma once

#include <mutex>
#include <set>
#include <string>

#include <jfr/arrow.h>

#include "read/recording_state.hpp"

namespace jfr::detail::arrow {

/// A reader and its streams share one, so that each message is told once. Thread-safe.
class Messages {
 public:
  Messages(jfr_message_callback callback, void* context) : callback_(callback), context_(context) {}

  void tell(const read::RecordingState& recording) {
    for (const std::string& notice : recording.log().notices()) tell(JFR_OK, notice);
    for (const Error& problem : recording.problems())
      tell(static_cast<jfr_status>(problem.code), problem.message);
  }

 private:
  void tell(jfr_status status, const std::string& message) {
    std::unique_lock lock(mutex_);
    const bool is_new = told_.insert(message).second;
    lock.unlock();
    if (is_new && callback_ != nullptr) callback_(context_, status, message.c_str());
  }

  jfr_message_callback callback_;
  void* context_;
  std::mutex mutex_;
  std::set<std::string> told_;
};

}  // namespace jfr::detail::arrow
