// Which events are enabled, and at what rate, according to .jfc files and options.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include <jfr/model.hpp>
#include <jfr/result.hpp>

#include "model/names.hpp"
#include "recorder/config/option_text.hpp"
#include "recorder/config/throttle.hpp"

namespace jfr::detail::config {

inline constexpr std::string_view kRequestEvent = model::kRequestType;
inline constexpr std::string_view kCpuTimeEvent = "jdk.CPUTimeSample";
inline constexpr std::string_view kExecutionEvent = "jdk.ExecutionSample";
inline constexpr std::int64_t kShortestPeriod = 100'000;

/// Parses a sampling period into nanoseconds. "off" gives 0.
Result<std::int64_t> parse_period(const Option& option);

/// The settings of an event type that users emit, besides "enabled".
struct EmitSettings {
  std::int64_t threshold = 0;  ///< In nanoseconds.
  std::optional<Rate> rate;
  bool stack_trace = true;
  /// Those that were given, by name and as they were written.
  std::map<std::string, std::string> written;
};

class Settings {
 public:
  /// Makes the period of jdk.ExecutionSample in a .jfc file turn CPU sampling on, as in a JVM.
  void sample_by_periods_in_files() { samples_by_periods_in_files_ = true; }
  /// Forgets all that has been loaded or set.
  void clear();

  /// Loads "default", "profile", "none" or the path of a .jfc file, on top of the current settings.
  Status load(const std::string& name);
  /// Loads the text of a .jfc file. Settings that libjfr does not have are ignored.
  Status load_text(std::string_view text, const std::string& name);
  /// Applies EVENT#SETTING=VALUE. Unlike in a file, an unknown event or setting is an error.
  Status set(const Option& option);

  bool enabled(const Type& event) const;
  bool enabled(std::string_view builtin_event) const;
  /// Returns the event's throttle as it was written, or "off".
  std::string throttle(std::string_view event) const;

  EmitSettings emit_settings(std::string_view event) const;

  /// Returns the rate limit on requests, or nothing if they are not throttled.
  std::optional<Rate> request_rate() const;
  /// The CPU time between a thread's samples.
  std::int64_t cpu_period() const;

  /// The nanoseconds between wall-clock samples of each thread; 0 turns them off.
  std::int64_t wall_period = 0;

 private:
  struct Event {
    std::optional<bool> enabled;
    std::string throttle = "off";
    EmitSettings emits = {};
  };

  Status store(const std::string& event, const Option& setting);
  Status store_from_file(const std::string& event, const Option& setting);
  Status store_emit_setting(const std::string& event, const Option& setting);
  Status set_execution_period(const Option& option);
  void sample_cpu_every(std::int64_t nanos, const std::string& text);

  std::map<std::string, Event, std::less<>> events_;
  bool samples_by_periods_in_files_ = false;
};

}  // namespace jfr::detail::config
