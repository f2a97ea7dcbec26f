// The JSON schema language (docs/schemas.md). Link with `jfr-read`.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <jfr/model.hpp>
#include <jfr/result.hpp>

namespace jfr {

/// The longest text that parse_schema() takes.
inline constexpr std::size_t kMaxSchemaSize = std::size_t{16} << 20;

/// Parses a schema. Its types are checked later, by Writer::declare(). Thread-safe.
JFR_API Result<Schema> parse_schema(std::string_view json);

/// The text that parse_schema() reads back as `schema`. Thread-safe.
JFR_API std::string format_schema(const Schema& schema);

}  // namespace jfr
