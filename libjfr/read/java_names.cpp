#include "read/java_names.hpp"

#include <algorithm>
#include <utility>

#include "model/names.hpp"

namespace jfr::detail::read {
namespace {

// Removes the first type from `descriptors`.
std::string take_type(std::string_view& descriptors, std::string_view length) {
  constexpr std::string_view kLetters = "ZBCSIJFD";  // in the order of primitive_names()
  std::string brackets;
  for (; descriptors.starts_with('['); descriptors.remove_prefix(1)) {
    brackets += "[" + std::string(std::exchange(length, "")) + "]";
  }
  std::string name = "<unknown-descriptor-type>";
  std::size_t used = std::min<std::size_t>(1, descriptors.size());
  if (descriptors.starts_with('L')) {
    name = descriptors.substr(1, descriptors.find(';') - 1);
    used = std::min(name.size() + 2, descriptors.size());
    std::ranges::replace(name, '/', '.');
  } else if (const std::size_t letter = kLetters.find(descriptors.substr(0, 1));
             used > 0 && letter != std::string_view::npos) {
    name = model::primitive_names()[letter];
  }
  descriptors.remove_prefix(used);
  return name + brackets;
}

}  // namespace

std::string source_type_name(std::string_view name, std::string_view length) {
  return name.starts_with('[') ? take_type(name, length) : std::string(name);
}

std::string parameter_list(std::string_view descriptor) {
  if (descriptor.starts_with('(')) descriptor.remove_prefix(1);
  descriptor = descriptor.substr(0, descriptor.rfind(')'));
  std::string list;
  for (std::string_view separator; !descriptor.empty(); separator = ", ") {
    list.append(separator).append(model::simple_name(take_type(descriptor, "")));
  }
  return list;
}

}  // namespace jfr::detail::read
