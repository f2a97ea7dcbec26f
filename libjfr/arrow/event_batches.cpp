// Fills a record batch for each slice, from the projection's columns.
//
// Most columns come from constants: a thread gives three, and so does a stack. So each row's key is
// looked up once, which gives the number of the constant, and each column keeps a cell for each
// such number.
#include <fmt/core.h>

#include <map>
#include <memory>
#include <numeric>

#include "arrow/batches.hpp"
#include "arrow/cells.hpp"
#include "arrow/constant_numbers.hpp"
#include "format/strings.hpp"
#include "scan/event_field.hpp"
#include "scan/projection.hpp"

namespace jfr::detail::arrow {
namespace {

// A slice's rows wait in memory for their turn, so slices are smaller here than in other jobs.
constexpr std::size_t kEventSliceSize = std::size_t{2} << 20;

// Numbers the distinct constants of one pooled field of an event type, in one chunk.
struct KeyNumbers {
  std::size_t column = 0;  // any column of the projection that starts with the field
  const model::Layout* pool = nullptr;
  ConstantNumbers numbers = {};
  std::vector<std::uint32_t> of_rows = {};  // for each selected row of the current batch
};

// Where one column's values are in one declaration of the type.
struct ColumnSource {
  enum class Way : std::uint8_t { absent, misfit, file_name, by_key, plain_integer, by_value };

  scan::EventField field;
  Way way = Way::absent;
  // Its values are unsigned longs, and the column's are signed.
  bool may_overflow = false;
  KeyNumbers* keys = nullptr;
  // The cell for each number of a key. Two arrays take half the cache that one of cells would.
  std::vector<std::uint64_t> bits = {};
  std::vector<std::uint8_t> is_null = {};
  // Many stacks have the same top frame, so methods are named once. They go by their address.
  tsl::robin_map<const std::uint8_t*, Cell> methods = {};
};

struct TypeSources {
  std::vector<ColumnSource> columns;
  std::map<std::size_t, KeyNumbers> keys;  // by the position of the field in the type
};

// Whether the column's type can hold the values. It may not if the file has changed since the
// survey.
bool holds(const Shape& column, const Shape& values) {
  const std::optional<Shape> common = common_shape(column, values);
  return common && common->size == column.size && common->is_unsigned == column.is_unsigned;
}

// A file's name can have any bytes.
std::string as_utf8(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) format::append_code_point(text, format::take_code_point(bytes));
  std::string scratch;
  return std::string(format::without_surrogates(text, format::kReplacementCharacter, scratch));
}

class EventBatches final : public scan::BatchConsumer {
 public:
  explicit EventBatches(Pass& pass)
      : pass_(pass),
        columns_(pass.request.columns),
        field_(table_field(columns_, pass.request.integer_timespans)),
        cells_(pass.stack_ids),
        table_(field_) {}

  void start(const read::Chunk& chunk) override {
    if (cells_.start(chunk)) {
      types_.clear();
      file_name_ = cells_.cell_of(as_utf8(chunk.place().file));
      filter_ = std::make_unique<scan::ChunkSelection>(pass_.selection, chunk.plans());
    }
    if (table_.size() > 0) table_ = ArrayBuilder(field_);
    dictionary_positions_.assign(columns_.size(), {});
    failure_.reset();
  }

  std::optional<scan::FieldPaths> paths_of(const model::Layout& type) override {
    if (type.name() != pass_.request.type) return std::nullopt;
    const auto [sources, added] = types_.try_emplace(&type);
    if (added) find_sources(type, sources->second);
    scan::FieldPaths paths;
    for (const ColumnSource& source : sources->second.columns)
      paths.emplace_back(source.field.path());
    return paths;
  }

  void consume(const scan::Batch& batch) override {
    if (failure_ || pass_.ended()) return;
    rows_.resize(batch.size());
    std::iota(rows_.begin(), rows_.end(), 0);
    if (filter_->tests_values()) {
      std::erase_if(rows_,
                    [&](std::uint32_t row) { return !filter_->accepts_values(batch.event(row)); });
    }
    TypeSources& sources = types_[&batch.type()];
    const std::uint64_t used = table_.bytes() + cells_.text_bytes();
    room_ = static_cast<std::int64_t>(pass_.max_bytes()) - static_cast<std::int64_t>(used);
    for (auto& [position, keys] : sources.keys) {
      if (room_ < 0) break;
      keys.of_rows.resize(rows_.size());
      keys.numbers.number_rows(batch.column(keys.column), batch.chunk().pools(), *keys.pool, rows_,
                               keys.of_rows.data());
      room_ -= static_cast<std::int64_t>(keys.numbers.bytes());
    }
    for (std::size_t i = 0; i < columns_.size() && !failure_ && room_ >= 0; ++i)
      fill_column(batch, i, sources.columns[i]);
    table_.add_structures(rows_.size());
    if (room_ < 0) failure_ = pass_.size_error(batch.chunk());
  }

  void commit(const scan::Slice& slice, std::span<const scan::TypeTally> types,
              scan::LostEvents& lost) override {
    const std::string& file = slice.chunk->place().file;
    for (const scan::TypeTally& type : types) lost.add(type.unsound);
    if (cells_.trouble().far_timestamp) {
      pass_.recording.log().notice(fmt::format(
          "{}: timestamps before 1677 or after 2262 do not fit 64 bits of nanoseconds, so they are "
          "null",
          file));
    }
    if (cells_.trouble().too_large)
      pass_.fail(
          {ErrorCode::limit, file + R"(: a value is past the limit "depth" or "event-size")"});
    if (cells_.stacks_over_limit()) pass_.fail(scan::StackTable::size_error(file));
    if (failure_) pass_.fail(*failure_);
    pass_.deliver(table_, *slice.chunk);
  }

  bool finish() override { return !pass_.ended(); }

 private:
  using Way = ColumnSource::Way;

  void find_sources(const model::Layout& type, TypeSources& sources) const {
    for (const Column& column : columns_) {
      ColumnSource& source = sources.columns.emplace_back(ColumnSource{{type, column.field}});
      const scan::FieldPath path(type, source.field.path());
      if (source.field.origin() == scan::EventField::Origin::source) source.way = Way::file_name;
      if (!path.exists()) continue;
      const model::Slot& first = type.slots[path.first()];
      const Shape own = shape_of(type, column.field).value_or(Shape());
      source.may_overflow = own.is_unsigned && own.size == 8 && !column.shape.is_unsigned;
      source.way = holds(column.shape, own) ? Way::by_value : Way::misfit;
      if (source.way == Way::misfit || first.array || column.shape.is_list) continue;
      if (!first.pooled && model::is_integer(first.type->kind)) source.way = Way::plain_integer;
      if (!first.pooled) continue;
      source.way = Way::by_key;
      source.keys = &sources.keys[path.first()];
      source.keys->column = sources.columns.size() - 1;
      source.keys->pool = first.type;
    }
  }

  void fill_column(const scan::Batch& batch, std::size_t position, ColumnSource& source) {
    const Column& column = columns_[position];
    const scan::Column values = batch.column(position);
    out_ = {&table_.child(position), &dictionary_positions_[position], column.shape.form};
    sign_bits_ = 0;
    switch (source.way) {
      case Way::absent:
        add_to_all_rows(Cell());
        break;
      case Way::misfit:
        refuse(batch, column, "has changed its type since the recording was opened");
        break;
      case Way::file_name:
        add_to_all_rows(file_name_);
        break;
      case Way::by_key:
        convert_new_keys(values, column.shape, source);
        if (room_ < 0) return;
        add_rows([bits = source.bits.data(), is_null = source.is_null.data(),
                  numbers = source.keys->of_rows.data()](std::size_t i) {
          return Cell{bits[numbers[i]], is_null[numbers[i]] != 0};
        });
        break;
      case Way::plain_integer:
        add_integers(values);
        break;
      case Way::by_value:
        for (const std::uint32_t row : rows_) {
          if (const std::optional<std::string_view> text = values.ascii(row);
              text && column.shape.form == Form::text)
            add_text(text);
          else
            add_value(source.field.value(values.value(row)), column.shape);
        }
    }
    if (source.may_overflow && sign_bits_ >> 63 != 0)
      refuse(batch, column, "has a value of 2^63 or more here, but is signed elsewhere");
  }

  void refuse(const scan::Batch& batch, const Column& column, std::string_view cause) {
    failure_ = {ErrorCode::unsupported,
                fmt::format("{}: the field {} of {} {}", batch.chunk().place().file, column.name,
                            batch.type().name(), cause)};
  }

  void convert_new_keys(const scan::Column& values, const Shape& shape, ColumnSource& source) {
    const bool is_frame = source.field.origin() != scan::EventField::Origin::path;
    for (const std::uint64_t key : source.keys->numbers.keys().subspan(source.bits.size())) {
      if (cells_.text_bytes() > pass_.max_bytes()) {
        room_ = -1;
        return;
      }
      const read::Node value = source.field.value(values.look_up(key));
      const auto known = is_frame ? source.methods.find(value.at) : source.methods.end();
      const bool is_known = known != source.methods.end();
      const Cell cell = is_known ? known->second : cells_.cell_of(value, shape);
      if (is_frame && !is_known) source.methods.emplace(value.at, cell);
      source.bits.push_back(cell.bits);
      source.is_null.push_back(cell.is_null ? 1 : 0);
    }
  }

  void add_to_all_rows(Cell cell) {
    add_rows([cell](std::size_t /*position*/) { return cell; });
  }

  void add_integers(const scan::Column& values) {
    integers_.resize(rows_.size());
    values.integers(rows_, integers_.data());
    const std::int64_t* const integers = integers_.data();
    const model::Unit unit = values.unit();
    if (model::is_timestamp(unit) || model::is_timespan(unit))
      add_rows([this, integers, unit](std::size_t i) { return cells_.cell_of(integers[i], unit); });
    else
      add_rows([integers](std::size_t i) { return Cell::of(integers[i]); });
  }

  // Adds cell_at(i) for each position in rows_.
  template <class CellAt>
  void add_rows(const CellAt cell_at) {
    if (out_.form < Form::text) {
      add_bits_of_rows(cell_at, [](std::uint64_t bits) { return bits; });
    } else if (out_.form == Form::name) {
      add_bits_of_rows(cell_at, [this](std::uint64_t number) { return in_dictionary(number); });
    } else {
      for (std::size_t i = 0; i < rows_.size(); ++i) add(cell_at(i));
    }
  }

  // Collecting the values first keeps the array's state out of the loop.
  template <class CellAt, class Convert>
  [[gnu::noinline]] void add_bits_of_rows(const CellAt cell_at, const Convert convert) {
    bits_.resize(rows_.size());
    const std::span<std::uint64_t> bits = bits_;
    std::uint64_t sign_bits = 0;
    for (std::size_t i = 0; i < bits.size(); ++i) {
      const Cell cell = cell_at(i);
      if (cell.is_null) [[unlikely]]
        out_.array->set_null(out_.array->size() + i);
      bits[i] = cell.is_null ? 0 : convert(cell.bits);
      sign_bits |= bits[i];
    }
    sign_bits_ |= sign_bits;
    out_.array->add_all(bits);
  }

  void add_value(const read::Node& value, const Shape& shape) {
    if (room_ < 0) return;
    if (shape.is_list && value.array && !read::is_null(value)) {
      ArrayBuilder& list = *std::exchange(out_.array, &out_.array->child(0));
      room_ -= static_cast<std::int64_t>(read::length_of(value) * sizeof(std::uint64_t));
      read::for_each_element(value, [&](std::size_t /*index*/, const read::Node& element) {
        add_value(element, shape);
        return room_ >= 0;
      });
      out_.array = &list;
      list.add_list();
    } else if (shape.form == Form::text || shape.form == Form::json) {
      add_text(cells_.text_of(value, shape.form));
    } else {
      add(cells_.cell_of(value, shape));
    }
  }

  void add_text(std::optional<std::string_view> text) {
    if (!text) return out_.array->add_null();
    if (take_room(*text)) out_.array->add_text(*text);
  }

  bool take_room(std::string_view text) {
    room_ -= static_cast<std::int64_t>(text.size());
    return room_ >= 0;
  }

  [[gnu::noinline]] void add(Cell cell) {
    if (cell.is_null) {
      out_.array->add_null();
    } else if (out_.form < Form::text) {
      sign_bits_ |= cell.bits;
      out_.array->add_bits(cell.bits);
    } else if (out_.form == Form::name) {
      out_.array->add_bits(in_dictionary(cell.bits));
    } else {
      add_text(cells_.text_numbered(cell.bits));
    }
  }

  // The position of a numbered text in the column's dictionary.
  [[gnu::always_inline]] std::uint32_t in_dictionary(std::uint64_t number) {
    const std::vector<std::uint32_t>& positions = *out_.dictionary_positions;
    if (number >= positions.size() || positions[number] == kNotInDictionary) [[unlikely]]
      add_to_dictionary(number);
    return positions[number];
  }

  [[gnu::noinline]] void add_to_dictionary(std::uint64_t number) {
    std::vector<std::uint32_t>& positions = *out_.dictionary_positions;
    if (number >= positions.size()) positions.resize(number + 1, kNotInDictionary);
    ArrayBuilder& dictionary = out_.array->dictionary();
    positions[number] = static_cast<std::uint32_t>(dictionary.size());
    const std::string_view text = cells_.text_numbered(number);
    if (take_room(text)) dictionary.add_text(text);
  }

  static constexpr std::uint32_t kNotInDictionary = UINT32_MAX;

  Pass& pass_;
  const std::vector<Column>& columns_;
  const Field field_;

  // These last for a chunk.
  CellMaker cells_;
  Cell file_name_;
  std::map<const model::Layout*, TypeSources> types_;
  std::unique_ptr<scan::ChunkSelection> filter_;

  // These last for a slice.
  ArrayBuilder table_;
  // For each column, where each numbered text is in the batch's dictionary.
  std::vector<std::vector<std::uint32_t>> dictionary_positions_;
  std::optional<Error> failure_;

  // These last for one batch of the projection, or for one of its columns.
  std::vector<std::uint32_t> rows_;  // those that pass the filter
  std::vector<std::int64_t> integers_;
  std::vector<std::uint64_t> bits_;
  std::int64_t room_ = 0;  // the bytes that are left; below 0, the table is unusable
  struct {
    ArrayBuilder* array = nullptr;
    std::vector<std::uint32_t>* dictionary_positions = nullptr;
    Form form = Form::name;
  } out_;
  std::uint64_t sign_bits_ = 0;  // all of the column's numbers, combined with "or"
};

}  // namespace

void make_event_batches(read::ChunkStream chunks, Pass& pass) {
  scan::project(
      std::move(chunks), pass.recording.threads(),
      [&] { return std::make_unique<EventBatches>(pass); }, kEventSliceSize);
}

}  // namespace jfr::detail::arrow
