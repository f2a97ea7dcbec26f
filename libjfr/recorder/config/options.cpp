// Parses a recorder's options, and applies those that change its settings.
#include "recorder/config/options.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <ctime>
#include <iterator>

#include "format/tick_clock.hpp"

namespace jfr::detail::config {
namespace {

constexpr std::int64_t kKiB = 1 << 10;
constexpr std::int64_t kMiB = 1 << 20;
constexpr std::int64_t kMillisecond = 1'000'000;

constexpr auto kSettingKeys =
    std::to_array<std::string_view>({"settings", "cpu", "wall", "EVENT#SETTING"});

bool is_override(const Option& option) { return option.key.find('#') != std::string::npos; }

bool is_setting(const Option& option) {
  return is_override(option) ||
         std::ranges::any_of(kSettingKeys, [&](std::string_view key) { return option.is(key); });
}

Status set_path(const Option& option, std::string& path) {
  if (option.value.empty()) return option.invalid("expected a path");
  path.clear();
  for (std::string_view rest = option.value; !rest.empty();) {
    const bool special = rest.starts_with("%p") || rest.starts_with("%t") || rest.starts_with("%%");
    if (special && rest[1] != '%')
      path += rest[1] == 'p' ? std::to_string(::getpid()) : file_name_time();
    else
      path += rest[0];
    rest.remove_prefix(special ? 2 : 1);
  }
  return {};
}

Status set_signal(const Option& option, RecorderOptions& options) {
  const std::string name = lower_case(option.value);
  options.signal = os::signal_named(std::string_view(name).substr(name.starts_with("sig") ? 3 : 0));
  options.signal_is_given = true;
  if (options.signal != 0) return {};
  return option.invalid(
      "expected SIGSTKFLT, SIGPROF, SIGVTALRM, SIGALRM, SIGUSR1, SIGUSR2, SIGURG, SIGPWR or SIGIO");
}

Status set_cpu_timer(const Option& option, RecorderOptions& options) {
  static constexpr auto kNames = std::to_array<std::string_view>({"auto", "perf", "posix"});
  const auto* const found = std::ranges::find(kNames, lower_case(option.value));
  if (found == kNames.end()) return option.invalid("expected auto, perf or posix");
  options.cpu_timer = static_cast<os::CpuTimerKind>(found - kNames.begin());
  return {};
}

struct OptionRule {
  std::string_view key;
  Status (*apply)(const Option& option, RecorderOptions& to);
};

// clang-format off
constexpr auto kOptionRules = std::to_array<OptionRule>({
  {"filename", [](auto& o, auto& to) { return set_path(o, to.filename); }},
  {"repository", [](auto& o, auto& to) { return set_path(o, to.repository); }},
  {"maxsize", [](auto& o, auto& to) { return assign(o.bytes(0, format::kMaxLong), to.max_size); }},
  {"maxage", [](auto& o, auto& to) { return assign(o.nanos(), to.max_age); }},
  {"maxchunksize",
   [](auto& o, auto& to) { return assign(o.bytes(16 * kKiB, 1024 * kMiB), to.max_chunk_size); }},
  {"maxchunkage", [](auto& o, auto& to) { return assign(o.nanos(kMillisecond), to.max_chunk_age); }},
  {"flushinterval",
   [](auto& o, auto& to) { return assign(o.nanos(kMillisecond), to.flush_interval); }},
  {"memorysize",
   [](auto& o, auto& to) { return assign(o.bytes(64 * kKiB, 4096 * kMiB), to.constants_memory); }},
  {"threadbuffersize",
   [](auto& o, auto& to) { return assign(o.bytes(4 * kKiB, 256 * kMiB), to.thread_buffer_size); }},
  {"maxthreads", [](auto& o, auto& to) { return assign(o.number(1, 32768), to.max_threads); }},
  {"stackdepth", [](auto& o, auto& to) { return assign(o.number(1, 2048), to.stack_depth); }},
  {"skipframes", [](auto& o, auto& to) { return assign(o.number(0, 2048), to.skip_frames); }},
  {"signal", set_signal},
  {"cputimer", set_cpu_timer},
});
// clang-format on

Status set_all(Settings& settings, std::initializer_list<Option> options) {
  for (const Option& option : options) {
    if (Status set = settings.set(option); !set) return set;
  }
  return {};
}

Status apply_shorthand(Settings& settings, const Option& option) {
  const Result<std::int64_t> period =
      lower_case(option.value) == "off" ? 0 : option.nanos(kShortestPeriod);
  if (!period) return period.error();
  if (option.is("wall")) {
    settings.wall_period = *period;
    if (*period == 0) return {};
    return set_all(settings, {{"jdk.StackTraceRequest#enabled", "true"},
                              {"jdk.StackTraceRequest#throttle", "off"}});
  }
  if (*period == 0) return settings.set({"jdk.CPUTimeSample#enabled", "false"});
  return set_all(settings, {{"jdk.CPUTimeSample#enabled", "true"},
                            {"jdk.CPUTimeSample#throttle", option.value},
                            {"jdk.ExecutionSample#enabled", "true"}});
}

// Whatever the order of the options, .jfc files apply first, then cpu and wall, then single
// settings.
Status apply_settings(Settings& settings, const std::vector<Option>& options) {
  const auto rank = [](const Option& option) {
    return option.is("settings") ? 0 : is_override(option) ? 2 : 1;
  };
  std::vector<Option> ordered;
  for (const int turn : {0, 1, 2})
    std::ranges::copy_if(options, std::back_inserter(ordered),
                         [&](auto& each) { return rank(each) == turn; });
  if (!ordered.empty() && rank(ordered[0]) == 0) settings = {};
  for (const Option& option : ordered) {
    if (option.value.empty()) return option.invalid("expected a value");
    Status applied = rank(option) == 0   ? settings.load(option.value)
                     : rank(option) == 1 ? apply_shorthand(settings, option)
                                         : settings.set(option);
    if (!applied) return applied;
  }
  return {};
}

}  // namespace

Result<RecorderOptions> parse_recorder_options(const std::vector<Option>& options,
                                               std::span<const std::string_view> callers_keys) {
  RecorderOptions parsed;
  std::vector<Option> settings;
  for (const Option& option : options) {
    const auto* const rule =
        std::ranges::find_if(kOptionRules, [&](const auto& each) { return option.is(each.key); });
    if (rule != kOptionRules.end()) {
      if (const Status applied = rule->apply(option, parsed); !applied) return applied.error();
    } else if (is_setting(option)) {
      settings.push_back(option);
    } else {
      std::vector<std::string_view> known(callers_keys.begin(), callers_keys.end());
      for (const OptionRule& each : kOptionRules) known.push_back(each.key);
      known.insert(known.end(), kSettingKeys.begin(), kSettingKeys.end());
      return option.unknown(known);
    }
  }
  if (parsed.repository.empty() && (parsed.max_size != 0 || parsed.max_age != 0)) {
    return Error{ErrorCode::invalid_argument,
                 "maxsize and maxage need a repository, from which old chunks can be deleted"};
  }
  parsed.thread_buffer_size = std::bit_ceil(parsed.thread_buffer_size);
  Status loaded = parsed.settings.load("default");
  if (loaded) loaded = apply_settings(parsed.settings, settings);
  if (!loaded) return loaded.error();
  return parsed;
}

Status change_settings(Settings& settings, const std::vector<Option>& options) {
  for (const Option& option : options) {
    if (!is_setting(option)) return option.unknown(kSettingKeys);
  }
  return apply_settings(settings, options);
}

std::string file_name_time() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  static_cast<void>(::localtime_r(&now, &local));
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y_%m_%d_%H_%M_%S", &local)};
}

}  // namespace jfr::detail::config
