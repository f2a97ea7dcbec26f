#include "rewrite/redaction.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "format/strings.hpp"
#include "model/names.hpp"
#include "scan/patterns.hpp"

namespace jfr::detail::rewrite {
namespace {

// Types are given by their simple names, which are the same in format 1.0. String flags are
// included because they repeat the JVM's arguments.
constexpr auto kSecretFields = std::to_array<std::pair<const char*, const char*>>({
    {"InitialEnvironmentVariable", "value"},
    {"InitialSystemProperty", "value"},
    {"InitialSecurityProperty", "value"},
    {"SecurityPropertyModification", "value"},
    {"JVMInformation", "jvmArguments"},
    {"JVMInformation", "jvmFlags"},
    {"JVMInformation", "javaArguments"},
    {"StringFlag", "value"},
    {"StringFlagChanged", "oldValue"},
    {"StringFlagChanged", "newValue"},
    {"JavaAgent", "options"},
    {"NativeAgent", "options"},
    {"SystemProcess", "commandLine"},
    {"ProcessStart", "command"},
});

bool replace_matches(const regex_t& pattern, std::string_view text, std::string& result) {
  // Sanitizers look for a terminator even where REG_STARTEND gives the end.
  const std::string subject(text);
  std::string replaced;
  std::size_t copied = 0;
  for (std::size_t from = 0; from < subject.size();) {
    regmatch_t match{static_cast<regoff_t>(from), static_cast<regoff_t>(subject.size())};
    if (::regexec(&pattern, subject.c_str(), 1, &match,
                  REG_STARTEND | (from > 0 ? REG_NOTBOL : 0)) != 0)
      break;
    auto begin = static_cast<std::size_t>(match.rm_so);
    from = static_cast<std::size_t>(match.rm_eo);
    if (from == begin) {
      ++from;
      continue;
    }
    // A match is a range of bytes, so it is widened to whole UTF-8 characters.
    const auto continues = [&](std::size_t at) { return (subject[at] & 0xC0) == 0x80; };
    while (begin > copied && continues(begin)) --begin;
    while (continues(from)) ++from;
    replaced.append(subject, copied, begin - copied).append(kRedacted);
    copied = from;
  }
  if (copied == 0) return false;
  result = std::move(replaced.append(subject, copied));
  return true;
}

}  // namespace

Result<Redaction> Redaction::make(const ScrubOptions& options) {
  Redaction redaction;
  for (std::string name : options.redact_fields) {
    std::erase(name, ' ');
    if (name.find('.') == std::string::npos) {
      return Error{
          ErrorCode::invalid_argument,
          '"' + name + "\" is not TYPE.FIELD, such as jdk.InitialEnvironmentVariable.value"};
    }
    redaction.fields_.push_back({.type = std::move(name), .field = {}});
  }
  if (options.secrets) {
    for (const auto& [type, field] : kSecretFields)
      redaction.fields_.push_back({type, field, true});
  }
  for (const std::string& source : options.redact_patterns) {
    auto compiled = std::make_unique<regex_t>();
    if (const int failure = ::regcomp(compiled.get(), source.c_str(), REG_EXTENDED); failure != 0) {
      std::array<char, 128> cause{};
      ::regerror(failure, compiled.get(), cause.data(), cause.size());
      return Error{ErrorCode::invalid_argument,
                   '"' + source + "\" is not a POSIX extended regular expression: " + cause.data()};
    }
    redaction.patterns_.emplace_back(compiled.release(), [](regex_t* pattern) {
      ::regfree(pattern);
      delete pattern;
    });
    // POSIX would silently read \d and \D as letters, and the text would not be redacted.
    for (std::size_t at = source.find('\\'); at < source.size() - 1 && at != std::string::npos;
         at = source.find('\\', at + 2)) {
      if (source[at + 1] == 'd' || source[at + 1] == 'D') {
        return Error{ErrorCode::invalid_argument,
                     '"' + source + R"(": a POSIX regular expression has no \d; write [0-9])"};
      }
    }
  }
  return redaction;
}

bool Redaction::removes_field(const std::string& type, const std::string& field) {
  bool removed = false;
  for (FieldName& name : fields_) {
    // The names of both types and fields may contain dots, so the user's TYPE.FIELD is split
    // wherever it matches.
    const std::string suffix = name.type.ends_with(".*") ? ".*" : "." + field;
    const bool fits =
        name.field.empty()
            ? name.type.ends_with(suffix) &&
                  scan::names_type(name.type.substr(0, name.type.size() - suffix.size()), type)
            : name.field == field && name.type == model::simple_name(type);
    name.found |= fits;
    removed |= fits;
  }
  return removed;
}

Status Redaction::check_all_found() const {
  const auto missing = std::ranges::find(fields_, false, &FieldName::found);
  if (missing == fields_.end()) return {};
  return Error{ErrorCode::invalid_argument, missing->type +
                                                ": the recording has no such field to redact; "
                                                "`jfrdump metadata` lists those that it has"};
}

bool Redaction::replace(std::string_view text, std::string& result) const {
  std::string scratch;
  text = format::without_surrogates(text, format::kReplacementCharacter, scratch);
  bool changed = false;
  for (const auto& pattern : patterns_)
    changed |= replace_matches(*pattern, changed ? result : text, result);
  return changed;
}

}  // namespace jfr::detail::rewrite
