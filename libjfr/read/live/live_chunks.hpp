// Follows a recording that is still being written, and delivers its chunks after each flush.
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
    /// Called before each wait. Returning true ends the following.
    std::function<bool()> stop;
  };

  LiveChunks(const std::string& path, std::shared_ptr<read::ProblemLog> log, const Limits& limits,
             Hooks hooks);

  /// Waits for records that have not been delivered yet. The chunk is null when the recording has
  /// ended.
  read::ChunkRest next();

 private:
  using Clock = std::chrono::steady_clock;
  /// What there is at the current offset in the current file.
  enum class Found : std::uint8_t {
    new_records,
    finished,      // a finished chunk that has been delivered completely
    live,          // an unfinished chunk with nothing new, or a chunk that is not all there yet
    unfollowable,  // compressed or damaged data, which is left to ChunkStream
  };

  Found inspect(const read::InputFile& file);
  bool read_up_to(const read::InputFile& file, std::uint64_t size);
  read::ChunkRest snapshot(const read::InputFile& file);
  void note_gap(const read::InputFile& file);
  void forget_chunk();
  bool file_has_ended(const LiveFiles::State& state, Found found);
  void leave_file(const read::InputFile& file);
  void explain_wait(const char* wait);

  std::string path_;
  LiveFiles files_;
  std::shared_ptr<read::ProblemLog> log_;
  Limits limits_;
  Hooks hooks_;
  read::PlanCache plans_;
  std::optional<read::ChunkStream> rest_of_file_;
  std::size_t number_ = 0;
  std::uint64_t position_ = 0;
  std::optional<format::ChunkHeader> last_;  // the header of the last chunk that was delivered
  bool left_a_file_ = false;

  // The current chunk.
  std::uint64_t offset_ = 0;
  format::ChunkHeader header_;
  std::shared_ptr<base::Buffer> bytes_ = std::make_shared<base::Buffer>();
  std::uint64_t delivered_ = 0;

  Clock::time_point changed_ = Clock::now();
  bool was_locked_ = false;
  bool explained_ = false;
};

}  // namespace jfr::detail::live
