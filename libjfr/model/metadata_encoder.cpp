// Encodes a type table as a metadata record.
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "model/metadata.hpp"

namespace jfr::detail::model {
namespace {

class Encoder {
 public:
  explicit Encoder(const TypeTable& types) : types_(types) {}

  void run(std::int32_t utc_offset_seconds, base::Buffer& out) {
    element("root", {}, 2);
    element("metadata", {}, types_.layouts().size());
    for (const Layout& layout : types_.layouts()) type(layout);
    const std::string offset = std::to_string(std::int64_t{utc_offset_seconds} * 1000);
    element("region", {{"locale", "en_US"}, {"gmtOffset", offset}, {"dst", "0"}}, 0);

    out.encode_varint(indexes_.size());
    out.append(strings_.bytes());
    out.append(tree_.bytes());
  }

 private:
  using Attributes = std::vector<std::pair<std::string, std::string>>;

  void string(const std::string& text) {
    const auto [entry, added] = indexes_.emplace(text, indexes_.size());
    if (added) strings_.encode(Text(text));
    tree_.encode_varint(entry->second);
  }

  // The children are the next `children` elements written.
  void element(const std::string& name, const Attributes& attributes, std::size_t children) {
    string(name);
    tree_.encode_varint(attributes.size());
    for (const auto& [key, value] : attributes) {
      string(key);
      string(value);
    }
    tree_.encode_varint(children);
  }

  std::string id_of(const std::string& type) const { return std::to_string(types_.find(type)->id); }

  void annotations(const std::vector<Annotation>& list) {
    for (const Annotation& annotation : list) {
      const Layout& layout = *types_.find(annotation.type);
      Attributes attributes = {{"class", std::to_string(layout.id)}};
      for (const auto& [name, values] : annotation.elements) {
        const bool array = layout.slots.at(layout.position_of(name)).array;
        for (std::size_t i = 0; i < values.size(); ++i) {
          attributes.emplace_back(array ? name + "-" + std::to_string(i) : name, values[i]);
        }
      }
      element("annotation", attributes, 0);
    }
  }

  void field(const Layout& owner, std::size_t position) {
    const Field& declared = owner.declared.fields[position];
    const Slot* slot = &owner.slots.at(position);
    bool array = slot->array;
    // The JDK may refuse a simple type that is not pooled, so declare its only field instead, which
    // has the same bytes.
    while (owner.defect.empty() && !slot->pooled && slot->type->declared.simple &&
           slot->type->slots.size() == 1 && !(array && slot->type->slots[0].array)) {
      slot = slot->type->slots.data();
      array |= slot->array;
    }
    Attributes attributes = {{"name", declared.name}, {"class", std::to_string(slot->type_id)}};
    if (slot->pooled) attributes.emplace_back("constantPool", "true");
    if (array) attributes.emplace_back("dimension", "1");
    element("field", attributes, declared.annotations.size());
    annotations(declared.annotations);
  }

  void type(const Layout& layout) {
    const Type& declared = layout.declared;
    Attributes attributes = {{"name", declared.name}, {"id", std::to_string(layout.id)}};
    if (declared.kind != TypeKind::value) {
      attributes.emplace_back("superType", super_type_of(declared.kind));
    }
    if (declared.simple) attributes.emplace_back("simpleType", "true");
    element("class", attributes,
            declared.annotations.size() + declared.fields.size() + declared.settings.size());
    annotations(declared.annotations);
    for (std::size_t i = 0; i < declared.fields.size(); ++i) field(layout, i);
    for (const Setting& setting : declared.settings) {
      element("setting",
              {{"name", setting.name},
               {"class", id_of(setting.type)},
               {"defaultValue", setting.default_value}},
              setting.annotations.size());
      annotations(setting.annotations);
    }
  }

  const TypeTable& types_;
  std::unordered_map<std::string, std::size_t> indexes_;
  base::Buffer strings_;
  base::Buffer tree_;
};

}  // namespace

void encode_metadata(const Metadata& metadata, base::Buffer& out) {
  Encoder(metadata.types).run(metadata.utc_offset_seconds, out);
}

}  // namespace jfr::detail::model
