// RequestStackTrace, as an agent sees it that was written against OpenJDK's draft.
#include <algorithm>
#include <limits>

#include "jvm/on_jvm.hpp"

namespace test {
namespace {

using testing::AnyOf;
using testing::Contains;
using testing::IsSupersetOf;

class Request : public OnJvm {};
INSTANTIATE_TEST_SUITE_P(Jdk, Request, all_jdks(), testing::PrintToStringParamName());

void expect_own_frames(const Json& event) {
  EXPECT_EQ(kind_of(event), "main exact");
  EXPECT_THAT(methods_of(event), ElementsAre("request", "askFromHere", "ownThread", "main"));
  const Json& frames = event["stackTrace"]["frames"];
  EXPECT_EQ(frames[0]["type"], "Native");
  EXPECT_EQ(frames[1]["method"]["type"]["name"], "Contract");
  EXPECT_EQ(frames[1]["method"]["descriptor"], "(Ljava/lang/String;J)I");
  EXPECT_EQ(frames[1]["lineNumber"], 13);
  EXPECT_EQ(frames[1]["bytecodeIndex"], 2);
  const Json& thread = event["eventThread"];
  EXPECT_EQ(thread["osName"], "main");
  EXPECT_EQ(thread["group"]["name"], "main");
  EXPECT_GT(thread["osThreadId"], 0);
  EXPECT_GT(thread["javaThreadId"], 0);
}

// 10 is JVMTI_ERROR_INVALID_THREAD, and 98 is JVMTI_ERROR_NOT_AVAILABLE.
TEST_P(Request, KeepsTheWholeContract) {
  EXPECT_EQ(
      output_of(scratch, java(agent_and_probe("jdk.StackTraceRequest#enabled=true") +
                              "=initialize Contract")),
      "at VM init 0\nown 0\nown 0\nown 0\nown 0\nown by handle 0\nown handler 0\n"
      "at thread start 0\nhandler in Java 0\nrunning 0\nsuspended 0\nblocked 0\nolder than us 0\n"
      "ended 10\nnot started 10\nno thread 10\nnative thread 10\nexcluded 98\n"
      "off return code: 0\nwhile off 98\non return code: 0\non again 0\n"
      "stop return code: 0\nstopped 98\n");
  const std::vector<Json> all = events("jdk.StackTraceRequest");
  EXPECT_EQ(all.size(), 15U);
  using Limits = std::numeric_limits<std::int64_t>;
  for (const std::int64_t data : {std::int64_t{0}, std::int64_t{-1}, Limits::min(), Limits::max()})
    expect_own_frames(with_user_data(all, data));

  const auto expect = [&](std::int64_t data, const std::string& kind, const std::string& method) {
    EXPECT_EQ(kind_of(with_user_data(all, data)), kind) << data;
    EXPECT_THAT(methods_of(with_user_data(all, data)), Contains(method)) << data;
  };
  expect(3, "main exact", "ownThread");
  expect(4, "main exact", "requestBySignal");
  expect(5, "\u20ac\U0001F600\ufffd exact", "gr\u00fc\u00df\U0001D400");
  expect(10, "spinner exact", "spin");
  expect(11, "spinner biased", "spin");
  expect(12, "spinner exact", "spin");
  expect(13, "blocked biased", "block");
  expect(14, "Finalizer biased", "run");
  expect(31, "main exact", "main");
  // A lambda's class is hidden.
  EXPECT_THAT(methods_of(with_user_data(all, 10)), ElementsAre("spin", "run"));
  // Neither has a Java frame yet.
  EXPECT_EQ(kind_of(with_user_data(all, 1000)), "main failed");
  EXPECT_EQ(kind_of(with_user_data(all, 1001)), "newborn failed");
  EXPECT_NE(with_user_data(all, 10)["eventThread"]["osThreadId"],
            with_user_data(all, 3)["eventThread"]["osThreadId"]);
}

// glibc overwrites each block as it is freed, so that a JVM which reads one crashes.
TEST_P(Request, AboutAThreadThatIsEndingDoesNoHarm) {
  output_of(
      scratch,
      "MALLOC_PERTURB_=165 GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.mxfast=0 " +
          java(agent_and_probe("jdk.StackTraceRequest#enabled=true") + " Ending 1000"));
  output_of(scratch, "jfrdump validate --strict --require 'StackTraceRequest>0' r.jfr");
}

TEST_P(Request, IsOffByDefaultAndThrottledInTheProfilePreset) {
  EXPECT_EQ(output_of(scratch, java(agent_and_probe("settings=default") + " Steady 20")), "0\n");
  EXPECT_EQ(count_by_type(scratch, "jfrdump", "r.jfr")["jdk.StackTraceRequest"], 0);

  const int accepted =
      std::stoi(output_of(scratch, java(agent_and_probe("settings=profile") + " Steady 600")));
  const auto written = std::ssize(events("jdk.StackTraceRequest", 1));
  // 100 a second, a first burst of ten, and the request at VM init.
  EXPECT_LE(written, 72);
  EXPECT_GE(written, 10);
  EXPECT_EQ(written + sum_of(our_events(scratch, "r.jfr", "libjfr.EventsLost"), "lostEvents"),
            accepted + 1);
}

TEST_P(Request, RunsOnLaterWalksWithoutAsyncGetCallTrace) {
  const Outcome outcome = scratch.run(java(agent_and_probe("exact=false,wall=5ms") + " Waiting"));
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_THAT(outcome.err, HasSubstr("without AsyncGetCallTrace"));
  std::vector<std::string> kinds;
  for (const Json& event : events("jdk.StackTraceRequest", 1)) kinds.push_back(kind_of(event));
  EXPECT_THAT(kinds, IsSupersetOf({"main biased", "dozing biased", "Finalizer biased"}));
  EXPECT_THAT(kinds, Not(Contains(HasSubstr("exact"))));
}

class VirtualThread : public OnJvm {};
INSTANTIATE_TEST_SUITE_P(Jdk, VirtualThread, testing::Values(21, 25),
                         testing::PrintToStringParamName());

TEST_P(VirtualThread, IsNamedWithItsOwnFramesAlone) {
  EXPECT_EQ(output_of(scratch, java(agent_and_probe("jdk.StackTraceRequest#enabled=true") +
                                    " -Djdk.virtualThreadScheduler.maxPoolSize=1 Virtual")),
            "ended 10\n");
  const std::vector<Json> all = events("jdk.StackTraceRequest");
  const auto expect_whole = [&](std::int64_t data, const std::string& kind,
                                const std::string& method) {
    const std::vector<std::string> methods = methods_of(with_user_data(all, data));
    EXPECT_EQ(kind_of(with_user_data(all, data)), kind);
    EXPECT_THAT(methods, Contains(method)) << kind;
    EXPECT_EQ(std::ranges::count(methods, "nest"), 20) << kind;
    EXPECT_EQ(methods.back(), "run") << kind;
  };
  expect_whole(1, "fresh virtual exact", "request");
  expect_whole(3, "parked virtual biased", "parkUntilDone");
  expect_whole(4, "yielded virtual biased", "tryYield");
  expect_whole(5, "spinner virtual biased", "spin");
  expect_whole(6, "spinner virtual exact", "spin");
  expect_whole(7, "spinner virtual exact", "spin");
  expect_whole(2, "resumed virtual exact", "yieldThenAsk");
  for (int number = 100; number < 140; ++number)
    EXPECT_EQ(kind_of(with_user_data(all, number)),
              "short " + std::to_string(number) + " virtual exact");
  for (const Json& event : all) {
    EXPECT_THAT(methods_of(event),
                Not(Contains(AnyOf("enterSpecial", "enter", "enter0", "runWith", "yield0",
                                   "yieldContinuation", "runContinuation", "runWorker"))));
  }
}

}  // namespace
}  // namespace test
