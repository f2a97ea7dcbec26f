#include "arrow/field.hpp"

#include <memory>

#include "arrow/owned.hpp"

namespace jfr::detail::arrow {
namespace {

// All that an exported schema points to.
struct SchemaData {
  std::string name;
  std::string format;
  std::vector<Owned<ArrowSchema>> children;
  std::vector<ArrowSchema*> child_pointers;
  Owned<ArrowSchema> dictionary;
};

}  // namespace

void export_schema(const Field& field, ArrowSchema& out) {
  auto data = std::make_unique<SchemaData>();
  data->name = field.name;
  data->format = field.format;
  data->children.resize(field.children.size());
  for (std::size_t i = 0; i < field.children.size(); ++i) {
    export_schema(field.children[i], *data->children[i]);
    data->child_pointers.push_back(&*data->children[i]);
  }
  if (field.has_dictionary) export_schema({"", kTextFormat}, *data->dictionary);
  out = {.format = data->format.c_str(),
         .name = data->name.c_str(),
         .metadata = nullptr,
         .flags = ARROW_FLAG_NULLABLE,
         .n_children = static_cast<std::int64_t>(data->children.size()),
         .children = data->child_pointers.data(),
         .dictionary = field.has_dictionary ? &*data->dictionary : nullptr,
         .release = release_data<ArrowSchema, SchemaData>,
         .private_data = nullptr};
  out.private_data = data.release();
}

}  // namespace jfr::detail::arrow
