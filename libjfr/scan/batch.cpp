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

void Column::integers(std::span<const std::uint32_t> rows, std::int64_t* out) const {
  if (!exists() || cell_ != Cell::number) {
    for (const std::uint32_t row : rows) *out++ = integer(row);
    return;
  }
  const model::Kind kind = slot_->type->kind;
  const bool is_unsigned = slot_->is_unsigned;
  for (const std::uint32_t row : rows) *out++ = read::integer_from(cells_[row], kind, is_unsigned);
}

std::optional<std::string_view> Column::check_ascii(std::size_t row) const {
  if (!exists() || cell_ != Cell::offset || slot_->array ||
      slot_->type->kind != model::Kind::string)
    return std::nullopt;
  const read::Chunk& chunk = batch_->chunk();
  format::Cursor cursor(chunk.begin() + cells_[row], chunk.end());
  auto form = static_cast<wire::StringForm>(cursor.byte());
  if (form == wire::StringForm::pooled) {
    const std::uint8_t* const constant = chunk.pools().find(*slot_->type, cursor.varint());
    if (constant == nullptr) return std::nullopt;
    cursor = format::Cursor(constant, chunk.end());
    form = static_cast<wire::StringForm>(cursor.byte());
  }
  if (form < wire::StringForm::utf8) return std::nullopt;
  // In every form, ASCII text has one byte for each character.
  const std::string_view text = base::as_text(cursor.take(cursor.count()));
  return cursor.ok() && format::is_ascii(text) ? std::optional(text) : std::nullopt;
}

Batch::Batch(const read::Chunk& chunk, const model::Layout& type,
             std::span<const std::string_view> paths)
    : chunk_(&chunk), type_(&type) {
  if (type.defect.empty()) {
    for (const model::Slot& slot : type.slots) {
      Field& field = fields_.emplace_back(Field{&slot});
      if (is_one_varint(slot)) field.cell = slot.pooled ? Column::Cell::key : Column::Cell::number;
      field.is_string = !slot.array && !slot.pooled && slot.type->kind == model::Kind::string;
      field.fixed_size = fixed_size(slot);
    }
  }
  for (const std::string_view text : paths) {
    const FieldPath& path = paths_.emplace_back(type, text);
    if (path.exists()) fields_[path.first()].wanted = true;
  }
  grow();
}

// The columns start small, since a chunk may have very many types with few events each.
[[gnu::noinline]] void Batch::grow() {
  const std::size_t rows = std::max<std::size_t>(2 * records_.size(), 8);
  records_.resize(rows);
  for (Field& field : fields_) {
    if (field.wanted) field.cells.resize(rows);
  }
}

// Fills the next row's cells if the record is a sound row of numbers, keys and strings.
[[gnu::always_inline]] inline bool Batch::fill_from_flat(const format::Record& record) {
  if (static_cast<std::size_t>(chunk_->end() - record.end) < FlatCursor::kMargin) return false;
  const std::size_t row = size_;
  const std::uint8_t* const chunk_begin = chunk_->begin();
  FlatCursor cursor(record);
  for (Field& field : fields_) {
    std::uint64_t cell = 0;
    if (field.cell != Column::Cell::offset) {
      cell = cursor.varint();
    } else {
      cell = static_cast<std::uint64_t>(cursor.at() - chunk_begin);
      if (field.is_string) {
        const wire::StringForm form = cursor.string_form();
        if (form == wire::StringForm::pooled)
          cursor.varint();
        else if (!cursor.skip_ascii(form))
          return false;
      } else {
        if (field.fixed_size == 0) return false;
        cursor.skip(field.fixed_size);
      }
    }
    if (cursor.overran()) return false;
    if (field.wanted) field.cells[row] = cell;
  }
  return true;
}

[[gnu::noinline]] bool Batch::fill_from_any(const format::Record& record) {
  all_flat_ = false;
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
  return cursor.ok();
}

bool Batch::add(const format::Record& record) {
  if (size_ == records_.size()) grow();
  if (!type_->defect.empty() || !(fill_from_flat(record) || fill_from_any(record))) return false;
  records_[size_++] = record.begin;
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
  if (field.is_string && all_flat_) column.checked_strings_ = chunk_->begin();
  column.unit_ = path.last().unit;
  return column;
}

format::Record Batch::record(std::size_t row) const {
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): add() was given this record
  return *format::read_record(records_[row], chunk_->end());
}

}  // namespace jfr::detail::scan
