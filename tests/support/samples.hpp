#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "support/checks.hpp"

namespace test {

/// Writes samples, one each nanosecond, with a clock of two ticks to the nanosecond.
struct Samples {
  explicit Samples(std::size_t max_chunk_size = std::size_t{12} << 20)
      : writer({.clock = {kNewYear, 0, 2'000'000'000}, .max_chunk_size = max_chunk_size}) {}

  /// `stack` is like "demo.App.main:10;demo.App.work", outermost first, and starts with "...;" if
  /// it is truncated. Each method takes an int.
  void add(const std::string& type, const std::string& stack, jfr::Fields fields = {}) {
    std::vector<std::string> names;
    std::istringstream parts(stack);
    for (std::string name; std::getline(parts, name, ';');) names.insert(names.begin(), name);
    const bool truncated = std::erase(names, "...") > 0;
    std::vector<jfr::FrameInfo> frames;
    for (const std::string& name : names) {
      const std::size_t colon = std::min(name.find(':'), name.size());
      const std::size_t start = name.rfind('.') + 1;
      frames.push_back({std::string_view(name).substr(0, start == 0 ? 0 : start - 1),
                        std::string_view(name).substr(start, colon - start), "(I)V",
                        colon == name.size() ? -1 : std::stoi(name.substr(colon + 1))});
    }
    fields.emplace_back("startTime", 2 * count++);
    if (!frames.empty())
      fields.emplace_back("stackTrace", must(writer->stack_trace(frames, truncated)));
    fields.emplace_back(type == "jdk.ExecutionSample" ? "sampledThread" : "eventThread",
                        must(writer->thread({.java_name = thread})));
    must(writer->write(type, fields));
  }

  MemoryWriter writer;
  std::string thread = "main";
  std::int64_t count = 0;
};

}  // namespace test
