#pragma once

#include <string>
#include <vector>

#include <jfr/model.hpp>
#include <jfr/result.hpp>

namespace cli {

/// The types of all the files together.
jfr::Result<jfr::Schema> read_schemas(const std::vector<std::string>& paths);

/// Refuses an output that is one of the inputs, under whatever name.
jfr::Status refuse_overwrite(const std::vector<std::string>& inputs, const std::string& output);

}  // namespace cli
