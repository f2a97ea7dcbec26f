#include "read/all_types.hpp"

#include <algorithm>
#include <string_view>
#include <unordered_map>

namespace jfr::detail::read {

AllTypes::AllTypes(RecordingState& recording) {
  std::unordered_multimap<std::string_view, const Type*> earlier;
  std::shared_ptr<const Plans> plans;
  ChunkStream chunks = recording.chunks();
  while (const ChunkPtr chunk = chunks.next()) {
    if (chunk->shared_plans() == plans) continue;
    plans = chunk->shared_plans();
    const std::size_t first = entries_.size();
    for (const model::Layout& type : plans->types().layouts()) {
      const auto [begin, end] = earlier.equal_range(type.name());
      if (std::none_of(begin, end,
                       [&](const auto& entry) { return *entry.second == type.declared; })) {
        entries_.push_back({&type, &plans->types()});
      }
    }
    if (entries_.size() > first) owners_.push_back(plans);
    for (const Entry& entry : std::span(entries_).subspan(first))
      earlier.emplace(entry.type->name(), &entry.type->declared);
  }
}

}  // namespace jfr::detail::read
