// Events that take their own stack, contexts on samples, and the settings of users' events. This
// file is compiled without optimisation.
#include <algorithm>
#include <array>
#include <set>

#include <jfr/native.h>

#include "runtime/faults.hpp"
#include "runtime/rig.hpp"

namespace test {
namespace {

using testing::Contains;
using testing::EndsWith;

// It has the type test.Call, and the calling thread is attached.
struct CallRig : Rig {
  explicit CallRig(const std::string& options = "") : Rig(options) {
    must(jfr_native_install(recorder.handle()));
    const std::array<jfr_field, 3> fields = {{{"duration", "long", nullptr},
                                              {"stackTrace", "jdk.types.StackTrace", nullptr},
                                              {"eventThread", "java.lang.Thread", nullptr}}};
    must(jfr_declare(recorder.handle(), "test.Call", nullptr, fields.data(), 3, &call));
    self = jfr_thread_attach(recorder.handle());
  }
  CallRig(const CallRig&) = delete;
  CallRig& operator=(const CallRig&) = delete;
  CallRig(CallRig&&) = delete;
  CallRig& operator=(CallRig&&) = delete;
  ~CallRig() { jfr_thread_detach(self); }

  jfr_status emit(std::int64_t duration, jfr_value stack = jfr_current_stack()) const {
    const std::array values = {jfr_int(duration), stack, jfr_thread_value(nullptr)};
    return jfr_emit(self, call, JFR_NOW, values.data(), values.size());
  }

  jfr_type call = 0;
  jfr_thread* self = nullptr;
};

void emit_at_depth(const CallRig& rig, int depth, int count) {
  if (depth > 1) return emit_at_depth(rig, depth - 1, count);
  for (int i = 0; i < count; ++i) {
    const std::array values = {jfr_int(i), jfr_current_stack(), jfr_thread_value(nullptr)};
    must(jfr_emit_blocking(rig.self, rig.call, JFR_NOW, values.data(), values.size()));
  }
}

constexpr const char* kEmitAtDepth = "test::(anonymous namespace)::emit_at_depth";

TEST(OwnStack, ABurstLosesNothingInBlockingMode) {
  const CallRig rig;
  emit_at_depth(rig, 100, 2000);
  EXPECT_EQ(all_losses(rig.recorder), 0U);
  rig.finish();
  const Json profile =
      Json::parse(output_of(rig.scratch, "jfrdump top --json --events Call r.jfr"));
  EXPECT_EQ(profile["samples"], 2000);
  EXPECT_EQ(profile["weight"], 2000 * 1999 / 2);
  EXPECT_EQ(profile["truncated"], kLibcHasUnwindTables ? 0 : 2000);
  EXPECT_THAT(profile["rows"][0]["name"], HasSubstr(kEmitAtDepth));
  EXPECT_EQ(profile["rows"][0]["selfSamples"], 2000);
}

TEST(OwnStack, TwoThousandFramesFit) {
  const CallRig rig("stackdepth=2048");
  emit_at_depth(rig, 2000, 1);
  const Json event = rig.events("test.Call").at(0);
  EXPECT_EQ(std::ranges::count(methods_of(event), kEmitAtDepth), 2000);
  EXPECT_EQ(methods_of(event).at(0), kEmitAtDepth);
  EXPECT_EQ(event["stackTrace"]["truncated"], !kLibcHasUnwindTables);
  EXPECT_EQ(event["eventThread"]["osThreadId"], ::gettid());
}

TEST(OwnStack, WhatDoesNotFitTheQueueIsCountedAsLost) {
  const Rig rig;
  ScriptedWalker walker;
  Turnstile turnstile;
  walker.in_resolve = [&] { turnstile.pass(); };
  walker.install(rig.recorder);
  const auto type = must(rig.recorder.declare<fixture::Rich>());
  const jfr::Producer producer = must(rig.recorder.attach());
  const std::string large(20'000, 'x');
  EXPECT_EQ(producer.emit(type, {.stack_trace = jfr::kCurrentStack, .text = large}), JFR_LIMIT);
  EXPECT_EQ(producer.emit(type, {.text = large}), JFR_OK);
  turnstile.close();
  int accepted = 0;
  while (producer.emit(type, {.stack_trace = jfr::kCurrentStack}) == JFR_OK) ++accepted;
  turnstile.open();
  EXPECT_EQ(rig.recorder.lost(JFR_LOSS_BUFFER_FULL), 1U);
  EXPECT_EQ(rig.count("test.Rich"), accepted + 1);
}

const CallRig* rig_in_handler;
jfr::EventType<fixture::Rich> rich_in_handler;

void be_interrupted() { static_cast<void>(std::raise(SIGURG)); }

TEST(OwnStack, InAHandlerStartsAtTheInterruptedCodeOrAtTheEmit) {
  JFR_NEEDS_LIBC_TABLES();
  const CallRig rig;
  rig_in_handler = &rig;
  rich_in_handler = must(rig.recorder.declare<fixture::Rich>());
  const Handler handler([](int, siginfo_t*, void* ucontext) {
    rig_in_handler->emit(1, jfr_interrupted_stack(ucontext));
    const fixture::Rich event{.stack_trace = jfr::kCurrentStack};
    jfr::emit(rig_in_handler->self, rich_in_handler, event, ucontext);
    jfr::emit(rig_in_handler->self, rich_in_handler, event);
  });
  be_interrupted();
  const std::vector<std::string> from_c = methods_of(rig.events("test.Call").at(0));
  const std::vector<Json> from_cpp = rig.events("test.Rich");
  EXPECT_THAT(from_c, Contains(EndsWith("be_interrupted")));
  EXPECT_EQ(methods_of(from_cpp.at(0)), from_c);
  const std::vector<std::string> with_handler = methods_of(from_cpp.at(1));
  EXPECT_THAT(with_handler.at(0), EndsWith("::operator()"));
  EXPECT_GT(with_handler.size(), from_c.size());
}

TEST(OwnStack, IsNullWithoutAWalkerOrIfItIsFromALaterPoint) {
  for (const bool has_walker : {false, true}) {
    ScriptedWalker walker;
    walker.flags = JFR_STACK_BIASED;
    const Rig rig;
    const auto type = must(rig.recorder.declare<fixture::Rich>());
    if (has_walker) walker.install(rig.recorder);
    must(must(rig.recorder.attach()).emit(type, {.stack_trace = jfr::kCurrentStack}));
    EXPECT_EQ(rig.events("test.Rich").at(0)["stackTrace"], nullptr);
    EXPECT_EQ(walker.captures, has_walker ? 1 : 0);
  }
}

TEST(OwnStack, AnExcludedThreadStillHasIt) {
  const CallRig rig;
  must(jfr_thread_exclude(rig.self, true));
  must(rig.emit(0));
  EXPECT_THAT(methods_of(rig.events("test.Call").at(0)).at(0), EndsWith("CallRig::emit"));
}

TEST(EmitSettings, AThresholdComesBeforeTheThrottle) {
  const CallRig rig("test.Call#threshold=10 ms,test.Call#throttle=1/h");
  EXPECT_EQ(rig.emit(9'999'999), JFR_NOT_AVAILABLE);
  EXPECT_EQ(rig.emit(9'999'999, jfr_null()), JFR_NOT_AVAILABLE);
  EXPECT_EQ(rig.emit(10'000'000), JFR_OK);
  EXPECT_EQ(rig.emit(20'000'000, jfr_null()), JFR_NOT_AVAILABLE);
  EXPECT_EQ(rig.recorder.lost(JFR_LOSS_THROTTLED), 1U);
  must(rig.recorder.configure("test.Call#throttle=off,test.Call#threshold=0"));
  EXPECT_EQ(rig.emit(5, jfr_null()), JFR_OK);
  EXPECT_EQ(sum_of(rig.events("test.Call"), "duration"), 10'000'005);
  EXPECT_EQ(output_of(rig.scratch,
                      "jfr2json --lines --where name==threshold r.jfr | grep -o '\"value\":.*\"'"),
            "\"value\":\"10 ms\"\n\"value\":\"0\"\n");
}

TEST(EmitSettings, ComeFromAFileWhoseBadValuesAreIgnored) {
  const Scratch folder;
  const CallRig rig("settings=" + folder.write("own.jfc", R"(<configuration>
    <event name="test.Call"><setting name="stackTrace">false</setting>
      <setting name="threshold">soon</setting></event>
    <event name="test.Tick"><setting name="throttle">0/s</setting></event></configuration>)"));
  const jfr_frame frame{.class_name = "A",
                        .method = "b",
                        .descriptor = nullptr,
                        .class_loader = nullptr,
                        .line = 1,
                        .bytecode_index = 0,
                        .modifiers = 0,
                        .kind = JFR_FRAME_NATIVE};
  must(rig.emit(0));
  must(rig.emit(0, jfr_stack(&frame, 1, false)));
  EXPECT_EQ(jfr::emit(rig.self, rig.tick, {}), JFR_NOT_AVAILABLE);
  EXPECT_THAT(error_of(rig.recorder.configure("test.Call#threshold=soon")), HasSubstr("threshold"));
  const std::vector<Json> events = rig.events("test.Call");
  ASSERT_EQ(events.size(), 2U);
  for (const Json& event : events) EXPECT_EQ(event["stackTrace"], nullptr);
}

TEST(EmitSettings, CanBeAskedWhetherATypeIsEnabled) {
  const CallRig rig("test.Tick#enabled=false");
  EXPECT_TRUE(jfr_is_enabled(rig.self, rig.call));
  EXPECT_FALSE(jfr_is_enabled(rig.self, rig.tick.id));
  EXPECT_FALSE(jfr_is_enabled(nullptr, rig.call));
  rig.finish();
  EXPECT_FALSE(jfr_is_enabled(rig.self, rig.call));
}

void in_first_span() { burn_cpu(std::chrono::milliseconds(100)); }
void in_second_span() { burn_cpu(std::chrono::milliseconds(100)); }

TEST(Context, IsTheUserDataOfSamplesWhicheverHandleSetsIt) {
  const CallRig rig("cpu=5ms,wall=10ms");
  const jfr::Producer second_handle = must(rig.recorder.attach());
  jfr_thread_set_context(rig.self, -1);
  in_first_span();
  second_handle.set_context(2);
  in_second_span();
  for (const char* type : {"jdk.CPUTimeSample", "jdk.StackTraceRequest"}) {
    std::set<std::string> seen;
    for (const Json& sample : rig.events(type)) {
      for (const std::string& method : methods_of(sample)) {
        if (method.ends_with("_span"))
          seen.insert(method.substr(method.rfind(':') + 1) + " " + sample["userData"].dump());
      }
    }
    EXPECT_THAT(seen, ElementsAre("in_first_span -1", "in_second_span 2")) << type;
  }
  const auto top = [&](const std::string& flags) {
    return Json::parse(output_of(rig.scratch, "jfrdump top --json --by userData " + flags));
  };
  EXPECT_EQ(top("r.jfr")["profile"], "request");
  EXPECT_EQ(top("--profile cpu r.jfr")["profile"], "cpu");
  output_of(rig.scratch, "jfrdump scrub --exclude-events StackTraceRequest r.jfr cpu.jfr");
  EXPECT_EQ(top("cpu.jfr")["rows"], top("--profile cpu r.jfr")["rows"]);
}

TEST(AllThreads, AreSampledWithoutAttaching) {
  JFR_NEEDS_LIBC_TABLES();
  const Rig rig("cpu=5ms");
  EXPECT_EQ(jfr_native_sample_all_threads(rig.recorder.handle()), JFR_INVALID_ARGUMENT);
  must(jfr_native_install(rig.recorder.handle()));
  must(jfr_native_sample_all_threads(rig.recorder.handle()));
  std::jthread([] {
    ::pthread_setname_np(::pthread_self(), "stranger");
    for (int i = 0; i < 6; ++i) in_first_span();
  }).join();
  std::vector<Json> samples = rig.events("jdk.CPUTimeSample");
  std::erase_if(samples, [](const Json& sample) {
    return sample["eventThread"]["osName"] != "stranger" || sample["failed"] == true ||
           sample["stackTrace"]["truncated"] == true;
  });
  EXPECT_GT(sampled_millis(samples), 300);
  EXPECT_THAT(methods_of(samples.at(samples.size() / 2)), Contains(EndsWith("in_first_span")));
}

// A JVM's threads are often found by the recorder before they attach themselves.
TEST(AllThreads, MayAttachAndDetachWhileTheyAreSampled) {
  const Rig rig("cpu=1ms");
  must(jfr_native_install(rig.recorder.handle()));
  std::jthread([&] {
    ::pthread_setname_np(::pthread_self(), "latecomer");
    must(jfr_native_sample_all_threads(rig.recorder.handle()));
    for (int i = 0; i < 3; ++i) in_first_span();
    linger_in_delete(true);
    jfr_thread* const first = jfr_thread_attach(rig.recorder.handle());
    jfr_thread* const second = jfr_thread_attach(rig.recorder.handle());
    EXPECT_NE(second, nullptr);
    jfr_thread_detach(second);
    jfr_thread_detach(first);
    linger_in_delete(false);
  }).join();
  std::vector<Json> samples = rig.events("jdk.CPUTimeSample");
  std::erase_if(samples,
                [](const Json& each) { return each["eventThread"]["osName"] != "latecomer"; });
  EXPECT_GT(sampled_millis(samples), 100);
}

}  // namespace
}  // namespace test
