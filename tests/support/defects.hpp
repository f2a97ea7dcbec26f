#pragma once

#include <string>
#include <vector>

namespace test {

/// A small recording that breaks the rule which `name` starts with, up to any space.
struct Defect {
  std::string name;
  std::string bytes;

  std::string rule() const { return name.substr(0, name.find(' ')); }
};

/// Those that testdata/cases lacks. Each has one event or more that can be saved.
std::vector<Defect> crafted_defects();

}  // namespace test
