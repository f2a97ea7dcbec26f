// Requests, from the call to the consumer.
#include <algorithm>
#include <random>

#include "recorder/config/throttle.hpp"
#include "runtime/rig.hpp"

namespace test {
namespace {

using std::chrono::milliseconds;

TEST(Request, GivesEachResult) {
  const Rig rig;
  const jfr::Producer producer = must(rig.recorder.attach());
  EXPECT_EQ(jfr_request_stack_trace(nullptr, nullptr, 0), JFR_INVALID_THREAD);
  EXPECT_EQ(producer.request_stack_trace(nullptr, 1), JFR_NOT_AVAILABLE);
  must(rig.recorder.configure(kRequestsOn));
  must(jfr_thread_exclude(producer.handle(), true));
  EXPECT_EQ(producer.request_stack_trace(nullptr, 2), JFR_NOT_AVAILABLE);
  must(jfr_thread_exclude(producer.handle(), false));
  EXPECT_EQ(jfr_request_for(producer.handle(), 2, nullptr, 3), JFR_NOT_AVAILABLE);
  EXPECT_EQ(producer.request_stack_trace(nullptr, 4), JFR_OK);
  const std::vector<Json> events = rig.events("jdk.StackTraceRequest");
  EXPECT_EQ(producer.request_stack_trace(nullptr, 5), JFR_NOT_AVAILABLE);
  ASSERT_EQ(events.size(), 1U);
  EXPECT_EQ(events[0]["userData"], 4);
  EXPECT_EQ(events[0]["failed"], true);  // there is no walker
  EXPECT_EQ(events[0]["eventThread"]["osThreadId"], ::gettid());
}

TEST(Request, HasItsOwnTimeAndThreadAndOutlivesTheThread) {
  ScriptedWalker walker;
  Turnstile resolving;
  const Rig rig(kRequestsOn);
  walker.in_capture = [] { errno = ERANGE; };
  walker.in_resolve = [&] { resolving.pass(); };
  walker.flags = JFR_STACK_BIASED;
  walker.install(rig.recorder);
  resolving.close();
  std::jthread([&] {
    ::pthread_setname_np(::pthread_self(), "brief");
    const jfr::Producer producer = must(rig.recorder.attach());
    errno = EDOM;
    for (int i = 0; i < 3; ++i) must(producer.request_stack_trace(nullptr, i));
    EXPECT_EQ(errno, EDOM);
    must(producer.emit(rig.tick, {}));
  }).join();
  resolving.open();
  const std::vector<Json> events = rig.events("jdk.StackTraceRequest");
  ASSERT_EQ(events.size(), 3U);
  EXPECT_LE(events[2]["startTime"], rig.events("test.Tick").at(0)["startTime"]);
  EXPECT_EQ(events[2]["eventThread"]["osName"], "brief");
  EXPECT_EQ(events[2]["biased"], true);
  EXPECT_THAT(methods_of(events[2]), ElementsAre("leaf", "root"));
  EXPECT_EQ(walker.attached, 0);
}

TEST(Request, AQueueTakesABurstAndGrowsAfterALoss) {
  ScriptedWalker walker;
  Turnstile resolving;
  const Rig rig(kRequestsOn);
  walker.frames.assign(64, "deep");
  walker.in_resolve = [&] { resolving.pass(); };
  walker.install(rig.recorder);
  const jfr::Producer producer = must(rig.recorder.attach());
  const auto kept_of_a_burst = [&] {
    const int before = walker.captures;
    resolving.close();
    must(producer.request_stack_trace(nullptr, 0));
    resolving.wait_until_somebody_waits();
    for (int i = 1; i < 300; ++i) must(producer.request_stack_trace(nullptr, i));
    resolving.open();
    must(rig.recorder.flush());
    return walker.captures - before;
  };
  const int first = kept_of_a_burst();
  EXPECT_GE(first, 32);
  EXPECT_GE(kept_of_a_burst(), 2 * first);
  EXPECT_EQ(rig.count("jdk.StackTraceRequest"), walker.captures);
  EXPECT_EQ(sum_of(rig.events("jdk.StackTraceRequestsLost"), "lostRequests"),
            600 - walker.captures);
  EXPECT_EQ(rig.recorder.lost(JFR_LOSS_QUEUE_FULL),
            static_cast<std::uint64_t>(600 - walker.captures));
}

TEST(Request, InsideAnotherIsLostButInsideADrainIsNot) {
  ScriptedWalker walker;
  const Rig rig(kRequestsOn);
  walker.install(rig.recorder);
  const jfr::Producer producer = must(rig.recorder.attach());
  walker.in_capture = [&] {
    if (walker.captures == 1) must(producer.request_stack_trace(nullptr, 100));
  };
  walker.in_resolve = [&] {
    if (walker.captures == 1) must(producer.request_stack_trace(nullptr, 10));
    must(rig.recorder.flush());
    EXPECT_THAT(error_of(rig.recorder.stop()), HasSubstr("a callback cannot"));
  };
  must(producer.request_stack_trace(nullptr, 1));
  wait_for([&] { return walker.captures == 2; });
  EXPECT_EQ(sum_of(rig.events("jdk.StackTraceRequest"), "userData"), 11);
  EXPECT_EQ(sum_of(rig.events("jdk.StackTraceRequestsLost"), "lostRequests"), 1);
  EXPECT_EQ(rig.recorder.lost(JFR_LOSS_QUEUE_BUSY), 1U);
}

TEST(Request, IsThrottledBeforeItIsWalked) {
  ScriptedWalker walker;
  const Rig rig(std::string(kRequestsOn) + ",jdk.StackTraceRequest#throttle=100/h");
  walker.install(rig.recorder);
  const jfr::Producer producer = must(rig.recorder.attach());
  for (int i = 0; i < 1000; ++i) must(producer.request_stack_trace(nullptr, i));
  EXPECT_EQ(walker.captures, 10);
  EXPECT_EQ(rig.count("jdk.StackTraceRequest"), 10);
  EXPECT_EQ(rig.recorder.lost(JFR_LOSS_THROTTLED), 990U);
  EXPECT_EQ(sum_of(rig.events("libjfr.EventsLost"), "lostEvents"), 990);
}

TEST(Request, TheThrottleSpreadsItsBudget) {
  jfr::detail::config::Throttle throttle;
  throttle.set(jfr::detail::config::Rate{.count = 500, .nanos = 1'000'000'000});
  std::vector<int> by_tenth(30);
  for (std::int64_t now = 0; now < 3'000'000'000; now += 10'000)
    by_tenth[static_cast<std::size_t>(now / 100'000'000)] += throttle.admit(now) ? 1 : 0;
  EXPECT_LE(by_tenth[0], 100);
  EXPECT_THAT(std::vector(by_tenth.begin() + 1, by_tenth.end()), testing::Each(50));
}

// What a consumer of one's own was told, as text.
struct Transcript {
  std::uint32_t add_to(const jfr::Recorder& recorder) {
    static constexpr auto kOf = [](void* context) -> std::string& {
      return static_cast<Transcript*>(context)->text;
    };
    const jfr_consumer consumer{
        .context = this,
        .begin =
            [](void* self, const jfr_request* request) {
              kOf(self) += std::to_string(request->user_data) + ":";
            },
        .frame = [](void* self,
                    const jfr_frame* frame) { kOf(self).append(" ").append(frame->method); },
        .end =
            [](void* self, const jfr_request*, std::uint32_t flags) {
              kOf(self) += flags == JFR_STACK_TRUNCATED ? " ...;" : ";";
            },
        .failure = [](void* self, const jfr_request*) { kOf(self) += "failed;"; },
        .lost = [](void* self, const jfr_request*,
                   std::uint64_t count) { kOf(self) += std::to_string(count) + " lost;"; }};
    std::uint32_t id = 0;
    must(jfr_recorder_add_consumer(recorder.handle(), &consumer, &id));
    return id;
  }

  std::string text;
};

std::string expected_transcript(std::vector<std::string> frames, std::size_t skip,
                                std::size_t depth) {
  std::erase(frames, "hidden");
  if (frames.size() <= skip) return "failed;";
  std::string text = "0:";
  for (std::size_t i = skip; i < std::min(frames.size(), skip + depth); ++i)
    text.append(" ").append(frames[i]);
  return text + (frames.size() > skip + depth ? " ...;" : ";");
}

TEST(Request, HiddenFramesCountTowardNothing) {
  std::mt19937 random(1);
  for (std::size_t limits = 0; limits < 16; ++limits) {
    const std::size_t skip = limits % 4;
    const std::size_t depth = limits / 4 + 1;
    ScriptedWalker walker;
    Transcript transcript;
    const Rig rig("skipframes=" + std::to_string(skip) + ",stackdepth=" + std::to_string(depth));
    walker.install(rig.recorder);
    const std::uint32_t consumer = transcript.add_to(rig.recorder);
    const jfr::Producer producer = must(rig.recorder.attach());
    for (int round = 0; round < 60; ++round) {
      walker.frames.resize(random() % 14);
      for (std::string& name : walker.frames)
        name = random() % 2 == 0 ? "hidden" : std::to_string(random() % 100);
      must(jfr_request_for(producer.handle(), consumer, nullptr, 0));
      must(rig.recorder.flush());
      ASSERT_EQ(std::exchange(transcript.text, ""), expected_transcript(walker.frames, skip, depth))
          << testing::PrintToString(walker.frames) << " skipping " << skip << " to depth " << depth;
    }
  }
}

TEST(Request, ThreeConsumersRunTogetherWithoutMixing) {
  ScriptedWalker walker;
  Transcript transcript;
  const Rig rig(std::string(kRequestsOn) + ",cpu=1ms");
  walker.install(rig.recorder);
  const std::uint32_t third = transcript.add_to(rig.recorder);
  const jfr::Producer producer = must(rig.recorder.attach());
  for (int i = 0; i < 20; ++i) {
    burn_cpu(milliseconds(5));
    must(producer.request_stack_trace(nullptr, -7));
    must(jfr_request_for(producer.handle(), third, nullptr, 9));
  }
  const std::vector<Json> requests = rig.events("jdk.StackTraceRequest");
  EXPECT_EQ(requests.size(), 20U);
  EXPECT_EQ(sum_of(requests, "userData"), -140);
  std::string twenty;
  for (int i = 0; i < 20; ++i) twenty += "9: leaf root;";
  EXPECT_EQ(transcript.text, twenty);
  const std::vector<Json> samples = rig.events("jdk.CPUTimeSample");
  ASSERT_GT(samples.size(), 5U);
  EXPECT_THAT(methods_of(samples[0]), ElementsAre("leaf", "root"));
  EXPECT_EQ(rig.count("jdk.ExecutionSample"), std::ssize(samples));
}

TEST(Request, TheWalkerThreadRunsOnlyWhileNeededAndSleepsWhenIdle) {
  const Rig rig;
  EXPECT_TRUE(threads_named("jfr-walker").empty());
  must(rig.recorder.configure(kRequestsOn));
  must(rig.recorder.flush());
  const std::string status = threads_named("jfr-walker").at(0) + "/status";
  const auto switches = [&] {
    return output_of(rig.scratch, "grep ctxt /proc/" + status.substr(status.find("task/") + 5));
  };
  wait_for([&] {
    const std::string before = switches();
    std::this_thread::sleep_for(milliseconds(200));
    return switches() == before;
  });
  must(rig.recorder.configure("jdk.StackTraceRequest#enabled=false"));
  wait_for([] { return threads_named("jfr-walker").empty(); });
}

class CpuTime : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Timer, CpuTime, testing::Values("auto", "posix"),
                         [](const auto& each) { return each.param; });

TEST_P(CpuTime, SamplesAddUpToEachThreadsTime) {
  const Rig rig(std::string("cpu=2ms,signal=SIGVTALRM,cputimer=") + GetParam());
  const auto run = [&](const char* name, int busy, bool excluded) {
    ::pthread_setname_np(::pthread_self(), name);
    const jfr::Producer producer = must(rig.recorder.attach());
    must(jfr_thread_exclude(producer.handle(), excluded));
    burn_cpu(milliseconds(busy));
    std::this_thread::sleep_for(milliseconds(50));
  };
  {
    const std::jthread busy(run, "busy", 300, false);
    const std::jthread idle(run, "idle", 0, false);
    const std::jthread excluded(run, "excluded", 50, true);
  }
  std::map<std::string, double> millis;
  for (const Json& event : rig.events("jdk.CPUTimeSample"))
    millis[event["eventThread"]["osName"]] += event["samplingPeriod"].get<double>() / 1e6;
  EXPECT_NEAR(millis["busy"], 300, 60);
  EXPECT_LT(millis["idle"] + millis["excluded"], 20);
}

TEST(Sampler, CountsItsOwnLosses) {
  ScriptedWalker walker;
  Turnstile resolving;
  const Rig rig("cpu=100us");
  walker.frames.assign(600, "deep");
  walker.in_resolve = [&] { resolving.pass(); };
  walker.install(rig.recorder);
  resolving.close();
  const jfr::Producer producer = must(rig.recorder.attach());
  wait_for([&] { return burn_cpu(milliseconds(10)), rig.recorder.lost(JFR_LOSS_QUEUE_FULL) > 0; });
  resolving.open();
  const std::int64_t lost = sum_of(rig.events("jdk.CPUTimeSamplesLost"), "lostSamples");
  EXPECT_EQ(static_cast<std::uint64_t>(lost), all_losses(rig.recorder));
  EXPECT_EQ(rig.count("jdk.CPUTimeSample"), walker.captures);
  EXPECT_EQ(rig.count("jdk.StackTraceRequestsLost"), 0);
}

TEST(Sampler, TakesNoSignalThatHasAHandlerAndRequestsTakeNone) {
  const Handler taken([](int, siginfo_t*, void*) {});
  const Rig rig(std::string(kRequestsOn) + ",signal=urg");
  EXPECT_THAT(error_of(rig.recorder.configure("cpu=10ms")), HasSubstr("already has a handler"));
  EXPECT_EQ(must(rig.recorder.attach()).request_stack_trace(nullptr, 0), JFR_OK);
}

}  // namespace
}  // namespace test
