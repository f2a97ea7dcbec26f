// A metadata record shares types with the one before it, which must never change what it declares.
#include "model/metadata.hpp"

#include <gtest/gtest.h>

#include <string>
#include <tuple>
#include <vector>

#include <jfr/schema.hpp>

#include "model/declare.hpp"
#include "support/checks.hpp"

namespace test {
namespace {

using jfr::detail::model::Metadata;
using jfr::detail::model::MetadataDecoder;

std::string metadata_with_label(const std::string& label) {
  const jfr::Schema schema = must(jfr::parse_schema(
      R"({"types": [{"name": "shop.Order", "kind": "event", "label": ")" + label +
      R"(", "fields": [{"name": "items", "type": "int"}, {"name": "buyer", "type": "string"}]}]})"));
  Metadata metadata;
  must(jfr::detail::model::declare(metadata.types, schema, jfr::builtin_schema()));
  jfr::detail::base::Buffer bytes;
  jfr::detail::model::encode_metadata(metadata, bytes);
  return std::string(bytes.text());
}

// The error or the bad attribute, and each type with its id and those of its fields.
auto all_that_is_declared(const jfr::Result<Metadata>& metadata) {
  std::vector<std::tuple<jfr::Type, std::vector<std::uint64_t>>> types;
  if (!metadata) return std::tuple(metadata.error().message, types);
  for (const auto& layout : metadata->types.layouts()) {
    std::vector<std::uint64_t> ids = {layout.id};
    for (const auto& slot : layout.slots) ids.push_back(slot.type_id);
    types.emplace_back(layout.declared, ids);
  }
  return std::tuple(metadata->bad_attribute, types);
}

TEST(MetadataDecoder, SharesOnlyTheTypesThatAreUnchanged) {
  MetadataDecoder decoder;
  const Metadata first =
      must(decoder.decode(jfr::detail::base::as_bytes(metadata_with_label("Old"))));
  const Metadata second =
      must(decoder.decode(jfr::detail::base::as_bytes(metadata_with_label("New"))));
  std::vector<std::string> not_shared;
  for (const auto& layout : second.types.layouts()) {
    if (layout.owner != first.types.find(layout.name())->owner) not_shared.push_back(layout.name());
  }
  EXPECT_EQ(not_shared, std::vector<std::string>{"shop.Order"});
}

// A changed byte may rename a type that others refer to, spoil an id, or break the whole tree.
TEST(MetadataDecoder, GivesTheSameForEachChangedByteWhateverCameBefore) {
  const std::string sound = metadata_with_label("Order");
  for (std::size_t at = 0; at < sound.size(); ++at) {
    for (const int flipped : {0x01, 0x40}) {
      std::string changed = sound;
      changed[at] = static_cast<char>(changed[at] ^ flipped);
      const jfr::detail::base::Bytes bytes = jfr::detail::base::as_bytes(changed);
      const auto expected = all_that_is_declared(MetadataDecoder().decode(bytes));
      MetadataDecoder used;
      must(used.decode(jfr::detail::base::as_bytes(sound)));
      ASSERT_TRUE(all_that_is_declared(used.decode(bytes)) == expected) << "byte " << at;
      ASSERT_TRUE(all_that_is_declared(used.decode(bytes)) == expected) << "again, byte " << at;
    }
  }
}

}  // namespace
}  // namespace test
