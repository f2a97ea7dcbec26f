// A small recording for the tests of views and gates, and a way to run commands on it.
#pragma once

#include <fmt/core.h>

#include <string>

#include "support/checks.hpp"

namespace test {

/// Has shop.json, and shop.jfr with requests that take 10, 20, 30 and 400 ms. The last has a cut
/// stack. The type shop.Refund has no events.
class ShopRecording : public testing::Test {
 protected:
  ShopRecording() {
    scratch.write("shop.json", R"({"types": [
      {"name": "shop.Request", "kind": "event", "fields": [
        {"name": "duration", "type": "long"}, {"name": "stackTrace", "type": "jdk.types.StackTrace"},
        {"name": "path", "type": "string"}, {"name": "size", "type": "long", "unit": "bytes"},
        {"name": "load", "type": "float", "unit": "percentage"}]},
      {"name": "shop.Refund", "kind": "event", "fields": [{"name": "duration", "type": "long"}]}]})");
    std::string events;
    for (const int millis : {10, 20, 30, 400}) {
      events +=
          event("shop.Request",
                fmt::format(R"("duration": {}000000, "path": "/{}", "size": {}, "load": 0.1,
          "stackTrace": {{"truncated": {}, "frames": [{{"class": "shop.Cart", "method": "add"}}]}})",
                            millis, millis < 30 ? "cart" : "pay", millis * 1024, millis > 30));
    }
    encode("shop.jfr", events);
  }

  static std::string event(const std::string& type, const std::string& values) {
    return fmt::format(R"({{"type": "{}", "values": {{"startTime": "2026-01-01T00:00:00Z", {}}}}})",
                       type, values);
  }
  void encode(const std::string& file, const std::string& events,
              const std::string& schema = "shop.json") const {
    scratch.write("events", events);
    run(0, "jfrdump encode events --schema " + schema + " -o " + file);
  }
  /// Expects that exit code, and gives standard output and then standard error.
  std::string run(int exit_code, const std::string& command) const {
    const Outcome outcome = scratch.run(command);
    EXPECT_EQ(outcome.exit_code, exit_code) << command << '\n' << outcome.out << outcome.err;
    return outcome.out + outcome.err;
  }

  Scratch scratch;
};

}  // namespace test
