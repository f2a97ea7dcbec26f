#include "jvm/stub_names.hpp"

#include <algorithm>

namespace jfr::detail::jvm {
namespace {

// A blob that holds many stubs is reported as well as they are, so a search passes over those.
constexpr int kMostStubsInABlob = 512;

// An adapter's name ends in a code for its arguments, as in "I2C/C2I adapters(0xbb)".
std::string_view without_details(std::string_view name) { return name.substr(0, name.find("(0x")); }

}  // namespace

void StubNames::add(std::string_view name, std::uintptr_t begin, std::uintptr_t end) {
  const std::lock_guard lock(mutex_);
  const std::string& kept = *names_.emplace(without_details(name)).first;
  // A blob may start where its first stub does, and is then the less exact of the two.
  const auto [place, added] = stubs_.try_emplace(begin, Stub{end, &kept});
  if (!added && end <= place->second.end) place->second = {end, &kept};
}

const char* StubNames::name_at(std::uintptr_t pc) const {
  const std::lock_guard lock(mutex_);
  auto place = stubs_.upper_bound(pc);
  for (int passed = 0; place != stubs_.begin() && passed < kMostStubsInABlob; ++passed) {
    if (pc < (--place)->second.end) return place->second.name->c_str();
  }
  return nullptr;
}

hotspot::ContinuationFacts::Stub StubNames::find(
    std::initializer_list<std::string_view> names) const {
  const std::lock_guard lock(mutex_);
  for (const auto& [begin, stub] : stubs_) {
    if (std::ranges::find(names, *stub.name) != names.end()) return {begin, stub.end};
  }
  return {};
}

}  // namespace jfr::detail::jvm
