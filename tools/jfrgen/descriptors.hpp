// Generates the C++ code that rebuilds a schema at run time.
#pragma once

#include <string>

#include <jfr/model.hpp>

namespace jfrgen {

/// The body of a function that returns `schema`.
std::string schema_function_body(const jfr::Schema& schema);

}  // namespace jfrgen
