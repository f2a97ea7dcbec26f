// Checks values. The rules are the same in an event and in a constant.
#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "check/findings.hpp"
#include "read/node.hpp"
#include "rewrite/run_cache.hpp"
#include "scan/flat_fields.hpp"

namespace jfr::detail::check {

inline RuleId rule_for(format::Fault fault, RuleId for_overrun) {
  if (fault == format::Fault::count) return "count-exceeds-data";
  return fault == format::Fault::string_form ? RuleId("string-encoding") : for_overrun;
}

/// Decodes values, and checks their references.
class ValueChecks {
 public:
  enum class References : std::uint8_t {
    looked_up,
    followed,  ///< Each constant that is reached is checked too, once.
  };

  ValueChecks(const read::Chunk& chunk, Findings& findings, References references)
      : chunk_(chunk),
        index_(chunk.pools()),
        findings_(findings),
        max_depth_(chunk.limits().depth),
        heights_(references == References::followed ? index_.size() : 0),
        frames_(heights_.empty() ? 0 : static_cast<std::size_t>(chunk.end() - chunk.begin())) {}

  /// Moves the cursor past the value, or leaves it at a fault.
  void value(const model::Layout& type, format::Cursor& cursor);
  /// Like value(), for the constant with that number. The cursor must be at its value.
  void constant(const model::Layout& type, std::uint32_t number, format::Cursor& cursor);

 private:
  // The values of heights_. A constant that has been checked has kDone plus its height, which is
  // how deeply structures nest below it.
  static constexpr std::uint32_t kUnseen = 0;
  static constexpr std::uint32_t kOpen = 1;
  static constexpr std::uint32_t kDone = 2;

  void reference(const model::Layout& type, std::uint64_t key, const std::uint8_t* at) {
    const std::uint32_t number = index_.number_of(type, key);
    if (number == read::PoolIndex::kNone ? key == 0 : heights_.empty()) return;
    if (number != read::PoolIndex::kNone && heights_[number] >= kDone &&
        depth_ + heights_[number] - kDone <= max_depth_)
      deepest_ = std::max(deepest_, depth_ + heights_[number] - kDone);
    else
      follow(type, key, number, at);
  }
  void follow(const model::Layout& type, std::uint64_t key, std::uint32_t number,
              const std::uint8_t* at);
  void structures(const model::Layout& type, std::size_t count, format::Cursor& cursor);
  void frames(const model::Layout& type, std::size_t count, format::Cursor& cursor);
  void new_frame(const model::Layout& type, rewrite::RunCache::Run run, format::Cursor& cursor);
  void slot(const model::Slot& slot, format::Cursor& cursor);
  void string(const model::Layout& type, format::Cursor& cursor);
  bool has_its_parts(const model::Layout& type, const std::uint8_t* at);
  void method(const model::Layout& type, const std::uint8_t* at);
  Findings::Where where(const std::uint8_t* at) const { return Findings::in(chunk_, at); }

  const read::Chunk& chunk_;
  const read::PoolIndex& index_;
  Findings& findings_;
  std::size_t max_depth_;
  // By the constant's number; empty unless references are followed.
  std::vector<std::uint32_t> heights_;
  std::size_t depth_ = 1;    // the nesting depth in structures, where an event is at 1
  std::size_t deepest_ = 0;  // the greatest depth below the constant that is being checked
  std::size_t open_strings_ = 0;
  std::unordered_map<const std::uint8_t*, bool> descriptors_;  // whether each is sound
  rewrite::RunCache frames_;
  std::uint64_t followed_ = 0;
};

}  // namespace jfr::detail::check
