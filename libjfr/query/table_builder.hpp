// Collects the groups or the rows of one query. Each slice fills a builder of its own, and those
// are merged in file order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "query/accumulator.hpp"
#include "query/field_reader.hpp"
#include "query/table.hpp"
#include "query/value_index.hpp"

namespace jfr::detail::query {

/// A query, with what each of its groups has to keep.
struct Plan {
  /// What one accumulator of each group takes, or one value of each listed event.
  struct Input {
    /// The first column that needs this input. It gives the field and the sources.
    const Column* column = nullptr;
    Keep keep = Keep::count;
  };

  /// The query must outlive the plan.
  explicit Plan(const Query& given);

  /// The values in a group's key. With Query::per_run, the last is the number of the run.
  std::size_t key_width() const { return query->keys.size() + (query->per_run ? 1 : 0); }

  const Query* query;
  bool has_groups;
  /// Whether the ends of events are needed.
  bool needs_times;
  std::vector<Input> inputs;
  /// For each column, its position in `inputs`. For a key column it is the position in the group's
  /// key instead, where the run's number comes last.
  std::vector<std::size_t> positions;
};

/// Some rows of a batch, with a reader for each key and each input of a plan. The reader of an
/// input is null if the input takes nothing from these events.
struct Feed {
  std::span<const std::uint32_t> rows;
  std::span<const FieldReader* const> keys;
  std::span<const FieldReader* const> inputs;
  /// The end of each event, by its row. It is empty unless the plan needs times.
  std::span<const std::int64_t> ends;
  /// False for events that only complete the rows of others.
  bool makes_rows = true;
};

class TableBuilder {
 public:
  explicit TableBuilder(const Plan& plan) : plan_(&plan), groups_(plan.key_width()) {}

  void add(const Feed& feed, Tally& tally);
  /// Takes over the events of a later slice.
  void merge(TableBuilder&& later, Tally& tally);
  /// Computes the columns, and sorts the rows. The builder must not be used afterwards.
  Table finish();

 private:
  void add_to_one_group(const Feed& feed, Tally& tally);
  void add_to_groups(const Feed& feed, Tally& tally);
  std::size_t group_of(const Value* const* key, Tally& tally);
  std::vector<bool> groups_to_show() const;
  void compute_groups();
  void compute_shares();
  void sort_and_cut();
  void cut_if_long(Tally& tally);
  void fill_in_run(std::int64_t run);

  const Plan* plan_;
  std::uint64_t events_ = 0;
  ValueIndex groups_;
  std::vector<Accumulator> accumulators_;  // for each group, one for each input
  std::vector<Value> cells_;               // for each row, one for each column
  // The end of each listed event, or of the last event of each group.
  std::vector<std::int64_t> ends_;
  std::vector<bool> is_row_;  // for each group, whether it has an event that makes rows
  std::vector<std::uint32_t> group_of_row_;
};

}  // namespace jfr::detail::query
