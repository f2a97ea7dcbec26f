// The chunks of a recording that is still being written, flush by flush.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "read/chunk_stream.hpp"
#include "read/live/live_files.hpp"

namespace jfr::detail::live {

class LiveChunks {
 public:
  struct Hooks {
    std::function<void(const std::string&)> notice;
    /// Asked before each wait.
    std::function<bool()> stop;
  };

  LiveChunks(const std::string& path, std::shared_ptr<read::ProblemLog> log, const Limits& limits,
             Hooks hooks);

  /// Waits for records that it has not given yet. The chunk is null when the recording has ended.
  read::ChunkRest next();

 private:
  using Clock = std::chrono::steady_clock;
  /// What is at the place that has been reached in the current file.
  enum class Found : std::uint8_t {
    news,
    finished,  // a finished chunk that has all been given
    live,      // the same but unfinished, or a chunk that is not all there yet
    foreign,   // what only ChunkStream can make sense of
  };

  Found look(const read::InputFile& file);
  bool read_up_to(const read::InputFile& file, std::uint64_t size);
  read::ChunkRest snapshot(const read::InputFile& file);
  void note_gap(const read::InputFile& file);
  void forget_chunk();
  bool is_over(const LiveFiles::State& state, Found found);
  void leave_file(const read::InputFile& file);
  void explain(const char* wait);

  std::string path_;
  LiveFiles files_;
  std::shared_ptr<read::ProblemLog> log_;
  Limits limits_;
  Hooks hooks_;
  read::PlanCache plans_;
  std::optional<read::ChunkStream> rest_of_file_;
  std::size_t number_ = 0;
  std::uint64_t position_ = 0;
  std::optional<format::ChunkHeader> last_;  // of the chunk that was given last
  bool left_a_file_ = false;

  // The current chunk.
  std::uint64_t offset_ = 0;
  format::ChunkHeader header_;
  std::shared_ptr<base::Buffer> bytes_ = std::make_shared<base::Buffer>();
  std::uint64_t given_ = 0;

  Clock::time_point changed_ = Clock::now();
  bool was_locked_ = false;
  bool explained_ = false;
};

}  // namespace jfr::detail::live
