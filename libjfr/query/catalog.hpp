// The event types that a pass has met, for checking the names in a query.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <jfr/result.hpp>

#include "query/query.hpp"
#include "read/chunk.hpp"

namespace jfr::detail::query {

class Catalog {
 public:
  struct Entry {
    /// Each way in which a chunk declares the type's fields.
    std::vector<const model::Layout*> layouts;
    /// The number of its events, whether a filter keeps them or not.
    std::uint64_t events = 0;
  };

  /// Adds the event types of a chunk.
  void add(const read::Chunk& chunk);
  void count(const model::Layout& type, std::uint64_t events) {
    types_[type.name()].events += events;
  }

  /// By name.
  const std::map<std::string, Entry>& types() const { return types_; }
  /// The types that fit the pattern of a Source.
  std::vector<const model::Layout*> find(const std::string& pattern) const;
  std::vector<const model::Layout*> find(const Source& source) const;
  /// The types of all the query's sources.
  std::vector<const model::Layout*> find(const Query& query) const;
  /// The simple name of each type, or its full name if `typed` has a dot.
  std::vector<std::string> names_like(std::string_view typed) const;
  /// The size of the chunks that were added.
  std::uint64_t bytes() const { return bytes_; }

  /// Fills in what a column of the query takes from the declaration of its field.
  void describe(const Query& query, Column& column) const;
  /// Fails if none of the query's types has one of its fields, or if a function needs a number and
  /// its field is not one.
  Status check_fields(const Query& query) const;

 private:
  std::map<std::string, Entry> types_;
  std::uint64_t bytes_ = 0;
  std::shared_ptr<const read::Plans> last_;
  std::vector<std::shared_ptr<const read::Plans>> owners_;
};

}  // namespace jfr::detail::query
