// Which events a profile takes, how it weighs them, and what it says about that.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <jfr/profile.hpp>
#include <jfr/recorder.hpp>
#include <jfr/schema.hpp>

#include "profile/generated_names.hpp"
#include "support/checks.hpp"
#include "support/weighed_samples.hpp"

namespace test {
namespace {

using jfr::ProfileKind;
using testing::EndsWith;
using testing::StartsWith;

// The collapsed stacks and then the totals, or the error; and then the notices.
std::string summed(const std::string& bytes, const jfr::ProfileOptions& options = {},
                   unsigned threads = 0) {
  jfr::Recording recording = open_bytes(bytes, {.threads = threads});
  std::string text;
  const auto totals = jfr::print_collapsed(recording, options, into(text));
  text += totals ? jfr::describe_profile(*totals) : totals.error().message;
  for (const std::string& notice : recording.notices()) text += "\n" + notice;
  return text;
}

std::string table(const std::string& bytes, const jfr::ProfileOptions& profile,
                  const jfr::TopOptions& options = {}) {
  jfr::Recording recording = open_bytes(bytes);
  std::string text;
  must(jfr::print_top(recording, profile, options, into(text)));
  return text;
}

std::string every_kind() {
  Weighed samples;
  samples.add("jdk.ExecutionSample", "A.run");
  samples.add("jdk.JavaExceptionThrow", "A.fail");
  samples.add("jdk.JavaErrorThrow", "A.fail");
  samples.add("jdk.SocketRead", "A.read", {{"duration", 20}, {"host", "db"}, {"bytesRead", 500}});
  samples.add("jdk.FileWrite", "A.write", {{"duration", 6}, {"path", "/log"}});
  samples.add("jdk.OldObjectSample", "A.keep", {{"objectSize", 64}});
  samples.add("profiler.Malloc", "A.native", {{"size", 48}});
  samples.add("shop.Request", "A.serve",
              {{"duration", 100}, {"path", "/a"}, {"price", 2.6}, {"items", 3}});
  samples.add("shop.Request", "A.serve",
              {{"duration", 60}, {"path", "/b"}, {"price", 1.0}, {"items", 4}});
  samples.add("shop.Click", "A.click");
  must(samples.writer->write("libjfr.EventsLost", {{"startTime", 0}}));
  return samples.writer.finish();
}

TEST(Weights, EachKindOfEventWithAStackHasANaturalOne) {
  const std::string bytes = every_kind();
  const std::vector<std::pair<jfr::ProfileOptions, std::string>> expected = {
      {{}, "A.run 1\ncpu profile"},
      {{ProfileKind::exception}, "A.fail 1\nexception profile: 1 sample of jdk.JavaExceptionThrow"},
      {{ProfileKind::io}, "A.read 10\nA.write 3\nio profile: 0.000013 ms in 2 samples"},
      {{ProfileKind::leak}, "A.keep 64\nleak profile: 64 bytes"},
      {{ProfileKind::malloc}, "A.native 48\nmalloc profile: 48 bytes"},
      {{.filter = {{"SocketRead"}}}, "A.read 10\nio profile"},
      {{.filter = {{"Request"}}}, "A.serve 80\nshop.Request profile: 0.000080 ms"},
      {{.filter = {{"Click"}}}, "A.click 1\nshop.Click profile: 1 sample"},
      {{.filter = {{"Request", "FileWrite"}}}, "A.serve 80\nA.write 3\nevent profile"},
      {{.filter = {{"shop.*"}}}, "A.click 1\nA.serve 2\nevent profile: 3 samples"},
      {{.weight = "bytesRead"}, "A.read 500\nio profile: 500 bytes in 1 sample"},
      {{.filter = {{"Request"}}, .weight = "items"},
       "A.serve 7\nshop.Request profile: 7 in 2 samples"},
      {{.filter = {{"Request"}}, .leaf = "path"}, "A.serve;/a 50\nA.serve;/b 30\n"}};
  for (const auto& [options, start] : expected)
    EXPECT_THAT(summed(bytes, options), StartsWith(start));
  EXPECT_THAT(summed(bytes, {.filter = {{"Request"}}, .weight = "price"}),
              testing::AllOf(StartsWith("A.serve 4\n"), HasSubstr("price is rounded")));
  EXPECT_THAT(table(bytes, {}, {.field = "host"}),
              EndsWith("76.9%  db\n0.000003 ms   23.1%  [none]\n"));
  EXPECT_THAT(summed(bytes, {.filter = {{"EventsLost"}}}),
              EndsWith("\nlibjfr.EventsLost has no stack, so it makes no profile"));
  EXPECT_THAT(summed(bytes, {.filter = {{"Reqest"}}}), EndsWith("did you mean Request?"));
}

TEST(Weights, AreGivenAsData) {
  const std::string bytes = every_kind();
  jfr::Recording recording = open_bytes(bytes);
  const jfr::Profile profile = must(jfr::read_profile(
      recording, {.filter = {.events = {"Request"}, .from = "3ns"}, .leaf = "path"}));
  std::string text;
  for (const jfr::Profile::Sample& sample : profile.samples) {
    for (const std::uint32_t frame : profile.stacks[sample.stack])
      text += profile.frames[frame].name + profile.frames[frame].parameters + " ";
    text +=
        fmt::format("{} {} {}\n", profile.threads[sample.thread], sample.samples, sample.weight);
  }
  EXPECT_EQ(text, "A.serve(int) /a main 1 50\nA.serve(int) /b main 1 30\n");
  EXPECT_EQ(profile.totals.kind, ProfileKind::other);
  EXPECT_EQ(profile.totals.unit, jfr::ProfileUnit::nanoseconds);
  EXPECT_EQ(profile.span.start.time_since_epoch().count(), kNewYear + 3);
}

TEST(Window, CountsThePartOfAWaitThatIsInsideAndNeverSwitchesTheKind) {
  Weighed samples;
  samples.add("jdk.ExecutionSample", "A.run");
  samples.at_milli(0);
  samples.add("jdk.JavaMonitorEnter", "A.stall", {{"duration", 1000 * kMilli}});
  const std::string bytes = samples.writer.finish();
  const auto between = [&](const char* from, const char* to) {
    return summed(bytes, {ProfileKind::lock, {.from = from, .to = to}});
  };
  EXPECT_THAT(between("200ms", "500ms"), StartsWith("A.stall 300000000\n"));
  EXPECT_THAT(between("", "1ms"), StartsWith("A.stall 1000000\n"));
  EXPECT_THAT(between("999ms", "2s"), StartsWith("A.stall 1000000\n"));
  EXPECT_THAT(between("1s", ""), HasSubstr("no lock samples pass the filters"));
  for (const jfr::Filter& filter :
       {jfr::Filter{.from = "200ms"}, {.where = {"duration>1ms"}}, {.frames = {"stall"}}})
    EXPECT_THAT(summed(bytes, {.filter = filter}),
                testing::ContainsRegex(
                    "no cpu samples pass the filters.*JavaMonitorEnter .lock.*\nno sample "));
}

TEST(Window, SpreadsABatchOfWallSamplesByTheIntervalIfItHasNoSpan) {
  Weighed samples;
  for (const auto& [name, value] : {std::pair("event", "wall"), {"interval", "10000000"}})
    must(samples.writer->write("jdk.ActiveSetting",
                               {{"startTime", 0}, {"name", name}, {"value", value}}));
  samples.add("profiler.WallClockSample", "A.sleep", {{"samples", 100}});
  EXPECT_THAT(summed(samples.writer.finish(), {.filter = {.from = "250ms", .to = "500ms"}}),
              StartsWith("A.sleep 25\n"));
}

TEST(Allocations, AFirstSampleThatHasItsThreadsPastIsLeftOut) {
  constexpr std::int64_t kMegabyte = 1 << 20;
  Weighed samples;
  const auto add = [&](std::int64_t id, const char* method, std::int64_t megabytes,
                       bool is_virtual = false) {
    const jfr::FrameInfo frame{"A", method};
    must(samples.writer->write(
        "jdk.ObjectAllocationSample",
        {{"startTime", samples.count++ * kMilli},
         {"eventThread", must(samples.writer->thread({.java_id = id, .is_virtual = is_virtual}))},
         {"stackTrace", must(samples.writer->stack_trace({&frame, 1}))},
         {"weight", megabytes * kMegabyte}}));
  };
  must(samples.writer->write(
      "jdk.ThreadStart",
      {{"startTime", 0}, {"thread", must(samples.writer->thread({.java_id = 3}))}}));
  add(1, "tiny", 4000);
  add(2, "big", 20);
  must(samples.writer->rotate());
  add(1, "tiny", 1);
  add(2, "big", 10);
  add(3, "young", 30);
  add(4, "virtual", 70, true);
  const std::string bytes = samples.writer.finish();
  for (const unsigned threads : {1U, 4U}) {
    EXPECT_THAT(summed(bytes + bytes, {}, threads),
                testing::AllOf(StartsWith(fmt::format(
                                   "A.big {}\nA.tiny {}\nA.virtual {}\nA.young {}\n",
                                   60 * kMegabyte, 2 * kMegabyte, 140 * kMegabyte, 60 * kMegabyte)),
                               HasSubstr("left out: 7.8 GB in the first sample of 2 threads")));
  }
  EXPECT_THAT(summed(bytes, {.filter = {.frames = {"tiny"}}}),
              StartsWith(fmt::format("A.tiny {}\n", kMegabyte)));
  EXPECT_THAT(summed(bytes, {.filter = {.from = "2ms"}}), Not(HasSubstr("left out")));
}

TEST(Locks, TellContentionFromIdleThreads) {
  Weighed samples;
  const std::string pool =
      "j.ThreadPoolExecutor.runWorker;j.ThreadPoolExecutor.getTask;j.LinkedBlockingQueue.take;";
  samples.add("jdk.ThreadPark", pool + "j.Unsafe.park", {{"duration", 900 * kMilli}});
  samples.add("jdk.ThreadPark", "j.ForkJoinPool.runWorker;j.LockSupport.park;j.Unsafe.park",
              {{"duration", 100 * kMilli}});
  samples.add("jdk.ThreadPark", pool + "j.ReentrantLock.lockInterruptibly;j.Unsafe.park",
              {{"duration", 10 * kMilli}});
  samples.add("jdk.JavaMonitorEnter", "j.MyQueue.take",
              {{"duration", 30 * kMilli}, {"monitorClass", "shop.Cache"}});
  const std::string bytes = samples.writer.finish();
  EXPECT_THAT(table(bytes, {}, {.rows = 2}),
              testing::AllOf(HasSubstr("40.0 ms of it is contention, and 1.00 s is idle threads"),
                             HasSubstr("30.0 ms   75.0%  j.MyQueue.take(int)\n"),
                             HasSubstr("10.0 ms   25.0%  j.Unsafe.park(int)\n")));
  EXPECT_THAT(table(bytes, {.filter = {{"ThreadPark"}}}),
              HasSubstr("1.01 s  100.0%  j.Unsafe.park(int)\n"));
  EXPECT_EQ(nlohmann::json::parse(table(bytes, {}, {.json = true}))["rows"][0]["self"],
            1'010'000'000);

  jfr::Recording recording = open_bytes(bytes);
  std::string page;
  must(jfr::print_flame_graph(recording, nullptr, {}, into(page)));
  EXPECT_THAT(page, testing::AllOf(HasSubstr("\"[idle]\""), HasSubstr("\"shop.Cache\"")));
}

TEST(Coverage, IsMentionedIfSamplesMissMuchOfTheProcesssCpuTime) {
  const auto recorded = [](std::int64_t sampled_millis, std::int64_t used_millis) {
    Samples samples;
    if (jfr::builtin_schema().end() ==
        std::ranges::find(jfr::builtin_schema(), "libjfr.ProcessCpuTime", &jfr::Type::name)) {
      must(samples.writer->declare(
          must(jfr::parse_schema(R"({"types": [{"name": "libjfr.ProcessCpuTime",
          "kind": "event", "fields": [{"name": "cpuTime", "type": "long", "unit": "nanoseconds"}]}]})"))));
    }
    samples.add("jdk.CPUTimeSample", "A.run", {{"samplingPeriod", sampled_millis * kMilli}});
    for (int half = 0; half < 2; ++half)
      must(samples.writer->write("libjfr.ProcessCpuTime",
                                 {{"startTime", 0}, {"cpuTime", used_millis * 500'000}}));
    return samples.writer.finish();
  };
  EXPECT_THAT(summed(recorded(1200, 2000)),
              EndsWith("; the samples cover only 60% of the process's 2.00 s of CPU time"));
  EXPECT_THAT(summed(recorded(1799, 2000)), HasSubstr("cover only 89%"));
  EXPECT_THAT(summed(recorded(1800, 2000)), EndsWith("0 lost"));
  EXPECT_THAT(summed(recorded(100, 200)), EndsWith("0 lost"));
  EXPECT_THAT(summed(recorded(1200, 2000), {.filter = {.threads = {"main"}}}), EndsWith("0 lost"));
}

TEST(NoSamples, AreExplainedByTheSettings) {
  const auto recorded = [](const std::string& options) {
    std::string bytes;
    const auto keep = [&](std::span<const std::uint8_t> chunk) {
      bytes.append(chunk.begin(), chunk.end());
      return jfr::Status();
    };
    must(must(jfr::Recorder::open(options, keep)).stop());
    return bytes;
  };
  EXPECT_THAT(summed(recorded("")),
              testing::ContainsRegex(
                  "\nthe settings turn off jdk.CPUTimeSample.*recorded with .*cpu=10ms$"));
  EXPECT_THAT(summed(recorded("jdk.StackTraceRequest#enabled=true"), {ProfileKind::request}),
              HasSubstr("\nthe settings enable jdk.StackTraceRequest, but no such event came"));
  EXPECT_THAT(summed(case_bytes("ok-requests"), {ProfileKind::exception}),
              EndsWith("jdk.JavaExceptionThrow#enabled=true"));
  EXPECT_THAT(summed(case_bytes("ok-requests"), {ProfileKind::wall}), HasSubstr("no wall samples"));
  EXPECT_THAT(summed(case_bytes("ok-requests"), {ProfileKind::alloc}), HasSubstr("alloc=512k"));
  EXPECT_THAT(summed(case_bytes("ok-requests"), {ProfileKind::lock}), HasSubstr("lock=10ms"));
}

TEST(GeneratedNames, LeaveOtherNamesAlone) {
  using jfr::detail::profile::without_run_numbers;
  for (const char* name : {"libc.so.6", "App$1", "scala.App$$anon$1", "shop.Proxy2",
                           "shop.V2$Accessor3", "a.Standby$$Face", ""})
    EXPECT_EQ(without_run_numbers(name), name);
  EXPECT_EQ(without_run_numbers("shop.Cart$HibernateProxy$x7Gh2"), "shop.Cart$HibernateProxy");
  EXPECT_EQ(without_run_numbers("com.sun.proxy.$Proxy17"), "com.sun.proxy.$Proxy");
}

TEST(Top, ShortensNamesToFit) {
  Samples samples;
  samples.add("jdk.ExecutionSample", "org.example.shop.Checkout.total");
  const std::string bytes = samples.writer.finish();
  const auto name_in = [&](std::size_t room) {
    const std::string text = table(bytes, {}, {.width = 30 + room});
    return text.substr(text.rfind("%  ") + 3);
  };
  EXPECT_EQ(name_in(36), "org.example.shop.Checkout.total(int)\n");
  EXPECT_EQ(name_in(35), "o.e.s.Checkout.total(int)\n");
  EXPECT_EQ(name_in(20), "...eckout.total(int)\n");
}

}  // namespace
}  // namespace test
