// The events by which a sampler tells how well it did.
#pragma once

#include <string_view>

#include "model/names.hpp"

namespace jfr::detail::scan {

inline constexpr std::string_view kCpuTimeSampleType = "jdk.CPUTimeSample";

/// Whether it has the fields `failed` and `biased`.
constexpr bool can_fail(std::string_view type) {
  return type == model::kRequestType || type == kCpuTimeSampleType;
}

/// The type whose losses an event of this type counts; empty if it counts none.
constexpr std::string_view lost_type_of(std::string_view type) {
  if (type == "jdk.StackTraceRequestsLost") return model::kRequestType;
  return type == "jdk.CPUTimeSamplesLost" ? kCpuTimeSampleType : "";
}

/// The name of the field that has that count, or empty text.
constexpr std::string_view lost_count_field(std::string_view type) {
  if (lost_type_of(type).empty()) return "";
  return lost_type_of(type) == model::kRequestType ? "lostRequests" : "lostSamples";
}

}  // namespace jfr::detail::scan
