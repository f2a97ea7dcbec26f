#include "check/layout_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "model/declare.hpp"
#include "model/mended_types.hpp"

namespace jfr::detail::check {
namespace {

// In the order of TypeFlaw.
constexpr auto kFlawRules = std::to_array<RuleId>(
    {"duplicate-type-id", "undefined-type", "recursive-type", "limit", "invalid-name",
     "invalid-type", "duplicate-field", "start-time-first", "duration-second", "field-type",
     "invalid-annotation", "content-type-missing", "schema-mismatch", "inline-simple-type"});

// Whether the piece has all the bytes of a flushed chunk.
bool check_extent(const read::Piece& piece, Findings& findings) {
  const format::ChunkHeader& header = piece.header;
  const read::ChunkPlace& place = piece.place;
  if (piece.kind == read::Piece::Kind::failure) {
    findings.add({piece.failure.code == ErrorCode::limit ? RuleId("limit") : RuleId("unreadable")},
                 {place}, "{}", piece.failure.message);
  } else if (piece.kind == read::Piece::Kind::junk && piece.size == 0) {
    // In a repository, an empty file is a chunk that a JVM had only just begun.
    const bool alone = place.file == findings.recording();
    findings.add({alone ? RuleId("not-a-recording") : RuleId("never-flushed")}, {place},
                 "the file is empty");
  } else if (piece.kind == read::Piece::Kind::junk) {
    findings.add({"not-a-recording"}, {place}, "the first {} bytes are not a chunk", piece.size);
  } else if (piece.size >= format::kChunkMagic.size() + 4 && !header.readable_version()) {
    findings.add({"unsupported-version"}, {place}, "the chunk {}", read::describe_version(header));
  } else if (piece.size < format::ChunkHeader::kSize) {
    findings.add({"truncated"}, {place, piece.size}, "the chunk ends inside its header");
  } else if (piece.header.never_flushed()) {
    findings.add({"never-flushed"}, {place}, "the header has no offsets, and {} bytes follow it",
                 piece.size - format::ChunkHeader::kSize);
  } else if (header.size < format::ChunkHeader::kSize) {
    findings.add({"chunk-size"}, {place}, "the header gives the size {}", header.size);
  } else if (piece.size < header.size) {
    findings.add({"truncated"}, {place, piece.size}, "the header says {} bytes, and {} are there",
                 header.size, piece.size);
  } else {
    const std::uint64_t extra = piece.size - header.size;
    if (!header.finished())
      findings.add({"unfinished-chunk"}, {place},
                   "the state is {}, and {} bytes follow the last flush", header.state, extra);
    else if (extra > 0)
      findings.add({"trailing-bytes"}, {place, header.size}, "{} bytes follow the chunk", extra);
    return true;
  }
  return false;
}

// The unit as a schema spells it.
std::string unit_text(const Field& field) {
  const model::Unit unit = model::unit_of(field.annotations);
  const std::span<const model::UnitName> names = model::unit_names();
  const auto name = std::ranges::find(names, unit, &model::UnitName::unit);
  std::string text(name == names.end() ? "" : name->in_schema);
  if (find_annotation(field.annotations, model::kFrequency) != nullptr)
    text += text.empty() ? "hertz" : " per second";
  return text;
}

// If the schema gives a field no unit, any unit is accepted. The units of startTime and duration
// are not compared, because a schema gets them by default and not from its author.
std::string unit_mismatch(const Field& given, const Field& wanted) {
  const std::string has = unit_text(given);
  const std::string needs = unit_text(wanted);
  if (needs.empty() || has == needs || wanted.name == model::kStartTime ||
      wanted.name == model::kDuration)
    return "";
  return has.empty() ? fmt::format("has no unit, not {}", needs)
                     : fmt::format("has the unit {}, not {}", has, needs);
}

// Says how the first field that does not fit the schema differs. It is empty if all fit.
std::string first_mismatch(const Type& type, const Type& wanted) {
  for (const Field& field : wanted.fields) {
    const auto given = std::ranges::find(type.fields, field.name, &Field::name);
    std::string cause =
        model::field_mismatch(given == type.fields.end() ? nullptr : &*given, field);
    if (cause.empty()) cause = unit_mismatch(*given, field);
    if (!cause.empty()) return fmt::format("{} {}", field.name, cause);
  }
  return "";
}

// When a metadata id comes again, the JDK goes on using the types that it has `kept`.
void check_reuse(const read::Plans& kept, const read::Chunk& chunk, std::uint64_t id,
                 const Findings::Where& where, Findings& findings) {
  const auto report = [&](const model::Layout& type, Severity severity, const char* how) {
    findings.add({"metadata-id-reused", {}, severity}, where,
                 "the metadata id is {} again, but type {} is {} {}", id, type.id, how,
                 type.name());
  };
  const model::TypeTable& types = chunk.plans().types();
  const model::Layout* added = nullptr;
  for (const model::Layout& type : types.layouts()) {
    const model::Layout* old = kept.types().find(type.id);
    if (old == nullptr && type.declared.kind != TypeKind::value) {
      added = &type;
    } else if (old == nullptr || old->name() != type.name() ||
               !model::same_encoding(old->declared, type.declared)) {
      report(type, Severity::error, "now");
      return;
    }
  }
  if (added == nullptr) return;
  for (auto record = format::read_record(chunk.first_record(), chunk.end()); record;
       record = format::read_record(record->end, chunk.end())) {
    const model::Layout* type = types.find(record->type);
    if (type == nullptr || !type->is_event() || kept.types().find(type->id) != nullptr) continue;
    report(*type, Severity::error, "new and has events:");
    return;
  }
  report(*added, Severity::warning, "new:");
}

}  // namespace

read::ChunkPtr LayoutChecks::check(const read::Piece& piece, Findings& findings) {
  const bool whole = check_extent(piece, findings);
  if (piece.kind != read::Piece::Kind::chunk || !piece.has_header()) return nullptr;
  if ((piece.header.flags & format::ChunkHeader::kCompressedIntegers) == 0)
    findings.add({"integer-encoding"}, {piece.place}, "the header's flags are {}",
                 piece.header.flags);
  check_clock(piece, findings);
  const std::shared_ptr<read::Chunk> chunk = piece.as_chunk(
      whole ? piece.header.size : piece.size, std::make_shared<read::ProblemLog>(), limits_);
  check_metadata(*chunk, whole, findings);
  return whole && chunk->shared_plans() ? chunk : nullptr;
}

void LayoutChecks::check_clock(const read::Piece& piece, Findings& findings) {
  const format::ChunkHeader& header = piece.header;
  if (!piece.header.never_flushed() && !starts_.insert(header.start_nanos).second)
    findings.add({"chunk-start-reused"}, {piece.place}, "an earlier chunk has the same start");
  if (header.ticks_per_second <= 0) {
    findings.add({"tick-frequency"}, {piece.place}, "the header gives {} ticks a second",
                 header.ticks_per_second);
    return;
  }
  const format::ChunkHeader& first = first_ ? *first_ : first_.emplace(header);
  const format::TickClock clock(first.start_nanos, first.start_ticks, first.ticks_per_second);
  const auto at_start =
      static_cast<double>(format::wrapping_sub(clock.time(header.start_ticks), header.start_nanos));
  const double stretch =
      static_cast<double>(header.ticks_per_second) / static_cast<double>(first.ticks_per_second) -
      1;
  const double at_end = at_start + stretch * static_cast<double>(header.duration_nanos);
  const double seconds = std::max(std::abs(at_start), std::abs(at_end)) / base::kNanosPerSecond;
  if (seconds > 1)
    findings.add({"clock-changed"}, {piece.place},
                 "by the first chunk's clock, this one's times are {:.1f} s off", seconds);
}

void LayoutChecks::check_metadata(read::Chunk& chunk, bool whole, Findings& findings) {
  const std::optional<format::Record> record = chunk.find_metadata();
  const std::uint64_t offset =
      record ? static_cast<std::uint64_t>(record->begin - chunk.begin()) : 0;
  if (whole && (!record || offset != chunk.header().metadata_offset)) {
    findings.add({"metadata-offset"}, {chunk.place()}, "the header says {}, and {}",
                 chunk.header().metadata_offset,
                 record ? fmt::format("the metadata is at {}", offset) : "no metadata was found");
  }
  if (!record) return;
  const Findings::Where where{chunk.place(), offset};
  const auto plans = cache_.plans_for(*record, limits_);
  if (!plans) {
    findings.add(
        {plans.error().code == ErrorCode::limit ? RuleId("limit") : RuleId("metadata-malformed")},
        where, "the metadata {}", plans.error().message);
    return;
  }
  const std::uint64_t id = read::metadata_id_of(*record);
  if (*plans != plans_) check_types(**plans, where, findings);
  plans_ = *plans;
  chunk.set_plans(plans_);
  if (!kept_ || id != metadata_id_) kept_ = plans_;
  metadata_id_ = id;
  if (kept_ != plans_) check_reuse(*kept_, chunk, id, where, findings);
}

void LayoutChecks::check_types(const read::Plans& plans, const Findings::Where& where,
                               Findings& findings) const {
  if (!plans.has_region()) findings.add({"region-missing"}, where, "the metadata has no region");
  if (!plans.bad_attribute().empty())
    findings.add({"invalid-attribute"}, where, "in the metadata, a {}", plans.bad_attribute());
  model::mend_types(plans.types(), [&](model::TypeFlaw flaw, const std::string& type,
                                       const std::string& message) {
    findings.add({kFlawRules.at(static_cast<std::size_t>(flaw)), type}, where, "{}", message);
  });
  for (const model::Layout& type : plans.types().layouts()) {
    const model::Layout* wanted = schema_.find(type.name());
    if (wanted == nullptr) continue;
    // A schema may give an event several shapes, and one of them must fit.
    std::string cause;
    for (; wanted != nullptr; wanted = wanted->namesake) {
      cause = first_mismatch(type.declared, wanted->declared);
      if (cause.empty()) break;
    }
    if (!cause.empty())
      findings.add({"schema-mismatch", type.name()}, where, "{}.{}", type.name(), cause);
  }
}

}  // namespace jfr::detail::check
