// Writes a sound recording from what can be saved of a damaged one, and lists the changes and
// losses.
#include <fmt/format.h>

#include <utility>

#include <jfr/check.hpp>

#include "check/findings.hpp"
#include "check/salvage.hpp"
#include "read/recording_state.hpp"
#include "rewrite/transcoder.hpp"

namespace jfr::detail::check {
namespace {

class Repairer {
 public:
  Repairer(read::RecordingState& recording, const Output& output)
      : recording_(recording),
        salvager_(recording.options().limits),
        transcoder_({.stand_ins = true, .keep_empty_chunks = true}, output) {}

  Result<Repaired> run(const Validation& validation) {
    for (const Finding& finding : validation.findings) {
      const Rule& rule = kRules.at(RuleId::position_of(finding.rule));
      if (rule.repair.empty()) continue;
      result_.changes.push_back(fmt::format(
          "{}{}{}: {} [{}]", finding.chunk > 0 ? fmt::format("chunk {}: ", finding.chunk) : "",
          finding.message, finding.count > 1 ? fmt::format(" ({} times)", finding.count) : "",
          rule.repair, rule.id));
    }
    read::ChunkCutter pieces = recording_.pieces();
    while (const std::optional<read::Piece> piece = pieces.next()) {
      if (const Status saved = save(*piece); !saved) return saved.error();
    }
    for (const Error& problem : recording_.log().list()) {
      if (!problem.offset) result_.losses.push_back(printable(problem.message));
    }
    if (transcoder_.empty()) {
      const std::string cause = validation.findings.empty() ? "it declares no types"
                                                            : validation.findings.front().message;
      return Error{ErrorCode::damaged,
                   fmt::format("{}: nothing can be saved, since no chunk has its metadata: {}",
                               recording_.name(), cause)};
    }
    if (const Status closed = transcoder_.close(); !closed) return closed.error();
    return std::move(result_);
  }

 private:
  // A file can have a great many chunks, and the report must stay readable.
  static constexpr std::size_t kMaxLines = 1000;

  void note(std::vector<std::string>& lines, const read::Piece& piece, const std::string& text) {
    const read::ChunkPlace& place = piece.place;
    const std::string where = place.number > 0
                                  ? fmt::format("chunk {}", place.number)
                                  : fmt::format("{}, byte {}", place.file, place.offset);
    if (lines.size() <= kMaxLines)
      lines.push_back(lines.size() < kMaxLines ? printable(where + ": " + text) : "and more");
  }
  void lose(const read::Piece& piece, std::uint64_t count, const char* what) {
    if (count > 0) note(result_.losses, piece, fmt::format("{}: {}", what, count));
  }
  void change(const read::Piece& piece, std::uint64_t count, const char* what) {
    if (count > 0) note(result_.changes, piece, fmt::format("{}: {}", what, count));
  }

  Status save(const read::Piece& piece) {
    if (piece.kind == read::Piece::Kind::failure) {
      note(result_.losses, piece, piece.failure.message);
      return {};
    }
    if (piece.kind == read::Piece::Kind::junk || !piece.has_header()) {
      lose(piece, piece.size, "bytes that are no readable chunk");
      return {};
    }
    if (!piece.header.never_flushed() && piece.size < piece.header.size)
      lose(piece, piece.header.size - piece.size, "bytes that are missing from its end");
    Salvage salvage = salvager_.salvage(piece);
    lose(piece, salvage.bad_bytes,
         salvage.chunk ? "bytes that are no whole record" : "bytes whose types are unknown");
    if (!salvage.chunk || (salvage.borrowed_types && salvage.events.empty())) return {};

    const read::Chunk& chunk = *salvage.chunk;
    const std::uint8_t* const first_new = repeats_.first_new_record(chunk);
    change(piece,
           std::erase_if(salvage.events,
                         [&](const format::Record& event) { return event.begin < first_new; }),
           "events that repeat those of an earlier chunk, and count once");
    if (first_new == chunk.end()) return {};
    transcoder_.begin_chunk(chunk, !salvage.intact && salvage.continues && previous_ &&
                                           previous_->shared_plans() == chunk.shared_plans()
                                       ? previous_.get()
                                       : nullptr);
    for (const format::Record& record : salvage.events) {
      const read::Node event =
          read::event_node(chunk, *chunk.plans().types().find(record.type), record.payload);
      const bool added = transcoder_.add_if_flat(*event.type, record) || transcoder_.add(event);
      ++(added ? result_.events : salvage.bad_events);
      if (!salvage.intact) transcoder_.cover(chunk.clock().time(read::ticks_of(event).start));
    }
    const Result<rewrite::ReferenceCounts> references = transcoder_.end_chunk();
    if (!references) return references.error();
    if (Status written = transcoder_.flush(); !written) return written;
    previous_ = salvage.chunk;

    if (salvage.borrowed_types)
      note(result_.changes, piece, "it has no metadata, so the previous chunk's types are used");
    change(piece, salvage.past_flush, "events saved from past the last flush");
    change(piece, references->borrowed, "references to constants that only the previous chunk has");
    change(piece, references->stand_ins,
           "missing methods, classes, loaders and names that are now \"unknown\"");
    lose(piece, salvage.bad_events, "events that cannot be decoded");
    change(piece, salvage.bad_checkpoints, "checkpoints that could be decoded only in part");
    lose(piece, references->too_deep, "references past the limit \"depth\"");
    // Sound chunks have dangling references too, and nothing is lost with those.
    if (salvage.past_flush + salvage.bad_bytes + salvage.bad_checkpoints > 0)
      lose(piece, references->missing, "references whose constants are gone");
    return {};
  }

  read::RecordingState& recording_;
  Salvager salvager_;
  read::RepeatedChunks repeats_;
  rewrite::Transcoder transcoder_;
  read::ChunkPtr previous_;
  Repaired result_;
};

}  // namespace
}  // namespace jfr::detail::check

namespace jfr {

Result<Repaired> repair(Recording& recording, const Output& output) {
  auto& state = detail::read::RecordingState::of(recording);
  if (const Status repeatable = state.make_repeatable(); !repeatable) return repeatable.error();
  const Result<Validation> validation = validate(recording);
  return validation ? detail::check::Repairer(state, output).run(*validation) : validation.error();
}

}  // namespace jfr
