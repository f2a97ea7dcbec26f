// Gives the values of one field for the rows of the projection's batches.
#pragma once

#include <tsl/robin_map.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "query/value_namer.hpp"
#include "scan/batch.hpp"
#include "scan/event_field.hpp"

namespace jfr::detail::query {

/// What a field of a query stands for in one event type.
struct FieldMeaning {
  enum class Origin : std::uint8_t {
    field,  ///< The member `field`, which the type may lack.
    key,
    type,
    type_id,  ///< The id of a type, as jdk.ActiveSetting has it.
    top_class,
    creator,
    loaded_frame,
    end,
  };

  FieldMeaning(const model::Layout& type, std::string_view name);

  bool exists() const { return origin == Origin::type || field.exists(); }
  bool is_number() const;
  /// Whether its values are the ones that the event holds at the field's path.
  bool is_stored() const {
    return origin == Origin::field && field.origin() == scan::EventField::Origin::path;
  }

  Origin origin = Origin::field;
  scan::EventField field;
  /// The last field of the path, or null if there is no path.
  const model::Slot* slot = nullptr;
  /// The first field of the path is a constant, so that equal keys give equal values.
  bool by_key = false;
};

/// Not thread-safe.
class FieldReader {
 public:
  /// If `every` is not 0, an instant is rounded down to a multiple of it.
  FieldReader(const model::Layout& type, std::string field, std::int64_t every)
      : meaning_(type, field), field_(std::move(field)), every_(every) {}

  bool reads(std::string_view field, std::int64_t every) const {
    return field_ == field && every_ == every;
  }
  const std::string& path() const { return meaning_.field.path(); }
  /// Whether all rows of a batch have the same value.
  bool is_constant() const { return path().empty(); }
  /// Says that its values are compared with each other, and not only shown.
  void set_compared() { compared_ = true; }

  /// Forgets the values of the last slice.
  void start();
  /// Reads those rows of the batch, whose column for path() is `column`.
  void read(const scan::Batch& batch, const scan::Column& column,
            std::span<const std::uint32_t> rows, ValueNamer& namer);
  /// The value of one of the rows that were last read.
  const Value& at(std::size_t row) const { return *cells_[row]; }

 private:
  const Value& value_of(const read::Node& node, Value& scratch, ValueNamer& namer) const;
  const Value& value_of_key(const scan::Batch& batch, const scan::Column& column, std::uint64_t key,
                            ValueNamer& namer);

  FieldMeaning meaning_;
  std::string field_;
  std::int64_t every_;
  bool compared_ = false;
  std::vector<const Value*> cells_;
  std::vector<Value> numbers_;  // by row
  std::vector<std::int64_t> integers_;
  tsl::robin_map<std::uint64_t, const Value*, read::KeyHash> by_key_;
  std::deque<Value> numbers_of_keys_;
};

}  // namespace jfr::detail::query
