#include "arrow/survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "base/ordering.hpp"
#include "base/suggestions.hpp"
#include "scan/projection.hpp"

namespace jfr::detail::arrow {
namespace {

// A text that is equal for two declarations if they give the same columns. It stops at a size that
// no real type comes near, which keeps the survey linear in the size of the metadata.
std::string outline_of(const model::Layout& event) {
  constexpr std::size_t kMaxSize = std::size_t{64} << 10;
  std::string outline;
  std::vector<const model::Layout*> reached = {&event};
  std::set<const model::Layout*> known = {&event};
  for (std::size_t next = 0; next < reached.size() && outline.size() < kMaxSize; ++next) {
    outline += read::is_wrapper(*reached[next]) ? "{simple" : "{";
    for (const model::Slot& slot : reached[next]->slots) {
      if (slot.type == nullptr || outline.size() >= kMaxSize) continue;
      const int flags = (slot.array ? 1 : 0) | (slot.pooled ? 2 : 0) | (slot.is_unsigned ? 4 : 0);
      outline.append(slot.name).append(1, ' ').append(slot.type->name());
      outline += {' ', static_cast<char>(flags), static_cast<char>(slot.unit)};
      if (known.insert(slot.type).second) reached.push_back(slot.type);
    }
  }
  return outline;
}

// Collects the survey from the slices, which come one at a time.
class Surveyor {
 public:
  void add(const scan::Slice& slice, std::span<const scan::TypeTally> tallies) {
    const read::Chunk& chunk = *slice.chunk;
    if (slice.is_first()) add_chunk(chunk);
    for (const scan::TypeTally& tally : tallies) {
      const auto [type, position] = places_[tally.type->index];
      type->surveyed.events += tally.events;
      Declaration& declaration = type->surveyed.declarations[position];
      if (!std::exchange(declaration.has_events, true)) declaration.first_file = chunk.place().file;
    }
  }

  Survey finish(std::string name) {
    Survey survey{std::move(name), {}, std::move(chunks_)};
    for (auto& [type_name, type] : types_) {
      type.surveyed.name = type_name;
      base::move_to_front(type.surveyed.declarations, &Declaration::has_events);
      survey.types.push_back(std::move(type.surveyed));
    }
    return survey;
  }

 private:
  struct KnownType {
    SurveyedType surveyed;
    // By the hash of a declaration's outline. Streams check each chunk again, so a collision
    // cannot give a wrong value.
    std::unordered_map<std::size_t, std::size_t> positions;
  };

  void add_chunk(const read::Chunk& chunk) {
    const read::ChunkPlace& place = chunk.place();
    chunks_.push_back({place.file, place.number, place.offset, chunk.offset_of(chunk.end()),
                       static_cast<std::uint64_t>(chunk.first_new_record() - chunk.first_record()),
                       place.offset, chunk.header().encode()});
    if (plans_ == chunk.shared_plans()) return;
    plans_ = chunk.shared_plans();
    places_.assign(plans_->types().layouts().size(), {});
    for (const model::Layout& layout : plans_->types().layouts()) {
      if (!layout.is_event()) continue;
      KnownType& type = types_[layout.name()];
      std::vector<Declaration>& declarations = type.surveyed.declarations;
      const auto [known, added] = type.positions.try_emplace(
          std::hash<std::string>()(outline_of(layout)), declarations.size());
      if (added) declarations.push_back({plans_, &layout, place.file});
      places_[layout.index] = {&type, known->second};
    }
  }

  std::map<std::string, KnownType> types_;
  std::vector<ChunkRun> chunks_;
  std::shared_ptr<const read::Plans> plans_;
  std::vector<std::pair<KnownType*, std::size_t>> places_;  // by Layout::index in plans_
};

class Counter final : public scan::BatchConsumer {
 public:
  explicit Counter(Surveyor& surveyor) : surveyor_(surveyor) {}
  void start(const read::Chunk& /*chunk*/) override {}
  std::optional<scan::FieldPaths> paths_of(const model::Layout& /*type*/) override {
    return std::nullopt;
  }
  void consume(const scan::Batch& /*batch*/) override {}
  void commit(const scan::Slice& slice, std::span<const scan::TypeTally> types,
              scan::LostEvents& /*lost*/) override {
    surveyor_.add(slice, types);
  }

 private:
  Surveyor& surveyor_;
};

}  // namespace

Survey Survey::of(read::RecordingState& recording) {
  Surveyor surveyor;
  scan::project(recording.chunks(), recording.threads(),
                [&] { return std::make_unique<Counter>(surveyor); });
  return surveyor.finish(recording.name());
}

Result<const SurveyedType*> Survey::find(std::string_view name) const {
  const std::string wanted = base::lower_case(base::trimmed(name));
  std::vector<const SurveyedType*> fitting;
  std::vector<std::string> known;
  for (const SurveyedType& type : types) {
    if (type.name == name) return &type;
    const std::string_view simple = model::simple_name(type.name);
    if (base::lower_case(type.name) == wanted || base::lower_case(simple) == wanted)
      fitting.push_back(&type);
    known.emplace_back(wanted.find('.') == std::string::npos ? simple : type.name);
  }
  if (fitting.empty()) {
    return Error{ErrorCode::invalid_argument,
                 fmt::format("{}: there is no event type \"{}\"{}", recording_name, name,
                             base::did_you_mean(name, known))};
  }
  base::move_to_front(fitting, [](const SurveyedType* type) { return type->events > 0; });
  if (fitting.size() == 1 || fitting[1]->events == 0) return fitting[0];
  return Error{ErrorCode::invalid_argument,
               fmt::format("{}: \"{}\" could be {} or {}; give its full name", recording_name, name,
                           fitting[0]->name, fitting[1]->name)};
}

}  // namespace jfr::detail::arrow
