// The pages in Chromium. These tests write the recordings, and a script in Python uses the pages.
#include <fmt/format.h>

#include <string>

#include "support/checks.hpp"
#include "support/weighed_samples.hpp"

namespace test {
namespace {

constexpr const char* kTypesWithSecrets = R"({"types": [
  {"name": "jdk.JVMInformation", "kind": "event", "fields": [
    {"name": "jvmName", "type": "string"}, {"name": "jvmVersion", "type": "string"},
    {"name": "jvmArguments", "type": "string"}, {"name": "javaArguments", "type": "string"}]},
  {"name": "jdk.InitialEnvironmentVariable", "kind": "event", "fields": [
    {"name": "key", "type": "string"}, {"name": "value", "type": "string"}]},
  {"name": "jdk.InitialSystemProperty", "kind": "event", "fields": [
    {"name": "key", "type": "string"}, {"name": "value", "type": "string"}]}]})";

class Pages : public testing::Test {
 protected:
  void SetUp() override { JFR_NEEDS(scratch.run("type chromium").exit_code == 0, "chromium"); }

  void expect_to_pass(const std::string& script) const {
    const Outcome outcome =
        scratch.run("timeout 900 python3 -B " + shell_word(source_path("tests/interop/" + script)));
    EXPECT_EQ(outcome.exit_code, 0) << outcome.out << outcome.err;
  }

  static void add(Samples& samples, int count, const std::string& stack) {
    for (int i = 0; i < count; ++i) samples.add("jdk.ExecutionSample", stack);
  }
  static void allocate(Samples& samples, std::int64_t bytes, const std::string& stack) {
    samples.add("jdk.ObjectAllocationSample", stack, {{"weight", bytes}});
  }

  void write_app() const {
    Samples app;
    add(app, 50, "shop.App.main:1;shop.App.parse:2;java.util.HashMap.get:3");
    add(app, 10, "shop.App.main:1;shop.App.parse:4");
    app.thread = "worker & co";
    add(app, 30, "shop.App.main:5;shop.App.store:6;java.util.TreeMap.put:7");
    add(app, 10, "shop.App.main:5;shop.App.store:8;java.io.File.sync:9");
    const std::string bytes = app.writer.finish();
    scratch.write("app.jfr", bytes);
    constexpr std::size_t kChunkState = 64;  // 0 once the chunk is finished
    scratch.write("unfinished.jfr", std::string(bytes).replace(kChunkState, 1, "\x01"));
    scratch.write("private/cut.jfr", bytes + bytes.substr(0, 100));
  }

  void write_deep() const {
    Weighed deep;
    std::string calls = "Deep.call1";
    for (int depth = 2; depth <= 100; ++depth) calls += fmt::format(";Deep.call{}", depth);
    const auto weigh = [&](std::int64_t samples, const std::string& stack) {
      deep.add("profiler.WallClockSample", stack, {{"samples", samples}});
    };
    weigh(4998, calls);
    weigh(2, calls + ";Deep.needle");
    weigh(4999, "Narrow.main");
    weigh(1, "Narrow.main;Narrow.needle");
    scratch.write("deep.jfr", deep.writer.finish());
  }

  void write_comparison() const {
    Weighed before;
    for (const char* method : {"A.fourfold", "A.gone", "A.halved", "A.same"})
      allocate(before, 1024, method);
    scratch.write("runs/old/alloc.jfr", before.writer.finish());
    Weighed after;
    allocate(after, 4096, "A.fourfold");
    allocate(after, 512, "A.halved");
    allocate(after, 1024, "A.same");
    after.thread = "other";
    allocate(after, 32 * 1024 - 5632, "A.new");
    scratch.write("runs/new/alloc.jfr", after.writer.finish());
  }

  // Its names alone take more than 10 MB.
  void write_long_names() const {
    Samples samples;
    add(samples, 2800, "A.main;A.hot");
    for (int i = 0; i < 1200; ++i)
      add(samples, 1, fmt::format("A.main;A.{}{}", std::string(9000, 'x'), i));
    scratch.write("long.jfr", samples.writer.finish());
  }

  // check_report_page.py says what is in it.
  void write_shop() const {
    Weighed shop;
    must(shop.writer->declare(must(jfr::parse_schema(kTypesWithSecrets))));
    must(shop.writer->write("jdk.JVMInformation", {{"startTime", 0},
                                                   {"jvmName", "<img src=x> VM"},
                                                   {"jvmVersion", "<img src=x> VM (25)"},
                                                   {"jvmArguments", "-Dpassword=hunter2"},
                                                   {"javaArguments", "Shop --token hunter2"}}));
    for (const char* type : {"jdk.InitialEnvironmentVariable", "jdk.InitialSystemProperty"})
      must(shop.writer->write(type, {{"startTime", 0}, {"key", "TOKEN"}, {"value", "hunter2"}}));
    for (std::int64_t millis = 50; millis < 20'000; millis += 100) {
      shop.at_milli(millis);
      add(shop, 1,
          millis < 10'000 ? "shop.App.main;shop.Early.work" : "shop.App.main;shop.Late.work");
    }
    for (int i = 0; i < 4; ++i) {
      shop.at_milli(5000 + i);
      allocate(shop, 1 << 20, "shop.App.main;shop.Early.load");
    }
    shop.thread = "</script><img src=x onerror=alert(1)>";
    shop.at_milli(12'000);
    shop.add("jdk.JavaMonitorEnter", "shop.Cache.get",
             {{"duration", 3000 * kMilli}, {"monitorClass", "shop.Cache"}});
    shop.thread = "pool-1";
    shop.at_milli(0);
    shop.add("jdk.ThreadPark",
             "java.util.concurrent.ThreadPoolExecutor.getTask;jdk.internal.misc.Unsafe.park",
             {{"duration", 20'000 * kMilli}});
    const std::string bytes = shop.writer.finish();
    scratch.write("private/shop.jfr", bytes);
    scratch.write("private/cut.jfr", bytes + bytes.substr(0, 100));
  }

  Scratch scratch;
};

TEST_F(Pages, TheFlameGraphServesMouseKeyboardAndLinks) {
  ASSERT_EQ(scratch.run("mkdir -p private runs/old runs/new").exit_code, 0);
  write_app();
  write_deep();
  write_comparison();
  write_long_names();
  expect_to_pass("check_flame_page.py");
}

TEST_F(Pages, TheReportFollowsARangeAndKeepsNoSecrets) {
  ASSERT_EQ(scratch.run("mkdir private").exit_code, 0);
  write_shop();
  write_long_names();
  expect_to_pass("check_report_page.py");
}

}  // namespace
}  // namespace test
