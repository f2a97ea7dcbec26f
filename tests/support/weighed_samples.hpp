// Samples of the event types that have weights, such as allocations and waits.
#pragma once

#include <nlohmann/json.hpp>

#include <jfr/schema.hpp>

#include "support/samples.hpp"

namespace test {

// Each event type, and then the name, type and unit of each field besides its thread and stack.
inline constexpr const char* kWeighedTypes = R"([
  ["jdk.JavaMonitorEnter", "duration long", "monitorClass string"],
  ["jdk.ThreadPark", "duration long", "parkedClass string"],
  ["jdk.ObjectAllocationSample", "weight long bytes"],
  ["jdk.ThreadStart", "thread java.lang.Thread"],
  ["jdk.JavaExceptionThrow", "message string"],
  ["jdk.JavaErrorThrow", "message string"],
  ["jdk.SocketRead", "duration long", "host string", "bytesRead long bytes"],
  ["jdk.FileWrite", "duration long", "path string"],
  ["jdk.OldObjectSample", "objectSize long bytes"],
  ["profiler.Malloc", "size long bytes"],
  ["profiler.WallClockSample", "samples int"],
  ["shop.Request", "duration long", "path string", "price double", "items int"],
  ["shop.Click", "duration long"]])";

// Two ticks are a nanosecond.
inline constexpr std::int64_t kMilli = 2'000'000;

struct Weighed : Samples {
  Weighed() {
    nlohmann::json types;
    for (const nlohmann::json& type : nlohmann::json::parse(kWeighedTypes)) {
      nlohmann::json fields = nlohmann::json::array();
      for (std::size_t i = 1; i < type.size(); ++i) {
        std::istringstream words(type[i].get<std::string>());
        nlohmann::json& field = fields.emplace_back();
        for (const char* key : {"name", "type", "unit"}) {
          if (std::string word; words >> word) field[key] = word;
        }
      }
      fields.push_back({{"name", "stackTrace"}, {"type", "jdk.types.StackTrace"}});
      fields.push_back({{"name", "eventThread"}, {"type", "java.lang.Thread"}});
      types.push_back({{"name", type[0]}, {"kind", "event"}, {"fields", fields}});
    }
    must(writer->declare(must(jfr::parse_schema(nlohmann::json{{"types", types}}.dump()))));
  }

  void at_milli(std::int64_t millis) { count = millis * kMilli / 2; }
};

}  // namespace test
