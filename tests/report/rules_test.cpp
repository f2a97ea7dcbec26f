// Each rule of the report on crafted events: on both sides of its thresholds, and with exact
// numbers.
#include "report/rules.hpp"

#include "report/crafted_run.hpp"

namespace test {
namespace {

using testing::AllOf;
using testing::IsEmpty;
using testing::StartsWith;

TEST(ReportRules, AreInTheManual) {
  const std::string manual = jfr::detail::report::rules_manual();
  EXPECT_TRUE(read_file(source_path("docs/report.md")).find(manual) != std::string::npos)
      << "docs/report.md must have this text:\n"
      << manual;
}

TEST(ReportRules, AStallNamesTheHolderAndNotAnotherWaiter) {
  CraftedRun run;
  run.monitor_wait(20, 22.52, 1, 2);
  run.monitor_wait(20.5, 22.51, 2, 3);
  run.monitor_wait(22.25, 22.5, 3, 9);
  run.monitor_wait(21, 21.5, 4, 8, 32);
  run.monitor_wait(40, 40.999, 1, 9);
  EXPECT_THAT(run.findings(),
              ElementsAre("problem stall 20-22.52: The thread \"t1\" waited 2.52 s for a lock of "
                          "class shop.Stock in "
                          "shop.Cart.add(). In all, 2 threads waited 1.00 s or more for it, 4.53 s "
                          "together. The holder was the thread \"t9\"."));
  EXPECT_THAT(run.findings("--threads t1"),
              ElementsAre(HasSubstr("The holder was the thread \"t9\"")));
}

TEST(ReportRules, AWaiterThatWasNotRecordedIsNotBlamed) {
  CraftedRun run;
  run.monitor_wait(20, 22.5, 1, 3);
  run.during(19, 22.49, "ThreadPark", {{"eventThread", thread_named("t3", 3)}});
  EXPECT_THAT(run.findings(),
              ElementsAre(HasSubstr("The holder was the thread \"t3\", which was parked")));
  run.during(19.9, 22.495, "SocketRead",
             {{"eventThread", thread_named("t9", 9)}, {"port", 50'000}});
  EXPECT_THAT(run.findings(),
              ElementsAre(HasSubstr(
                  "The holder was probably the thread \"t9\", which read from a socket")));
}

TEST(ReportRules, AStarvedThreadBlamesNoHolder) {
  CraftedRun run;
  run.monitor_wait(20, 22, 1, 2);
  for (int turn = 1; turn < 10; ++turn)
    run.monitor_wait(20 + turn * 0.2 - 0.02, 20 + turn * 0.2, 2, 3);
  EXPECT_THAT(run.findings(), ElementsAre(AllOf(HasSubstr("other waiters got it 9 times"),
                                                Not(HasSubstr("holder")))));
}

TEST(ReportRules, OnlyAParkOnALockIsAStall) {
  CraftedRun run;
  const std::string locks = "java.util.concurrent.locks.";
  run.during(20, 23, "ThreadPark", {{"parkedClass", locks + "ReentrantLock$NonfairSync"}});
  run.during(30, 90, "ThreadPark",
             {{"parkedClass", locks + "AbstractQueuedSynchronizer$ConditionObject"}});
  run.during(30, 90, "ThreadPark", Json::object());
  EXPECT_THAT(run.findings(), ElementsAre(AllOf(StartsWith("problem stall 20-23"),
                                                HasSubstr("does not record who holds"))));
}

TEST(ReportRules, ContentionGoesByTheThreadsThatWait) {
  CraftedRun run;
  for (int half = 0; half < 6; ++half) {
    for (int thread = 1; thread <= 3; ++thread)
      run.monitor_wait(20 + half * 0.5, 20.5 + half * 0.5, thread, 9);
    run.monitor_wait(40 + half * 0.5, 40.5 + half * 0.5, 1, 9);
    run.monitor_wait(60 + half * 0.5, 60.2 + half * 0.5, 1, 9);
  }
  EXPECT_THAT(run.findings(),
              ElementsAre("problem lock-contention 20-23: On average, 3.0 threads were waiting for "
                          "locks of class shop.Stock: "
                          "9.00 s in 18 waits. 100% of that time was in shop.Cart.add().",
                          StartsWith("note lock-contention 40-43: On average, 1.0 threads")));
}

TEST(ReportRules, StartUpIsNoProblem) {
  CraftedRun run;
  run.monitor_wait(2, 9, 1, 2);
  run.during(3, 5, "GCPhasePause", {{"gcId", 1}});
  for (const auto& [time, count] : {std::pair(1, 0), {2, 50'000}, {3, 50'000}})
    run.at(time, "ExceptionStatistics", {{"throwables", count}});
  for (int second = 1; second < 100; ++second)
    run.collection(second, "SerialOld", std::int64_t{50} * std::min(second, 10));
  const auto in_start_up = AllOf(StartsWith("note "), HasSubstr("during start-up"));
  EXPECT_THAT(run.findings(), ElementsAre(in_start_up, in_start_up, in_start_up));
  run.during(50, 50.5, "GCPhasePause", {{"gcId", 2}});
  EXPECT_THAT(run.findings().front(), StartsWith("problem gc-pause 50-50.5"));
}

TEST(ReportRules, PausesAreWorstFirstAndCountOnce) {
  CraftedRun run;
  run.during(20, 20.7, "GCPhasePause", {{"gcId", 4}});
  run.during(20, 20.7, "GarbageCollection",
             {{"gcId", 4},
              {"name", "G1Full"},
              {"cause", "Test"},
              {"longestPause", in_nanos(0.7)},
              {"sumOfPauses", in_nanos(0.7)}});
  run.during(19.99, 20.71, "ExecuteVMOperation",
             {{"operation", "G1CollectFull"}, {"safepoint", true}});
  run.during(30, 30.9, "ExecuteVMOperation", {{"operation", "ThreadDump"}, {"safepoint", true}});
  run.during(40, 45, "ExecuteVMOperation", {{"operation", "HandshakeAllThreads"}});
  run.during(50, 50.499, "ZAllocationStall", {{"eventThread", thread_named("main", 1)}});
  EXPECT_THAT(
      run.findings(),
      ElementsAre(
          "problem safepoint 30-30.9: The JVM's operation ThreadDump stopped all threads for 900 "
          "ms.",
          "problem gc-pause 20-20.7: The garbage collector stopped all threads for 700 ms. The "
          "collection was "
          "G1Full, and its cause was \"Test\".",
          StartsWith("note allocation-stall 50-50.499: The thread \"main\" waited 499 ms")));
}

TEST(ReportRules, CollectionsStandInForTheirPauses) {
  CraftedRun run;
  for (int i = 0; i < 30; ++i) {
    run.during(20 + i * 0.1, 20.05 + i * 0.1, "GarbageCollection",
               {{"name", "DefNew"}, {"cause", "Test"}, {"sumOfPauses", in_nanos(0.04)}});
  }
  EXPECT_THAT(
      run.findings(),
      ElementsAre(StartsWith(
          "problem gc-overhead 20-23: 30 GC pauses stopped all threads for 1.20 s, which is 40%")));
}

// A collection each second, of which every tenth has the name `tenth`.
std::vector<std::string> findings_for_heap(const std::string& tenth, int (*megabytes)(int second)) {
  CraftedRun run;
  for (int second = 11; second < 100; ++second)
    run.collection(second, second % 10 == 0 ? tenth : "G1New", megabytes(second));
  return run.findings();
}

TEST(ReportRules, OnlyAFloorThatKeepsRisingIsAGrowingHeap) {
  EXPECT_THAT(findings_for_heap("G1Full", [](int second) { return 100 + second % 10 * 70; }),
              IsEmpty());
  // A concurrent collection's garbage goes in the collections after it.
  EXPECT_THAT(findings_for_heap("G1Old", [](int second) { return 100 + (second + 8) % 10 * 70; }),
              IsEmpty());
  EXPECT_THAT(findings_for_heap("G1Full", [](int second) { return second < 40 ? 100 : 500; }),
              IsEmpty());
  EXPECT_THAT(findings_for_heap("G1Full", [](int second) { return second * 5; }),
              ElementsAre(StartsWith("problem heap-growth 14.01-80: The heap in use after "
                                     "collections grew from 70.0 MB to 400.0 MB")));
  EXPECT_THAT(findings_for_heap("G1New", [](int second) { return second * 5; }),
              ElementsAre(AllOf(StartsWith("note heap-growth"), HasSubstr("may be garbage"))));
  EXPECT_THAT(
      findings_for_heap("G1Full", [](int) { return 950; }),
      ElementsAre(AllOf(StartsWith("problem heap-full"), HasSubstr("95% of the heap's limit"))));
  EXPECT_THAT(findings_for_heap("G1Full", [](int) { return 890; }), IsEmpty());
}

TEST(ReportRules, WaitingForInputIsNoSlowIo) {
  CraftedRun run;
  const auto read = [&](double from, double to, int port, const char* owner) {
    run.during(from, to, "SocketRead",
               {{"eventThread", thread_named("reader", port)},
                {"host", "db"},
                {"port", port},
                {"stackTrace", stack_in(owner, "read")}});
  };
  read(20, 22, 5432, "shop.Orders");
  read(20, 40, 50'000, "shop.Server");
  read(20, 40, 1099, "sun.rmi.Transport");
  read(20, 90, 6379, "shop.Subscriber");
  run.during(50, 51.5, "FileForce", {{"path", "/data/log"}});
  EXPECT_THAT(
      run.findings(),
      ElementsAre("problem slow-io 20-22: The thread \"reader\" took 2.00 s to read from db:5432 "
                  "in shop.Orders.read().",
                  AllOf(StartsWith("problem slow-io 50-51.5"), HasSubstr("to force /data/log")),
                  AllOf(StartsWith("note slow-io 20-90"), HasSubstr("listening"))));
}

TEST(ReportRules, ThrottlingGoesByTheGrowthOfTheCounters) {
  CraftedRun run;
  run.at(0, "ContainerConfiguration", {{"cpuQuota", 50'000'000}, {"cpuSlicePeriod", 100'000'000}});
  for (const auto& [time, throttled] :
       {std::pair(0, 9000), {20, 9005}, {40, 9125}, {60, 9125}, {80, 9125}, {100, 9145}})
    run.at(time, "ContainerCPUThrottling",
           {{"cpuElapsedSlices", 10'000 + time * 10}, {"cpuThrottledSlices", throttled}});
  EXPECT_THAT(run.findings(),
              ElementsAre("problem cpu-throttling 20-40: The container used up its CPU quota of "
                          "0.5 CPUs and was stopped in 120 of 200 periods (60%).",
                          StartsWith("note cpu-throttling 80-100")));
}

TEST(ReportRules, AQuotaOfOneCpuIsSingular) {
  CraftedRun run;
  run.at(0, "ContainerConfiguration", {{"cpuQuota", 100'000'000}, {"cpuSlicePeriod", 100'000'000}});
  for (const auto& [time, throttled] :
       {std::pair(0, 9000), {20, 9005}, {40, 9125}, {60, 9125}, {80, 9125}, {100, 9125}})
    run.at(time, "ContainerCPUThrottling",
           {{"cpuElapsedSlices", 10'000 + time * 10}, {"cpuThrottledSlices", throttled}});
  EXPECT_THAT(run.findings(), testing::Contains(HasSubstr("quota of 1 CPU and")));
}

TEST(ReportRules, BusyCpusAndLossesAreNotes) {
  CraftedRun run;
  for (int second = 20; second <= 60; ++second) {
    const bool own = second > 20 && second <= 30;
    const bool others = second > 40 && second <= 50;
    run.at(second, "CPULoad",
           {{"jvmUser", own ? 0.95 : 0.25}, {"machineTotal", own || others ? 1 : 0.25}});
  }
  run.at(70, "DataLoss", {{"amount", 2048}});
  EXPECT_THAT(
      run.findings(),
      ElementsAre("note cpu-saturation 20-30: The JVM used 95% of the CPUs.",
                  AllOf(StartsWith("note busy-machine 40-50"), HasSubstr("used 75% of them")),
                  StartsWith("note lost-events 70-70: The producer lost 2.0 kB of events")));
}

TEST(ReportRules, AllocationFromBeforeTheRecordingIsNoHotSpot) {
  CraftedRun run;
  const auto sample = [&](double time, const char* method, std::int64_t megabytes) {
    run.at(time, "ObjectAllocationSample",
           {{"eventThread", thread_named("main", 1)},
            {"stackTrace", stack_in("shop.App", method)},
            {"weight", megabytes * kMiB}});
  };
  sample(15, "first", 90'000);
  for (int second = 20; second < 30; ++second) sample(second, "churn", 90);
  sample(40, "other", 100);
  EXPECT_THAT(run.findings(),
              ElementsAre("note allocation-hot-spot 20-29: shop.App.churn() allocated about 900.0 "
                          "MB, or 100.0 MB a second, which is 90% of all allocation."));
}

}  // namespace
}  // namespace test
