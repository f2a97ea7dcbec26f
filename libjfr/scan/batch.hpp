// Holds events of one type as columns, with a column for each field path that a job asks for.
//
// Adding an event decodes its record once, and looks nothing up. A reference to a constant stays
// a key, so a job can group or filter by the key and follow it only once for each distinct value.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "read/node.hpp"
#include "scan/field_path.hpp"

namespace jfr::detail::scan {

class Batch;

/// The values of one field path in a batch. Its rows are valid until the batch changes. Where the
/// path does not exist or has no value of the kind that is asked for, the result is null, zero or
/// false.
class Column {
 public:
  bool exists() const { return cells_ != nullptr; }

  /// A number that stands for the value without a look-up: the key of the path's first field if
  /// that is a constant. Within one chunk and type, rows with equal keys have equal values.
  std::uint64_t key(std::size_t row) const { return exists() ? cells_[row] : 0; }
  /// An integer in its field's own unit, as read::integer_of() gives it.
  std::int64_t integer(std::size_t row) const {
    if (!exists()) return 0;
    return cell_ == Cell::number
               ? read::integer_from(cells_[row], slot_->type->kind, slot_->is_unsigned)
               : read::integer_of(value(row));
  }
  /// Stores integer(row) for each of the rows, which is much faster than asking for each.
  void integers(std::span<const std::uint32_t> rows, std::int64_t* out) const;
  /// The text of a string field if it is plain ASCII, which most are. That needs no decoding, and
  /// so is much faster than value(). For any other value it gives nothing.
  std::optional<std::string_view> ascii(std::size_t row) const {
    if (checked_strings_ != nullptr) {
      const std::uint8_t* const at = checked_strings_ + cells_[row];
      if (static_cast<wire::StringForm>(at[0]) > wire::StringForm::pooled && at[1] < 0x80)
        return base::as_text({at + 2, at[1]});
    }
    return check_ascii(row);
  }
  bool boolean(std::size_t row) const { return exists() && read::truth_of(value(row)); }
  /// The unit of the path's last field.
  model::Unit unit() const { return unit_; }
  /// The value itself, with every constant on the path looked up.
  read::Node value(std::size_t row) const;
  /// The value that a key stands for. This still works after the batch has been given other rows.
  /// It gives null in a column of plain integers, whose keys are their bits.
  read::Node look_up(std::uint64_t key) const;

 private:
  friend class Batch;
  /// What a batch stores for a field of an event.
  enum class Cell : std::uint8_t {
    number,  ///< The varint of an integer or a char.
    key,     ///< The key of a constant.
    offset,  ///< For any other field, its offset in the chunk.
  };

  std::optional<std::string_view> check_ascii(std::size_t row) const;

  const Batch* batch_ = nullptr;
  // The start of the chunk, if the field is a string and each text in its records is ASCII.
  const std::uint8_t* checked_strings_ = nullptr;
  const FieldPath* path_ = nullptr;
  const model::Slot* slot_ = nullptr;  // the path's first field
  const std::uint64_t* cells_ = nullptr;
  Cell cell_ = Cell::offset;
  model::Unit unit_ = model::Unit::none;
};

/// Rows for the events of one type in one chunk. The chunk must outlive the batch.
class Batch {
 public:
  /// A job should empty a batch at this size, at which its columns still fit the processor's cache.
  static constexpr std::size_t kFullSize = 512;

  Batch(const read::Chunk& chunk, const model::Layout& type,
        std::span<const std::string_view> paths);

  /// Adds a row for the event. If the type has a defect or a field does not lie inside the record,
  /// this adds nothing and returns false.
  bool add(const format::Record& record);
  void clear() {
    size_ = 0;
    all_flat_ = true;
  }

  const read::Chunk& chunk() const { return *chunk_; }
  const model::Layout& type() const { return *type_; }
  std::size_t size() const { return size_; }
  bool full() const { return size_ >= kFullSize; }

  /// The column of the path at that position in the constructor's list.
  Column column(std::size_t position) const;
  /// The record of a row, and its whole event.
  format::Record record(std::size_t row) const;
  read::Node event(std::size_t row) const {
    return read::event_node(*chunk_, *type_, record(row).payload);
  }

 private:
  /// One field of the type. Paths that start with the same field share its cells.
  struct Field {
    const model::Slot* slot = nullptr;
    Column::Cell cell = Column::Cell::offset;
    bool wanted = false;
    bool is_string = false;
    std::size_t fixed_size = 0;
    std::vector<std::uint64_t> cells = {};
  };

  void grow();
  bool fill_from_flat(const format::Record& record);
  bool fill_from_any(const format::Record& record);

  const read::Chunk* chunk_;
  const model::Layout* type_;
  std::vector<FieldPath> paths_;
  std::vector<Field> fields_;                 // by position in the type
  std::vector<const std::uint8_t*> records_;  // as long as the cells of each wanted field
  std::size_t size_ = 0;
  bool all_flat_ = true;  // every row comes from fill_from_flat()
};

}  // namespace jfr::detail::scan
