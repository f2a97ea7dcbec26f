#include "rewrite/redaction.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/suggestions.hpp"
#include "format/strings.hpp"
#include "model/names.hpp"
#include "rewrite/free_text.hpp"
#include "scan/patterns.hpp"

namespace jfr::detail::rewrite {
namespace {

// The offsets at which a match begins and ends.
using MatchRange = std::pair<std::size_t, std::size_t>;

// `subject` is a string, since sanitizers look for a terminator even where REG_STARTEND gives the
// end.
void add_matches(const regex_t& pattern, const std::string& subject,
                 std::vector<MatchRange>& matches) {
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
    while (begin > 0 && continues(begin)) --begin;
    while (continues(from)) ++from;
    matches.emplace_back(begin, from);
  }
}

}  // namespace

Result<Redaction> Redaction::make(const ScrubOptions& options) {
  Redaction redaction;
  redaction.keep_jvm_flags_ = options.keep_jvm_flags;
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
    for (const auto& secret : secret_fields())
      redaction.fields_.push_back({std::string(secret.type), std::string(secret.field), true});
  }
  for (const std::string& source : options.redact_patterns) {
    auto compiled = std::make_unique<regex_t>();
    if (const int failure = ::regcomp(compiled.get(), source.c_str(), REG_EXTENDED); failure != 0) {
      std::array<char, 128> cause{};
      ::regerror(failure, compiled.get(), cause.data(), cause.size());
      return Error{ErrorCode::invalid_argument,
                   '"' + source + "\" is not a POSIX extended regular expression: " + cause.data()};
    }
    const auto free_pattern = [](regex_t* pattern) {
      ::regfree(pattern);
      delete pattern;
    };
    redaction.patterns_.push_back({source, {compiled.release(), free_pattern}});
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

Redaction::Removal Redaction::removal_of(const model::Layout& layout, const model::Slot& slot) {
  const std::string& type = layout.name();
  const std::string field(slot.name);
  Removal removal = Removal::none;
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
    const bool sifted =
        keep_jvm_flags_ && !name.field.empty() && (field == "jvmArguments" || field == "jvmFlags");
    if (fits) removal = std::max(removal, sifted ? Removal::unless_harmless : Removal::all);
  }
  SeenType& seen = seen_[type];
  seen.is_event = layout.is_event();
  (removal != Removal::none ? seen.redacted
   : holds_text(slot)       ? seen.with_text
                            : seen.others)
      .insert(field);
  return removal;
}

bool Redaction::all_found() const { return std::ranges::all_of(fields_, &FieldName::found); }

Status Redaction::find_fields_in(read::RecordingState& recording) {
  if (all_found()) return {};
  if (Status repeatable = recording.make_repeatable(); !repeatable) return repeatable;
  read::ChunkStream chunks = recording.chunks();
  std::shared_ptr<const read::Plans> plans;
  for (read::ChunkPtr chunk; !all_found() && (chunk = chunks.next());) {
    if (std::exchange(plans, chunk->shared_plans()) == chunk->shared_plans()) continue;
    for (const model::Layout& type : plans->types().layouts()) {
      for (const model::Slot& slot : type.slots) {
        if (type.defect.empty() && !(type.is_event() && slot.name == model::kStartTime))
          removal_of(type, slot);
      }
    }
  }
  // A recording without a whole chunk gets a message about that instead.
  return plans ? check_all_found() : Status();
}

Status Redaction::check_all_found() const {
  const auto missing = std::ranges::find(fields_, false, &FieldName::found);
  if (missing == fields_.end()) return {};
  const bool is_full = std::ranges::count(missing->type, '.') > 1;
  std::vector<std::string> known;
  for (const auto& [type, seen] : seen_) {
    for (const std::set<std::string>* fields : {&seen.redacted, &seen.with_text, &seen.others}) {
      for (const std::string& field : *fields)
        known.push_back(std::string(is_full ? std::string_view(type) : model::simple_name(type))
                            .append(".")
                            .append(field));
    }
  }
  const std::string suggestion = base::did_you_mean(missing->type, known);
  return Error{
      ErrorCode::invalid_argument,
      missing->type + ": the recording has no such field to redact" +
          (suggestion.empty() ? "; `jfrdump metadata` lists those that it has" : suggestion)};
}

void Redaction::report(Scrubbed& scrubbed) const {
  for (const Pattern& pattern : patterns_) {
    if (pattern.matched) scrubbed.matched_patterns.push_back(pattern.source);
  }
  for (const auto& [type, seen] : seen_) {
    const auto count = scrubbed.events.find(type);
    const bool has_events = count != scrubbed.events.end() && count->second.kept > 0;
    if (seen.is_event && !has_events) continue;
    for (const std::string& field : seen.redacted)
      scrubbed.redacted.push_back(std::string(type).append(".").append(field));
    std::set<std::string_view> kinds;
    for (const std::string& field : seen.with_text) kinds.insert(kind_of_text(type, field));
    for (const std::string_view kind : kinds) {
      if (seen.is_event && !kind.empty()) scrubbed.free_text[std::string(kind)].push_back(type);
    }
  }
}

bool Redaction::replace(std::string_view text, std::string& result) const {
  std::string scratch;
  const std::string subject(
      format::without_surrogates(text, format::kReplacementCharacter, scratch));
  std::vector<MatchRange> matches;
  for (const Pattern& pattern : patterns_) {
    const std::size_t earlier = matches.size();
    add_matches(*pattern.compiled, subject, matches);
    pattern.matched |= matches.size() > earlier;
  }
  if (matches.empty()) return false;

  std::ranges::sort(matches);
  result.clear();
  std::size_t done = 0;
  for (const auto& [begin, end] : matches) {
    if (begin >= done) result.append(subject, done, begin - done).append(kRedacted);
    done = std::max(done, end);
  }
  result.append(subject, done);
  return true;
}

}  // namespace jfr::detail::rewrite
