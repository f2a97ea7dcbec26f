// Decodes a metadata record into a type table. The record is untrusted input.
#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "format/strings.hpp"
#include "model/metadata.hpp"

namespace jfr::detail::model {
namespace {

constexpr int kMaxElementDepth = 16;
// Limits how much text the record may expand to. Any number of elements can refer to one long
// string, and each use copies it.
constexpr std::size_t kMaxTextPerByte = 64;

std::int64_t to_integer(std::string_view text) {
  std::int64_t value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

bool is_integer_text(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size();
}

class Decoder {
 public:
  explicit Decoder(base::Bytes body) : cursor_(body), text_budget_(kMaxTextPerByte * body.size()) {}

  Result<Metadata> run() {
    read_strings();
    // Growing these would copy them several times. The JDK's elements have about eight bytes each.
    elements_.reserve(cursor_.remaining() / 8);
    attributes_.reserve(cursor_.remaining() / 4);
    read_element(0);
    if (!cursor_.ok())
      return failure(problem_.empty() ? format::describe(cursor_.fault()) : problem_);

    std::vector<const Element*> classes;
    for_children(elements_[0], "metadata", [&](const Element& metadata) {
      for_children(metadata, "class", [&](const Element& type) { classes.push_back(&type); });
    });
    for (const Element* type : classes) names_.emplace(id(*type, "id"), attribute(*type, "name"));

    Metadata metadata;
    for (const Element* type : classes) add_type(*type, metadata.types);
    if (!problem_.empty()) return Error{ErrorCode::limit, problem_};
    metadata.types.link();
    for_children(elements_[0], "region", [&](const Element& region) {
      metadata.utc_offset_seconds = utc_offset(region);
      metadata.has_region = true;
    });
    metadata.bad_attribute = find_bad_attribute();
    return metadata;
  }

 private:
  using Attribute = std::pair<std::string_view, std::string_view>;

  // The tree is stored as a flat list, in which an element's descendants follow it up to `end`.
  struct Element {
    std::string_view name;
    std::size_t first_attribute = 0;
    std::size_t attribute_count = 0;
    std::size_t end = 0;
  };

  static Error failure(std::string cause) { return {ErrorCode::damaged, std::move(cause)}; }

  void fail(const char* cause) {
    if (cursor_.ok()) problem_ = cause;
    cursor_.fail(format::Fault::overrun);
  }

  void read_strings() {
    std::string scratch;
    for (std::size_t left = cursor_.count(); left > 0 && cursor_.ok(); --left) {
      strings_.emplace_back(format::without_surrogates(format::read_string(cursor_, scratch),
                                                       format::kReplacementCharacter, scratch));
    }
  }

  std::string_view read_string_index() {
    const std::uint64_t index = cursor_.varint();
    if (index < strings_.size()) return strings_[index];
    fail("names a string that its table lacks");
    return {};
  }

  void read_element(int depth) {
    if (depth > kMaxElementDepth) fail("nests its elements too deeply");
    const std::size_t self = elements_.size();
    Element element{.name = read_string_index(), .first_attribute = attributes_.size()};
    for (std::size_t left = cursor_.count(); left > 0 && cursor_.ok(); --left) {
      const std::string_view name = read_string_index();
      attributes_.emplace_back(name, read_string_index());
      ++element.attribute_count;
    }
    elements_.push_back(element);
    for (std::size_t left = cursor_.count(); left > 0 && cursor_.ok(); --left) {
      read_element(depth + 1);
    }
    elements_[self].end = elements_.size();
  }

  template <class Visit>
  void for_children(const Element& parent, std::string_view name, Visit visit) const {
    auto at = static_cast<std::size_t>(&parent - elements_.data()) + 1;
    for (; at < parent.end; at = elements_[at].end) {
      if (elements_[at].name == name) visit(elements_[at]);
    }
  }

  std::size_t count_children(const Element& parent, std::string_view name) const {
    std::size_t count = 0;
    for_children(parent, name, [&](const Element& /*child*/) { ++count; });
    return count;
  }

  std::span<const Attribute> attributes(const Element& element) const {
    return std::span(attributes_).subspan(element.first_attribute, element.attribute_count);
  }

  std::string_view attribute(const Element& element, std::string_view wanted) const {
    for (const auto& [name, value] : attributes(element)) {
      if (name == wanted) return value;
    }
    return {};
  }

  format::TypeId id(const Element& element, std::string_view name) const {
    return static_cast<format::TypeId>(to_integer(attribute(element, name)));
  }

  std::string find_bad_attribute() const {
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
    for (const Element& element : elements_) {
      for (const Wanted& wanted : kWanted) {
        if (wanted.element != element.name) continue;
        const auto given = std::ranges::find(attributes(element), wanted.name, &Attribute::first);
        const bool missing = given == attributes(element).end();
        if (missing ? wanted.required : wanted.number && !is_integer_text(given->second)) {
          return std::string(wanted.element) + "." + std::string(wanted.name) +
                 (missing ? " is missing" : " is not a number");
        }
      }
    }
    return {};
  }

  std::string copy(std::string_view text) {
    if (text.size() > text_budget_) {
      problem_ = "expands to more than " + std::to_string(kMaxTextPerByte) + " times its size";
      text_budget_ = 0;
      return {};
    }
    text_budget_ -= text.size();
    return std::string(text);
  }

  std::string type_name(const Element& element) {
    const auto found = names_.find(id(element, "class"));
    return found == names_.end() ? std::string() : copy(found->second);
  }

  // An array's values are the attributes NAME-0, NAME-1 and so on, in any order.
  Annotation annotation(const Element& element) {
    Annotation result{type_name(element)};
    std::map<std::pair<std::string_view, std::int64_t>, std::string_view> array_values;
    for (const auto& [name, value] : attributes(element)) {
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
    result.reserve(count_children(parent, "annotation"));
    for_children(parent, "annotation",
                 [&](const Element& child) { result.push_back(annotation(child)); });
    return result;
  }

  void add_type(const Element& element, TypeTable& table) {
    Type type{.name = copy(attribute(element, "name")),
              .kind = kind_with_super_type(attribute(element, "superType")),
              .simple = attribute(element, "simpleType") == "true",
              .annotations = annotations(element)};
    std::vector<format::TypeId> field_types;
    type.fields.reserve(count_children(element, "field"));
    field_types.reserve(type.fields.capacity());
    type.settings.reserve(count_children(element, "setting"));
    for_children(element, "field", [&](const Element& field) {
      field_types.push_back(id(field, "class"));
      type.fields.push_back({.name = copy(attribute(field, "name")),
                             .type = type_name(field),
                             .array = to_integer(attribute(field, "dimension")) > 0,
                             .pooled = attribute(field, "constantPool") == "true",
                             .annotations = annotations(field)});
    });
    for_children(element, "setting", [&](const Element& setting) {
      type.settings.push_back({.name = copy(attribute(setting, "name")),
                               .type = type_name(setting),
                               .default_value = copy(attribute(setting, "defaultValue")),
                               .annotations = annotations(setting)});
    });
    table.add(std::move(type), id(element, "id"), field_types);
  }

  // An offset beyond that of any time zone is read as UTC.
  std::int32_t utc_offset(const Element& region) const {
    std::int64_t millis = 0;
    for (const std::string_view name : {"gmtOffset", "dst"}) {
      millis += std::clamp<std::int64_t>(to_integer(attribute(region, name)), INT32_MIN, INT32_MAX);
    }
    const std::int64_t seconds = millis / 1000;
    return std::abs(seconds) <= kMaxUtcOffsetSeconds ? static_cast<std::int32_t>(seconds) : 0;
  }

  format::Cursor cursor_;
  std::size_t text_budget_;
  std::string problem_;
  std::vector<std::string> strings_;
  std::vector<Attribute> attributes_;
  std::vector<Element> elements_;
  std::unordered_map<format::TypeId, std::string_view> names_;
};

}  // namespace

Result<Metadata> decode_metadata(base::Bytes body) { return Decoder(body).run(); }

}  // namespace jfr::detail::model
