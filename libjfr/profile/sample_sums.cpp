#include "profile/sample_sums.hpp"

#include <utility>

namespace jfr::detail::profile {

void Sums::add(const NamedSample& sample) {
  samples[sample.key].add(sample.timed);
  Amount::add(failed, sample.failed);
  Amount::add(biased, sample.biased);
  if (sample.truncated) Amount::add(truncated, sample.timed.amount.samples);
}

void Sums::add(Sums&& more) {
  Sums taken = std::move(more);
  if (samples.size() < taken.samples.size()) samples.swap(taken.samples);
  for (const auto& [key, amount] : taken.samples) samples[key].add(amount);
  Amount::add(failed, taken.failed);
  Amount::add(biased, taken.biased);
  Amount::add(truncated, taken.truncated);
}

void SampleFacts::add(const SampleFacts& more) {
  for (const auto& [type, has_weight] : more.types) types[type] |= has_weight;
  samplers.insert(more.samplers.begin(), more.samplers.end());
  units.insert(more.units.begin(), more.units.end());
  periods.insert(more.periods.begin(), more.periods.end());
  usual_periods.insert(more.usual_periods.begin(), more.usual_periods.end());
  see_period(more.shortest_period);
  untimed |= more.untimed;
  period_changed |= more.period_changed;
  inexact |= more.inexact;
  Amount::add(nanos, more.nanos);
}

void SampleSums::drop(Bucket& bucket) {
  bucket.state_ = Bucket::State::dropped;
  bucket.sums_ = {};
}

void SampleSums::offer(Sampler sampler, Rank rank, const std::string& type) {
  if (rank == kNoRank || rank > rank_) return;
  const std::scoped_lock lock(mutex_);
  if (rank < rank_) {
    rank_ = rank;
    for (const auto& [family, bucket] : std::exchange(open_, {})) drop(*bucket);
    family_ = Family::none;
    offered_.clear();
    rivals_.clear();
    facts_ = {};
    sums_ = {};
  }
  family_ = std::min(family_, family_of(sampler));
  offered_[sampler].insert(type);
  BucketPtr& bucket = open_[family_of(sampler)];
  if (bucket && bucket->sampler_ <= sampler) return;
  if (bucket) drop(*bucket);
  bucket = std::make_shared<Bucket>();
  bucket->sampler_ = sampler;
  bucket->rank_ = rank;
}

SampleSums::BucketPtr SampleSums::bucket_of(Sampler sampler) const {
  const auto found = open_.find(family_of(sampler));
  return found != open_.end() && found->second->sampler_ == sampler ? found->second : nullptr;
}

void SampleSums::add_to_total(const NamedSample& sample, std::uint64_t first_bytes_limit) {
  if (sample.first_bytes > first_bytes_limit)
    sums_.first_allocations.add(sample.timed.amount);
  else
    sums_.add(sample);
}

void SampleSums::add(Bucket& bucket, std::span<const NamedSample> samples) {
  const std::scoped_lock lock(mutex_);
  if (bucket.state_ == Bucket::State::dropped || bucket.rank_ != rank_) return;
  for (const NamedSample& sample : samples) {
    if (bucket.state_ == Bucket::State::accepted)
      add_to_total(sample, bucket.first_bytes_limit_);
    else if (sample.first_bytes > 0)
      bucket.firsts_.push_back(sample);
    else
      bucket.sums_.add(sample);
  }
}

void SampleSums::end_run(std::uint64_t first_bytes_limit, std::uint64_t process_nanos) {
  for (const auto& [sampler, types] : std::exchange(offered_, {})) {
    if (!bucket_of(sampler)) rivals_.insert(types.begin(), types.end());
  }
  const std::scoped_lock lock(mutex_);
  bool has_samples = false;
  for (const auto& [family, bucket] : std::exchange(open_, {})) {
    bucket->state_ = Bucket::State::accepted;
    bucket->first_bytes_limit_ = first_bytes_limit;
    sums_.add(std::exchange(bucket->sums_, {}));
    for (const NamedSample& sample : bucket->firsts_) add_to_total(sample, first_bytes_limit);
    facts_.add(bucket->facts);
    has_samples |= !bucket->facts.types.empty();
    if (family == Family::cpu && process_nanos > 0 && bucket->facts.usual_periods.empty()) {
      Amount::add(facts_.process_nanos, process_nanos);
      Amount::add(facts_.covered_nanos, bucket->facts.nanos);
    }
  }
  if (has_samples) ++facts_.runs;
}

}  // namespace jfr::detail::profile
