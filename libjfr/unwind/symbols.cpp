#include "unwind/symbols.hpp"

#include <algorithm>
#include <utility>

#include "unwind/instructions.hpp"
#include "unwind/object_symbols.hpp"

namespace jfr::detail::unwind {
namespace {

// A place takes about 200 bytes, so these stay under a megabyte.
constexpr std::size_t kMaxCachedPlaces = 4096;

}  // namespace

Symbols::Symbols(std::string debug_folder) : debug_folder_(std::move(debug_folder)) {}
Symbols::~Symbols() = default;

void Symbols::refresh() {
  const LoaderCounts counts = loader_counts();
  if (counts != counts_ || places_.size() > kMaxCachedPlaces) {
    by_address_->clear();
    by_symbol_start_.clear();
    places_.clear();
  }
  if (counts == counts_) return;

  std::vector<Entry> entries;
  for (LoadedObject& object : loaded_objects()) {
    const auto known = std::ranges::find(entries_, object, &Entry::object);
    // With no build id, a library that was rebuilt and loaded again may look like the old one.
    const bool is_same =
        known != entries_.end() && (counts.unloads == counts_.unloads || !object.build_id.empty());
    entries.push_back({std::move(object), is_same ? std::move(known->symbols) : nullptr});
  }
  entries_ = std::move(entries);
  counts_ = counts;
}

const Symbols::Place& Symbols::look_up(std::uintptr_t address) {
  const auto entry = std::ranges::find_if(entries_, [&](const Entry& candidate) {
    return std::ranges::any_of(candidate.object.code, [&](const LoadedObject::Segment& code) {
      return address >= code.start && address < code.end;
    });
  });
  Memory memory;
  const bool leaves_handler = is_signal_return(memory, address + 1);
  if (entry == entries_.end())
    return keep(leaves_handler ? Place{"[kernel]", "[signal]"} : Place{});
  if (!entry->symbols)
    entry->symbols = std::make_unique<ObjectSymbols>(memory, entry->object, debug_folder_);
  const ObjectSymbols& symbols = *entry->symbols;
  if (leaves_handler) return keep({symbols.library(), "[signal]"});

  const std::optional<std::uintptr_t> start = symbols.symbol_start(address);
  const auto known = start ? by_symbol_start_.find(*start) : by_symbol_start_.end();
  if (known != by_symbol_start_.end()) return *known->second;
  const Place& place = keep({symbols.library(), symbols.function_at(memory, address)});
  if (start) by_symbol_start_.emplace(*start, &place);
  return place;
}

const Symbols::Place& Symbols::place_of(std::uintptr_t address) {
  const std::uint64_t key = by_address_->key_of(address);
  if (NamedAddress known; by_address_->find(key, known) && known.address == address)
    return *known.place;
  const Place& place = look_up(address);
  by_address_->store(key, {address, &place});
  return place;
}

}  // namespace jfr::detail::unwind
