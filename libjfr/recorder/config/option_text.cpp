// Splits a string of options, and converts their values.
#include "recorder/config/option_text.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>

#include "base/quantities.hpp"
#include "base/text.hpp"

namespace jfr::detail::config {
namespace {

// Limits a duration or a size, so that the recorder can add two of them without overflow.
std::optional<std::int64_t> bounded(std::optional<std::int64_t> quantity) {
  return quantity > std::int64_t{1} << 61 ? std::nullopt : quantity;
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

std::tm local_time_now() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  static_cast<void>(::localtime_r(&now, &local));
  return local;
}

}  // namespace

std::string file_name_time(const std::tm& time) {
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y_%m_%d_%H_%M_%S", &time)};
}

std::optional<std::int64_t> parse_nanos(std::string_view text) {
  return bounded(base::parse_duration(text));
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

std::string join_options(const std::vector<Option>& options) {
  std::string text;
  for (const Option& option : options) {
    // A value that has both kinds of quote was given without quotes, so it needs none.
    const auto lacks = [&](char quote) { return option.value.find(quote) == std::string::npos; };
    const char* const quote = lacks('"') ? "\"" : lacks('\'') ? "'" : "";
    text.append(option.key).append("=").append(quote).append(option.value).append(quote) += ',';
  }
  return text;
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
  const std::optional<std::int64_t> number = base::parse_number<std::int64_t>(value);
  if (number && *number >= least && *number <= most) return *number;
  return invalid("expected a number from " + std::to_string(least) + " to " + std::to_string(most));
}

Result<std::int64_t> Option::bytes(std::int64_t least, std::int64_t most) const {
  const std::optional<std::int64_t> size = bounded(base::parse_size(value));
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

Result<std::string> Option::path() const {
  if (value.empty()) return invalid("expected a path");
  std::string path;
  for (std::string_view rest = value; !rest.empty();) {
    const bool special = rest.starts_with("%p") || rest.starts_with("%t") || rest.starts_with("%%");
    if (special && rest[1] != '%')
      path += rest[1] == 'p' ? std::to_string(::getpid()) : file_name_time(local_time_now());
    else
      path += rest[0];
    rest.remove_prefix(special ? 2 : 1);
  }
  return path;
}

}  // namespace jfr::detail::config
