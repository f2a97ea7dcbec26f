// The names of the JVM's generated stubs, as JVMTI's DynamicCodeGenerated events give them.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <string_view>

#include "jvm/hotspot/continuations.hpp"

namespace jfr::detail::jvm {

/// All members are thread-safe.
class StubNames {
 public:
  void add(std::string_view name, std::uintptr_t begin, std::uintptr_t end);

  /// The name of the smallest stub that holds the address, or null. It lasts as long as this
  /// object.
  const char* name_at(std::uintptr_t pc) const;
  /// The first stub that has one of the names; empty if there is none.
  hotspot::ContinuationFacts::Stub find(std::initializer_list<std::string_view> names) const;

 private:
  struct Stub {
    std::uintptr_t end = 0;
    const std::string* name = nullptr;
  };

  mutable std::mutex mutex_;
  std::set<std::string, std::less<>> names_;
  std::map<std::uintptr_t, Stub> stubs_;  // by their start
};

}  // namespace jfr::detail::jvm
