#include "arrow/cells.hpp"

#include <bit>
#include <utility>

#include "format/strings.hpp"
#include "scan/value_names.hpp"

namespace jfr::detail::arrow {

bool CellMaker::start(const read::Chunk& chunk) {
  stacks_.start(chunk);
  clock_ = &chunk.clock();
  if (std::exchange(chunk_position_, chunk.place().position) == chunk.place().position)
    return false;
  json_.reset();
  read::clear_and_shrink(text_numbers_);
  texts_.clear();
  text_bytes_ = 0;
  trouble_ = {};
  return true;
}

Cell CellMaker::time_cell(std::int64_t amount, model::Unit unit) {
  if (amount == read::kUnset) return Cell();
  if (model::is_timestamp(unit)) {
    const std::optional<std::int64_t> nanos = read::time_of(amount, unit, *clock_).exactly();
    trouble_.far_timestamp |= !nanos;
    return nanos ? Cell::of(*nanos) : Cell();
  }
  if (amount == read::kForever) return Cell::of(amount);
  return Cell::of(read::time_of(amount, unit, *clock_).saturated_nanos());
}

Cell CellMaker::cell_of(std::string_view text) {
  const auto known = text_numbers_.find(text);
  if (known != text_numbers_.end()) return Cell::of(known->second);
  text_bytes_ += text.size();
  const std::uint64_t number = texts_.size();
  text_numbers_.emplace(texts_.emplace_back(text), number);
  return Cell::of(number);
}

Cell CellMaker::cell_of(const read::Node& value, const Shape& shape) {
  if (read::is_null(value)) return Cell();
  switch (shape.form) {
    case Form::boolean:
      return Cell::of(read::truth_of(value) ? 1 : 0);
    case Form::integer:
    case Form::timestamp:
    case Form::timespan:
      return cell_of(read::integer_of(value), read::unit_of(value));
    case Form::floating:
      if (shape.size == 8) return Cell::of(std::bit_cast<std::uint64_t>(read::floating_of(value)));
      return Cell::of(std::bit_cast<std::uint32_t>(static_cast<float>(read::floating_of(value))));
    case Form::stack:
      return Cell::of(stacks_.id_of(value));
    default:
      const std::optional<std::string_view> text = text_of(value, shape.form);
      return text ? cell_of(*text) : Cell();
  }
}

std::optional<std::string_view> CellMaker::text_of(const read::Node& value, Form form) {
  if (read::is_null(value)) return std::nullopt;
  std::string_view text;
  if (form == Form::json) {
    if (!json_) json_ = print::make_json_renderer(SIZE_MAX, false);
    json_->out().clear();
    trouble_.too_large = trouble_.too_large || !json_->render(value, {});
    text = json_->out().text();
  } else if (value.type->kind != model::Kind::structure) {
    text = read::text_of(value, decoded_);
  } else if (value.type->role == model::Role::java_class) {
    if (read::is_null(read::field(value, "name"))) return std::nullopt;
    text = decoded_ = read::class_name_of(value);
  } else {
    text = decoded_ = scan::name_of(value);
  }
  return format::without_surrogates(text, format::kReplacementCharacter, mended_);
}

}  // namespace jfr::detail::arrow
