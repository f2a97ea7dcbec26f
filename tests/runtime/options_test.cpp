// The options that come from the JDK, rates that depend on the processors, and many types.
#include <sched.h>
#include <unistd.h>

#include <filesystem>

#include "os/processors.hpp"
#include "runtime/faults.hpp"
#include "runtime/rig.hpp"

namespace test {
namespace {

void emit_series(const Rig& rig, std::int64_t count) {
  const jfr::Producer producer = must(rig.recorder.attach());
  for (std::int64_t i = 0; i < count; ++i) must(producer.emit_blocking(rig.tick, {.number = i}));
  must(rig.recorder.flush());
}

TEST(JdkOptions, MaxsizeNeedsNoRepositoryAndLeavesNone) {
  const Rig rig("maxsize=100k");
  emit_series(rig, 50'000);
  EXPECT_GT(count_by_type(rig.scratch, "jfrdump", "r.jfr.chunks")["test.Tick"], 1000);
  EXPECT_EQ(rig.events("test.Tick").back()["number"], 49'999);
  EXPECT_LE(std::filesystem::file_size(rig.scratch.path("r.jfr")), 100U << 10);
  EXPECT_EQ(output_of(rig.scratch, "ls -A | grep jfr"), "r.jfr\n");
}

TEST(JdkOptions, MaxageNeedsNoRepository) {
  const Rig rig("maxage=100ms");
  emit_series(rig, 1);
  wait_for([&] {
    return rig.scratch.run("jfr2json --events test.Tick r.jfr.chunks | grep -c number").out ==
           "0\n";
  });
  EXPECT_EQ(rig.count("test.Tick"), 0);
}

TEST(JdkOptions, ChunksThatCannotBeJoinedAreKept) {
  const Rig rig("maxsize=1M");
  emit_series(rig, 7);
  output_of(rig.scratch, "mkdir r.jfr");
  EXPECT_THAT(error_of(rig.recorder.stop()), HasSubstr("the chunks are in"));
  EXPECT_EQ(count_by_type(rig.scratch, "jfrdump", "r.jfr.chunks")["test.Tick"], 7);
}

TEST(JdkOptions, WithoutDiskTheNewestChunksAreWrittenOnlyAtTheEnd) {
  const Rig rig("disk=false,maxsize=100k");
  emit_series(rig, 50'000);
  EXPECT_EQ(rig.scratch.run("ls -A | grep jfr").out, "");
  EXPECT_EQ(rig.events("test.Tick").back()["number"], 49'999);
  EXPECT_THAT(std::filesystem::file_size(rig.scratch.path("r.jfr")),
              testing::AllOf(testing::Gt(50U << 10), testing::Le(100U << 10)));
}

TEST(JdkOptions, AFolderGetsAFileAndEachChunkHasTheName) {
  JFR_NEEDS_JDK(jdk, 25);
  const Scratch scratch;
  const Rig rig("name=Night shift,disk=true,flush-interval=2s,maxchunksize=16k,filename=" +
                scratch.path(""));
  emit_series(rig, 5'000);
  must(rig.recorder.stop());
  const std::string file = output_of(scratch, "echo -n libjfr-" + std::to_string(::getpid()) + "*");
  output_of(scratch, kValidate + file);
  const std::vector<Json> named = jdk_events(scratch, jdk, file, "jdk.ActiveRecording");
  EXPECT_EQ(std::to_string(named.size()) + "\n",
            output_of(scratch, "jfrdump summary " + file + " | awk '/Chunks:/ { print $2 }'"));
  EXPECT_EQ(named.at(1)["name"], "Night shift");
  EXPECT_EQ(named.at(1)["destination"], scratch.path(file));
}

TEST(JdkOptions, APeriodSamplesAsAnOptionButNotFromAFile) {
  for (const bool given : {true, false}) {
    const Rig rig(given ? "jdk.ExecutionSample#period=2 ms" : "settings=profile");
    ScriptedWalker walker;
    walker.install(rig.recorder);
    const jfr::Producer producer = must(rig.recorder.attach());
    burn_cpu(std::chrono::milliseconds(100));
    EXPECT_EQ(rig.count("jdk.ExecutionSample") > 0, given);
  }
}

TEST(Processors, ARateOfSamplesFollowsTheAffinity) {
  cpu_set_t before;
  ASSERT_EQ(::sched_getaffinity(0, sizeof before, &before), 0);
  cpu_set_t one{};
  CPU_SET(static_cast<unsigned>(::sched_getcpu()), &one);
  ASSERT_EQ(::sched_setaffinity(0, sizeof one, &one), 0);
  const Rig rig("jdk.CPUTimeSample#enabled=true,jdk.CPUTimeSample#throttle=100/s");
  ::sched_setaffinity(0, sizeof before, &before);
  const jfr::Producer producer = must(rig.recorder.attach());
  burn_cpu(std::chrono::milliseconds(400));
  // With the period of two processors there could be 20.
  EXPECT_GT(rig.count("jdk.CPUTimeSample"), 25);
}

TEST(Processors, TheQuotaIsTheLeastOfTheGroupsAboveTheProcess) {
  const Scratch scratch;
  output_of(scratch, R"(mkdir -p v2/a/b v1/c
    echo max 100000 >v2/a/b/cpu.max; echo 250000 100000 >v2/a/cpu.max
    echo 400000 >v1/cpu.cfs_quota_us; echo 100000 >v1/cpu.cfs_period_us
    echo 5000 >v1/c/cpu.cfs_quota_us; echo 10000 >v1/c/cpu.cfs_period_us)");
  scratch.write("mountinfo",
                "30 1 0:26 / " + scratch.path("v2") + " rw shared:4 - cgroup2 cgroup2 rw\n" +
                    "31 1 0:27 /docker/x " + scratch.path("v1") +
                    " ro - cgroup cgroup rw,cpu,cpuacct\n32 1 8:1 / / rw - ext4 /dev/sda1 rw\n");
  const auto quota = [&](const char* groups) {
    scratch.write("cgroup", groups);
    return jfr::detail::os::cpu_quota(scratch.path(""));
  };
  EXPECT_EQ(quota("0::/a/b\n"), 3U);
  EXPECT_EQ(quota("0::/\n"), 0U);
  EXPECT_EQ(quota("4:cpuset:/docker/x/c\n3:cpu,cpuacct:/docker/x\n0::/\n"), 4U);
  EXPECT_EQ(quota("3:cpu,cpuacct:/docker/x/c\n"), 1U);
  EXPECT_EQ(quota(""), 0U);
  EXPECT_EQ(jfr::detail::os::cpu_quota(scratch.path("no-proc")), 0U);
}

// Allocations stand for the work, since a copy of the earlier types would need thousands.
TEST(ManyTypes, TheLastCostsNoMoreThanTheFirst) {
  const Rig rig("flushinterval=0");
  const jfr_field field = {"text", "string", "pooled=true"};
  jfr_type type = 0;
  const auto declare = [&](const std::string& name) {
    return jfr_declare(rig.recorder.handle(), name.c_str(), nullptr, &field, 1, &type);
  };
  for (int i = 0; i < 500; ++i) must(declare("many.Type" + std::to_string(i)));
  inject(Fault::allocation, 300);
  const jfr_status last = declare("many.Last");
  EXPECT_FALSE(was_injected());
  EXPECT_EQ(last, JFR_OK);
}

TEST(ManyTypes, OneThatIsRefusedLeavesItsNameAndItsIdFree) {
  const Rig rig;
  jfr_field field = {"inner", "many.Box", nullptr};
  EXPECT_EQ(jfr_declare(rig.recorder.handle(), "many.Box", "kind=value", &field, 1, nullptr),
            JFR_INVALID_SCHEMA);
  EXPECT_THAT(jfr_last_error(), HasSubstr("would contain itself"));
  field.type = "long";
  jfr_type type = 0;
  must(jfr_declare(rig.recorder.handle(), "many.Box", nullptr, &field, 1, &type));
  const jfr::Producer producer = must(rig.recorder.attach());
  const jfr_value value = jfr_int(7);
  must(jfr_emit(producer.handle(), type, JFR_NOW, &value, 1));
  EXPECT_EQ(rig.events("many.Box").at(0)["inner"], 7);
}

}  // namespace
}  // namespace test
