#include "read/plan_cache.hpp"

#include <fmt/format.h>

#include <utility>

namespace jfr::detail::read {
namespace {

std::uint64_t read_metadata_id(format::Cursor& cursor) {
  cursor.varint();  // start
  cursor.varint();  // duration
  return cursor.varint();
}

}  // namespace

std::uint64_t metadata_id_of(const format::Record& metadata) {
  format::Cursor cursor = metadata.cursor();
  return read_metadata_id(cursor);
}

// A chunk shares the previous chunk's plans only if their metadata has equal bytes. An equal
// metadata id is not enough, since files of different producers can be joined.
Result<std::shared_ptr<const Plans>> PlanCache::plans_for(const format::Record& metadata,
                                                          const Limits& limits) {
  if (metadata.size() > limits.metadata_size) {
    return Error{
        ErrorCode::limit,
        fmt::format("has more than {} bytes (the limit \"metadata-size\")", limits.metadata_size)};
  }
  format::Cursor cursor = metadata.cursor();
  read_metadata_id(cursor);
  const base::Bytes body = cursor.take(cursor.remaining());
  if (plans_ && base::as_text(body) == bytes_) return plans_;
  Result<model::Metadata> decoded = decoder_.decode(body);
  if (!decoded) return decoded.error();
  plans_ = std::make_shared<Plans>(*std::move(decoded));
  bytes_ = base::as_text(body);
  ambiguity_ = plans_->find_ambiguity();
  return plans_;
}

void PlanCache::attach(Chunk& chunk) {
  const std::optional<format::Record> record = chunk.find_metadata();
  if (!record) {
    if (chunk.whole())
      chunk.report("header", chunk.begin(), "leads to no metadata, so its events cannot be read");
    return;
  }
  const auto plans = plans_for(*record, chunk.limits());
  if (!plans) {
    chunk.report("metadata", record->begin, plans.error().message, plans.error().code);
    return;
  }
  if (!ambiguity_.empty()) chunk.report("metadata", record->begin, ambiguity_);
  chunk.set_plans(*plans);
}

}  // namespace jfr::detail::read
