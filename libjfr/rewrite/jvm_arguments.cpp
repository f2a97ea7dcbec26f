#include "rewrite/jvm_arguments.hpp"

#include <algorithm>
#include <array>

#include "rewrite/redaction.hpp"

namespace jfr::detail::rewrite {
namespace {

constexpr auto kPlainSwitches = std::to_array<std::string_view>(
    {"-server", "-client", "-ea", "-da", "-esa", "-dsa", "-Xint", "-Xcomp", "-Xmixed", "-Xbatch",
     "-Xrs", "-Xnoclassgc", "-Xcheck:jni", "-Xshare:on", "-Xshare:off", "-Xshare:auto",
     "-verbose:gc", "--enable-preview"});

// "512", "75.0" or "2g".
bool is_amount(std::string_view text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::string_view unit = text.substr(digits);
  return digits > 0 && unit.size() <= 1 &&
         unit.find_first_not_of("kKmMgGtT") == std::string_view::npos;
}

bool is_flag_name(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) {
    return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9');
  });
}

// "+UseG1GC" or "MaxGCPauseMillis=50".
bool is_harmless_flag(std::string_view flag) {
  if (flag.starts_with('+') || flag.starts_with('-')) return is_flag_name(flag.substr(1));
  const std::size_t equals = flag.find('=');
  return equals != std::string_view::npos && is_flag_name(flag.substr(0, equals)) &&
         is_amount(flag.substr(equals + 1));
}

bool is_harmless_argument(std::string_view word) {
  if (word.starts_with("-XX:")) return is_harmless_flag(word.substr(4));
  for (const std::string_view size : {"-Xmx", "-Xms", "-Xmn", "-Xss"}) {
    if (word.starts_with(size)) return is_amount(word.substr(size.size()));
  }
  return std::ranges::count(kPlainSwitches, word) > 0;
}

}  // namespace

std::string keep_harmless_arguments(std::string_view arguments, bool from_flags_file) {
  std::string kept;
  while (!arguments.empty()) {
    const std::string_view word = arguments.substr(0, arguments.find(' '));
    arguments.remove_prefix(std::min(word.size() + 1, arguments.size()));
    const bool harmless = from_flags_file ? is_harmless_flag(word) : is_harmless_argument(word);
    if (word.empty() || (!harmless && kept.ends_with(kRedacted))) continue;
    kept.append(kept.empty() ? "" : " ").append(harmless ? word : kRedacted);
  }
  return kept;
}

}  // namespace jfr::detail::rewrite
