// Parses a recorder's options, and applies those that change its settings.
#include "recorder/config/options.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <bit>
#include <iterator>
#include <utility>

#include "format/strings.hpp"
#include "format/tick_clock.hpp"

namespace jfr::detail::config {
namespace {

constexpr std::int64_t kKiB = 1 << 10;
constexpr std::int64_t kMiB = 1 << 20;
constexpr std::int64_t kMillisecond = 1'000'000;

constexpr std::uint64_t kDefaultSizeInMemory = 10 * kMiB;  // as in the JDK

constexpr auto kSettingKeys =
    std::to_array<std::string_view>({"settings", "cpu", "wall", "EVENT#SETTING"});

bool is_override(const Option& option) { return option.key.find('#') != std::string::npos; }

bool is_setting(const Option& option) {
  return is_override(option) ||
         std::ranges::any_of(kSettingKeys, [&](std::string_view key) { return option.is(key); });
}

Status set_filename(const Option& option, RecorderOptions& options) {
  Status set = assign(option.path(), options.filename);
  if (struct stat named{};
      !set || ::stat(options.filename.c_str(), &named) != 0 || !S_ISDIR(named.st_mode))
    return set;
  const char* const separator = option.value.ends_with('/') ? "" : "/";
  return assign(Option{option.key, option.value + separator + kDefaultFileName}.path(),
                options.filename);
}

Status set_name(const Option& option, RecorderOptions& options) {
  options.name = option.value;
  return !option.value.empty() && format::is_valid_utf8(option.value)
             ? Status()
             : option.invalid("expected a name, in UTF-8");
}

Status set_flush_interval(const Option& option, RecorderOptions& options) {
  return assign(option.nanos(kMillisecond), options.flush_interval);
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
  {"filename", set_filename},
  {"repository", [](auto& o, auto& to) { return assign(o.path(), to.repository); }},
  {"maxsize", [](auto& o, auto& to) { return assign(o.bytes(0, format::kMaxLong), to.max_size); }},
  {"maxage", [](auto& o, auto& to) { return assign(o.nanos(), to.max_age); }},
  {"maxchunksize",
   [](auto& o, auto& to) { return assign(o.bytes(16 * kKiB, 1024 * kMiB), to.max_chunk_size); }},
  {"maxchunkage", [](auto& o, auto& to) { return assign(o.nanos(kMillisecond), to.max_chunk_age); }},
  {"flushinterval", set_flush_interval},
  {"flush-interval", set_flush_interval},
  {"disk", [](auto& o, auto& to) { return assign(o.flag(), to.on_disk); }},
  {"name", set_name},
  {"memorysize",
   [](auto& o, auto& to) { return assign(o.bytes(64 * kKiB, 4096 * kMiB), to.constants_memory); }},
  {"threadbuffersize",
   [](auto& o, auto& to) { return assign(o.bytes(4 * kKiB, 256 * kMiB), to.thread_buffer_size); }},
  {"maxthreads", [](auto& o, auto& to) { return assign(o.number(1, 32768), to.max_threads); }},
  {"stackdepth", [](auto& o, auto& to) { return assign(o.number(1, 2048), to.stack_depth); }},
  {"skipframes", [](auto& o, auto& to) { return assign(o.number(0, 2048), to.skip_frames); }},
  {"signal", set_signal},
  {"cputimer", set_cpu_timer},
  {"log", [](auto& o, auto& to) { return assign(open_log(o, "libjfr"), to.say); }},
});
// clang-format on

Status set_all(Settings& settings, std::initializer_list<Option> options) {
  for (const Option& option : options) {
    if (Status set = settings.set(option); !set) return set;
  }
  return {};
}

Status apply_shorthand(Settings& settings, const Option& option) {
  const Result<std::int64_t> period = parse_period(option);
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
  if (!ordered.empty() && rank(ordered[0]) == 0) settings.clear();
  for (const Option& option : ordered) {
    if (option.value.empty()) return option.invalid("expected a value");
    Status applied = rank(option) == 0   ? settings.load(option.value)
                     : rank(option) == 1 ? apply_shorthand(settings, option)
                                         : settings.set(option);
    if (!applied) return applied;
  }
  return {};
}

Status complete_output(RecorderOptions& options) {
  const bool has_limit = options.max_size != 0 || options.max_age != 0;
  if (has_limit && options.filename.empty() && options.repository.empty())
    return Error{ErrorCode::invalid_argument, "maxsize and maxage need a repository or a filename"};
  if (options.on_disk) return {};
  if (!options.repository.empty())
    return Error{ErrorCode::invalid_argument, "disk=false: a repository is always on disk"};
  if (options.max_size == 0) options.max_size = kDefaultSizeInMemory;
  return {};
}

}  // namespace

Result<RecorderOptions> parse_recorder_options(const std::vector<Option>& options,
                                               std::span<const std::string_view> callers_keys,
                                               RecorderOptions defaults) {
  RecorderOptions parsed = std::move(defaults);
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
  if (const Status fits = complete_output(parsed); !fits) return fits.error();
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

}  // namespace jfr::detail::config
