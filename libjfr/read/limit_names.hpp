// The names by which users change the limits on input. It is all in this header, because the
// command-line programs use it too and cannot link to the libraries' internal functions.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <jfr/reader.hpp>

#include "base/text.hpp"

namespace jfr::detail::read {

inline constexpr auto kLimitNames =
    std::to_array<std::pair<std::string_view, std::uint64_t Limits::*>>({
        {"chunk-size", &Limits::chunk_size},
        {"expansion", &Limits::expansion},
        {"metadata-size", &Limits::metadata_size},
        {"constants", &Limits::constants},
        {"depth", &Limits::depth},
        {"event-size", &Limits::event_size},
        {"output-ratio", &Limits::output_ratio},
        {"table-size", &Limits::table_size},
    });

/// All the names, with commas between them.
inline std::string limit_names() {
  std::string names;
  for (const auto& limit : kLimitNames) names.append(names.empty() ? "" : ", ").append(limit.first);
  return names;
}

/// The limit of that name, or null. The name may have any letter case, and _ in place of -.
inline std::uint64_t* find_limit(Limits& limits, std::string_view typed) {
  std::string name = base::lower_case(base::trimmed(typed));
  std::ranges::replace(name, '_', '-');
  for (const auto& [known, member] : kLimitNames) {
    if (known == name) return &(limits.*member);
  }
  return nullptr;
}

}  // namespace jfr::detail::read
