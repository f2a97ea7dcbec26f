// The second step of a profile: chooses the samplers, and adds up their named samples.
//
// A pipe allows only one pass, so nothing can be chosen beforehand. The samples of a run go into a
// bucket for their sampler, which is dropped when a better sampler turns up in the same run, and is
// added to the total when the run ends. A better family starts the total again.
#pragma once

#include <tsl/robin_map.h>

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "profile/sample_plan.hpp"

namespace jfr::detail::profile {

/// What tells samples apart. The numbers are the stack table's.
struct RawKey {
  std::uint32_t stack = 0;
  std::uint32_t thread = 0;
  /// The value is the text of a class, which may be a generated one, and then any other text.
  std::uint32_t value_class = 0;
  std::uint32_t value_rest = 0;
  std::int64_t user_data = 0;
  bool has_value = false;
  bool parked = false;  ///< Whether the event is a jdk.ThreadPark.

  friend bool operator==(const RawKey&, const RawKey&) = default;
  struct Hash {
    std::size_t operator()(const RawKey& key) const noexcept {
      const std::uint64_t value = std::uint64_t{key.value_class} << 32 | key.value_rest;
      return spread(spread(spread(std::uint64_t{key.stack} << 32 | key.thread) + value) +
                    static_cast<std::uint64_t>(key.user_data));
    }
    read::KeyHash spread;
  };
};

/// An amount, and the time that it stands for. The time becomes the weight if periods differ.
struct TimedAmount {
  Amount amount = {};
  std::uint64_t nanos = 0;

  void add(const TimedAmount& more) {
    amount.add(more.amount);
    Amount::add(nanos, more.nanos);
  }
};

struct NamedSample {
  RawKey key;
  TimedAmount timed;
  std::uint64_t failed = 0;
  std::uint64_t biased = 0;
  bool truncated = false;
  /// For a thread's first allocation sample in its run, its bytes before any filter. Otherwise 0.
  std::uint64_t first_bytes = 0;
};

struct Sums {
  void add(const NamedSample& sample);
  void add(Sums&& more);

  tsl::robin_map<RawKey, TimedAmount, RawKey::Hash> samples;
  std::uint64_t failed = 0;
  std::uint64_t biased = 0;
  std::uint64_t truncated = 0;
  Amount first_allocations;  ///< Those that were left out.
};

/// What is known of the samples that passed the filter, which decides how they are weighed.
struct SampleFacts {
  void add(const SampleFacts& more);
  /// Keeps the period if it is recorded, and is the shortest so far.
  void see_period(std::int64_t period) {
    if (period > 0 && (shortest_period == 0 || period < shortest_period)) shortest_period = period;
  }

  std::map<std::string, bool> types;  ///< Each type's name, and whether any event had a weight.
  std::set<Sampler> samplers;
  std::set<ProfileUnit> units;
  std::set<std::int64_t> periods;        ///< The recorded periods of the samples that are counted.
  std::set<std::int64_t> usual_periods;  ///< Those that are assumed where none is recorded.
  std::int64_t shortest_period = 0;      ///< Of all that are recorded, in the samples too.
  bool untimed = false;                  ///< Whether some sample stands for no time.
  bool period_changed = false;
  bool inexact = false;
  std::size_t runs = 0;
  /// The time that all the samples stand for.
  std::uint64_t nanos = 0;
  /// The CPU time of the process, summed over the runs that record it.
  std::uint64_t process_nanos = 0;
  /// The time that the samples of those same runs stand for.
  std::uint64_t covered_nanos = 0;
};

class SampleSums {
 public:
  /// The samples of one sampler in one run.
  class Bucket {
   public:
    SampleFacts facts;  ///< Only for the thread whose turn it is.

   private:
    friend class SampleSums;
    enum class State : std::uint8_t { open, accepted, dropped };
    Sampler sampler_ = Sampler::none;
    Rank rank_ = kNoRank;
    State state_ = State::open;
    std::uint64_t first_bytes_limit_ = 0;
    Sums sums_;
    std::vector<NamedSample> firsts_;
  };
  using BucketPtr = std::shared_ptr<Bucket>;

  /// The best rank so far. Thread-safe.
  Rank rank() const { return rank_; }
  /// Thread-safe, and may come after the bucket's run has ended.
  void add(Bucket& bucket, std::span<const NamedSample> samples);

  /// These three must be called in file order. offer() says that the run has samples of that
  /// sampler and type, whether they pass the filter or not.
  void offer(Sampler sampler, Rank rank, const std::string& type);
  /// Null if the run has a better sampler, or the recording a better family.
  BucketPtr bucket_of(Sampler sampler) const;
  /// First allocation samples of more than `first_bytes_limit` are left out.
  void end_run(std::uint64_t first_bytes_limit, std::uint64_t process_nanos);

  /// The results, once the last run has ended and all samples have been added.
  Family family() const { return family_; }
  Sums& sums() { return sums_; }
  const SampleFacts& facts() const { return facts_; }
  /// The types that lost to a better sampler of their family.
  const std::set<std::string>& rivals() const { return rivals_; }

 private:
  void add_to_total(const NamedSample& sample, std::uint64_t first_bytes_limit);
  static void drop(Bucket& bucket);

  std::atomic<Rank> rank_ = kNoRank;
  Family family_ = Family::none;
  std::map<Family, BucketPtr> open_;
  std::map<Sampler, std::set<std::string>> offered_;  // in this run
  SampleFacts facts_;
  std::set<std::string> rivals_;
  std::mutex mutex_;  // guards sums_, and all but the facts of every bucket
  Sums sums_;
};

}  // namespace jfr::detail::profile
