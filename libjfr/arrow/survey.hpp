// The first pass over a recording, which learns its event types and where its chunks are. A stream
// has to give its columns before its first row, and a later chunk may add some.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "read/recording_state.hpp"

namespace jfr::detail::arrow {

/// One way in which chunks declare an event type, with all the types that its fields lead to.
struct Declaration {
  std::shared_ptr<const read::Plans> owner;
  const model::Layout* type = nullptr;
  std::string first_file;  ///< The first with events of it, if there is one.
  bool has_events = false;
};

struct SurveyedType {
  std::string name;
  std::uint64_t events = 0;
  /// Those with events come first, and otherwise they are in file order.
  std::vector<Declaration> declarations = {};
};

/// Whole chunks that follow each other in one file. The offsets are those of the uncompressed file.
struct ChunkRun {
  std::string file;
  std::size_t first_number = 1;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  /// How many bytes of the first chunk's records an earlier file has had.
  std::uint64_t repeated = 0;
  /// The offset of the last chunk, and its header as the survey saw it. In a live file, each flush
  /// changes that header to describe bytes beyond `end`.
  std::uint64_t last_begin = 0;
  std::array<std::uint8_t, format::ChunkHeader::kSize> last_header = {};
};

struct Survey {
  static Survey of(read::RecordingState& recording);

  /// Finds a type by its full or simple name, in any letter case. Of several, it takes the one that
  /// has events.
  Result<const SurveyedType*> find(std::string_view name) const;

  std::string recording_name;
  std::vector<SurveyedType> types;  ///< In order of name.
  std::vector<ChunkRun> chunks;     ///< A run for each chunk.
};

}  // namespace jfr::detail::arrow
