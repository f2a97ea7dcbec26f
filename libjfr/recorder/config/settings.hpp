// Which events are on, and at what rate: from .jfc files and from options.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include <jfr/model.hpp>
#include <jfr/result.hpp>

#include "recorder/config/option_text.hpp"
#include "recorder/config/throttle.hpp"

namespace jfr::detail::config {

inline constexpr std::string_view kRequestEvent = "jdk.StackTraceRequest";
inline constexpr std::string_view kCpuTimeEvent = "jdk.CPUTimeSample";
inline constexpr std::string_view kExecutionEvent = "jdk.ExecutionSample";
inline constexpr std::int64_t kShortestPeriod = 100'000;

class Settings {
 public:
  /// "default", "profile", "none", or the path of a .jfc file. It adds to what is there.
  Status load(const std::string& name);
  /// The text of a .jfc file. Events and settings that we lack are ignored.
  Status load_text(std::string_view text, const std::string& name);
  /// From EVENT#SETTING=VALUE. Unlike a file, this must name something that we have.
  Status set(const Option& option);

  bool enabled(const Type& event) const;
  bool enabled(std::string_view builtin_event) const;
  /// As it was written, or "off".
  std::string throttle(std::string_view event) const;

  /// Nothing if requests are not throttled.
  std::optional<Rate> request_rate() const;
  /// The CPU time between a thread's samples.
  std::int64_t cpu_period() const;

  /// How often every thread is asked for its stack; 0 for never.
  std::int64_t wall_period = 0;

 private:
  struct Event {
    std::optional<bool> enabled;
    std::string throttle = "off";
  };

  Status store(const std::string& event, const Option& setting);

  std::map<std::string, Event, std::less<>> events_;
};

}  // namespace jfr::detail::config
