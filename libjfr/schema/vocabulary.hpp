// The keys of the schema language that stand for annotations.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "model/names.hpp"

namespace jfr::detail::schema {

inline constexpr int kSchemaVersion = 1;

struct Shorthand {
  enum class Form : std::uint8_t { text, list, flag };
  std::string_view key;
  std::string_view annotation;
  Form form;
};

inline constexpr auto kShorthands = std::to_array<Shorthand>({
    {"label", "jdk.jfr.Label", Shorthand::Form::text},
    {"description", "jdk.jfr.Description", Shorthand::Form::text},
    {"category", model::kCategory, Shorthand::Form::list},
    {"experimental", "jdk.jfr.Experimental", Shorthand::Form::flag},
    {"unsigned", model::kUnsigned, Shorthand::Form::flag},
    {"frequency", model::kFrequency, Shorthand::Form::flag},
});

/// In the order of TypeKind.
inline constexpr auto kKindNames =
    std::to_array<std::string_view>({"value", "event", "annotation", "setting"});

}  // namespace jfr::detail::schema
