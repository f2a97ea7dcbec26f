// Decodes a metadata record into a type table. The record is untrusted input.
#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "model/element_tree.hpp"
#include "model/metadata.hpp"

namespace jfr::detail::model {
namespace {

using Element = ElementTree::Element;

// Limits how much text the record may expand to. Any number of elements can refer to one long
// string, and each use copies it.
constexpr std::size_t kMaxTextPerByte = 64;

std::int64_t to_integer(std::string_view text) {
  std::int64_t value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

// What is wrong with the element's attributes for the JDK. It is empty if nothing is.
std::string bad_attribute_of(const ElementTree& tree, const Element& element) {
  struct Wanted {
    std::string_view element, name;
    bool required, number;
  };
  constexpr auto kWanted = std::to_array<Wanted>({{"class", "id", true, true},
                                                  {"field", "name", true, false},
                                                  {"field", "class", true, true},
                                                  {"field", "dimension", false, true},
                                                  {"setting", "name", true, false},
                                                  {"setting", "class", true, true},
                                                  {"annotation", "class", true, true},
                                                  {"region", "gmtOffset", false, true},
                                                  {"region", "dst", false, true}});
  for (const Wanted& wanted : kWanted) {
    if (wanted.element != tree.text(element.name)) continue;
    const ElementTree::Attribute* const given = tree.find(element, wanted.name);
    const bool missing = given == nullptr;
    if (missing ? wanted.required
                : wanted.number && !base::parse_number<std::int64_t>(tree.text(given->value))) {
      return std::string(wanted.element) + "." + std::string(wanted.name) +
             (missing ? " is missing" : " is not a number");
    }
  }
  return {};
}

// An offset beyond that of any time zone is read as UTC.
std::int32_t utc_offset(const ElementTree& tree, const Element& region) {
  std::int64_t millis = 0;
  for (const std::string_view name : {"gmtOffset", "dst"}) {
    millis +=
        std::clamp<std::int64_t>(to_integer(tree.attribute(region, name)), INT32_MIN, INT32_MAX);
  }
  const std::int64_t seconds = millis / 1000;
  return std::abs(seconds) <= kMaxUtcOffsetSeconds ? static_cast<std::int32_t>(seconds) : 0;
}

}  // namespace

// One record, with the types that were made of it.
class MetadataDecoder::Record {
 public:
  Record(ElementTree tree, std::size_t size)
      : tree_(std::move(tree)), text_limit_(kMaxTextPerByte * size) {}

  // `earlier` is null, or a record without a bad attribute.
  Result<Metadata> decode(const Record* earlier) {
    list_classes();
    // Any text that is no number stands for the id 0, and compare_strings() does not check that
    // type's name. So the earlier record is used only if both give the id 0 the same name.
    if (earlier != nullptr && name_of({}) != earlier->name_of({})) earlier = nullptr;
    if (earlier != nullptr) equal_strings_.assign(tree_.string_count(), SIZE_MAX);

    Metadata metadata;
    for (Class& each : classes_) {
      if (const Class* const same = earlier != nullptr ? find_in(*earlier, each) : nullptr) {
        each.layout = same->layout;
        each.text_size = same->text_size;
        text_size_ += each.text_size;
        reused_.push_back(each.element);
      } else {
        make_layout(each);
      }
      metadata.types.add(*each.layout);
    }
    if (text_size_ > text_limit_) {
      return Error{ErrorCode::limit,
                   "expands to more than " + std::to_string(kMaxTextPerByte) + " times its size"};
    }
    metadata.types.link();
    tree_.for_children(tree_.root(), "region", [&](const Element& region) {
      metadata.utc_offset_seconds = utc_offset(tree_, region);
      metadata.has_region = true;
    });
    metadata.bad_attribute = find_bad_attribute();
    return metadata;
  }

 private:
  // The element that declares a type, and what is made of it.
  struct Class {
    const Element* element = nullptr;
    format::TypeId id = 0;
    std::string_view name;
    std::shared_ptr<const Layout> layout = nullptr;  // not linked
    std::size_t text_size = 0;
  };

  void list_classes() {
    tree_.for_children(tree_.root(), "metadata", [&](const Element& metadata) {
      tree_.for_children(metadata, "class", [&](const Element& type) {
        positions_by_id_.emplace_back(id(type, "id"), classes_.size());
        classes_.push_back({&type, positions_by_id_.back().first, tree_.attribute(type, "name")});
      });
    });
    std::ranges::sort(positions_by_id_);
  }

  // Returns the first class with that id, or null.
  const Class* find_class(format::TypeId type_id) const {
    const auto found =
        std::ranges::lower_bound(positions_by_id_, std::pair(type_id, std::size_t{0}));
    return found != positions_by_id_.end() && found->first == type_id ? &classes_[found->second]
                                                                      : nullptr;
  }

  format::TypeId id(const Element& element, std::string_view name) const {
    return static_cast<format::TypeId>(to_integer(tree_.attribute(element, name)));
  }

  // The name of the type whose id is that text. It is empty if there is none.
  std::string_view name_of(std::string_view type_id) const {
    const Class* const found = find_class(static_cast<format::TypeId>(to_integer(type_id)));
    return found != nullptr ? found->name : std::string_view();
  }

  bool same_string(std::size_t own, const Record& earlier, std::size_t theirs) {
    return equal_strings_[own] == theirs || compare_strings(own, earlier, theirs);
  }

  // A string may be the id of a type, so that type's name must be the same too.
  [[gnu::noinline]] bool compare_strings(std::size_t own, const Record& earlier,
                                         std::size_t theirs) {
    if (compared_size_ > text_limit_) return false;
    const std::string_view text = tree_.text(own);
    compared_size_ += text.size();
    if (text != earlier.tree_.text(theirs)) return false;
    if (to_integer(text) != 0) {
      const std::string_view name = name_of(text);
      compared_size_ += name.size();
      if (name != earlier.name_of(text)) return false;
    }
    equal_strings_[own] = theirs;
    return true;
  }

  // The class of the earlier record whose layout is what make_layout() would give, or null.
  const Class* find_in(const Record& earlier, const Class& wanted) {
    const Class* const found = earlier.find_class(wanted.id);
    if (found == nullptr) return nullptr;
    const auto same_attribute = [&](ElementTree::Attribute own, ElementTree::Attribute theirs) {
      return same_string(own.name, earlier, theirs.name) &&
             same_string(own.value, earlier, theirs.value);
    };
    const auto same_element = [&](const Element& own, const Element& theirs) {
      return own.descendants == theirs.descendants && same_string(own.name, earlier, theirs.name) &&
             std::ranges::equal(tree_.attributes(own), earlier.tree_.attributes(theirs),
                                same_attribute);
    };
    return std::ranges::equal(ElementTree::subtree(*wanted.element),
                              ElementTree::subtree(*found->element), same_element)
               ? found
               : nullptr;
  }

  std::string find_bad_attribute() const {
    const std::span<const Element> all = ElementTree::subtree(tree_.root());
    auto next_reused = reused_.begin();
    for (std::size_t at = 0; at < all.size(); ++at) {
      if (next_reused != reused_.end() && *next_reused == &all[at])
        at += (*next_reused++)->descendants;
      else if (std::string bad = bad_attribute_of(tree_, all[at]); !bad.empty())
        return bad;
    }
    return {};
  }

  std::string copy(std::string_view text) {
    text_size_ += text.size();
    return text_size_ <= text_limit_ ? std::string(text) : std::string();
  }

  std::string type_name(const Element& element) {
    return copy(name_of(tree_.attribute(element, "class")));
  }

  // An array's values are the attributes NAME-0, NAME-1 and so on, in any order.
  Annotation annotation(const Element& element) {
    Annotation result{type_name(element)};
    std::map<std::pair<std::string_view, std::int64_t>, std::string_view> array_values;
    for (const ElementTree::Attribute& attribute : tree_.attributes(element)) {
      const std::string_view name = tree_.text(attribute.name);
      const std::string_view value = tree_.text(attribute.value);
      if (const std::size_t dash = name.rfind('-'); dash != std::string_view::npos) {
        array_values[{name.substr(0, dash), to_integer(name.substr(dash + 1))}] = value;
      } else if (name != "class") {
        result.elements.emplace_back(Annotation::Element{copy(name)}).values.push_back(copy(value));
      }
    }
    for (const auto& [place, value] : array_values) {
      if (result.elements.empty() || result.elements.back().name != place.first) {
        result.elements.push_back({copy(place.first)});
      }
      result.elements.back().values.push_back(copy(value));
    }
    return result;
  }

  std::vector<Annotation> annotations(const Element& parent) {
    std::vector<Annotation> result;
    result.reserve(tree_.count_children(parent, "annotation"));
    tree_.for_children(parent, "annotation",
                       [&](const Element& child) { result.push_back(annotation(child)); });
    return result;
  }

  void make_layout(Class& made) {
    const Element& element = *made.element;
    const std::size_t text_before = text_size_;
    Type type{.name = copy(tree_.attribute(element, "name")),
              .kind = kind_with_super_type(tree_.attribute(element, "superType")),
              .simple = tree_.attribute(element, "simpleType") == "true",
              .annotations = annotations(element)};
    std::vector<format::TypeId> field_types;
    type.fields.reserve(tree_.count_children(element, "field"));
    field_types.reserve(type.fields.capacity());
    type.settings.reserve(tree_.count_children(element, "setting"));
    tree_.for_children(element, "field", [&](const Element& field) {
      field_types.push_back(id(field, "class"));
      type.fields.push_back({.name = copy(tree_.attribute(field, "name")),
                             .type = type_name(field),
                             .array = to_integer(tree_.attribute(field, "dimension")) > 0,
                             .pooled = tree_.attribute(field, "constantPool") == "true",
                             .annotations = annotations(field)});
    });
    tree_.for_children(element, "setting", [&](const Element& setting) {
      type.settings.push_back({.name = copy(tree_.attribute(setting, "name")),
                               .type = type_name(setting),
                               .default_value = copy(tree_.attribute(setting, "defaultValue")),
                               .annotations = annotations(setting)});
    });
    made.layout = std::make_shared<const Layout>(std::move(type), made.id, field_types);
    made.text_size = text_size_ - text_before;
  }

  const ElementTree tree_;
  const std::size_t text_limit_;
  std::size_t text_size_ = 0;
  std::size_t compared_size_ = 0;  // has the same limit, so that comparing takes linear time
  std::vector<Class> classes_;
  std::vector<std::pair<format::TypeId, std::size_t>> positions_by_id_;  // sorted
  // For each string, the position of an equal one in the earlier record, once that is known.
  std::vector<std::size_t> equal_strings_;
  // The elements whose types were taken from the earlier record, in order.
  std::vector<const Element*> reused_;
};

Result<Metadata> MetadataDecoder::decode(base::Bytes body) {
  Result<ElementTree> tree = ElementTree::decode(body);
  if (!tree) return tree.error();
  const auto record = std::make_shared<Record>(*std::move(tree), body.size());
  Result<Metadata> metadata = record->decode(latest_.get());
  if (metadata && metadata->bad_attribute.empty()) latest_ = record;
  return metadata;
}

}  // namespace jfr::detail::model
