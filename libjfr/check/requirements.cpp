#include "check/requirements.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

#include "scan/selection.hpp"

namespace jfr::detail::check {
namespace {

// The count that the subject names, or null if the subject is an event type.
std::uint64_t Census::* sample_count_named(std::string subject) {
  for (char& c : subject) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (subject == "failed") return &Census::failed;
  if (subject == "biased") return &Census::biased;
  return subject == "lost" ? &Census::lost : nullptr;
}

}  // namespace

void Census::add(const Census& other) {
  for (const auto& [type, count] : other.events) events[type] += count;
  samples += other.samples;
  failed += other.failed;
  biased += other.biased;
  lost += other.lost;
}

Result<Requirement> Requirement::parse(std::string_view text) {
  Requirement result;
  std::string& bare = result.text_ = text;
  std::erase_if(bare, [](unsigned char c) { return std::isspace(c) != 0; });
  const std::size_t begin = std::min(bare.find_first_of("<>=!"), bare.size());
  const std::size_t end = std::min(bare.find_first_not_of("<>=!", begin), bare.size());
  result.subject_ = bare.substr(0, begin);
  result.comparison_ = bare.substr(begin, end - begin);
  result.percent_ = bare.ends_with('%');
  const char* const last = bare.data() + bare.size() - (result.percent_ ? 1 : 0);
  constexpr std::array<std::string_view, 7> kComparisons = {"<", "<=", "=", "==", "!=", ">=", ">"};
  const auto refuse = [&](const char* cause) {
    return Error{ErrorCode::invalid_argument, fmt::format("\"{}\" {}", text, cause)};
  };
  const char* const form =
      "is not a requirement such as jdk.StackTraceRequest>=100 or failed<=5%; quote it for the "
      "shell";
  if (begin == 0 || std::ranges::count(kComparisons, result.comparison_) == 0) return refuse(form);
  const auto [stop, error] = std::from_chars(bare.data() + end, last, result.bound_);
  if (error != std::errc() || stop != last || !std::isfinite(result.bound_) || result.bound_ < 0)
    return refuse(form);
  if (result.percent_ && sample_count_named(result.subject_) == nullptr)
    return refuse("bounds a share, which only failed, biased and lost have");
  // A dot without a % could be meant as a share or as a thousands separator, so it is refused.
  if (!result.percent_ && bare.find('.', end) != std::string::npos)
    return refuse("needs a whole number, or a share with %");
  return result;
}

std::string Requirement::check(const Census& census) const {
  std::uint64_t count = 0;
  std::uint64_t total = 0;
  const auto member = sample_count_named(subject_);
  if (member != nullptr) {
    count = census.*member;
    total = census.samples + (member == &Census::lost ? census.lost : 0);
  } else {
    for (const auto& [type, events] : census.events)
      count += scan::names_type(subject_, type) ? events : 0;
  }
  const double share =
      total == 0 ? 0 : 100 * static_cast<double>(count) / static_cast<double>(total);
  const double value = percent_ ? share : static_cast<double>(count);
  const char order = value < bound_ ? '<' : (value > bound_ ? '>' : '=');
  if (comparison_ == "!=" ? order != '=' : comparison_.find(order) != std::string::npos) return {};
  if (member == nullptr) return fmt::format("{} does not hold: there are {}", text_, count);
  return fmt::format("{} does not hold: {} of {} samples ({:.2f}%)", text_, count, total, share);
}

}  // namespace jfr::detail::check
