// Parses the "name=value" options of the C API for reading.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include <jfr/check.hpp>
#include <jfr/reader.hpp>

namespace jfr::detail::arrow {

/// The options of all the functions. Each function accepts some groups of them.
struct Options {
  enum class Group : std::uint8_t { input, damage, columns, types, filters, validation };

  /// `texts` ends with null, or is null.
  static Result<Options> parse(const char* const* texts, std::initializer_list<Group> accepted);

  ReadOptions read;
  bool skip_damage = false;
  std::vector<std::string> columns;
  std::vector<std::string> optional_columns;
  bool integer_timespans = false;
  Filter filter;
  ValidateOptions validation;
};

}  // namespace jfr::detail::arrow
