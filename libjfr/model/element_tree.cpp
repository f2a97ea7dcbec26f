#include "model/element_tree.hpp"

#include <utility>

#include "format/strings.hpp"

namespace jfr::detail::model {

class ElementTree::Reader {
 public:
  explicit Reader(base::Bytes body) : cursor_(body) {}

  Result<ElementTree> run() {
    // Each string, attribute and element takes a byte or more, so their positions fit 32 bits.
    if (cursor_.remaining() > UINT32_MAX) return Error{ErrorCode::limit, "has more than 4 GiB"};
    read_strings();
    // Growing these would copy them several times. The JDK's elements have about eight bytes each.
    tree_.elements_.reserve(cursor_.remaining() / 8);
    tree_.attributes_.reserve(cursor_.remaining() / 3);
    read_element(0);
    if (cursor_.ok()) return std::move(tree_);
    return Error{ErrorCode::damaged,
                 problem_ != nullptr ? problem_ : format::describe(cursor_.fault())};
  }

 private:
  static constexpr int kMaxDepth = 16;

  void fail(const char* cause) {
    if (cursor_.ok()) problem_ = cause;
    cursor_.fail(format::Fault::overrun);
  }

  void read_strings() {
    std::string scratch;
    for (std::size_t left = cursor_.count(); left > 0 && cursor_.ok(); --left) {
      tree_.strings_ += format::without_surrogates(format::read_string(cursor_, scratch),
                                                   format::kReplacementCharacter, scratch);
      tree_.string_starts_.push_back(tree_.strings_.size());
    }
  }

  [[gnu::always_inline]] std::uint32_t read_string_position() {
    const std::uint64_t position = cursor_.varint();
    if (position >= tree_.string_count()) fail("names a string that its table lacks");
    return static_cast<std::uint32_t>(position);
  }

  void read_element(int depth) {
    if (depth > kMaxDepth) fail("nests its elements too deeply");
    const std::size_t self = tree_.elements_.size();
    Element element{.name = read_string_position(),
                    .first_attribute = static_cast<std::uint32_t>(tree_.attributes_.size())};
    for (std::size_t left = cursor_.count(); left > 0 && cursor_.ok(); --left) {
      tree_.attributes_.push_back({read_string_position(), read_string_position()});
      ++element.attribute_count;
    }
    tree_.elements_.push_back(element);
    for (std::size_t left = cursor_.count(); left > 0 && cursor_.ok(); --left)
      read_element(depth + 1);
    tree_.elements_[self].descendants =
        static_cast<std::uint32_t>(tree_.elements_.size() - self - 1);
  }

  format::Cursor cursor_;
  const char* problem_ = nullptr;
  ElementTree tree_;
};

Result<ElementTree> ElementTree::decode(base::Bytes body) { return Reader(body).run(); }

std::size_t ElementTree::count_children(const Element& parent, std::string_view name) const {
  std::size_t count = 0;
  for_children(parent, name, [&](const Element& /*child*/) { ++count; });
  return count;
}

const ElementTree::Attribute* ElementTree::find(const Element& element,
                                                std::string_view name) const {
  for (const Attribute& each : attributes(element)) {
    if (text(each.name) == name) return &each;
  }
  return nullptr;
}

}  // namespace jfr::detail::model
