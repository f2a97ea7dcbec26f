#include "scan/batch.hpp"

#include <algorithm>

#include "scan/flat_fields.hpp"

namespace jfr::detail::scan {

read::Node Column::value(std::size_t row) const {
  if (!exists()) return {};
  return cell_ == Cell::number ? path_->in(batch_->event(row)) : look_up(cells_[row]);
}

read::Node Column::look_up(std::uint64_t key) const {
  if (!exists() || cell_ == Cell::number) return {};
  const read::Chunk& chunk = batch_->chunk();
  const read::Node first = cell_ == Cell::key
                               ? read::constant_at(chunk, *slot_, key)
                               : read::node_at(chunk, *slot_, chunk.begin() + key, slot_->array);
  return path_->after_first(first);
}

Batch::Batch(const read::Chunk& chunk, const model::Layout& type,
             std::span<const std::string_view> paths)
    : chunk_(&chunk), type_(&type) {
  if (type.defect.empty()) {
    for (const model::Slot& slot : type.slots) {
      Field& field = fields_.emplace_back(Field{&slot});
      if (is_one_varint(slot)) field.cell = slot.pooled ? Column::Cell::key : Column::Cell::number;
    }
  }
  for (const std::string_view text : paths) {
    const FieldPath& path = paths_.emplace_back(type, text);
    if (path.exists()) fields_[path.first()].wanted = true;
  }
  grow();
}

// The columns start small, since a chunk may have very many types with few events each.
void Batch::grow() {
  const std::size_t rows = std::max<std::size_t>(2 * records_.size(), 8);
  records_.resize(rows);
  for (Field& field : fields_) {
    if (field.wanted) field.cells.resize(rows);
  }
}

bool Batch::add(const format::Record& record) {
  if (size_ == records_.size()) grow();
  const std::size_t row = size_;
  format::Cursor cursor = record.cursor();
  for (Field& field : fields_) {
    std::uint64_t cell = 0;
    if (field.cell == Column::Cell::offset) {
      cell = static_cast<std::uint64_t>(cursor.at() - chunk_->begin());
      chunk_->plans().skip_slot(*field.slot, cursor);
    } else {
      cell = cursor.varint();
    }
    if (field.wanted) field.cells[row] = cell;
  }
  if (!cursor.ok() || !type_->defect.empty()) return false;
  records_[row] = record.begin;
  size_ = row + 1;
  return true;
}

Column Batch::column(std::size_t position) const {
  const FieldPath& path = paths_[position];
  Column column;
  if (!path.exists()) return column;
  const Field& field = fields_[path.first()];
  column.batch_ = this;
  column.path_ = &path;
  column.slot_ = field.slot;
  column.cells_ = field.cells.data();
  column.cell_ = field.cell;
  column.unit_ = path.last().unit;
  return column;
}

format::Record Batch::record(std::size_t row) const {
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): add() was given this record
  return *format::read_record(records_[row], chunk_->end());
}

}  // namespace jfr::detail::scan
