// Converts the values of a recording to what Arrow's buffers hold.
#pragma once

#include <tsl/robin_map.h>

#include <algorithm>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "arrow/array_builder.hpp"
#include "arrow/columns.hpp"
#include "arrow/stack_ids.hpp"
#include "print/renderer.hpp"
#include "read/node.hpp"

namespace jfr::detail::arrow {

/// Converts the values of one chunk after another. The cell of a text holds its number here. Not
/// thread-safe.
class CellMaker {
 public:
  /// What went wrong with any value of the current chunk.
  struct Trouble {
    bool far_timestamp = false;  ///< It is outside the years 1677 to 2262, and was made null.
    bool too_large = false;      ///< Its JSON is past a limit.
  };

  explicit CellMaker(SharedStackIds& stack_ids) : stacks_(stack_ids) {}

  /// Begins a slice, and returns whether its chunk is new. If so, earlier cells become invalid.
  bool start(const read::Chunk& chunk);

  Cell cell_of(const read::Node& value, const Shape& shape);
  /// The same for an integer or a time that is already decoded.
  [[gnu::always_inline]] Cell cell_of(std::int64_t amount, model::Unit unit) {
    if (unit == model::Unit::timestamp_ticks && amount != read::kUnset)
      return Cell::of(clock_->time(amount));
    if (unit == model::Unit::ticks && amount != read::kUnset && amount != read::kForever)
      return Cell::of(std::max(clock_->span(amount), read::kUnset + 1));
    return model::is_timestamp(unit) || model::is_timespan(unit) ? time_cell(amount, unit)
                                                                 : Cell::of(amount);
  }
  Cell cell_of(std::string_view text);

  /// The valid UTF-8 of a text, a name or a structure, until the next call.
  std::optional<std::string_view> text_of(const read::Node& value, Form form);
  std::string_view text_numbered(std::uint64_t number) const { return texts_[number]; }

  std::uint64_t text_bytes() const { return text_bytes_; }
  const Trouble& trouble() const { return trouble_; }
  bool stacks_over_limit() const { return stacks_.over_limit(); }

 private:
  Cell time_cell(std::int64_t amount, model::Unit unit);

  std::uint64_t chunk_position_ = UINT64_MAX;
  const format::TickClock* clock_ = nullptr;
  StackIds stacks_;
  std::unique_ptr<print::Renderer> json_;
  std::deque<std::string> texts_;
  tsl::robin_map<std::string_view, std::uint64_t> text_numbers_;
  std::uint64_t text_bytes_ = 0;
  std::string decoded_;
  std::string mended_;
  Trouble trouble_;
};

}  // namespace jfr::detail::arrow
