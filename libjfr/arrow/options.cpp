#include "arrow/options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include <jfr/schema.hpp>

#include "base/quantities.hpp"
#include "base/suggestions.hpp"
#include "read/limit_names.hpp"

namespace jfr::detail::arrow {
namespace {

using Group = Options::Group;

Status bad_value(std::string_view value, std::string_view expected) {
  return Error{ErrorCode::invalid_argument, fmt::format("\"{}\" is not {}", value, expected)};
}

Status choose(bool& target, std::string_view value, std::string_view no, std::string_view yes) {
  const std::string word = base::lower_case(base::trimmed(value));
  target = word == yes;
  return target || word == no ? Status() : bad_value(value, fmt::format("{} or {}", no, yes));
}

Status append(std::vector<std::string>& list, std::string_view value) {
  list.emplace_back(value);
  return {};
}

Status assign(std::string& target, std::string_view value) {
  target = value;
  return {};
}

Status set_cores(Options& options, std::string_view value) {
  constexpr std::int64_t kMaxCores = 1024;
  const std::int64_t cores = base::parse_size(value).value_or(0);
  if (cores < 1 || cores > kMaxCores) return bad_value(value, "a number from 1 to 1024");
  options.read.threads = static_cast<unsigned>(cores);
  return {};
}

Status set_limit(Options& options, std::string_view value) {
  const std::size_t equals = std::min(value.find('='), value.size());
  std::uint64_t* const limit = read::find_limit(options.read.limits, value.substr(0, equals));
  const auto size = read::parse_limit(value.substr(std::min(equals + 1, value.size())));
  if (limit == nullptr || !size)
    return bad_value(value, "NAME=N, such as chunk-size=8G; the names are " + read::limit_names());
  *limit = *size;
  return {};
}

Status add_schema(Options& options, std::string_view text) {
  const Result<Schema> schema = parse_schema(text);
  if (!schema) return schema.error();
  options.validation.schema.insert(options.validation.schema.end(), schema->begin(), schema->end());
  return {};
}

struct KnownOption {
  std::string_view name;
  Group group;
  Status (*set)(Options& to, std::string_view value);
};

// clang-format off
constexpr auto kKnownOptions = std::to_array<KnownOption>({
    {"cores", Group::input, set_cores},
    {"limit", Group::input, set_limit},
    {"damage", Group::damage, [](Options& to, std::string_view value) {
       return choose(to.skip_damage, value, "fail", "skip"); }},
    {"column", Group::columns, [](Options& to, std::string_view value) {
       return append(to.columns, value); }},
    {"optional-column", Group::columns, [](Options& to, std::string_view value) {
       return append(to.optional_columns, value); }},
    {"timespans", Group::columns, [](Options& to, std::string_view value) {
       return choose(to.integer_timespans, value, "duration", "integer"); }},
    {"events", Group::types, [](Options& to, std::string_view value) {
       return append(to.filter.events, value); }},
    {"categories", Group::types, [](Options& to, std::string_view value) {
       return append(to.filter.categories, value); }},
    {"threads", Group::filters, [](Options& to, std::string_view value) {
       return append(to.filter.threads, value); }},
    {"from", Group::filters, [](Options& to, std::string_view value) {
       return assign(to.filter.from, value); }},
    {"to", Group::filters, [](Options& to, std::string_view value) {
       return assign(to.filter.to, value); }},
    {"overlap", Group::filters, [](Options& to, std::string_view value) {
       return choose(to.filter.overlap, value, "false", "true"); }},
    {"where", Group::filters, [](Options& to, std::string_view value) {
       return append(to.filter.where, value); }},
    {"frames", Group::filters, [](Options& to, std::string_view value) {
       return append(to.filter.frames, value); }},
    {"no-frames", Group::filters, [](Options& to, std::string_view value) {
       return append(to.filter.no_frames, value); }},
    {"strict", Group::validation, [](Options& to, std::string_view value) {
       return choose(to.validation.strict, value, "false", "true"); }},
    {"require", Group::validation, [](Options& to, std::string_view value) {
       return append(to.validation.require, value); }},
    {"allow", Group::validation, [](Options& to, std::string_view value) {
       return append(to.validation.allow, value); }},
    {"deny", Group::validation, [](Options& to, std::string_view value) {
       return append(to.validation.deny, value); }},
    {"schema", Group::validation, add_schema},
});
// clang-format on

Status set_option(Options& options, std::string_view text, std::initializer_list<Group> accepted) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) return bad_value(text, "an option of the form name=value");
  const std::string name = base::lower_case(base::trimmed(text.substr(0, equals)));
  std::vector<std::string_view> names;
  for (const KnownOption& option : kKnownOptions) {
    if (std::ranges::count(accepted, option.group) == 0) continue;
    names.push_back(option.name);
    if (option.name != name) continue;
    const Status set = option.set(options, text.substr(equals + 1));
    return set ? set : Error{set.error().code, name + ": " + set.error().message};
  }
  return Error{ErrorCode::invalid_argument, fmt::format("there is no option \"{}\" here{}", name,
                                                        base::did_you_mean(name, names))};
}

}  // namespace

Result<Options> Options::parse(const char* const* texts, std::initializer_list<Group> accepted) {
  Options options;
  for (; texts != nullptr && *texts != nullptr; ++texts) {
    if (const Status set = set_option(options, *texts, accepted); !set) return set.error();
  }
  return options;
}

}  // namespace jfr::detail::arrow
