// The first half of a profile: a slice's samples, added up by their keys without naming anything.
#pragma once

#include <tsl/robin_map.h>

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "profile/profile.hpp"
#include "profile/sample_types.hpp"
#include "scan/event_cursor.hpp"

namespace jfr::detail::profile {

using SamplerSet = std::bitset<kSamplers>;

/// Samples of one type with the same stack, thread and userData.
struct SampleGroup {
  read::Node first;  ///< One of the events.
  read::Node stack() const;
  read::Node thread() const { return read::thread_of(first); }
  std::int64_t user_data = 0;
  Amount amount = {};
  std::uint64_t failed = 0;
  std::uint64_t biased = 0;
};

/// One thread uses it.
class SampleScan {
 public:
  /// The fields that are read, in the order of TypeScan::fields.
  enum Part : std::uint8_t {
    kStack,
    kThread,
    kState,
    kUserData,
    kCount,
    kWeight,
    kWeightIfZero,
    kFactor,
    kFailed,
    kBiased,
    kParts,
  };

  /// What the slice has of one of its chunk's types.
  struct TypeScan {
    const model::Layout* layout = nullptr;
    const SampleType* type = nullptr;
    /// It is async-profiler's jdk.ExecutionSample, which is for cpu or for wall by its state.
    bool by_state = false;
    bool selected = false;
    std::array<const model::Slot*, kParts> fields = {};
    std::vector<Part> parts = {};  ///< By position; kParts for a field that is passed over.

    std::uint64_t lost_samples = 0;
    scan::LostEvents unsound = {};
    std::vector<SampleGroup> groups = {};
  };

  SampleScan(const scan::Selection& selection, const ProfileDetail& detail)
      : selection_(selection), detail_(detail) {}

  /// Events of other samplers are only counted.
  void start(const read::Chunk& chunk, SamplerSet wanted);
  void event(const model::Layout& type, const format::Record& record) {
    Counter& counter = counters_[type.index];
    ++counter.events;
    if (counter.scan != nullptr) decode(*counter.scan, format::Record(record));
  }

  std::uint64_t events_of(const model::Layout& type) const { return counters_[type.index].events; }
  const std::vector<TypeScan>& types() const { return types_; }
  /// Whether async-profiler's settings say that it samples by the wall clock, if there were any.
  std::optional<bool> wall_clock_setting() const { return wall_clock_; }
  static Sampler sampler_of(const TypeScan& type, const SampleGroup& group, bool wall_clock);

 private:
  struct Counter {
    std::uint64_t events = 0;
    TypeScan* scan = nullptr;
  };
  // The type's index, and then the first four parts.
  using GroupKey = std::array<std::uint64_t, 5>;
  struct GroupHash {
    std::size_t operator()(const GroupKey& key) const noexcept;
    read::KeyHash spread;
  };
  using Addresses = std::array<const std::uint8_t*, kParts>;

  void bind(const read::Plans& plans);
  void bind_fields(TypeScan& scan, const read::Plans& plans) const;
  void decode(TypeScan& scan, const format::Record& record);
  void add_sample(TypeScan& scan, const read::Node& event, const Addresses& at);
  void note_setting(const read::Node& event);
  read::Node value(const TypeScan& scan, const Addresses& at, Part part) const;
  std::uint64_t identity(const TypeScan& scan, const Addresses& at, Part part) const;

  const scan::Selection& selection_;
  ProfileDetail detail_;
  const read::Chunk* chunk_ = nullptr;
  std::shared_ptr<const read::Plans> plans_;
  std::optional<scan::ChunkSelection> verdicts_;
  std::vector<TypeScan> types_;
  std::vector<Counter> counters_;  // by Layout::index
  tsl::robin_map<GroupKey, std::size_t, GroupHash> groups_;
  std::optional<bool> wall_clock_;
};

}  // namespace jfr::detail::profile
