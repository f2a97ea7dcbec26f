// Names the event types that tell of failed, biased and lost samples, and recognizes
// async-profiler's chunks.
#pragma once

#include <algorithm>
#include <string_view>

#include "model/type_table.hpp"

namespace jfr::detail::scan {

inline constexpr std::string_view kCpuTimeSampleType = "jdk.CPUTimeSample";

/// Whether events of the type have the fields `failed` and `biased`.
constexpr bool can_fail(std::string_view type) {
  return type == model::kRequestType || type == kCpuTimeSampleType;
}

/// For a type that counts lost events, the type of those events. Otherwise the result is empty.
constexpr std::string_view lost_type_of(std::string_view type) {
  if (type == "jdk.StackTraceRequestsLost") return model::kRequestType;
  return type == "jdk.CPUTimeSamplesLost" ? kCpuTimeSampleType : "";
}

/// The name of the field that has that count, or empty text.
constexpr std::string_view lost_count_field(std::string_view type) {
  if (lost_type_of(type).empty()) return "";
  return lost_type_of(type) == model::kRequestType ? "lostRequests" : "lostSamples";
}

inline bool is_from_async_profiler(const model::TypeTable& types) {
  return std::ranges::any_of(types.layouts(), [](const model::Layout& type) {
    return type.name().starts_with("profiler.");
  });
}

}  // namespace jfr::detail::scan
