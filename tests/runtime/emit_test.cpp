// What producers emit, and what becomes of it.
#include <array>
#include <cerrno>
#include <limits>

#include "runtime/rig.hpp"

namespace test {
namespace {

using testing::Pair;

jfr_type declare_rich_from_c(jfr_recorder* recorder) {
  static constexpr auto kPoint =
      std::to_array<jfr_field>({{"x", "int", nullptr}, {"on", "boolean", nullptr}});
  static constexpr auto kRich =
      std::to_array<jfr_field>({{"eventThread", "java.lang.Thread", nullptr},
                                {"stackTrace", "jdk.types.StackTrace", nullptr},
                                {"text", "string", nullptr},
                                {"tag", "String", "pooled=true"},
                                {"ratio", "double", nullptr},
                                {"small", "short", nullptr},
                                {"points", "test.Point []", nullptr}});
  jfr_type type = 0;
  must(jfr_declare(recorder, "test.Point", "kind=value", kPoint.data(), kPoint.size(), nullptr));
  must(jfr_declare(recorder, "test.Rich", nullptr, kRich.data(), kRich.size(), &type));
  return type;
}

TEST(Emit, BothRoutesGiveTheJdkTheValues) {
  JFR_NEEDS_JDK(jdk, 25);
  const std::string text = std::string(200, 'x') + "\u20ac\xff";
  const Rig generated;
  const std::array<jfr::FrameInfo, 1> frames = {
      {{.class_name = "demo.App", .method = "work", .line = 20}}};
  const std::array<fixture::Point, 2> points = {{{-1, true}, {1 << 30, false}}};
  must(must(generated.recorder.attach())
           .emit(must(generated.recorder.declare<fixture::Rich>()),
                 {.event_thread = jfr::carry(jfr::ThreadInfo{
                      .os_name = "os", .os_id = 9, .java_name = "main", .java_id = 1}),
                  .stack_trace = jfr::carry(jfr::StackInfo{frames, true}),
                  .text = text,
                  .tag = jfr::carry(jfr::jdk::Symbol{"red"}),
                  .ratio = 0.25,
                  .small = -32768,
                  .points = points}));

  const Rig declared;
  const jfr::Producer producer = must(declared.recorder.attach());
  const jfr_thread_info thread{"os", 9, "main", 1, nullptr, false};
  must(jfr_thread_describe(producer.handle(), &thread));
  const jfr_frame frame{"demo/App", "work", nullptr, nullptr, 20, 0, 0, JFR_FRAME_INTERPRETED};
  const std::array fields = {jfr_int(-1), jfr_int(1), jfr_int(1 << 30), jfr_int(0)};
  const std::array list = {jfr_list(fields.data(), 2), jfr_list(&fields[2], 2)};
  must(producer.emit(declare_rich_from_c(declared.recorder.handle()),
                     {jfr_thread_value(nullptr), jfr_stack(&frame, 1, true), jfr_text(text.c_str()),
                      jfr_text("red"), jfr_real(0.25), jfr_int(-32768), jfr_list(list.data(), 2)}));

  for (const Rig* rig : {&generated, &declared}) {
    rig->finish();
    const Json event = jdk_events(rig->scratch, jdk, "r.jfr", "test.Rich").at(0);
    EXPECT_EQ(event["eventThread"]["javaName"], "main");
    EXPECT_EQ(event["eventThread"]["osThreadId"], 9);
    EXPECT_EQ(event["stackTrace"]["truncated"], true);
    EXPECT_EQ(event["stackTrace"]["frames"][0]["method"]["type"]["name"], "demo/App");
    EXPECT_EQ(event["stackTrace"]["frames"][0]["lineNumber"], 20);
    EXPECT_EQ(event["text"], std::string(200, 'x') + "\u20ac\ufffd");
    EXPECT_EQ(event["tag"], "red");
    EXPECT_EQ(event["ratio"], 0.25);
    EXPECT_EQ(event["small"], -32768);
    EXPECT_EQ(event["points"], Json::parse(R"([{"x":-1,"on":true},{"x":1073741824,"on":false}])"));
  }
}

TEST(Emit, ABadTypeIsRefusedByName) {
  const Rig rig;
  const auto refusal = [&](jfr_field field) {
    EXPECT_EQ(jfr_declare(rig.recorder.handle(), "test.Bad", nullptr, &field, 1, nullptr),
              JFR_INVALID_SCHEMA);
    return std::string(jfr_last_error());
  };
  EXPECT_THAT(refusal({"size", "lng", nullptr}), HasSubstr("test.Bad.size"));
  EXPECT_THAT(refusal({"size", "long", "unit=furlongs"}), HasSubstr("the units are"));
  EXPECT_THAT(error_of(rig.recorder.find_type("test.Bad")), HasSubstr("test.Bad"));
}

TEST(Emit, RefusesWhatHasNoRecordingAndKeepsErrno) {
  std::optional<Rig> rig(std::in_place, "test.Tick#enabled=false");
  const Rig other;
  const jfr::EventType<fixture::Tick> tick = rig->tick;
  const jfr::Producer producer = must(rig->recorder.attach());
  EXPECT_EQ(jfr::emit(nullptr, tick, {}), JFR_INVALID_THREAD);
  EXPECT_EQ(producer.emit(tick, {}), JFR_NOT_AVAILABLE);
  must(rig->recorder.configure("test.Tick#enabled=true"));
  EXPECT_EQ(producer.emit(other.tick, {}), JFR_NOT_AVAILABLE);
  errno = EDOM;
  for (int i = 0; i < 50'000; ++i) producer.emit(tick, {});
  EXPECT_EQ(errno, EDOM);
  rig.reset();
  EXPECT_EQ(producer.emit(tick, {}), JFR_NOT_AVAILABLE);
  EXPECT_EQ(producer.emit_blocking(tick, {}), JFR_NOT_AVAILABLE);
  EXPECT_EQ(producer.request_stack_trace(nullptr, 0), JFR_NOT_AVAILABLE);
}

// As if signals had interrupted so many emits, one inside the other.
jfr_status emit_inside(int depth, const jfr::Producer& producer,
                       jfr::EventType<fixture::Tick> tick) {
  if (depth == 0) return producer.emit(tick, {});
  jfr_status status = JFR_OK;
  std::uint8_t* const out =
      jfr::wire::begin_event(producer.handle(), tick.id, jfr::kNow, 9, status);
  status = emit_inside(depth - 1, producer, tick);
  jfr::wire::commit_event(producer.handle(), jfr::wire::put(out, std::int64_t{depth}));
  return status;
}

TEST(Emit, EachLossIsCountedByCauseAndRecorded) {
  const Scratch scratch;
  Turnstile output;
  std::string bytes;
  const jfr::Recorder recorder = must(jfr::Recorder::open("threadbuffersize=4k", [&](auto chunk) {
    output.pass();
    bytes.append(chunk.begin(), chunk.end());
    return jfr::Status();
  }));
  const auto tick = must(recorder.declare<fixture::Tick>());
  const auto rich = must(recorder.declare<fixture::Rich>());
  const jfr::Producer producer = must(recorder.attach());
  EXPECT_EQ(emit_inside(2, producer, tick), JFR_OK);
  EXPECT_EQ(emit_inside(3, producer, tick), JFR_DROPPED);
  EXPECT_EQ(producer.emit_blocking(rich, {.text = std::string(3000, 'x')}), JFR_LIMIT);
  EXPECT_EQ(producer.emit(tick.id, {jfr_text("no number")}), JFR_INVALID_VALUE);
  EXPECT_EQ(producer.emit(rich, {.event_thread = {12345}}), JFR_OK);  // found out later

  output.close();
  std::jthread flushing([&] { must(recorder.flush()); });
  output.wait_until_somebody_waits();
  std::int64_t dropped = 0;
  for (int i = 0; i < 2000; ++i) dropped += producer.emit(tick, {}) == JFR_DROPPED ? 1 : 0;
  output.open();
  flushing.join();
  must(recorder.stop());

  EXPECT_GT(dropped, 1000);
  EXPECT_EQ(recorder.lost(JFR_LOSS_BUFFER_FULL), static_cast<std::uint64_t>(dropped));
  EXPECT_EQ(all_losses(recorder), static_cast<std::uint64_t>(dropped) + 4);
  scratch.write("r.jfr", bytes);
  Counts recorded;
  for (const Json& loss : our_events(scratch, "r.jfr", "libjfr.EventsLost"))
    recorded[loss["cause"]] += loss["lostEvents"].get<std::int64_t>();
  EXPECT_THAT(recorded, ElementsAre(Pair("buffer full", dropped), Pair("invalid value", 2),
                                    Pair("nested too deeply", 1), Pair("too large", 1)));
  EXPECT_EQ(count_by_type(scratch, "jfrdump", "r.jfr")["test.Tick"], 6 + 2000 - dropped);
}

TEST(Emit, BlockingLosesNothingAndKeepsTheOrder) {
  const Rig rig("threadbuffersize=4k,maxchunksize=16k");
  const jfr::Producer producer = must(rig.recorder.attach());
  for (std::int64_t i = 0; i < 10'000; ++i) must(producer.emit_blocking(rig.tick, {.number = i}));
  std::int64_t next = 0;
  for (const Json& event : rig.events("test.Tick")) ASSERT_EQ(event["number"], next++);
  EXPECT_EQ(next, 10'000);
  EXPECT_EQ(all_losses(rig.recorder), 0U);
}

// Such events take short cuts in the emit and in the flusher, which depend on their sizes.
TEST(Emit, IntegersOfAnySizeAroundTheOwnThreadKeepTheirValues) {
  static constexpr auto kFields =
      std::to_array<jfr_field>({{"a", "long", nullptr},
                                {"b", "long", nullptr},
                                {"eventThread", "java.lang.Thread", nullptr},
                                {"c", "long", nullptr},
                                {"d", "long", nullptr},
                                {"e", "int", nullptr}});
  const Rig rig("threadbuffersize=4k");
  const jfr::Producer producer = must(rig.recorder.attach());
  const jfr_thread_info thread{"os", 9, "main", 1, nullptr, false};
  must(jfr_thread_describe(producer.handle(), &thread));
  jfr_type type = 0;
  must(jfr_declare(rig.recorder.handle(), "test.Sizes", nullptr, kFields.data(), kFields.size(),
                   &type));
  const auto number = [](std::int64_t bits) {
    return static_cast<std::int64_t>(UINT64_MAX >> bits % 64);
  };
  constexpr std::int64_t kCount = 2000;
  for (std::int64_t i = 0; i < kCount; ++i) {
    const std::array values = {jfr_int(number(i)),        jfr_int(number(i / 3)),
                               jfr_thread_value(nullptr), jfr_int(number(i / 5)),
                               jfr_int(number(i / 7)),    jfr_int(i - 100)};
    must(jfr_emit_blocking(producer.handle(), type, JFR_NOW, values.data(), values.size()));
  }
  std::int64_t i = 0;
  for (const Json& event : rig.events("test.Sizes")) {
    ASSERT_EQ(
        Json::array({event["a"], event["b"], event["eventThread"]["javaName"], event["c"],
                     event["d"], event["e"]}),
        Json::array({number(i), number(i / 3), "main", number(i / 5), number(i / 7), i - 100}));
    ++i;
  }
  EXPECT_EQ(i, kCount);
}

TEST(Emit, TimesAreThoseOfTheSystemsClock) {
  const Rig rig;
  const jfr::Producer producer = must(rig.recorder.attach());
  const std::int64_t first = producer.now();
  const auto before = std::chrono::system_clock::now();
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  must(producer.emit(rig.tick, {}));
  const auto after = std::chrono::system_clock::now();
  EXPECT_GE(producer.now() - first, 49'900'000);
  const std::string time = rig.events("test.Tick").at(0)["startTime"];
  const std::chrono::sys_time<std::chrono::nanoseconds> written(
      std::chrono::nanoseconds(std::stoll(output_of(rig.scratch, "date +%s%N -d " + time))));
  EXPECT_GT(written, before + std::chrono::milliseconds(45));
  EXPECT_LT(written, after + std::chrono::milliseconds(5));
}

TEST(Emit, MemoryStaysUnderItsCapWithEverNewConstantsAndThreads) {
  const std::size_t before = heap_in_use();
  const Rig rig("memorysize=256k,maxchunksize=256k,threadbuffersize=16k,maxthreads=8");
  const auto rich = must(rig.recorder.declare<fixture::Rich>());
  std::size_t most = 0;
  for (int thread = 0; thread < 300; ++thread) {
    std::jthread([&] {
      const jfr::Producer producer = must(rig.recorder.attach());
      for (int i = 0; i < 100; ++i) {
        const std::string name = std::string(100, 'n') + std::to_string(thread * 100 + i);
        const std::array<jfr::FrameInfo, 1> frames = {{{.class_name = name, .method = name}}};
        must(producer.emit_blocking(rich, {.event_thread = jfr::kThisThread,
                                           .stack_trace = jfr::carry(jfr::StackInfo{frames}),
                                           .tag = jfr::carry(jfr::jdk::Symbol{name + "t"})}));
      }
    }).join();
    must(rig.recorder.flush());
    most = std::max(most, heap_in_use() - before);
  }
  // The formula of docs/recorder.md. Keeping the constants would take over 25 MB.
  EXPECT_LT(most, std::size_t{2 * 256 + 3 * 256 + 8 * (24 + 64) + 2048} << 10);
  EXPECT_EQ(rig.count("test.Rich"), 30'000);
}

TEST(Emit, ThreadsPastTheLimitAreRefused) {
  const Rig rig("maxthreads=1");
  const jfr::Producer first = must(rig.recorder.attach());
  EXPECT_THAT(error_of(rig.recorder.attach()), HasSubstr("maxthreads=1"));
}

}  // namespace
}  // namespace test
