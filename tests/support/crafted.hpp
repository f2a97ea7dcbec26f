#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <jfr/model.hpp>

#include "format/chunk_header.hpp"

namespace test {

/// Values as the format encodes them.
std::string varints(const std::vector<std::uint64_t>& values);
std::string utf8(std::string_view text);

/// A chunk put together by hand, which may break the rules that a writer keeps.
struct Crafted {
  /// It starts with jdk.StackTraceRequest, the types of `schema_json`, and what those need.
  explicit Crafted(std::string_view schema_json = "[]");

  jfr::Type& type(std::string_view name);
  void event(std::string_view type, std::string_view payload);
  /// Each entry is a key and a value.
  void pool(std::string_view type, const std::vector<std::string>& entries);
  /// The header, the metadata, the events and one checkpoint.
  std::string bytes() const;

  jfr::Schema types;  ///< Their ids follow from their positions.
  jfr::detail::format::ChunkHeader header;

 private:
  std::uint64_t id_of(std::string_view type) const;

  std::string events_;
  std::vector<std::string> pools_;
};

/// `bytes` with the header of the chunk at `offset` changed.
template <class Change>
std::string with_header(std::string bytes, Change change, std::size_t offset = 0) {
  auto header =
      jfr::detail::format::ChunkHeader::decode(jfr::detail::base::as_bytes(bytes).subspan(offset));
  change(header);
  return bytes.replace(offset, jfr::detail::format::ChunkHeader::kSize,
                       jfr::detail::base::as_text(header.encode()));
}

}  // namespace test
