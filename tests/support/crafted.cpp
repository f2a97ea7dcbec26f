#include "support/crafted.hpp"

#include <algorithm>

#include <jfr/schema.hpp>

#include "model/declare.hpp"
#include "model/metadata.hpp"
#include "support/checks.hpp"

namespace test {
namespace {

using namespace jfr::detail;

std::string framed(TypeId type, std::string_view payload) {
  Buffer record;
  append_record(record, type, as_bytes(payload));
  return std::string(record.text());
}

}  // namespace

std::string varints(const std::vector<std::uint64_t>& values) {
  Buffer encoded;
  for (const std::uint64_t value : values) encoded.encode_varint(value);
  return std::string(encoded.text());
}

std::string utf8(std::string_view text) { return varints({3, text.size()}).append(text); }

Crafted::Crafted(std::string_view schema_json)
    : header{.start_nanos = kNewYear,
             .duration_nanos = 1'000'000'000,
             .ticks_per_second = 1'000'000'000} {
  jfr::Schema schema = must(jfr::parse_schema("{\"types\": " + std::string(schema_json) + "}"));
  schema.push_back(*find_type(jfr::builtin_schema(), kRequestType));
  TypeTable table;
  must(declare(table, schema, jfr::builtin_schema()));
  for (const Layout& layout : table.layouts()) types.push_back(layout.declared);
}

std::uint64_t Crafted::id_of(std::string_view type) const {
  return kFirstTypeId + static_cast<std::uint64_t>(
                            std::ranges::find(types, type, &jfr::Type::name) - types.begin());
}

jfr::Type& Crafted::type(std::string_view name) { return types.at(id_of(name) - kFirstTypeId); }

void Crafted::event(std::string_view type, std::string_view payload) {
  events_ += framed(id_of(type), payload);
}

void Crafted::pool(std::string_view type, const std::vector<std::string>& entries) {
  std::string& pool = pools_.emplace_back(varints({id_of(type), entries.size()}));
  for (const std::string& entry : entries) pool += entry;
}

std::string Crafted::bytes() const {
  Metadata metadata;
  for (const jfr::Type& each : types) {
    std::vector<TypeId> field_types;
    field_types.reserve(each.fields.size());
    for (const jfr::Field& field : each.fields) field_types.push_back(id_of(field.type));
    metadata.types.add(each, kFirstTypeId + metadata.types.layouts().size(), field_types);
  }
  metadata.types.link();
  Buffer declarations;
  declarations.append(varints({0, 0, 1}));
  encode_metadata(metadata, declarations);
  std::string body = framed(kMetadataRecord, declarations.text()) + events_;

  ChunkHeader whole = header;
  whole.metadata_offset = ChunkHeader::kSize;
  whole.checkpoint_offset = ChunkHeader::kSize + body.size();
  std::string checkpoint = varints({0, 0, 0, kFlushCheckpoint, pools_.size()});
  for (const std::string& pool : pools_) checkpoint += pool;
  body += framed(kCheckpointRecord, checkpoint);
  whole.size = ChunkHeader::kSize + body.size();
  return std::string(as_text(whole.encode())) + body;
}

}  // namespace test
