// The options of a recorder, as listed in docs/recorder.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <jfr/result.hpp>

#include "base/internal_api.hpp"
#include "os/cpu_timer.hpp"
#include "os/fast_clock.hpp"
#include "os/system.hpp"
#include "recorder/config/log.hpp"
#include "recorder/config/option_text.hpp"
#include "recorder/config/settings.hpp"

namespace jfr::detail::config {

/// The name of the output if the user gives none, or only a folder.
inline constexpr const char* kDefaultFileName = "libjfr-%p-%t.jfr";

/// Times are in nanoseconds. A limit of 0 means no limit.
struct RecorderOptions {
  std::string filename;
  std::string repository;
  std::string name;
  bool on_disk = true;
  /// If this is false, `filename` is never written, and only names the temporary repository.
  bool dump_on_exit = true;
  /// Whether to take another name if a recorder is writing the output, or else to fail.
  bool avoids_locked_output = false;
  /// This is only written into jdk.ActiveRecording. The recorder's owner must end the recording
  /// after that time.
  std::int64_t planned_duration = 0;
  std::uint64_t max_size = 0;
  std::int64_t max_age = 0;
  std::uint64_t max_chunk_size = std::uint64_t{12} << 20;
  std::int64_t max_chunk_age = -1;  ///< Negative for the default, which depends on the output.
  std::int64_t flush_interval = 1'000'000'000;
  std::size_t constants_memory = std::size_t{16} << 20;
  std::size_t thread_buffer_size = std::size_t{256} << 10;
  std::size_t max_threads = 8192;
  std::uint32_t stack_depth = 256;
  std::uint32_t skip_frames = 0;
  int signal = os::default_sample_signal();
  bool signal_is_given = false;  ///< Otherwise the sampler takes another if that one is in use.
  os::CpuTimerKind cpu_timer = os::CpuTimerKind::automatic;
  Settings settings;
  /// The user's clock, in place of the system's.
  std::optional<os::FastClock> clock;
  Say say = [](std::string_view) {};
};

/// `callers_keys` are the options that the caller handles itself. They appear in the message about
/// an unknown option. `defaults` has the values of the options that are not given.
JFR_INTERNAL_API Result<RecorderOptions> parse_recorder_options(
    const std::vector<Option>& options, std::span<const std::string_view> callers_keys = {},
    RecorderOptions defaults = {});

/// Applies the options that can change while recording.
Status change_settings(Settings& settings, const std::vector<Option>& options);

}  // namespace jfr::detail::config
