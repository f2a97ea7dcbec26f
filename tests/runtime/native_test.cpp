// jfr-native, through a recorder. This file is compiled without optimisation.
#include <algorithm>
#include <random>

#include <jfr/native.h>

#include "os/registers.hpp"
#include "runtime/plugin.hpp"
#include "runtime/rig.hpp"

extern "C" std::uint64_t churn_registers(std::uint64_t seed, int depth);

namespace test {
namespace {

using testing::Contains;
using testing::EndsWith;

struct NativeRig : Rig {
  explicit NativeRig(const std::string& options = kRequestsOn) : Rig(options) {
    must(jfr_native_install(recorder.handle()));
  }
};

template <class T>
void descend(const jfr::Producer& producer, T depth) {
  if (depth == 0)
    must(producer.request_stack_trace(nullptr, 0));
  else
    descend(producer, depth - 1);
}

TEST(Native, NamesLocalFunctionsFromTheCallerOutwards) {
  const NativeRig rig(std::string(kRequestsOn) + ",stackdepth=20");
  const jfr::Producer producer = must(rig.recorder.attach());
  std::jthread([&] { descend(must(rig.recorder.attach()), 1); }).join();
  must(rig.recorder.flush());
  descend(producer, 1000);
  const std::vector<Json> events = rig.events("jdk.StackTraceRequest");
  const std::vector<std::string> methods = methods_of(events.at(0));
  ASSERT_GE(methods.size(), 3U);
  EXPECT_EQ(methods[0], "test::(anonymous namespace)::descend<int>");
  EXPECT_EQ(methods[1], methods[0]);
  EXPECT_THAT(methods[2], EndsWith("::operator()"));
  EXPECT_EQ(events[0]["stackTrace"]["frames"][0]["class"], "runtime-tests");
  EXPECT_EQ(events[0]["stackTrace"]["truncated"], !kLibcHasUnwindTables);
  EXPECT_EQ(methods_of(events.at(1)).size(), 20U);
  EXPECT_EQ(events[1]["stackTrace"]["truncated"], true);
}

std::atomic<void*> suspended_context;
std::atomic<bool> may_resume;

void be_suspended() { static_cast<void>(std::raise(SIGURG)); }

TEST(Native, WalksAnotherThreadOnlyWithItsContext) {
  JFR_NEEDS_LIBC_TABLES();
  const NativeRig rig;
  suspended_context = nullptr;
  may_resume = false;
  const Handler handler([](int, siginfo_t*, void* ucontext) {
    suspended_context = ucontext;
    while (!may_resume) ::sched_yield();
  });
  std::atomic<jfr_thread*> target = nullptr;
  std::jthread other([&] {
    ::pthread_setname_np(::pthread_self(), "target");
    const jfr::Producer producer = must(rig.recorder.attach());
    target = producer.handle();
    be_suspended();
  });
  wait_for([] { return suspended_context != nullptr; });
  must(jfr_request_stack_trace(target, suspended_context, 1));
  must(jfr_request_stack_trace(target, nullptr, 2));
  may_resume = true;
  other.join();
  const std::vector<Json> events = rig.events("jdk.StackTraceRequest");
  EXPECT_EQ(events.at(0)["eventThread"]["osName"], "target");
  EXPECT_EQ(events[0]["failed"], false);
  EXPECT_EQ(events[0]["stackTrace"]["truncated"], false);
  EXPECT_THAT(methods_of(events[0]), Contains(EndsWith("be_suspended")));
  EXPECT_THAT(methods_of(events[0]), Not(Contains(EndsWith("TestBody"))));
  EXPECT_EQ(events.at(1)["failed"], true);
}

TEST(Native, WildRegistersAndCodeWithoutFramePointersDoNoHarm) {
  const NativeRig rig(std::string(kRequestsOn) + ",cpu=200us");
  const jfr::Producer producer = must(rig.recorder.attach());
  std::mt19937_64 random(1);
  const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  const auto wild = [&] { return random() % 3 == 0 ? random() : here + random() % 40'000; };
  for (int i = 0; i < 3000; ++i) {
    ucontext_t context{};
    jfr::detail::os::set_registers(context, {wild(), i % 2 == 0 ? here : wild(), wild(), wild()});
    must(producer.request_stack_trace(&context, i));
    churn_registers(random(), 2);
    if (i % 30 == 0) must(rig.recorder.flush());
  }
  const std::int64_t lost = sum_of(rig.events("jdk.StackTraceRequestsLost"), "lostRequests");
  EXPECT_EQ(rig.count("jdk.StackTraceRequest") + lost, 3000);
  EXPECT_TRUE(std::ranges::any_of(rig.events("jdk.CPUTimeSample"), [](const Json& sample) {
    return sample["failed"] == false && methods_of(sample)[0] == "churn_registers";
  }));
}

bool is_truncated(const Json& event) { return event["stackTrace"]["truncated"] == true; }

TEST(Native, ALibraryThatIsLoadedLaterIsPickedUp) {
  JFR_NEEDS_LIBC_TABLES();
  for (const bool has_frame_pointers : {false, true}) {
    const NativeRig rig;
    const jfr::Producer producer = must(rig.recorder.attach());
    const Plugin plugin(plugin_path(has_frame_pointers ? "plugin-frame-pointers" : "plugin"));
    for (int i = 0; i < 2; ++i) {
      plugin.call([&] { descend(producer, 0); });
      must(rig.recorder.flush());
    }
    const std::vector<Json> events = rig.events("jdk.StackTraceRequest");
    // The first request met code that the walker did not know yet.
    EXPECT_EQ(is_truncated(events.at(0)), !has_frame_pointers);
    EXPECT_EQ(events[0]["biased"], false);
    EXPECT_THAT(methods_of(events[0]), Contains("plugin_inner"));
    EXPECT_FALSE(is_truncated(events.at(1)));
    EXPECT_THAT(methods_of(events[1]),
                testing::IsSupersetOf({"plugin_inner", "plugin_call", "main", "_start"}));
  }
}

TEST(Native, AStackThatDoesNotReachItsRootIsFlagged) {
  const NativeRig rig;
  const jfr::Producer producer = must(rig.recorder.attach());
  ucontext_t context{};
  jfr::detail::os::set_registers(
      context, {.pc = reinterpret_cast<std::uintptr_t>(&churn_registers), .sp = 4096});
  must(producer.request_stack_trace(&context, 0));
  const Json event = rig.events("jdk.StackTraceRequest").at(0);
  EXPECT_THAT(methods_of(event), ElementsAre("churn_registers"));
  EXPECT_TRUE(is_truncated(event));
}

TEST(Native, SamplesAreWholeWithoutFramePointersWhileLibrariesComeAndGo) {
  JFR_NEEDS_LIBC_TABLES();
  const NativeRig rig(std::string(kRequestsOn) + ",wall=2ms");
  const jfr::Producer producer = must(rig.recorder.attach());
  std::atomic<bool> done = false;
  std::jthread loader([&] {
    const jfr::Producer sampled = must(rig.recorder.attach());
    for (int i = 0; i < 300; ++i) {
      const Plugin plugin(plugin_path(i % 2 == 0 ? "plugin" : "plugin-other-frames"));
      plugin.call([&] { descend(sampled, 0); });
      if (i % 10 == 0) must(rig.recorder.flush());
    }
    done = true;
  });
  while (!done) churn_registers(1, 2);
  loader.join();
  int samples = 0;
  for (const Json& event : rig.events("jdk.StackTraceRequest")) {
    const std::vector<std::string> methods = methods_of(event);
    if (methods.empty() || methods[0] != "churn_registers") continue;
    ++samples;
    // ThreadSanitizer looks for races here, but runs the handler after the stack has changed.
#ifndef JFR_SIGNALS_ARE_HELD_BACK
    EXPECT_FALSE(is_truncated(event));
    EXPECT_THAT(methods, Contains(EndsWith("TestBody")));
#endif
  }
  EXPECT_GT(samples, 0);
}

TEST(Native, TheExampleFindsItsSplit) {
  JFR_NEEDS_LIBC_TABLES();
  JFR_NEEDS_JDK(jdk, 25);
  const Scratch scratch;
  output_of(scratch, environment("JFR_EXE_WRAPPER") + " " +
                         shell_word(JFR_BUILD_DIR "/tests/runtime/profile_self") +
                         " r.jfr && jfrdump validate --strict r.jfr");
  const std::vector<Json> events = jdk_events(scratch, jdk, "r.jfr", "jdk.StackTraceRequest", 3);
  EXPECT_NEAR(share_of(events, "heavy", "light"), 75, 5);
  // The two have no frames of their own.
  const auto whole = std::ranges::count_if(events, [](const Json& event) {
    const std::vector<std::string> methods = methods_of(event);
    return methods.size() == 3 && methods[1] == "work" && methods[2] == "main";
  });
  EXPECT_GE(whole, std::ssize(events) * 95 / 100);
}

}  // namespace
}  // namespace test
