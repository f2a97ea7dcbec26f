// Says what a stream is to deliver, with the user's names looked up in the survey.
#pragma once

#include <string>
#include <vector>

#include "arrow/columns.hpp"
#include "arrow/options.hpp"
#include "arrow/survey.hpp"

namespace jfr::detail::arrow {

struct Request {
  /// For the events of a type, or for the stacks if `type` is null. `options` is as in the C API.
  static Result<Request> make(const Survey& survey, const char* type, const char* const* options);

  bool is_for_stacks = false;
  std::string type;  ///< The full name of the event type.
  std::vector<Column> columns;
  bool integer_timespans = false;
  Filter filter;
};

}  // namespace jfr::detail::arrow
