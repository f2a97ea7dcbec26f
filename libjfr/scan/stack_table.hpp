// Names each distinct stack of a recording once.
//
// The key of a stack means something only inside its chunk. The table gives stacks with equal
// frames the same number in every chunk and file, and keeps their names after the chunks are gone.
#pragma once

#include <tsl/robin_map.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "read/node.hpp"
#include "scan/field_path.hpp"
#include "scan/numbering.hpp"
#include "scan/recent_frames.hpp"

namespace jfr::detail::scan {

/// What tells frames apart besides the names of their class and method. The rest is left as zero.
struct FrameDetail {
  bool descriptors = false;
  bool lines = false;
  bool frame_types = false;
  /// The bytecode index, and the method's modifiers and its flag "hidden".
  bool bytecode = false;
};

/// The first four members are positions in NamedStacks::texts.
struct NamedFrame {
  std::uint32_t class_name = 0;  ///< As it is recorded, usually with slashes.
  std::uint32_t method_name = 0;
  std::uint32_t descriptor = 0;
  std::uint32_t frame_type = 0;
  std::int64_t line = 0;
  std::int64_t bytecode_index = 0;
  std::int64_t modifiers = 0;
  bool hidden = false;

  friend bool operator==(const NamedFrame&, const NamedFrame&) = default;
};

/// An event without a stack has one with no frames.
struct NamedStack {
  std::vector<std::uint32_t> frames;  ///< Positions in NamedStacks::frames, innermost first.
  bool truncated = false;

  friend bool operator==(const NamedStack&, const NamedStack&) = default;
};

/// The contents of a table, by number. No list has repeats.
struct NamedStacks {
  std::vector<std::string> texts;  ///< Valid UTF-8.
  std::vector<NamedFrame> frames;
  std::vector<NamedStack> stacks;
};

/// Threads add to the table at the same time, each through a StackNamer of its own. The numbers
/// are in the order in which the values were added.
class StackTable {
 public:
  /// The number of the empty text, which also stands for null.
  static constexpr std::uint32_t kEmptyText = 0;

  explicit StackTable(const FrameDetail& detail) : detail_(detail) { text(""); }

  /// How many bytes of names and frames a job may make of a recording of that size. Constants can
  /// share a long name or a deep stack, so without a limit a small file could fill the memory.
  static std::uint64_t size_limit(const Limits& limits, std::uint64_t recording_size);
  /// The error for a recording that goes over that limit.
  static Error size_error(const std::string& recording);

  /// The number of a text.
  std::uint32_t text(std::string_view text) { return texts_.number_of(text); }
  /// Moves the contents out, after which the table must not be used.
  NamedStacks take() { return {texts_.take(), frames_.take(), stacks_.take()}; }

 private:
  friend class StackNamer;
  struct Hash {
    std::size_t operator()(std::string_view text) const noexcept;
    std::size_t operator()(const NamedFrame& frame) const noexcept;
    std::size_t operator()(const NamedStack& stack) const noexcept;
  };

  FrameDetail detail_;
  Numbering<std::string, Hash> texts_;
  Numbering<NamedFrame, Hash> frames_;
  Numbering<NamedStack, Hash> stacks_;
};

/// Adds the stacks of one chunk after another to a table. It decodes each of a chunk's stacks,
/// frames and texts only once. Not thread-safe.
class StackNamer {
 public:
  explicit StackNamer(StackTable& table) : table_(table) {}
  /// For the only namer of an empty table. It keeps `copy` equal to the table's contents, so that
  /// they can be read before the end.
  StackNamer(StackTable& table, NamedStacks& copy) : table_(table), copy_(&copy) {
    copy = {{""}, {}, {}};
  }

  /// Says which chunk the next values are from. The chunks must be of one recording, in file order.
  void start(const read::Chunk& chunk);
  /// The number of a stack trace, which may be null.
  std::uint32_t stack(const read::Node& trace);
  /// The same stack, which is not added to the table. It is valid until the next call.
  const NamedStack& frames_of(const read::Node& trace);
  /// The number of a string, which may be null.
  std::uint32_t text(const read::Node& node);
  /// The number of a text that was made from the chunk.
  std::uint32_t text(std::string_view made);
  /// Whether it has reached StackTable::size_limit(). If so, its results lack names and frames.
  bool over_limit() const { return used_ >= limit_; }

 private:
  // The varints of a frame that matter. Frames of one chunk with equal keys are equal.
  struct FrameKey {
    std::uint64_t method = 0;
    std::uint64_t line = 0;
    std::uint64_t type = 0;
    std::uint64_t bytecode_index = 0;
    friend bool operator==(const FrameKey&, const FrameKey&) = default;
  };
  struct FrameKeyHash {
    std::size_t operator()(const FrameKey& key) const noexcept {
      return spread(key.method + odd * (key.line + odd * (key.type + odd * key.bytecode_index)));
    }
    read::KeyHash spread;
    std::uint64_t odd = spread(0) | 1;
  };
  // The paths in a frame type. Those that FrameDetail leaves out lead nowhere.
  struct FramePaths {
    const model::Layout* type = nullptr;
    FieldPath method = {}, class_name = {}, method_name = {}, descriptor = {}, modifiers = {},
              hidden = {}, frame_type = {}, line = {}, bytecode_index = {};
  };

  template <class T, class View>
  std::uint32_t add(Numbering<T, StackTable::Hash>& numbering, std::vector<T> NamedStacks::* list,
                    const View& value) {
    const std::uint32_t number = numbering.number_of(value);
    if (copy_ != nullptr && number == (copy_->*list).size()) (copy_->*list).emplace_back(value);
    return number;
  }
  void compile_paths(const model::Layout& frame_type);
  void add_frames(const read::Node& frames);
  void add_varint_frames(const read::Node& frames);
  std::uint32_t name_frame(const read::Node& frame);

  StackTable& table_;
  NamedStacks* copy_ = nullptr;
  std::uint64_t chunk_position_ = UINT64_MAX;
  std::uint64_t limit_ = UINT64_MAX;
  std::uint64_t used_ = 0;
  FramePaths paths_;
  tsl::robin_map<FrameKey, std::uint32_t, FrameKeyHash> frames_;
  RecentFrames recent_frames_;
  // These two go by the address of the value.
  tsl::robin_map<std::uintptr_t, std::uint32_t, read::KeyHash> stacks_;
  tsl::robin_map<std::uintptr_t, std::uint32_t, read::KeyHash> texts_;
  NamedStack stack_;
  std::string scratch_;
};

}  // namespace jfr::detail::scan
