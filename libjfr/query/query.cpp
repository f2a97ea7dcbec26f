#include "query/query.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>

#include "base/text.hpp"
#include "query/lists.hpp"
#include "scan/patterns.hpp"

namespace jfr::detail::query {
namespace {

// In the order of Function. The two kinds of percentile are a letter and a number.
constexpr auto kFunctionNames =
    std::to_array<std::string_view>({"", "count", "sum", "avg", "min", "max", "p", "distinct", "i",
                                     "first", "last", "change", "values", "known"});

// Parses "99.9" to 999,000. A percentile has at most four decimals, and is at most 100.
std::optional<std::uint32_t> parse_rank(std::string_view digits) {
  const std::size_t point = std::min(digits.find('.'), digits.size());
  const std::string_view decimals = digits.substr(std::min(point + 1, digits.size()));
  if (point == 0 || point > 3 || decimals.size() > 4) return std::nullopt;
  std::string scaled = std::string(digits.substr(0, point)).append(decimals);
  scaled.append(4 - decimals.size(), '0');
  if (scaled.find('.') != std::string::npos || std::stoul(scaled) > 1'000'000) return std::nullopt;
  return static_cast<std::uint32_t>(std::stoul(scaled));
}

bool parse_function(const std::string& word, bool internal, Column& column) {
  const std::size_t letters = std::min(word.find_first_of("0123456789"), word.size());
  const auto* const name = std::ranges::find(kFunctionNames, word.substr(0, letters));
  if (name == kFunctionNames.end() || name->empty()) return false;
  column.function = static_cast<Function>(name - kFunctionNames.begin());
  if (!internal && column.function >= Function::interpolated) return false;
  if (name->size() > 1) return letters == word.size();
  if (word.find_first_not_of("0123456789.", letters) != std::string::npos) return false;
  const std::optional<std::uint32_t> rank = parse_rank(std::string_view(word).substr(letters));
  column.rank = rank.value_or(0);
  return rank.has_value();
}

}  // namespace

bool Source::takes(const std::string& type_name) const {
  return exact ? type_name == events : fits(events, type_name);
}

bool Query::has_groups() const {
  return !keys.empty() || std::ranges::any_of(columns, [](const Column& column) {
    return column.function != Function::none;
  });
}

Result<Column> parse_column(std::string_view text, bool internal) {
  text = base::trimmed(text);
  const auto refuse = [&](std::string_view cause) {
    return wrong_usage(fmt::format("\"{}\" {}", text, cause));
  };
  Column column{.name = std::string(text)};
  if (base::lower_case(text) == "count") {
    column.function = Function::count;
    return column;
  }
  std::string_view field = text;
  if (const std::size_t open = text.find('('); open != std::string_view::npos) {
    if (!text.ends_with(')')) return refuse("must end with a closing parenthesis");
    if (!parse_function(base::lower_case(base::trimmed(text.substr(0, open))), internal, column)) {
      return refuse(
          "is no function; there are count, sum, avg, min, max, distinct, and percentiles such as "
          "p50 and p99.9");
    }
    field = base::trimmed(text.substr(open + 1, text.size() - open - 2));
  }
  if (const std::size_t colon = field.find(':'); internal && colon != std::string_view::npos) {
    for (const std::string_view alias : split(field.substr(0, colon), '+'))
      column.sources.emplace_back(alias);
    field.remove_prefix(colon + 1);
  }
  if (column.function == Function::count && (field.empty() || field == "*")) return column;
  if (field.empty()) return refuse("lacks a field, as in p99(duration)");
  if (field.find_first_of(internal ? "() " : "() @") != std::string_view::npos)
    return refuse("is neither a field nor a function of one, as in p99(duration)");
  column.field = field;
  return column;
}

std::string_view name_of(Function function) {
  return kFunctionNames.at(static_cast<std::size_t>(function));
}

bool fits(const std::string& pattern, const std::string& type_name) {
  if (pattern == "*") return true;
  if (pattern.find_first_of("*?") != std::string::npos) return scan::names_type(pattern, type_name);
  // Most patterns are plain names, and "all-views" tests many of them, so those get a fast path.
  if (!type_name.ends_with(pattern)) return false;
  const std::string_view before(type_name.data(), type_name.size() - pattern.size());
  if (pattern.starts_with("jdk.")) return before.empty() || before == "com.oracle.";
  return before.empty() || (before.ends_with('.') && pattern.find('.') == std::string::npos);
}

}  // namespace jfr::detail::query
