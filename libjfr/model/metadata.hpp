// The metadata record: a string table and a tree of elements that declares a chunk's types.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include <jfr/result.hpp>

#include "base/buffer.hpp"
#include "base/internal_api.hpp"
#include "model/type_table.hpp"

namespace jfr::detail::model {

inline constexpr std::int64_t kMaxUtcOffsetSeconds = std::int64_t{18} * 3600;

struct Metadata {
  TypeTable types;
  /// The producer's offset from UTC, daylight saving included.
  std::int32_t utc_offset_seconds = 0;
  /// Whether there is a <region> element. The JDK needs one, so the encoder always writes it.
  bool has_region = false;
  /// The first attribute that is missing or is not a number, which the JDK refuses; empty if there
  /// is none.
  std::string bad_attribute;
};

/// Decodes one metadata record after another. The records of different JVMs have different bytes
/// but declare mostly the same types, so each result shares the equal types of the one before.
class MetadataDecoder {
 public:
  /// Decodes what follows a metadata record's start, duration and id.
  /// An error's message completes the sentence "the metadata ...".
  JFR_INTERNAL_API Result<Metadata> decode(base::Bytes body);

 private:
  class Record;
  std::shared_ptr<const Record> latest_;
};

/// Encodes the same part of a metadata record. The types of all annotations and settings must be in
/// the table.
JFR_INTERNAL_API void encode_metadata(const Metadata& metadata, base::Buffer& out);

}  // namespace jfr::detail::model
