// Reads .jfc files and EVENT#SETTING options.
#include "recorder/config/settings.hpp"

#include <pugixml.hpp>

#include <algorithm>

#include <jfr/model.hpp>

#include "base/file.hpp"
#include "base/text.hpp"
#include "model/declare.hpp"
#include "os/processors.hpp"
#include "recorder/config/presets.hpp"

namespace jfr::detail::config {
namespace {

constexpr std::size_t kMaxSettingsFile = std::size_t{4} << 20;
constexpr std::int64_t kDefaultCpuPeriod = 10'000'000;

bool has_throttle(std::string_view event) {
  return event == kRequestEvent || event == kCpuTimeEvent;
}

// Whether it is one of the settings that Settings::store() takes.
bool is_enabled_or_own_throttle(std::string_view event, const Option& setting) {
  return setting.is("enabled") || (setting.is("throttle") && has_throttle(event));
}

// Users emit their own event types, and the built-in ones that have a stackTrace setting. The
// recorder writes the other built-in events itself, and those have settings of their own.
bool is_emitted_by_users(std::string_view event) {
  const Type* const builtin = model::find_type(builtin_schema(), event);
  return builtin == nullptr ||
         std::ranges::count(builtin->settings, "stackTrace", &Setting::name) > 0;
}

bool is_emit_setting(const Option& setting) {
  return setting.is("threshold") || setting.is("throttle") || setting.is("stackTrace");
}

// Parses a rate such as "100/s" or "100/10s".
std::optional<Rate> parse_rate(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) return std::nullopt;
  const std::optional<std::int64_t> count =
      base::parse_number<std::int64_t>(trimmed(text.substr(0, slash)));
  const std::string window(trimmed(text.substr(slash + 1)));
  std::optional<std::int64_t> nanos = parse_nanos(window);
  if (!nanos) nanos = parse_nanos(std::string("1").append(window));
  if (!count || *count < 0 || !nanos || *nanos == 0) return std::nullopt;
  return Rate{.count = *count, .nanos = *nanos};
}

Status check_throttle(std::string_view event, const Option& setting) {
  if (lower_case(setting.value) == "off" || parse_rate(setting.value)) return {};
  if (event != kCpuTimeEvent) return setting.invalid("expected off, or a rate such as 100/s");
  if (parse_nanos(setting.value).value_or(0) >= kShortestPeriod) return {};
  return setting.invalid("expected a period of 100us or more, or a rate such as 500/s");
}

// Returns the full name of a built-in event, which may be given in any letter case and without its
// package. Any other name is returned unchanged.
std::string full_event_name(std::string_view name) {
  const std::string wanted = lower_case(name);
  for (const Type& type : builtin_schema()) {
    if (type.kind == TypeKind::event &&
        (lower_case(type.name) == wanted || lower_case(model::simple_name(type.name)) == wanted)) {
      return type.name;
    }
  }
  return std::string(name);
}

std::string builtin_events() {
  std::string names;
  for (const Type& type : builtin_schema()) {
    if (!type.settings.empty()) names.append(names.empty() ? "" : ", ").append(type.name);
  }
  return names;
}

bool is_named(const pugi::xml_node& node, std::string_view name) {
  return lower_case(node.name()) == name;
}

std::string name_attribute(const pugi::xml_node& node) {
  for (const pugi::xml_attribute& attribute : node.attributes()) {
    if (lower_case(attribute.name()) == "name") return std::string(trimmed(attribute.value()));
  }
  return {};
}

// Returns the last value that a .jfc file gives to a setting, or nothing.
std::string value_in_file(const pugi::xml_node& root, std::string_view event_name,
                          std::string_view setting) {
  std::string value;
  for (const pugi::xml_node& event : root.children()) {
    if (!is_named(event, "event") || full_event_name(name_attribute(event)) != event_name) continue;
    for (const pugi::xml_node& node : event.children()) {
      if (is_named(node, "setting") && lower_case(name_attribute(node)) == setting)
        value = trimmed(node.text().get());
    }
  }
  return value;
}

}  // namespace

Result<std::int64_t> parse_period(const Option& option) {
  return lower_case(option.value) == "off" ? 0 : option.nanos(kShortestPeriod);
}

void Settings::clear() {
  events_.clear();
  wall_period = 0;
}

Status Settings::load(const std::string& name) {
  const std::string preset = lower_case(name);
  // As in the JDK, "profile.jfc" means the preset only if the working folder has no such file.
  const auto names = [&](const std::string& word) {
    return preset == word || (preset == word + ".jfc" && ::access(name.c_str(), F_OK) != 0);
  };
  if (preset == "none") return {};
  if (names("default")) return load_text(kDefaultPreset, name);
  if (names("profile")) return load_text(kProfilePreset, name);
  base::Buffer text;
  const Status read = base::read_whole_file(name, kMaxSettingsFile, text);
  return read ? load_text(text.text(), name) : read;
}

Status Settings::store_from_file(const std::string& event, const Option& setting) {
  // As in a JVM, a value that cannot be parsed leaves one of these settings as it was.
  if (is_emit_setting(setting) && is_emitted_by_users(event))
    static_cast<void>(store_emit_setting(event, setting));
  return is_enabled_or_own_throttle(event, setting) ? store(event, setting) : Status();
}

Status Settings::load_text(std::string_view text, const std::string& name) {
  const auto refuse = [&](const std::string& cause) {
    return Error{ErrorCode::invalid_argument, name + ": " + cause};
  };
  pugi::xml_document document;
  if (const auto parsed = document.load_buffer(text.data(), text.size()); !parsed) {
    return refuse(std::string("not a .jfc file: ") + parsed.description() + " at byte " +
                  std::to_string(parsed.offset));
  }
  const pugi::xml_node root = document.document_element();
  if (!is_named(root, "configuration")) return refuse("not a .jfc file: it has no <configuration>");

  for (const pugi::xml_node& event : root.children()) {
    if (!is_named(event, "event")) continue;
    const std::string event_name = full_event_name(name_attribute(event));
    if (event_name.empty()) return refuse("an <event> has no name");
    for (const pugi::xml_node& node : event.children()) {
      if (!is_named(node, "setting")) continue;
      const Option setting{name_attribute(node), std::string(trimmed(node.text().get()))};
      if (const Status stored = store_from_file(event_name, setting); !stored)
        return refuse(stored.error().message);
    }
  }

  // A file that enables jdk.CPUTimeSample has chosen that event's own rate.
  if (samples_by_periods_in_files_ && enabled(kExecutionEvent) &&
      lower_case(value_in_file(root, kCpuTimeEvent, "enabled")) != "true") {
    const std::string period = value_in_file(root, kExecutionEvent, "period");
    if (const std::int64_t nanos = parse_nanos(period).value_or(0); nanos > 0)
      sample_cpu_every(nanos, period);
  }
  return {};
}

void Settings::sample_cpu_every(std::int64_t nanos, const std::string& text) {
  events_[std::string(kCpuTimeEvent)] = {
      .enabled = true,
      .throttle = nanos < kShortestPeriod ? std::to_string(kShortestPeriod) + "ns" : text};
}

Status Settings::set_execution_period(const Option& option) {
  const Result<std::int64_t> period = parse_period(option);
  if (!period) return period.error();
  if (*period == 0) return store(std::string(kCpuTimeEvent), {"enabled", "false"});
  sample_cpu_every(*period, option.value);
  std::optional<bool>& enabled = events_[std::string(kExecutionEvent)].enabled;
  enabled = enabled.value_or(true);
  return {};
}

Status Settings::set(const Option& option) {
  // The JDK's tools require a + before an event that is not in their .jfc files.
  const bool added = option.key.starts_with('+');
  const std::string_view key = std::string_view(option.key).substr(added ? 1 : 0);
  const std::string event = full_event_name(trimmed(key.substr(0, key.find('#'))));
  const Option setting{std::string(trimmed(key.substr(key.find('#') + 1))), option.value};

  const Type* const builtin = model::find_type(builtin_schema(), event);
  const bool looks_builtin = event.starts_with("jdk.") || event.find('.') == std::string::npos;
  if (builtin != nullptr ? builtin->settings.empty() : looks_builtin && !added) {
    return option.invalid("unknown event; the built-in ones are " + builtin_events() +
                          ", and a + goes before one of your own");
  }
  if (is_emitted_by_users(event) && !setting.is("enabled")) {
    return is_emit_setting(setting)
               ? store_emit_setting(event, setting)
               : option.invalid(
                     "unknown setting; it has enabled, threshold, throttle and stackTrace");
  }
  if (event == kExecutionEvent && !setting.is("enabled")) {
    return setting.is("period") ? set_execution_period(option)
                                : option.invalid("unknown setting; it has enabled and period");
  }
  if (!is_enabled_or_own_throttle(event, setting)) {
    return option.invalid(has_throttle(event) ? "unknown setting; it has enabled and throttle"
                                              : "unknown setting; it has only enabled");
  }
  return store(event, setting);
}

Status Settings::store(const std::string& event, const Option& setting) {
  const Option named{event + "#" + setting.key, setting.value};
  if (setting.is("enabled")) return assign(named.flag(), events_[event].enabled);
  Status checked = check_throttle(event, named);
  if (checked) events_[event].throttle = setting.value;
  return checked;
}

Status Settings::store_emit_setting(const std::string& event, const Option& setting) {
  const Option named{event + "#" + setting.key, setting.value};
  EmitSettings& emits = events_[event].emits;
  Status stored;
  const char* name = "throttle";
  if (setting.is("stackTrace")) {
    name = "stackTrace";
    stored = assign(named.flag(), emits.stack_trace);
  } else if (setting.is("threshold")) {
    name = "threshold";
    stored = assign(lower_case(setting.value) == "infinity" ? INT64_MAX : named.nanos(),
                    emits.threshold);
  } else if (stored = check_throttle(event, named); stored) {
    emits.rate = parse_rate(setting.value);
  }
  if (stored) emits.written[name] = setting.value;
  return stored;
}

EmitSettings Settings::emit_settings(std::string_view event) const {
  const auto found = events_.find(event);
  return found == events_.end() ? EmitSettings() : found->second.emits;
}

bool Settings::enabled(const Type& event) const {
  const auto declared = std::ranges::find(event.settings, "enabled", &Setting::name);
  const bool by_default = declared == event.settings.end() || declared->default_value != "false";
  const auto found = events_.find(event.name);
  return found == events_.end() ? by_default : found->second.enabled.value_or(by_default);
}

bool Settings::enabled(std::string_view builtin_event) const {
  return enabled(*model::find_type(builtin_schema(), builtin_event));
}

std::string Settings::throttle(std::string_view event) const {
  const auto found = events_.find(event);
  return found == events_.end() ? "off" : found->second.throttle;
}

std::optional<Rate> Settings::request_rate() const { return parse_rate(throttle(kRequestEvent)); }

std::int64_t Settings::cpu_period() const {
  const std::string text = throttle(kCpuTimeEvent);
  const std::optional<Rate> rate = parse_rate(text);
  if (!rate) return parse_nanos(text).value_or(kDefaultCpuPeriod);
  if (rate->count == 0) return 0;
  // A rate counts the samples of the whole process when every core is busy.
  const double period =
      static_cast<double>(rate->nanos) / static_cast<double>(rate->count) * os::usable_processors();
  return static_cast<std::int64_t>(std::clamp(period, double{kShortestPeriod}, 0x1p60));
}

}  // namespace jfr::detail::config
