#include <fcntl.h>
#include <sys/file.h>

#include <atomic>
#include <filesystem>
#include <fstream>
#include <thread>

#include <jfr/recorder.h>

#include "base/file.hpp"
#include "support/checks.hpp"
#include "support/crafted.hpp"

namespace test {
namespace {

struct Followed {
  std::string lines;
  std::string messages;
};

// `idle` is called whenever there is nothing new, and returns whether to stop.
Followed follow(const std::string& path, const std::function<bool(const Followed&)>& idle = {},
                const jfr::Filter& filter = {}) {
  Followed followed;
  const auto say = [&](std::string_view text) { followed.messages.append(text) += '\n'; };
  must(jfr::follow_events(path,
                          {.print = {jfr::PrintFormat::json_lines, filter},
                           .problem = [&](const jfr::Error& problem) { say(problem.message); },
                           .notice = say,
                           .stop = [&] { return idle && idle(followed); }},
                          into(followed.lines)));
  return followed;
}

class Ticker {
 public:
  explicit Ticker(const std::string& options) {
    const jfr_field field = {"number", "long", nullptr};
    if (jfr_recorder_open(options.c_str(), &recorder_) != JFR_OK ||
        jfr_declare(recorder_, "a.Tick", nullptr, &field, 1, &type_) != JFR_OK)
      throw std::runtime_error(jfr_last_error());
  }

  void tick(int count) {
    jfr_thread* const self = jfr_thread_attach(recorder_);
    for (int i = 0; i < count; ++i) {
      const jfr_value number = jfr_int(ticks++);
      EXPECT_EQ(jfr_emit_blocking(self, type_, JFR_NOW, &number, 1), JFR_OK);
    }
    jfr_thread_detach(self);
    EXPECT_EQ(jfr_recorder_flush(recorder_), JFR_OK);
  }
  void close() { EXPECT_EQ(jfr_recorder_close(std::exchange(recorder_, nullptr)), JFR_OK); }

  std::atomic<std::int64_t> ticks = 0;

 private:
  jfr_recorder* recorder_ = nullptr;
  jfr_type type_ = 0;
};

class FollowRecorder : public testing::TestWithParam<std::string> {
 protected:
  std::string path() const { return scratch.path("live.jfr"); }
  std::string options() const { return GetParam() + "=" + path() + ",maxchunksize=64k"; }

  void expect_whole(const Followed& followed) const {
    jfr::Recording recording = must(jfr::Recording::open(path()));
    EXPECT_TRUE(followed.lines == printed(recording, {jfr::PrintFormat::json_lines, ticks}));
    EXPECT_EQ(followed.messages, "");
    std::string summary;
    must(jfr::print_summary(recording, {}, into(summary)));
    EXPECT_THAT(summary, Not(HasSubstr("Chunks: 1\n")));
  }

  Scratch scratch;
  jfr::Filter ticks{{"a.Tick"}};
};

TEST_P(FollowRecorder, GivesEachFlushBeforeTheNextAndEndsWithTheRecording) {
  Ticker ticker(options());
  int flushes = 0;
  const auto idle = [&](const Followed& so_far) {
    // A repository's new file may take one more look to be seen.
    if (std::ranges::count(so_far.lines, '\n') < ticker.ticks) return false;
    if (++flushes <= 8) ticker.tick(flushes % 2 == 0 ? 3000 : 1);
    if (flushes == 9) ticker.close();
    return false;
  };
  const Followed followed = follow(path(), idle, ticks);
  EXPECT_EQ(std::ranges::count(followed.lines, '\n'), 12'004);
  expect_whole(followed);
}

TEST_P(FollowRecorder, KeepsUpWithFlushesAtAnyMoment) {
  Ticker ticker(options());
  std::thread producer([&] {
    for (int i = 0; i < 300; ++i) ticker.tick(50);
    ticker.close();
  });
  const Followed followed = follow(path(), {}, ticks);
  producer.join();
  EXPECT_EQ(std::ranges::count(followed.lines, '\n'), 15'000);
  expect_whole(followed);
}

INSTANTIATE_TEST_SUITE_P(To, FollowRecorder, testing::Values("filename", "repository"),
                         [](const auto& each) { return each.param; });

TEST(Follow, ReadsAFinishedOrDamagedFileAsAnyPassDoes) {
  for (const std::string name : {"ok-two-chunks", "trailing-bytes", "record-size"}) {
    jfr::Recording recording = must(jfr::Recording::open(case_path(name)));
    const Followed followed = follow(case_path(name));
    EXPECT_EQ(followed.lines, printed(recording, {jfr::PrintFormat::json_lines})) << name;
    EXPECT_EQ(followed.messages, recording.status() ? "" : error_of(recording.status()) + "\n");
  }
  EXPECT_EQ(std::ranges::count(follow(case_path("ok-two-chunks"), {}, {.from = "-1s"}).lines, '\n'),
            3);
  EXPECT_THAT(follow(source_path("README.md")).messages, HasSubstr("not a JFR recording"));
}

TEST(Follow, WaitsForHalfAChunkAndEndsWhenItsRecorderDies) {
  const Scratch scratch;
  const std::string bytes = case_bytes("ok-two-chunks");
  const std::string path = scratch.write("a.jfr", "");
  jfr::detail::base::File lock(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  ASSERT_EQ(::flock(lock.descriptor(), LOCK_EX), 0);
  std::size_t written = 0;
  const Followed followed = follow(path, [&](const Followed& /*so_far*/) {
    const std::string piece = bytes.substr(0, bytes.size() - 1).substr(written, 450);
    std::ofstream(path, std::ios::app) << piece;
    written += piece.size();
    if (piece.empty()) lock.close();
    return false;
  });
  EXPECT_EQ(std::ranges::count(followed.lines, '\n'), 3);
  EXPECT_THAT(followed.messages,
              HasSubstr("chunk 2 is cut short at byte " + std::to_string(written)));
}

TEST(Follow, WaitsInAnEmptyFolderAndTellsOfMissingChunks) {
  const Scratch scratch;
  std::filesystem::create_directory(scratch.path("base"));
  EXPECT_THAT(
      follow(scratch.path("base"), [](const Followed& /*so_far*/) { return true; }).messages,
      HasSubstr("waiting for a recording"));
  for (const int second : {0, 1, 5}) {
    Crafted chunk;
    chunk.header.start_nanos += second * std::int64_t{1'000'000'000};
    chunk.event("jdk.StackTraceRequest", varints({1, 0, 0, 5, 0, 0}));
    scratch.write("base/run/" + std::to_string(second) + ".jfr", chunk.bytes());
  }
  const Followed followed = follow(scratch.path("base"));
  EXPECT_EQ(std::ranges::count(followed.lines, '\n'), 3);
  EXPECT_THAT(followed.messages,
              testing::MatchesRegex("[^\n]*/5.jfr: no chunk covers the 3.000 s before it[^\n]*\n"));
}

}  // namespace
}  // namespace test
