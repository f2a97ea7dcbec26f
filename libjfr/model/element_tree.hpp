// The syntax of a metadata record: a table of strings, and a tree of elements with attributes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <jfr/result.hpp>

#include "base/buffer.hpp"

namespace jfr::detail::model {

/// Names and values are positions in the table of strings.
class ElementTree {
 public:
  struct Attribute {
    std::uint32_t name = 0;
    std::uint32_t value = 0;
  };
  struct Element {
    std::uint32_t name = 0;
    std::uint32_t first_attribute = 0;
    std::uint32_t attribute_count = 0;
    std::uint32_t descendants = 0;
  };

  /// The bytes are untrusted. An error's message completes the sentence "the metadata ...".
  static Result<ElementTree> decode(base::Bytes body);

  std::size_t string_count() const { return string_starts_.size() - 1; }
  std::string_view text(std::size_t position) const {
    return {strings_.data() + string_starts_[position],
            strings_.data() + string_starts_[position + 1]};
  }

  const Element& root() const { return elements_[0]; }
  /// The element and all that is below it, with each parent before its children.
  static std::span<const Element> subtree(const Element& top) {
    return {&top, std::size_t{top.descendants} + 1};
  }
  template <class Visit>
  void for_children(const Element& parent, std::string_view name, Visit visit) const {
    const std::span<const Element> all = subtree(parent);
    for (std::size_t at = 1; at < all.size(); at += all[at].descendants + 1) {
      if (text(all[at].name) == name) visit(all[at]);
    }
  }
  std::size_t count_children(const Element& parent, std::string_view name) const;

  std::span<const Attribute> attributes(const Element& element) const {
    return std::span(attributes_).subspan(element.first_attribute, element.attribute_count);
  }
  /// The first attribute of that name, or null.
  const Attribute* find(const Element& element, std::string_view name) const;
  /// The value of that attribute. It is empty if there is none.
  std::string_view attribute(const Element& element, std::string_view name) const {
    const Attribute* const found = find(element, name);
    return found != nullptr ? text(found->value) : std::string_view();
  }

 private:
  class Reader;

  std::string strings_;                           // one after another
  std::vector<std::size_t> string_starts_ = {0};  // and the end of the last
  std::vector<Attribute> attributes_;
  std::vector<Element> elements_;
};

}  // namespace jfr::detail::model
