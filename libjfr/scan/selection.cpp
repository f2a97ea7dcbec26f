#include "scan/selection.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "base/quantities.hpp"

namespace jfr::detail::scan {
namespace {

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

// Only * and ? are special, since threads have names such as "worker[1]".
std::vector<std::string> to_globs(const std::vector<std::string>& patterns) {
  std::vector<std::string> globs;
  for (const std::string& pattern : patterns) {
    std::string& glob = globs.emplace_back();
    for (const char c : trimmed(pattern)) {
      if (c == '[' || c == '\\') glob += '\\';
      glob += c;
    }
  }
  return globs;
}

bool matches(const std::vector<std::string>& globs, std::string_view name) {
  const std::string terminated(name);
  return std::ranges::any_of(globs, [&](const std::string& glob) {
    return ::fnmatch(glob.c_str(), terminated.c_str(), 0) == 0;
  });
}

// Returns "JVM" for "Java Virtual Machine".
std::string initials(std::string_view name) {
  std::string letters;
  char before = ' ';
  for (const char c : name) {
    if (before == ' ' && c >= 'A' && c <= 'Z') letters += c;
    before = c;
  }
  return letters;
}

struct Extent {
  std::int64_t start = format::kMaxLong;
  std::int64_t end = format::kMinLong;
};

Result<Extent> measure(read::RecordingState& recording) {
  if (const Status repeatable = recording.make_repeatable(); !repeatable) return repeatable.error();
  Extent extent;
  read::ChunkStream chunks = recording.chunks();
  while (const read::ChunkPtr chunk = chunks.next()) {
    const format::ChunkHeader& header = chunk->header();
    extent.start = std::min(extent.start, header.start_nanos);
    extent.end =
        std::max(extent.end, format::wrapping_add(header.start_nanos, header.duration_nanos));
  }
  return extent;
}

Result<std::int64_t> parse_bound(std::string_view text, read::RecordingState& recording,
                                 std::optional<Extent>& extent) {
  if (const std::optional<read::Time> instant = read::parse_instant(text))
    return instant->saturated_nanos();
  const bool from_end = text.starts_with('-');
  const std::optional<std::int64_t> offset =
      base::parse_duration(text.substr(from_end || text.starts_with('+') ? 1 : 0));
  if (!offset) {
    return Error{ErrorCode::invalid_argument,
                 '"' + std::string(text) +
                     "\" is not a time; give an instant with its zone "
                     "(2026-01-01T12:00:00Z), or an offset from the start (30s) or the end (-5m)"};
  }
  if (!extent) {
    const Result<Extent> measured = measure(recording);
    if (!measured) return measured.error();
    extent = *measured;
  }
  std::int64_t time = 0;
  if (from_end)
    return __builtin_sub_overflow(extent->end, *offset, &time) ? format::kMinLong : time;
  return __builtin_add_overflow(extent->start, *offset, &time) ? format::kMaxLong : time;
}

}  // namespace

bool names_type(const std::string& pattern, const std::string& type_name) {
  const std::vector<std::string> globs = to_globs({pattern});
  return matches(globs, type_name) || matches(globs, model::simple_name(type_name));
}

TypeSelection::TypeSelection(const Filter& filter)
    : events_(to_globs(filter.events)), categories_(to_globs(filter.categories)) {}

bool TypeSelection::accepts(const Type& type) const {
  if (!events_.empty() && !matches(events_, type.name) &&
      !matches(events_, model::simple_name(type.name)))
    return false;
  const auto named = [&](const std::string& category) {
    const bool has_words = category.find(' ') != std::string::npos;
    return matches(categories_, category) ||
           (has_words && matches(categories_, initials(category)));
  };
  return categories_.empty() ||
         std::ranges::any_of(model::values_of(find_annotation(type.annotations, model::kCategory)),
                             named);
}

Selection::Selection(const Filter& filter) : types_(filter), threads_(to_globs(filter.threads)) {}

Result<Selection> Selection::make(const Filter& filter, read::RecordingState& recording) {
  Selection selection(filter);
  std::optional<Extent> extent;
  for (const auto& [text, bound] :
       {std::pair(&filter.from, &selection.from_), std::pair(&filter.to, &selection.to_)}) {
    if (text->empty()) continue;
    const Result<std::int64_t> time = parse_bound(trimmed(*text), recording, extent);
    if (!time) return time.error();
    *bound = *time;
  }
  return selection;
}

bool Selection::accepts_time(const read::Node& event) const {
  if (!from_ && !to_) return true;
  const std::int64_t start = event.chunk->clock().time(read::ticks_of(event).start);
  return (!from_ || start >= *from_) && (!to_ || start < *to_);
}

bool Selection::accepts_thread(const read::Node& thread) const {
  std::string scratch;
  const auto fits = [&](const char* name_field) {
    const read::Node name = read::field(thread, name_field);
    return !read::is_null(name) && matches(threads_, read::text_of(name, scratch));
  };
  return fits("javaName") || (!narrow_ && fits("osName"));
}

bool ChunkSelection::accepts_values(const read::Node& event) {
  if (!selection_->accepts_time(event)) return false;
  if (!selection_->tests_threads()) return true;
  const read::Node thread = read::thread_of(event);
  if (selection_->narrow() && (read::is_null(thread) || thread.slot->name != model::kEventThread))
    return false;
  if (!thread.pooled) return selection_->accepts_thread(thread);
  const auto [verdict, added] = threads_.try_emplace(thread.at);
  if (added) verdict->second = selection_->accepts_thread(thread);
  return verdict->second;
}

}  // namespace jfr::detail::scan
