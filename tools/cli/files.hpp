// Helpers for the files that are named on a command line.
#pragma once

#include <string>
#include <vector>

#include <jfr/model.hpp>
#include <jfr/result.hpp>

namespace cli {

/// Reads the schema files, and returns all of their types as one schema.
jfr::Result<jfr::Schema> read_schemas(const std::vector<std::string>& paths);

/// Refuses an output that is the same file as one of the inputs, even under another name.
jfr::Status refuse_overwrite(const std::vector<std::string>& inputs, const std::string& output);

}  // namespace cli
