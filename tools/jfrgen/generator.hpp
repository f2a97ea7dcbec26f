// Generates C++ headers from schemas.
#pragma once

#include <string>

#include <jfr/model.hpp>
#include <jfr/result.hpp>

namespace jfrgen {

/// A header with a struct and an encoder for each event and value type, and `schema()`.
jfr::Result<std::string> generate_header(const jfr::Schema& schema, const jfr::Schema& builtin,
                                         const std::string& name_space);

/// <jfr/jdk.hpp>, and the source of jfr::builtin_schema().
jfr::Result<std::string> generate_builtin_header(const jfr::Schema& builtin);
std::string generate_builtin_source(const jfr::Schema& builtin);

}  // namespace jfrgen
