#include "recorder/config/option_text.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace jfr::detail::config {
namespace {

struct Scale {
  std::string_view suffix;
  double factor;
};

constexpr auto kTimeScales = std::to_array<Scale>({{"ns", 1},
                                                   {"us", 1e3},
                                                   {"ms", 1e6},
                                                   {"s", 1e9},
                                                   {"m", 60e9},
                                                   {"min", 60e9},
                                                   {"h", 3600e9},
                                                   {"d", 86400e9}});
constexpr auto kByteScales = std::to_array<Scale>({{"", 1},
                                                   {"b", 1},
                                                   {"k", 0x1p10},
                                                   {"kb", 0x1p10},
                                                   {"kib", 0x1p10},
                                                   {"m", 0x1p20},
                                                   {"mb", 0x1p20},
                                                   {"mib", 0x1p20},
                                                   {"g", 0x1p30},
                                                   {"gb", 0x1p30},
                                                   {"gib", 0x1p30}});

// Small enough that a sum of two cannot overflow.
std::optional<std::int64_t> scaled(std::string_view text, std::span<const Scale> scales) {
  double number = 0;
  const char* const end = text.data() + text.size();
  const auto [rest, error] =
      std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed);
  if (error != std::errc() || !(number >= 0)) return std::nullopt;
  const std::string suffix = lower_case(trimmed({rest, end}));
  if (number == 0 && suffix.empty()) return 0;
  const auto scale = std::ranges::find(scales, suffix, &Scale::suffix);
  if (scale == scales.end() || number * scale->factor > 0x1p61) return std::nullopt;
  return static_cast<std::int64_t>(number * scale->factor);
}

// Removes a value, and the comma after it, from `text`.
Result<std::string> take_value(std::string_view& text, const std::string& key) {
  text = trimmed(text);
  std::string_view value = trimmed(text.substr(0, text.find(',')));
  if (text.starts_with('"') || text.starts_with('\'')) {
    const std::size_t close = text.find(text[0], 1);
    if (close == std::string_view::npos)
      return Error{ErrorCode::invalid_argument, key + ": a quote is not closed"};
    value = text.substr(1, close - 1);
    text = trimmed(text.substr(close + 1));
    if (!text.empty() && text[0] != ',')
      return Error{ErrorCode::invalid_argument, key + ": a comma must follow the closing quote"};
  }
  text.remove_prefix(std::min(text.size(), text.find(',')));
  return std::string(value);
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(kSpace)));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& each : lower) {
    if (each >= 'A' && each <= 'Z') each = static_cast<char>(each - 'A' + 'a');
  }
  return lower;
}

std::optional<std::int64_t> parse_nanos(std::string_view text) {
  return scaled(trimmed(text), kTimeScales);
}

Result<std::vector<Option>> split_options(std::string_view text) {
  std::vector<Option> options;
  while (!text.empty()) {
    const std::size_t end = std::min(text.size(), text.find_first_of(",="));
    Option option{.key = std::string(trimmed(text.substr(0, end))), .value = {}};
    text.remove_prefix(end);
    const bool has_value = text.starts_with('=');
    if (has_value) {
      text.remove_prefix(1);
      if (const Status taken = assign(take_value(text, option.key), option.value); !taken)
        return taken.error();
    }
    if (!text.empty()) text.remove_prefix(1);
    if (has_value || !option.key.empty()) options.push_back(std::move(option));
  }
  return options;
}

bool Option::is(std::string_view name) const { return lower_case(key) == lower_case(name); }

Error Option::invalid(std::string_view cause) const {
  return {ErrorCode::invalid_argument, key + "=" + value + ": " + std::string(cause)};
}

Error Option::unknown(std::span<const std::string_view> known) const {
  std::string message = "unknown option \"" + key + "\"; the options are ";
  for (const std::string_view name : known) message.append(name).append(", ");
  message.resize(message.size() - 2);
  return {ErrorCode::invalid_argument, message};
}

Result<bool> Option::flag() const {
  const std::string word = lower_case(value);
  if (word != "true" && word != "false") return invalid("expected true or false");
  return word == "true";
}

Result<std::int64_t> Option::number(std::int64_t least, std::int64_t most) const {
  std::int64_t number = 0;
  const char* const end = value.data() + value.size();
  const auto [rest, error] = std::from_chars(value.data(), end, number);
  if (error == std::errc() && rest == end && number >= least && number <= most) return number;
  return invalid("expected a number from " + std::to_string(least) + " to " + std::to_string(most));
}

Result<std::int64_t> Option::bytes(std::int64_t least, std::int64_t most) const {
  const std::optional<std::int64_t> size = scaled(value, kByteScales);
  if (!size) return invalid("expected a size, such as 512k or 12M");
  if (*size < least) return invalid("the least is " + std::to_string(least >> 10) + "k");
  if (*size > most) return invalid("the most is " + std::to_string(most >> 20) + "M");
  return *size;
}

Result<std::int64_t> Option::nanos(std::int64_t least) const {
  const std::optional<std::int64_t> time = parse_nanos(value);
  if (!time) return invalid("expected a time with a unit (ns, us, ms, s, m, h or d), such as 10ms");
  if (*time != 0 && *time < least)
    return invalid("the least is " + std::to_string(least / 1000) + "us");
  return *time;
}

}  // namespace jfr::detail::config
