// Where recordings go, and when.
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <future>

#include "runtime/rig.hpp"

namespace test {
namespace {

std::int64_t ticks_in(const Scratch& scratch, const std::string& file,
                      const std::string& program = "jfrdump") {
  return count_by_type(scratch, program, file)["test.Tick"];
}

int chunks_in(const Scratch& scratch, const std::string& file) {
  return std::stoi(
      output_of(scratch, "jfrdump summary " + file + " | awk '/Chunks:/ { print $2 }'"));
}

void emit_ticks(const Rig& rig, std::int64_t count) {
  const jfr::Producer producer = must(rig.recorder.attach());
  for (std::int64_t i = 0; i < count; ++i) must(producer.emit_blocking(rig.tick, {.number = i}));
}

TEST(Output, IsFlushedUnaskedAndRotatedByAge) {
  const Rig flushed;
  emit_ticks(flushed, 3);
  const Rig rotated("maxchunkage=20ms");
  const auto size = std::filesystem::file_size(flushed.scratch.path("r.jfr"));
  wait_for([&] { return emit_ticks(rotated, 1), chunks_in(rotated.scratch, "r.jfr") > 2; });
  wait_for([&] { return std::filesystem::file_size(flushed.scratch.path("r.jfr")) > size; });
  wait_for([&] { return ticks_in(flushed.scratch, "r.jfr") == 3; });
  EXPECT_EQ(chunks_in(flushed.scratch, "r.jfr"), 1);
}

TEST(Output, IsReadUpToItsLastFlushWhileItGrows) {
  const Rig rig("flushinterval=1ms,maxchunksize=64k");
  const std::jthread writing([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::microseconds(200)))
      emit_ticks(rig, 10);
  });
  std::int64_t seen = 0;
  for (int i = 0; i < 40; ++i)
    EXPECT_LE(std::exchange(seen, ticks_in(rig.scratch, "r.jfr")), ticks_in(rig.scratch, "r.jfr"));
  EXPECT_GT(seen, 0);
}

TEST(Output, ShowsAFollowerWhetherItIsLive) {
  const Rig rig;
  const auto last_chunk_flag = [&] {
    return (read_file(rig.scratch.path("r.jfr")).at(67) & 2) != 0;
  };
  EXPECT_EQ(rig.scratch.run("flock -ns r.jfr true").exit_code, 1);
  EXPECT_FALSE(last_chunk_flag());
  EXPECT_THAT(error_of(jfr::Recorder::open("filename=" + rig.scratch.path("r.jfr"))),
              HasSubstr("another recorder"));
  rig.finish();
  EXPECT_EQ(rig.scratch.run("flock -ns r.jfr true").exit_code, 0);
  EXPECT_TRUE(last_chunk_flag());
}

TEST(Output, CompressedIsAStandardFrameForEachChunk) {
  JFR_NEEDS_JDK(jdk, 17);
  const Scratch scratch;
  const Rig rig("maxchunksize=16k,filename=" + scratch.path("r.jfr.zst"));
  emit_ticks(rig, 10'000);
  must(rig.recorder.stop());
  const int frames = std::stoi(
      output_of(scratch, "zstd -qd r.jfr.zst && zstd -l r.jfr.zst | awk 'NR == 2 { print $1 }'"));
  EXPECT_GT(frames, 3);
  EXPECT_EQ(chunks_in(scratch, "r.jfr"), frames);
  EXPECT_EQ(ticks_in(scratch, "r.jfr", jdk.jfr()), 10'000);
}

TEST(Output, ACallbackGetsChunksThatStandAloneAndMayRefuseOne) {
  struct Upload {
    Scratch scratch;
    int chunks = 0;
  } upload;
  const auto receive = [](void* context, const std::uint8_t* chunk, std::size_t size) {
    Upload& to = *static_cast<Upload*>(context);
    if (++to.chunks == 2) return 503;
    to.scratch.write(std::to_string(to.chunks) + ".jfr",
                     {reinterpret_cast<const char*>(chunk), size});
    return 0;
  };
  jfr_recorder* recorder = nullptr;
  must(jfr_recorder_open_callback(nullptr, receive, &upload, &recorder));
  const auto rich = must(jfr::declare<fixture::Rich>(recorder));
  jfr_thread* const thread = jfr_thread_attach(recorder);
  for (const jfr_status flushed : {JFR_OK, JFR_IO, JFR_OK}) {
    must(jfr::emit(thread, rich, {.tag = jfr::carry(jfr::jdk::Symbol{"same"})}));
    EXPECT_EQ(jfr_recorder_flush(recorder), flushed);
  }
  EXPECT_EQ(jfr_recorder_lost(recorder, JFR_LOSS_WRITE_FAILED), 1U);
  EXPECT_EQ(jfr_recorder_close(recorder), JFR_IO);
  EXPECT_THAT(jfr_last_error(), HasSubstr("returned 503"));
  jfr_thread_detach(thread);
  output_of(upload.scratch, std::string(kValidate) + "*.jfr");
  EXPECT_EQ(our_events(upload.scratch, "3.jfr", "test.Rich").at(0)["tag"], "same");
  EXPECT_EQ(sum_of(our_events(upload.scratch, "3.jfr", "libjfr.EventsLost"), "lostEvents"), 1);
}

TEST(Output, ARepositoryKeepsItsLimitsAndIsJoinedAtTheEnd) {
  const Scratch scratch;
  const Rig by_size("maxsize=100k,repository=" + scratch.path("a/size"));
  emit_ticks(by_size, 50'000);
  EXPECT_EQ(by_size.events("test.Tick").back()["number"], 49'999);
  const int size = std::stoi(output_of(scratch, "cat a/size/* | wc -c"));
  EXPECT_LE(size, 100 << 10);
  EXPECT_GT(size, 50 << 10);
  output_of(scratch, "cat a/size/* | cmp - " + by_size.scratch.path("r.jfr"));

  const Rig by_age("maxage=100ms,repository=" + scratch.path("age"));
  emit_ticks(by_age, 1);
  must(by_age.recorder.flush());
  const std::string first = scratch.path(output_of(scratch, "ls age/* | head -n 1 | tr -d '\\n'"));
  wait_for([&] { return !std::filesystem::exists(first); });
}

TEST(Output, TheJdksEventStreamFollowsARepositoryToItsEnd) {
  JFR_NEEDS_JDK(jdk, 25);
  const Scratch scratch;
  const Rig rig("maxchunkage=700ms,flushinterval=20ms,repository=" + scratch.path("live"));
  auto printed = std::async(std::launch::async, [&] {
    return output_of(scratch, "timeout 100 " + jdk.tool("java") + " -XX:TieredStopAtLevel=1 " +
                                  shell_word(source_path("tests/runtime/Follower.java")) + " live");
  });
  const jfr::Producer producer = must(rig.recorder.attach());
  for (int number = 0; number < 4; ++number) {
    must(producer.emit(rig.tick, {.number = number}));
    wait_for(
        [&] { return std::filesystem::exists(scratch.path("seen-" + std::to_string(number))); });
  }
  rig.finish();
  EXPECT_EQ(printed.get(), "0 1 2 3 ");
  EXPECT_GT(chunks_in(scratch, "live"), 1);
}

TEST(Output, AFullDeviceIsReportedAndBlocksNobody) {
  const Rig rig("filename=/dev/full,threadbuffersize=4k,maxchunksize=16k");
  emit_ticks(rig, 20'000);
  EXPECT_THAT(error_of(rig.recorder.flush()), HasSubstr("/dev/full: cannot write: No space left"));
  EXPECT_THAT(error_of(rig.recorder.stop()), HasSubstr("No space left"));
  EXPECT_EQ(rig.recorder.lost(JFR_LOSS_WRITE_FAILED), 20'000U);
}

TEST(Output, AForkedChildLeavesItAlone) {
  const Rig rig("threadbuffersize=4k");
  const jfr::Producer producer = must(rig.recorder.attach());
  must(producer.emit(rig.tick, {.number = 1}));
  must(rig.recorder.flush());
  const std::string before = read_file(rig.scratch.path("r.jfr"));
  const pid_t child = ::fork();
  if (child == 0) {
    for (int i = 0; i < 2000; ++i) producer.emit_blocking(rig.tick, {.number = 2});
    const bool refused = jfr_recorder_flush(rig.recorder.handle()) != JFR_OK &&
                         jfr_recorder_close(rig.recorder.handle()) != JFR_OK;
    jfr_thread_detach(producer.handle());
    ::_exit(refused ? 0 : 1);
  }
  int status = -1;
  ::waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(read_file(rig.scratch.path("r.jfr")), before);
  must(producer.emit(rig.tick, {.number = 3}));
  EXPECT_EQ(sum_of(rig.events("test.Tick"), "number"), 4);
}

}  // namespace
}  // namespace test
