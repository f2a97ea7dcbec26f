#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>

struct Dwfl;

namespace jfr::detail::unwind {

/// What the files of this process say about its code addresses. For one thread.
class Symbols {
 public:
  struct Place {
    std::string library;   ///< Empty if the address is in no file.
    std::string function;  ///< Demangled and without parameters; empty if it has no symbol.
  };

  /// Forgets what it knew if a library has come or gone. Call it before each stack.
  void refresh();
  /// Good until the next refresh().
  const Place& place_of(std::uintptr_t address);

  static constexpr int kHasOwnFrame = -1;
  /// For code that runs without a frame record at `address`: which word from the top of the stack
  /// is its return address, with 0 for the link register. Otherwise, or if unknown, kHasOwnFrame.
  int return_slot(std::uintptr_t address);

 private:
  struct End {
    void operator()(Dwfl* session) const;
  };

  std::unique_ptr<Dwfl, End> session_;
  std::uint64_t loader_changes_ = 0;
  std::unordered_map<std::uintptr_t, Place> places_;
  std::unordered_map<std::uintptr_t, int> return_slots_;
};

}  // namespace jfr::detail::unwind
