#include "check/thread_checks.hpp"

#include <tsl/robin_map.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <tuple>
#include <vector>

#include "check/comparison.hpp"
#include "scan/batch.hpp"
#include "scan/value_names.hpp"

namespace jfr::detail::check {
namespace {

// A thread keeps its Java id when it is renamed, though it may get another key.
struct ThreadLife {
  read::Node thread;
  std::int64_t first = INT64_MAX;  // the starts of its events, in ticks
  std::int64_t last = INT64_MIN;
};
using LivesByJavaId = std::map<std::int64_t, ThreadLife>;

class SharedIds {
 public:
  explicit SharedIds(const CheckedChunk& checked) : chunk_(*checked.chunk) {
    std::vector<std::tuple<std::uint64_t, std::int64_t, ThreadLife*>> keys;
    for (const CheckedChunk::Constant& constant : checked.constants) {
      if (constant.type == nullptr || constant.type->role != model::Role::thread) continue;
      const read::Node thread = constant_node(chunk_, *constant.type, constant.value.data());
      const std::int64_t os_id = read::integer_of(read::field(thread, "osThreadId"));
      const std::int64_t java_id = read::integer_of(read::field(thread, "javaThreadId"));
      // A virtual thread has no OS id, and a native thread gets a Java id when it joins a JVM.
      if (os_id <= 0 || java_id <= 0) continue;
      keys.emplace_back(constant.key, os_id,
                        &by_os_id_[os_id].try_emplace(java_id, ThreadLife{thread}).first->second);
    }
    for (const auto& [key, os_id, life] : keys) {
      if (by_os_id_[os_id].size() > 1) by_key_.emplace(key, life);
    }
  }

  void check(Findings& findings) {
    if (by_key_.empty()) return;
    read_events();
    for (const auto& [os_id, lives] : by_os_id_) {
      std::vector<ThreadLife> sorted;
      for (const auto& [java_id, life] : lives) {
        if (life.first <= life.last) sorted.push_back(life);
      }
      std::ranges::sort(sorted, {}, &ThreadLife::first);
      const auto one = std::ranges::adjacent_find(
          sorted, [](const ThreadLife& earlier, const ThreadLife& later) {
            return later.first <= earlier.last;
          });
      if (one == sorted.end()) continue;
      findings.add(
          {"shared-os-id"}, Findings::in(chunk_, one[1].thread.at),
          R"(the threads "{}" and "{}" both have the OS id {}, and events over the same time)",
          scan::name_of(one[0].thread), scan::name_of(one[1].thread), os_id);
    }
  }

 private:
  // A batch of the type's starts and threads, or null if those say nothing about a thread's life.
  std::unique_ptr<scan::Batch> batch_for(const model::Layout& type) const {
    const std::size_t thread = chunk_.plans().event_fields(type).thread;
    // An OldObjectSample is written long after its thread may have ended.
    if (!type.is_event() || !type.defect.empty() || thread == type.slots.size() ||
        !type.slots[thread].pooled || type.position_of(model::kStartTime) == type.slots.size() ||
        model::simple_name(type.name()) == "OldObjectSample")
      return nullptr;
    return std::make_unique<scan::Batch>(chunk_, type,
                                         std::array{model::kStartTime, type.slots[thread].name});
  }

  void read_events() {
    const model::TypeTable& types = chunk_.plans().types();
    std::vector<std::unique_ptr<scan::Batch>> batches;
    for (const model::Layout& type : types.layouts()) batches.push_back(batch_for(type));
    for (auto record = format::read_record(chunk_.first_record(), chunk_.end()); record;
         record = format::read_record(record->end, chunk_.end())) {
      const model::Layout* const type =
          record->type >= format::kFirstTypeId ? types.find(record->type) : nullptr;
      scan::Batch* const batch = type != nullptr ? batches[type->index].get() : nullptr;
      if (batch != nullptr && batch->add(*record) && batch->full()) note_starts(*batch);
    }
    for (const std::unique_ptr<scan::Batch>& batch : batches) {
      if (batch) note_starts(*batch);
    }
  }

  void note_starts(scan::Batch& batch) {
    const scan::Column starts = batch.column(0);
    const scan::Column threads = batch.column(1);
    for (std::size_t row = 0; row < batch.size(); ++row) {
      const auto found = by_key_.find(threads.key(row));
      if (found == by_key_.end()) continue;
      found->second->first = std::min(found->second->first, starts.integer(row));
      found->second->last = std::max(found->second->last, starts.integer(row));
    }
    batch.clear();
  }

  const read::Chunk& chunk_;
  std::map<std::int64_t, LivesByJavaId> by_os_id_;
  // Only the threads that share their OS id.
  tsl::robin_map<std::uint64_t, ThreadLife*, read::KeyHash> by_key_;
};

}  // namespace

void check_threads(const CheckedChunk& checked, Findings& findings) {
  SharedIds(checked).check(findings);
}

}  // namespace jfr::detail::check
