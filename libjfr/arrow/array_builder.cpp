#include "arrow/array_builder.hpp"

#include <array>
#include <memory>
#include <utility>

namespace jfr::detail::arrow {
namespace {

// All that an exported array points to.
struct ArrayData {
  base::Buffer validity;
  base::Buffer values;
  base::Buffer text;
  std::array<const void*, 3> buffers = {};
  std::vector<Owned<ArrowArray>> children;
  std::vector<ArrowArray*> child_pointers;
};

std::size_t width_of(std::string_view format) {
  const auto is_any_of = [&](std::string_view letters) {
    return letters.find(format[0]) != std::string_view::npos;
  };
  if (is_any_of("bcC")) return 1;
  if (is_any_of("sS")) return 2;
  return is_any_of("iIfu+") ? 4 : 8;
}

base::Buffer packed_bits(base::Bytes booleans) {
  base::Buffer bits;
  bits.fill((booleans.size() + 7) / 8, 0);
  for (std::size_t i = 0; i < booleans.size(); ++i)
    bits.data()[i / 8] |= static_cast<std::uint8_t>(booleans[i] << (i % 8));
  return bits;
}

void extend_validity(base::Buffer& validity, std::size_t values) {
  const std::size_t size = (values + 7) / 8;
  if (size > validity.size()) validity.fill(size - validity.size(), '\xff');
}

template <class Narrow>
void append_as(std::span<const std::uint64_t> values, base::Buffer& buffer) {
  std::uint8_t* out = buffer.room(values.size() * sizeof(Narrow));
  for (const std::uint64_t value : values) {
    const auto narrow = static_cast<Narrow>(value);
    std::memcpy(out, &narrow, sizeof narrow);
    out += sizeof narrow;
  }
  buffer.commit(out);
}

}  // namespace

ArrayBuilder::ArrayBuilder(const Field& field) : width_(width_of(field.format)) {
  if (field.format == kBooleanFormat) layout_ = Layout::boolean;
  if (field.format == kTextFormat) layout_ = Layout::text;
  if (field.format == kListFormat) layout_ = Layout::list;
  if (field.format == kStructFormat) layout_ = Layout::structure;
  for (const Field& child : field.children) children_.emplace_back(child);
  if (field.has_dictionary) {
    layout_ = Layout::dictionary;
    children_.emplace_back(Field{"", kTextFormat});
  }
  begin();
}

void ArrayBuilder::begin() {
  if (layout_ == Layout::text || layout_ == Layout::list) add_bits(0);  // the first offset
  size_ = 0;
  nulls_ = 0;
}

std::uint64_t ArrayBuilder::bytes() const {
  std::uint64_t total = values_.size() + text_.size();
  for (const ArrayBuilder& child : children_) total += child.bytes();
  return total;
}

void ArrayBuilder::add_all(std::span<const std::uint64_t> values) {
  switch (width_) {
    case 1:
      append_as<std::uint8_t>(values, values_);
      break;
    case 2:
      append_as<std::uint16_t>(values, values_);
      break;
    case 4:
      append_as<std::uint32_t>(values, values_);
      break;
    default:
      values_.append({reinterpret_cast<const std::uint8_t*>(values.data()), values.size_bytes()});
  }
  size_ += values.size();
}

void ArrayBuilder::set_null(std::size_t position) {
  extend_validity(validity_, position + 1);
  validity_.data()[position / 8] &= static_cast<std::uint8_t>(~(1U << (position % 8)));
  ++nulls_;
}

void ArrayBuilder::add_null() {
  set_null(size_);
  if (layout_ == Layout::list)
    add_list();
  else
    add_bits(text_.size());  // which is 0 for anything but a text
}

Owned<ArrowArray> ArrayBuilder::finish() {
  auto data = std::make_unique<ArrayData>();
  if (nulls_ > 0) extend_validity(validity_, size_);
  if (layout_ == Layout::boolean) values_ = packed_bits(values_.bytes());
  std::swap(data->validity, validity_);
  std::swap(data->values, values_);
  std::swap(data->text, text_);
  // Some consumers refuse a null buffer even if it is empty.
  for (base::Buffer* buffer : {&data->values, &data->text}) {
    if (buffer->empty()) buffer->room(1);
  }
  data->buffers = {nulls_ > 0 ? data->validity.data() : nullptr, data->values.data(),
                   data->text.data()};
  for (ArrayBuilder& child : children_) data->children.push_back(child.finish());
  for (Owned<ArrowArray>& child : data->children) data->child_pointers.push_back(&*child);

  const bool has_dictionary = layout_ == Layout::dictionary;
  const std::int64_t buffers = layout_ == Layout::text ? 3 : 2;
  Owned<ArrowArray> array;
  *array = {.length = static_cast<std::int64_t>(size_),
            .null_count = static_cast<std::int64_t>(nulls_),
            .offset = 0,
            .n_buffers = layout_ == Layout::structure ? 1 : buffers,
            .n_children = has_dictionary ? 0 : static_cast<std::int64_t>(children_.size()),
            .buffers = data->buffers.data(),
            .children = has_dictionary ? nullptr : data->child_pointers.data(),
            .dictionary = has_dictionary ? data->child_pointers[0] : nullptr,
            .release = release_data<ArrowArray, ArrayData>,
            .private_data = nullptr};
  // The next array is likely to be as large, and growing a buffer copies it.
  const std::size_t values = data->values.size();
  const std::size_t text = data->text.size();
  array->private_data = data.release();
  values_.room(values + values / 8);
  text_.room(text + text / 8);
  begin();
  return array;
}

}  // namespace jfr::detail::arrow
