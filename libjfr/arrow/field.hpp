// Describes the name and type of an Arrow array, and hands that out as an ArrowSchema.
#pragma once

#include <string>
#include <vector>

#include <jfr/arrow.h>

namespace jfr::detail::arrow {

// Some of Arrow's format strings.
inline constexpr const char* kBooleanFormat = "b";
inline constexpr const char* kInt32Format = "i";
inline constexpr const char* kInt64Format = "l";
inline constexpr const char* kTextFormat = "u";
inline constexpr const char* kListFormat = "+l";
inline constexpr const char* kStructFormat = "+s";

struct Field {
  std::string name;
  std::string format;
  /// Its values are positions in a dictionary of texts.
  bool has_dictionary = false;
  std::vector<Field> children = {};
};

/// Fills `out`, which the caller must release.
void export_schema(const Field& field, ArrowSchema& out);

}  // namespace jfr::detail::arrow
