// Outputs that are stuck, shared or damaged.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <barrier>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <future>

#include "base/file.hpp"
#include "runtime/faults.hpp"
#include "runtime/rig.hpp"

namespace test {
namespace {

void emit_numbers(const Rig& rig, std::int64_t count) {
  const jfr::Producer producer = must(rig.recorder.attach());
  for (std::int64_t i = 0; i < count; ++i) must(producer.emit_blocking(rig.tick, {.number = i}));
}

// `release` frees the output, so that a recorder which hangs fails the test and does not hang it.
std::string error_of_stop(const Rig& rig, const std::function<void()>& release) {
  auto stopped = std::async(std::launch::async, [&] { return error_of(rig.recorder.stop()); });
  EXPECT_EQ(stopped.wait_for(std::chrono::minutes(1)), std::future_status::ready);
  release();
  wait_for([] { return threads_named("jfr-output").empty(); });
  return stopped.get();
}

// Opens the reading end of a new pipe.
jfr::detail::base::File make_fifo(const std::string& path) {
  EXPECT_EQ(::mkfifo(path.c_str(), 0600), 0);
  return jfr::detail::base::File(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
}

TEST(StuckOutput, APipeThatNobodyReadsIsGivenUpAtTheEnd) {
  const Scratch scratch;
  auto reader = make_fifo(scratch.path("pipe"));
  const Rig rig("filename=" + scratch.path("pipe") + ",log=" + scratch.path("log"));
  emit_numbers(rig, 200'000);
  EXPECT_THAT(error_of_stop(rig, [&] { reader.close(); }), HasSubstr("pipe: the output is stuck"));
  EXPECT_EQ(rig.recorder.lost(JFR_LOSS_WRITE_FAILED), 200'000U);
  EXPECT_THAT(read_file(scratch.path("log")), HasSubstr("the end of the recording is lost"));
}

TEST(StuckOutput, APipeThatIsReadSlowlyIsWaitedFor) {
  const Scratch scratch;
  const auto reader = make_fifo(scratch.path("pipe"));
  const Rig rig("filename=" + scratch.path("pipe"));
  emit_numbers(rig, 50'000);
  auto copied = std::async(std::launch::async, [&] {
    output_of(scratch,
              "exec <pipe >r.jfr; for i in {1..8}; do sleep 0.5; dd bs=8k count=1; done; cat");
  });
  must(rig.recorder.stop());
  copied.get();
  EXPECT_EQ(count_by_type(scratch, "jfrdump", "r.jfr")["test.Tick"], 50'000);
}

TEST(StuckOutput, AWriteThatNeverReturnsIsGivenUpAtTheEnd) {
  const Rig rig("flushinterval=0");
  emit_numbers(rig, 3);
  must(rig.recorder.flush());
  stall_writes(true);
  emit_numbers(rig, 5);
  auto flushed = std::async(std::launch::async, [&] { return error_of(rig.recorder.flush()); });
  Counts readable;
  const auto release = [&] {
    readable = count_by_type(rig.scratch, "jfrdump", "r.jfr");
    stall_writes(false);
  };
  EXPECT_THAT(error_of_stop(rig, release), HasSubstr("r.jfr: the output is stuck"));
  EXPECT_NE(flushed.get(), "(no error)");
  EXPECT_EQ(readable["test.Tick"], 3);
  EXPECT_EQ(rig.recorder.lost(JFR_LOSS_WRITE_FAILED), 5U);
}

TEST(StuckOutput, ARepositoryIsNotJoinedIntoAPipeThatNobodyOpens) {
  const Scratch scratch;
  make_fifo(scratch.path("pipe"));
  const Rig rig("repository=" + scratch.path("chunks") + ",filename=" + scratch.path("pipe"));
  emit_numbers(rig, 3);
  EXPECT_THAT(error_of_stop(rig, [&] { output_of(scratch, "cat pipe >/dev/null"); }),
              HasSubstr("the output is stuck"));
  EXPECT_EQ(count_by_type(scratch, "jfrdump", "chunks")["test.Tick"], 3);
}

TEST(FullDisk, IsToldOnceAndWhenItHappens) {
  const Scratch scratch;
  const Rig rig("filename=/dev/full,maxchunksize=16k,log=" + scratch.path("log"));
  emit_numbers(rig, 20'000);
  EXPECT_FALSE(rig.recorder.flush());
  EXPECT_EQ(read_file(scratch.path("log")),
            "libjfr: /dev/full: cannot write: No space left on device; events are lost until a "
            "write succeeds\n");
}

TEST(LockedOutput, IsRefusedOnNfsToo) {
  lock_as_on_nfs(true);
  const Rig rig;
  const std::string second = error_of(jfr::Recorder::open("filename=" + rig.scratch.path("r.jfr")));
  lock_as_on_nfs(false);
  EXPECT_THAT(second, HasSubstr("another recorder is writing it"));
  emit_numbers(rig, 2);
  EXPECT_EQ(rig.count("test.Tick"), 2);
}

TEST(LockedOutput, GoesToOneOfTheRecordersThatStartTogether) {
  const Scratch scratch;
  for (int round = 0; round < 40; ++round) {
    if (round % 2 == 0) std::filesystem::remove(scratch.path("r.jfr"));
    std::barrier together(3);
    std::atomic<int> opened = 0;
    const auto compete = [&] {
      together.arrive_and_wait();
      const auto recorder = jfr::Recorder::open("filename=" + scratch.path("r.jfr"));
      if (recorder) ++opened;
      together.arrive_and_wait();
    };
    {
      const std::jthread one(compete);
      const std::jthread other(compete);
      compete();
    }
    ASSERT_EQ(opened, 1) << round;
  }
  EXPECT_EQ(output_of(scratch, "ls -A | grep jfr"), "r.jfr\n");
}

TEST(LockedOutput, ALinkToNowhereIsNotTakenForOne) {
  const Scratch scratch;
  output_of(scratch, "ln -s nowhere r.jfr");
  must(must(jfr::Recorder::open("filename=" + scratch.path("r.jfr"))).stop());
  output_of(scratch, std::string(kValidate) + "r.jfr");
}

TEST(Repository, JoinsTheRestIfChunkFilesAreLost) {
  const Scratch scratch;
  const Rig rig("maxchunksize=16k,repository=" + scratch.path("c") + ",log=" + scratch.path("log"));
  emit_numbers(rig, 10'000);
  must(rig.recorder.flush());
  output_of(scratch, "set -- c/*; rm $2; truncate -s 100 $3; echo $3 >cut");
  EXPECT_THAT(error_of(rig.recorder.stop()), HasSubstr("r.jfr: it lacks 2 of"));
  EXPECT_THAT(read_file(scratch.path("log")), HasSubstr("No such file"));
  output_of(scratch, "rm $(<cut); cat c/* | cmp - " + rig.scratch.path("r.jfr"));
  EXPECT_EQ(our_events(rig.scratch, "r.jfr", "test.Tick").back()["number"], 9'999);
}

TEST(Repository, GoesOnIfItsFolderIsRemoved) {
  const Scratch scratch;
  const Rig rig("maxchunksize=16k,repository=" + scratch.path("c"));
  output_of(scratch, "rm -r c");
  emit_numbers(rig, 10'000);
  EXPECT_THAT(error_of(rig.recorder.stop()), HasSubstr("r.jfr: it lacks 1 of"));
  EXPECT_EQ(our_events(rig.scratch, "r.jfr", "test.Tick").back()["number"], 9'999);
}

TEST(Repository, KeepsItsOrderWhenLocalTimeGoesBack) {
  const std::string zone = environment("TZ");
  const auto move_to = [](const std::string& name) {
    static_cast<void>(name.empty() ? ::unsetenv("TZ") : ::setenv("TZ", name.c_str(), 1));
    ::tzset();
  };
  const Scratch scratch;
  move_to("CEST-2");
  const Rig rig("maxchunksize=16k,repository=" + scratch.path("c"));
  move_to("CET-1");
  emit_numbers(rig, 10'000);
  rig.finish();
  move_to(zone);
  EXPECT_EQ(scratch.run("cat c/* | cmp - " + rig.scratch.path("r.jfr")).exit_code, 0);
}

}  // namespace
}  // namespace test
