// The general path for copying events, which handles every value and every constant.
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
  std::uint64_t missing = 0;   ///< References whose constant is in no pool.
  std::uint64_t borrowed = 0;  ///< References whose constant came from the earlier chunk.
  std::uint64_t stand_ins = 0;
  std::uint64_t too_deep = 0;
};

/// Encodes one chunk's events again, together with the constants that they reach. Each constant is
/// copied once.
class ValueCopier {
 public:
  /// The output's ticks are nanoseconds since `origin_nanos`. `earlier` may be null. Otherwise it
  /// must have the same plans, and supplies the constants that `chunk` lacks.
  ValueCopier(const read::Chunk& chunk, const read::Chunk* earlier, const Translation& translation,
              const Redaction* redaction, std::int64_t origin_nanos, OutputPools& pools);

  /// Returns the new payload of a sound event, which is valid until the next call. A `stack` other
  /// than 0 replaces the event's stackTrace.
  base::Bytes copy_event(const read::Node& event, std::uint64_t stack);
  /// Whether writing shared values out has made the output many times the chunk's size. Once this
  /// is true, the output is incomplete and must not be used.
  bool too_large() const { return out_.size() + pools_.size() + unshared_ > max_size_; }
  /// The fast path, which knows the keys of the constants that have been copied so far.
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
    std::vector<Copied> copied;  // by the constant's number in the PoolIndex
  };
  using Step = Translation::Step;

  std::uint64_t reference(const model::Layout& type, std::uint64_t key, const Step* step) {
    const std::uint32_t number = origin_->index->number_of(type, key);
    if (number != read::PoolIndex::kNone) {
      const Copied& copied = origin_->copied[number];
      if (copied.state == State::done && depth_ + copied.height <= max_depth_) {
        deepest_ = std::max(deepest_, depth_ + copied.height);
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
  void harmless_arguments(const Step& step, format::Cursor& cursor);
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

  base::Buffer out_;  // a stack: the event, and then each constant that is being copied
  std::size_t depth_ = 0;
  std::size_t deepest_ = 0;  // the greatest depth below the constant that is being copied
  std::size_t open_constants_ = 0;
  std::uint64_t stack_ = 0;
  std::size_t unshared_ = 0;  // bytes of pooled strings that were read for a constant
  // Whether each descriptor is valid after redaction.
  std::unordered_map<const std::uint8_t*, bool> descriptors_;
  RunCache frames_;
  FlatCopier flat_;
  std::uint64_t new_references_ = 0;
  std::unordered_map<const Step*, std::uint64_t> stand_ins_;
  std::string scratch_;
  std::string replaced_;
  ReferenceCounts counts_;
};

}  // namespace jfr::detail::rewrite
