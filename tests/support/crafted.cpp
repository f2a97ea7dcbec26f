#include "support/crafted.hpp"

#include <algorithm>

#include <jfr/schema.hpp>

#include "model/declare.hpp"
#include "model/metadata.hpp"
#include "support/checks.hpp"

namespace test {
namespace {

using namespace jfr::detail;

std::string framed(format::TypeId type, std::string_view payload) {
  base::Buffer record;
  format::append_record(record, type, base::as_bytes(payload));
  return std::string(record.text());
}

}  // namespace

std::string varints(const std::vector<std::uint64_t>& values) {
  base::Buffer encoded;
  for (const std::uint64_t value : values) encoded.encode_varint(value);
  return std::string(encoded.text());
}

std::string utf8(std::string_view text) { return varints({3, text.size()}).append(text); }

Crafted::Crafted(std::string_view schema_json)
    : header{.start_nanos = kNewYear,
             .duration_nanos = 1'000'000'000,
             .ticks_per_second = 1'000'000'000} {
  jfr::Schema schema = must(jfr::parse_schema("{\"types\": " + std::string(schema_json) + "}"));
  schema.push_back(*model::find_type(jfr::builtin_schema(), model::kRequestType));
  model::TypeTable table;
  must(model::declare(table, schema, jfr::builtin_schema()));
  for (const model::Layout& layout : table.layouts()) types.push_back(layout.declared);
}

std::uint64_t Crafted::id_of(std::string_view type) const {
  return format::kFirstTypeId +
         static_cast<std::uint64_t>(std::ranges::find(types, type, &jfr::Type::name) -
                                    types.begin());
}

jfr::Type& Crafted::type(std::string_view name) {
  return types.at(id_of(name) - format::kFirstTypeId);
}

void Crafted::event(std::string_view type, std::string_view payload) {
  events_ += framed(id_of(type), payload);
}

void Crafted::pool(std::string_view type, const std::vector<std::string>& entries) {
  std::string& pool = pools_.emplace_back(varints({id_of(type), entries.size()}));
  for (const std::string& entry : entries) pool += entry;
}

std::string Crafted::bytes() const {
  model::Metadata metadata;
  for (const jfr::Type& each : types) {
    std::vector<format::TypeId> field_types;
    field_types.reserve(each.fields.size());
    for (const jfr::Field& field : each.fields) field_types.push_back(id_of(field.type));
    metadata.types.add(each, format::kFirstTypeId + metadata.types.layouts().size(), field_types);
  }
  metadata.types.link();
  base::Buffer declarations;
  declarations.append(varints({0, 0, 1}));
  model::encode_metadata(metadata, declarations);
  std::string body = framed(format::kMetadataRecord, declarations.text()) + events_;

  format::ChunkHeader whole = header;
  whole.metadata_offset = format::ChunkHeader::kSize;
  whole.checkpoint_offset = format::ChunkHeader::kSize + body.size();
  std::string checkpoint = varints({0, 0, 0, format::kFlushCheckpoint, pools_.size()});
  for (const std::string& pool : pools_) checkpoint += pool;
  body += framed(format::kCheckpointRecord, checkpoint);
  whole.size = format::ChunkHeader::kSize + body.size();
  return std::string(base::as_text(whole.encode())) + body;
}

}  // namespace test
