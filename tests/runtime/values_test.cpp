// Classes, the built-in types that users emit, refused values, and a clock of the user's.
#include <array>

#include "runtime/rig.hpp"

namespace test {
namespace {

TEST(Values, AClassMayBeWrittenInAnyForm) {
  const Rig rig;
  const jfr_type sample = must(rig.recorder.find_type("jdk.ObjectAllocationSample"));
  const auto entered = must(rig.recorder.declare<jfr::jdk::JavaMonitorEnter>());
  const jfr::Producer producer = must(rig.recorder.attach());
  for (const char* name : {"shop.Cart", "shop/Cart", "Lshop/Cart;", "[B", "[[Lshop/Cart;"})
    must(producer.emit(sample,
                       {jfr_thread_value(nullptr), jfr_null(), jfr_class(name), jfr_int(8)}));
  must(producer.emit(entered, {.monitor_class = jfr::carry(jfr::ClassInfo{"shop.Till"})}));
  std::vector<std::string> classes;
  for (const Json& event : rig.events("jdk.ObjectAllocationSample"))
    classes.push_back(event["objectClass"]);
  EXPECT_THAT(classes, ElementsAre("shop.Cart", "shop.Cart", "shop.Cart", "[B", "[[Lshop.Cart;"));
  EXPECT_EQ(rig.events("jdk.JavaMonitorEnter").at(0)["monitorClass"], "shop.Till");
}

// The flusher copies runs of events whose only constant is their own thread, and these break them.
TEST(Values, EachEventKeepsItsOwnThreadInARunOfEvents) {
  constexpr int kEvents = 6000;
  const Rig rig("maxchunksize=32k");
  const std::array<jfr_field, 5> fields = {{{"duration", "long", nullptr},
                                            {"eventThread", "java.lang.Thread", nullptr},
                                            {"stackTrace", "jdk.types.StackTrace", nullptr},
                                            {"number", "int", nullptr},
                                            {"ratio", "double", nullptr}}};
  jfr_type type = 0;
  must(jfr_declare(rig.recorder.handle(), "test.Run", nullptr, fields.data(), 5, &type));
  const jfr_thread_info other{"other", 7, "other", 7, nullptr, false};
  const jfr_frame frame{"demo/App", "work", nullptr, nullptr, 20, 0, 0, JFR_FRAME_INTERPRETED};
  const auto number = [](int i) { return i % 2 == 0 ? INT32_MAX - i : INT32_MIN + i; };
  for (const char* name : {"first", "second"}) {
    const jfr::Producer self = must(rig.recorder.attach());
    const jfr_thread_info own{name, name[0], name, name[0], nullptr, false};
    must(jfr_thread_describe(self.handle(), &own));
    for (int i = 0; i < kEvents; ++i) {
      const std::array values = {
          jfr_int(std::int64_t{1} << (i % 22)),
          i % 50 == 0 ? jfr_null() : jfr_thread_value(i % 50 == 20 ? &other : nullptr),
          i % 50 == 30 ? jfr_stack(&frame, 1, false) : jfr_null(), jfr_int(number(i)), jfr_real(i)};
      must(jfr_emit_blocking(self.handle(), type, JFR_NOW, values.data(), values.size()));
    }
    must(rig.recorder.flush());
  }
  rig.finish();
  const std::vector<Json> events = rig.events("test.Run");
  ASSERT_EQ(events.size(), 2 * kEvents);
  for (int at = 0; const Json& event : events) {
    const int i = at % kEvents;
    const Json name = i % 50 == 20 ? "other" : at < kEvents ? "first" : "second";
    const Json& thread = event["eventThread"];
    ASSERT_EQ(thread.is_null() ? thread : thread["javaName"], i % 50 == 0 ? Json() : name) << at;
    ASSERT_EQ(event["stackTrace"].is_null(), i % 50 != 30) << at;
    ASSERT_EQ(event["number"], number(i)) << at;
    ASSERT_EQ(event["ratio"], i) << at;
    ++at;
  }
}

TEST(Values, UsersMayStillDeclareTheNamesOfBuiltInTypes) {
  const Rig rig;
  const jfr_field own = {"bytes", "int", nullptr};
  jfr_type type = 0;
  must(jfr_declare(rig.recorder.handle(), "jdk.ObjectAllocationSample", nullptr, &own, 1, &type));
  EXPECT_EQ(must(rig.recorder.find_type("jdk.ObjectAllocationSample")), type);
  must(must(rig.recorder.attach()).emit(type, {jfr_int(7)}));
  EXPECT_EQ(rig.events("jdk.ObjectAllocationSample").at(0)["bytes"], 7);
  // The rule that warns of the missing fields is newer than such programs.
  EXPECT_THAT(output_of(rig.scratch, "jfrdump validate --strict r.jfr"),
              HasSubstr("view-field-missing"));
}

TEST(Values, ACpuSampleMayLackItsUserData) {
  const Rig rig("jdk.CPUTimeSample#enabled=true,jdk.CPUTimeSample#throttle=1h");
  const std::array<jfr_field, 5> fields = {{{"stackTrace", "jdk.types.StackTrace", nullptr},
                                            {"eventThread", "java.lang.Thread", nullptr},
                                            {"failed", "boolean", nullptr},
                                            {"samplingPeriod", "long", "unit=ticks,unsigned=true"},
                                            {"biased", "boolean", nullptr}}};
  jfr_type type = 0;
  must(jfr_declare(rig.recorder.handle(), "jdk.CPUTimeSample", nullptr, fields.data(), 5, &type));
  const jfr::Producer producer = must(rig.recorder.attach());
  const jfr_value none = jfr_null();
  must(producer.emit(type, {none, none, jfr_int(1), jfr_int(100), jfr_int(0)}));
  must(producer.emit(type, {none, none, jfr_int(1), jfr_int(20), jfr_int(0), jfr_int(42)}));
  must(producer.emit(must(rig.recorder.declare<jfr::jdk::CPUTimeSample>()),
                     {.failed = true, .sampling_period = 3}));
  EXPECT_EQ(producer.emit(type, {none, none, jfr_int(1), jfr_int(100)}), JFR_INVALID_VALUE);
  const std::vector<Json> samples = rig.events("jdk.CPUTimeSample");
  EXPECT_EQ(sum_of(samples, "samplingPeriod"), 123);
  EXPECT_EQ(sum_of(samples, "userData"), 42);
}

TEST(Values, ARefusedOneIsTracedToItsField) {
  const Rig rig;
  const jfr_type rich = must(rig.recorder.declare<fixture::Rich>()).id;
  const jfr::Producer producer = must(rig.recorder.attach());
  std::array last_point = {jfr_int(2), jfr_int(0)};
  const std::array first_point = last_point;
  std::array points = {jfr_list(first_point.data(), 2), jfr_list(last_point.data(), 2)};
  std::array values = {jfr_null(),
                       jfr_null(),
                       jfr_text("a"),
                       jfr_text("b"),
                       jfr_real(.5),
                       jfr_int(1),
                       jfr_list(points.data(), 2)};
  const auto cause = [&](std::size_t count = 7) -> std::string {
    return jfr_check_values(producer.handle(), rich, values.data(), count) == JFR_OK
               ? ""
               : jfr_last_error();
  };
  EXPECT_EQ(cause(), "");
  EXPECT_EQ(
      cause(6),
      "test.Rich: the number of its fields after startTime is 7, and that of the values is 6");
  last_point[0] = jfr_int(3'000'000'000);
  EXPECT_EQ(cause(), "test.Rich.points[1].x: the integer 3000000000 does not fit the type int");
  points[0].as.count = 1;
  EXPECT_THAT(cause(), HasSubstr("test.Rich.points[0]: a list of length 1 does not fit"));
  values[0] = jfr_current_stack();
  EXPECT_EQ(all_losses(rig.recorder), 0U);
  EXPECT_EQ(jfr_emit_blocking(producer.handle(), rich, JFR_NOW, values.data(), 7),
            JFR_INVALID_VALUE);
  EXPECT_STREQ(jfr_last_error(),
               "test.Rich.eventThread: a stack does not fit the type java.lang.Thread");
}

std::string record_by_own_clock(const Scratch& scratch) {
  static std::atomic<std::int64_t> now;
  now = 0;
  const jfr_clock clock = {sizeof clock, [](void*) { return now.load(); }, nullptr, kNewYear};
  jfr_recorder* recorder = nullptr;
  must(jfr_recorder_open_with_clock(("flushinterval=0,filename=" + scratch.path("r.jfr")).c_str(),
                                    &clock, &recorder));
  const auto tick = must(jfr::declare<fixture::Tick>(recorder));
  jfr_thread* const self = jfr_thread_attach(recorder);
  now = 1'500'000'000;
  must(jfr::emit(self, tick, {.number = jfr_now(self)}));
  jfr_thread_detach(self);
  must(jfr_recorder_close(recorder));
  return read_file(scratch.path("r.jfr"));
}

TEST(OwnClock, GivesTheSameBytesInEveryRun) {
  const Scratch scratch;
  EXPECT_EQ(record_by_own_clock(scratch), record_by_own_clock(scratch));
  EXPECT_EQ(our_events(scratch, "r.jfr", "test.Tick").at(0),
            (Json{{"startTime", "2026-01-01T00:00:01.500000000Z"}, {"number", 1'500'000'000}}));
  const jfr_clock without_size = {0, [](void*) { return std::int64_t{0}; }, nullptr, 0};
  jfr_recorder* recorder = nullptr;
  EXPECT_EQ(jfr_recorder_open_with_clock("", &without_size, &recorder), JFR_INVALID_ARGUMENT);
}

}  // namespace
}  // namespace test
