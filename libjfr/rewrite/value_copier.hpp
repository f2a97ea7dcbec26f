#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "read/node.hpp"
#include "rewrite/flat_copier.hpp"
#include "rewrite/output_pools.hpp"
#include "rewrite/run_cache.hpp"
#include "rewrite/translation.hpp"

namespace jfr::detail::rewrite {

/// What became of the references that could not be copied as they were.
struct ReferenceCounts {
  std::uint64_t missing = 0;   ///< Their constant is nowhere.
  std::uint64_t borrowed = 0;  ///< It came from the earlier chunk.
  std::uint64_t stand_ins = 0;
  std::uint64_t too_deep = 0;
};

/// Encodes one chunk's events anew, and with them the constants that they reach, each once.
class ValueCopier {
 public:
  /// The output's ticks are nanoseconds since `origin_nanos`. `earlier`, if any, has the same
  /// plans, and lends the constants that `chunk` lacks.
  ValueCopier(const read::Chunk& chunk, const read::Chunk* earlier, const Translation& translation,
              const Redaction* redaction, std::int64_t origin_nanos, OutputPools& pools);

  /// The payload of a sound event, valid until the next call. `stack`, unless 0, is its stackTrace.
  base::Bytes copy_event(const read::Node& event, std::uint64_t stack);
  /// Whether sharing has been undone to many times the chunk's size. Nothing is sound after that.
  bool overgrown() const { return out_.size() + pools_.size() + unshared_ > max_size_; }
  /// It knows the constants that this has copied.
  const FlatCopier& flat() const { return flat_; }
  const ReferenceCounts& counts() const { return counts_; }

 private:
  enum class State : std::uint8_t { new_constant, open, done };
  struct Copied {
    std::uint64_t key = 0;
    std::uint32_t height = 0;
    State state = State::new_constant;
  };
  struct Origin {
    explicit Origin(const read::Chunk* from);
    const read::Chunk* chunk;
    const read::PoolIndex* index;
    std::vector<Copied> copied;  // by number
  };
  using Step = Translation::Step;

  std::uint64_t reference(const model::Layout& type, std::uint64_t key, const Step* step) {
    const std::uint32_t number = origin_->index->number_of(type, key);
    if (number != read::PoolIndex::kNone) {
      const Copied& copied = origin_->copied[number];
      if (copied.state == State::done && depth_ + copied.height <= max_depth_) {
        reached_ = std::max(reached_, depth_ + copied.height);
        return copied.key;
      }
    }
    return new_reference(type, key, number, step);
  }
  std::uint64_t new_reference(const model::Layout& type, std::uint64_t key, std::uint32_t number,
                              const Step* step);
  std::uint64_t copy_constant(const model::Layout& type, std::uint64_t key, Origin& origin,
                              std::uint32_t number);
  std::uint64_t absent(const model::Layout& type, const Step* step);

  void value(const model::Layout& type, format::Cursor& cursor, model::Unit unit);
  void structure(const Translation::Target& target, const model::Layout& type,
                 format::Cursor& cursor, model::Unit unit);
  bool needs_stand_in(const Translation::Target& target, const Step& step,
                      const read::Node& owner) const;
  void copy_step(const Step& step, format::Cursor& cursor, model::Unit unit);
  void elements(const Step& step, format::Cursor& cursor, model::Unit unit);
  void frames(const Translation::Target& target, std::size_t count, format::Cursor& cursor);
  void new_frame(const Translation::Target& target, RunCache::Run run, format::Cursor& cursor);
  void time(const Step& step, format::Cursor& cursor);
  std::int64_t ticks(std::int64_t amount, model::Unit from, bool timestamp) const;
  void string(const model::Layout& type, format::Cursor& cursor);
  void descriptor(const Step& step, format::Cursor& cursor);
  void skip(const Step& step, format::Cursor& cursor) const;

  Origin own_;
  Origin earlier_;
  Origin* origin_ = &own_;
  const Translation& translation_;
  const Redaction* redaction_;  // null unless it has patterns
  std::int64_t origin_nanos_;
  OutputPools& pools_;
  std::size_t max_depth_;
  std::size_t max_size_;

  base::Buffer out_;  // an event, and above it each constant that is being copied
  std::size_t depth_ = 0;
  std::size_t reached_ = 0;  // the greatest depth below the constant that is being copied
  std::size_t open_constants_ = 0;
  std::uint64_t stack_ = 0;
  std::size_t unshared_ = 0;  // bytes of pooled strings that were read for a constant
  std::unordered_map<const std::uint8_t*, bool> descriptors_;  // whether each stays sound
  RunCache frames_;
  FlatCopier flat_;
  std::uint64_t new_references_ = 0;
  std::unordered_map<const Step*, std::uint64_t> stand_ins_;
  std::string scratch_;
  std::string replaced_;
  ReferenceCounts counts_;
};

}  // namespace jfr::detail::rewrite
