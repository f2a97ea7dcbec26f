#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/internal_api.hpp"
#include "unwind/loaded_objects.hpp"
#include "unwind/lossy_cache.hpp"

namespace jfr::detail::unwind {

class ObjectSymbols;

/// Names the code addresses of this process. For one thread, and not for signal handlers.
class Symbols {
 public:
  struct Place {
    std::string library;  ///< Empty if the address is in no library.
    /// As readable_name() gives it. Without a symbol it is "0x1a2b0 (build id 3f9c...)", with the
    /// function's address in the file. In no library it is empty.
    std::string function;
    auto operator<=>(const Place&) const = default;
  };

  /// Debug files are looked for by build id, under `debug_folder`/.build-id.
  JFR_INTERNAL_API explicit Symbols(std::string debug_folder = "/usr/lib/debug");
  Symbols(const Symbols&) = delete;
  Symbols& operator=(const Symbols&) = delete;
  Symbols(Symbols&&) = delete;
  Symbols& operator=(Symbols&&) = delete;
  JFR_INTERNAL_API ~Symbols();

  /// Learns of libraries that have come or gone, and trims its cache. Call it before each stack.
  JFR_INTERNAL_API void refresh();
  /// For a return address, pass the address before it. The result is good until the next refresh().
  JFR_INTERNAL_API const Place& place_of(std::uintptr_t address);

 private:
  struct Entry {
    LoadedObject object;
    std::unique_ptr<ObjectSymbols> symbols;  ///< Null until an address in it is asked for.
  };

  struct NamedAddress {
    std::uintptr_t address = 0;
    const Place* place = nullptr;
  };
  using AddressCache = LossyCache<NamedAddress, 14>;

  const Place& look_up(std::uintptr_t address);
  const Place& keep(Place place) { return *places_.insert(std::move(place)).first; }

  std::string debug_folder_;
  LoaderCounts counts_;
  std::vector<Entry> entries_;
  std::set<Place> places_;
  /// Its size is fixed, because new addresses never stop coming.
  std::unique_ptr<AddressCache> by_address_ = std::make_unique<AddressCache>();
  /// Most samples have a new address in a known function, whose name is slow to read and demangle.
  std::unordered_map<std::uintptr_t, const Place*> by_symbol_start_;
};

}  // namespace jfr::detail::unwind
