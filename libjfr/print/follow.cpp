// Prints the events of a live recording as they are flushed, for `jfrdump tail`.
#include <filesystem>
#include <set>
#include <string>
#include <utility>

#include <jfr/print.hpp>

#include "print/batches.hpp"
#include "read/live/live_chunks.hpp"
#include "read/recording_state.hpp"

namespace jfr::detail::print {
namespace {

class Follower {
 public:
  Follower(const std::string& path, const FollowOptions& options)
      : path_(path), options_(options) {}

  // A pipe needs no following: its chunks arrive one by one, and it ends when its writer closes it.
  Status read_stream(const Output& output) {
    Result<Recording> recording = Recording::open(path_, {.threads = 1, .limits = options_.limits});
    if (!recording) return recording.error();
    Status printed = print_events(*recording, options_.print, output);
    tell(recording->problems());
    for (const std::string& text : recording->notices()) notice(text);
    return printed;
  }

  Status follow(const Output& output) {
    // The filter is first parsed against an empty recording, since there may be no chunk yet.
    read::RecordingState nothing({.limits = options_.limits});
    Result<scan::Selection> selection =
        scan::Selection::make_part(options_.print.filter, nothing, nullptr);
    if (!selection) return selection.error();
    live::LiveChunks chunks(path_, log_, nothing.options().limits,
                            {[&](const std::string& text) { notice(text); },
                             [&] { return options_.stop && options_.stop(); }});
    read::ChunkRest first = chunks.next();
    // Times that are relative to the recording's start or end can be resolved only once it has a
    // chunk.
    if (first.chunk && !(options_.print.filter.from.empty() && options_.print.filter.to.empty())) {
      const Result<Recording> so_far = Recording::open(path_, {.limits = options_.limits});
      if (!so_far) return so_far.error();
      selection = scan::Selection::make_part(options_.print.filter,
                                             read::RecordingState::of(*so_far), &*selection);
      if (!selection) return selection.error();
    }
    // A running program may declare more types later, so an unknown name is no error here. The user
    // is told about an unknown type only if there is a similar name to suggest.
    if (first.chunk) {
      selection->note_types(first.chunk->plans());
      selection->tell_unknown_names();
      for (const std::string& text : nothing.log().notices()) {
        if (text.ends_with('?')) notice("so far, " + text);
      }
      if (const Status fields = selection->check_fields(); !fields)
        notice("so far, " + fields.error().message);
    }
    bool ended = !first.chunk;
    const NextChunk next = [&] {
      tell_logged();
      if (first.chunk || ended) return std::exchange(first, {});
      read::ChunkRest rest = chunks.next();
      ended = !rest.chunk;
      return rest;
    };
    const bool lines = options_.print.format == PrintFormat::json_lines;
    Status printed = print_batches(*(lines ? in_file_order : sorted_by_chunk)(next, *selection),
                                   options_.print, 1, output);
    tell_logged();
    return printed;
  }

 private:
  void notice(const std::string& text) const {
    if (options_.notice) options_.notice(text);
  }
  // Reports each problem only once, since damage in a growing chunk is found again at each flush.
  void tell(const std::vector<Error>& problems) {
    if (told_.size() > read::ProblemLog::kMaxProblems * 10) told_.clear();
    for (const Error& problem : problems) {
      if (told_.insert(problem.message).second && options_.problem) options_.problem(problem);
    }
  }
  void tell_logged() {
    tell(log_->list());
    log_->clear();
  }

  const std::string& path_;
  const FollowOptions& options_;
  std::shared_ptr<read::ProblemLog> log_ = std::make_shared<read::ProblemLog>();
  std::set<std::string> told_;
};

}  // namespace
}  // namespace jfr::detail::print

namespace jfr {

Status follow_events(const std::string& path, const FollowOptions& options, const Output& output) {
  const PrintFormat format = options.print.format;
  if (format != PrintFormat::text && format != PrintFormat::exact_text &&
      format != PrintFormat::json_lines)
    return Error{ErrorCode::invalid_argument, "only text and JSON Lines can be followed"};
  std::error_code missing;
  const std::filesystem::file_status status = std::filesystem::status(path, missing);
  const bool on_disk = path != "-" && (is_regular_file(status) || is_directory(status));
  detail::print::Follower follower(path, options);
  return on_disk ? follower.follow(output) : follower.read_stream(output);
}

}  // namespace jfr
