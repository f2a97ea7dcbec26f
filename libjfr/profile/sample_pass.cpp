#include "profile/sample_pass.hpp"

#include <algorithm>
#include <memory>
#include <unordered_set>
#include <vector>

#include "print/quantities.hpp"
#include "profile/sample_scan.hpp"
#include "read/java_names.hpp"
#include "read/runs.hpp"

namespace jfr::detail::profile {
namespace {

using TypeScan = SampleScan::TypeScan;

// The groups of one type in a slice that go into one bucket.
struct ChosenGroups {
  struct Group {
    const SampleGroup* group;
    TimedAmount timed;
    std::uint64_t first_bytes;
    std::int64_t user_data;
  };
  const TypeScan* type;
  SampleSums::BucketPtr bucket;
  std::vector<Group> groups = {};
};

// The part of the pass that runs in file order, on one thread at a time.
class SamplerChooser {
 public:
  SamplerChooser(const SamplePlan& plan, PassResult& result) : plan_(plan), result_(result) {}

  std::vector<ChosenGroups> choose(const scan::Slice& slice, const SampleScan& scan) {
    const read::Chunk& chunk = *slice.chunk;
    if (slice.is_first()) {
      if (runs_.begins_another(chunk)) end_run();
      result_.fields.see(scan.type_plans());
    }
    result_.start_nanos = std::min(result_.start_nanos, chunk.header().start_nanos);
    result_.end_nanos = std::max(result_.end_nanos, chunk.end_nanos());
    result_.bytes_read = chunk.position_of(chunk.end());
    result_.unfinished |= !chunk.header().finished();
    run_.settings.apply(scan.settings(), scan.async_profiler());
    run_.known_threads.insert(scan.started_threads().begin(), scan.started_threads().end());
    for (const auto& [index, type] : scan.types()) offer(type);
    std::vector<ChosenGroups> chosen;
    for (const auto& [index, type] : scan.types()) {
      for (const ThreadState state : states_of(type)) take(type, state, chosen);
    }
    return chosen;
  }

  const RunSettings& settings() const { return run_.settings; }

  // The JDK gives an allocation sample all the bytes that its thread has allocated since the one
  // before, so a thread's first may have its whole past. It is known by being far larger than any
  // other sample.
  void end_run() {
    constexpr std::uint64_t kLeastSuspectBytes = 1 << 20;
    const std::uint64_t limit = run_.largest_allocation == 0
                                    ? UINT64_MAX
                                    : std::max(kLeastSuspectBytes, 2 * run_.largest_allocation);
    result_.sums.end_run(limit, run_.process_nanos);
    run_ = {};
  }

 private:
  struct Run {
    RunSettings settings;
    std::uint64_t process_nanos = 0;
    // The threads that have started or have had an allocation sample, and their largest sample.
    std::unordered_set<std::int64_t> known_threads;
    std::uint64_t largest_allocation = 0;
  };

  static std::vector<ThreadState> states_of(const TypeScan& type) {
    std::vector<ThreadState> states;
    for (std::size_t state = 0; state < type.states.size(); ++state) {
      if (type.states[state]) states.push_back(static_cast<ThreadState>(state));
    }
    return states;
  }

  Sampler sampler_of(const TypeScan& type, ThreadState state) const {
    const Sampler sampler = run_.settings.sampler_of(*type.plan, state, plan_.options().kind);
    // Execution samples that are added to native samples count as Sampler::other. The plan cannot
    // decide that for async-profiler's chunks, where only an event's thread state shows whether it
    // is a CPU sample.
    return sampler == Sampler::execution && plan_.adds_native_samples() ? Sampler::other : sampler;
  }

  bool is_other_counter(Sampler sampler) {
    if (sampler != Sampler::counter) return false;
    const std::pair counter(run_.settings.event(), run_.settings.interval());
    if (!result_.counter) result_.counter = counter;
    if (counter != result_.counter) result_.other_counters.insert(counter);
    return counter != result_.counter;
  }

  void offer(const TypeScan& type) {
    const SampleType::Use use = type.plan->type->use;
    if (use == SampleType::Use::loss) Amount::add(result_.lost[type.plan->sampler], type.sum);
    if (use == SampleType::Use::process_time) Amount::add(run_.process_nanos, type.sum);
    for (const ThreadState state : states_of(type)) {
      const Sampler sampler = sampler_of(type, state);
      if (!is_other_counter(sampler))
        result_.sums.offer(sampler, plan_.rank_of(sampler), type.plan->layout->name());
    }
  }

  // Returns the sample's bytes if it is its thread's first in the run, and otherwise 0. A virtual
  // thread's sample never counts as a first, because its weight comes from the carrier thread.
  std::uint64_t bytes_if_first(const TypeScan& type, const FirstAllocation& first) {
    const read::Node thread = type.threads.look_up(first.thread);
    const std::int64_t id = read::integer_of(read::field(thread, "javaThreadId"));
    if (!read::truth_of(read::field(thread, "virtual")) && run_.known_threads.insert(id).second)
      return first.bytes;
    run_.largest_allocation = std::max(run_.largest_allocation, first.bytes);
    return 0;
  }

  void count_waiting(const TypeScan& type, ThreadState state) {
    for (const SampleGroup& group : type.groups) {
      if (group.state == state) Amount::add(result_.waiting, group.amount.samples);
    }
  }

  template <class TakeGroup>
  void take_first_allocations(const TypeScan& type, const TakeGroup& take_group) {
    run_.largest_allocation = std::max(run_.largest_allocation, type.largest_later);
    for (const FirstAllocation& first : type.firsts) {
      const std::uint64_t bytes = bytes_if_first(type, first);
      if (first.passed) take_group(*first.passed, bytes);
    }
  }

  void take(const TypeScan& type, ThreadState state, std::vector<ChosenGroups>& chosen) {
    const Sampler sampler = sampler_of(type, state);
    if (sampler == Sampler::none) count_waiting(type, state);
    const SampleSums::BucketPtr bucket = result_.sums.bucket_of(sampler);
    if (!bucket || is_other_counter(sampler)) return;

    const TypePlan& plan = *type.plan;
    const std::int64_t recorded = run_.settings.period_of(plan, sampler);
    const bool by_timer = plan.unit == ProfileUnit::samples && plan.type->usual_period > 0 &&
                          sampler != Sampler::counter && sampler != Sampler::request;
    const auto period =
        static_cast<std::uint64_t>(recorded > 0 ? recorded : plan.type->usual_period);
    const bool has_own_period = sampler == Sampler::cpu_time && plan_.options().weight.empty();
    ChosenGroups& taken = chosen.emplace_back(ChosenGroups{&type, bucket});
    SampleFacts facts;
    bool has_weight = false;
    const std::uint64_t timer_period = by_timer ? period : 0;
    const auto take_group = [&](const SampleGroup& group, std::uint64_t first_bytes) {
      const Amount amount = cut_series(group, period);
      if (amount.samples == 0 && amount.weight == 0) return;
      for_each_bucket(group, amount, period, [&](std::int64_t user_data, const Amount& part) {
        taken.groups.push_back({&group, with_time(part, timer_period), first_bytes, user_data});
      });
      Amount::add(facts.nanos, with_time(amount, timer_period).nanos);
      has_weight |= amount.weight > 0;
      facts.see_period(has_own_period ? static_cast<std::int64_t>(amount.weight / amount.samples)
                                      : recorded);
    };
    for (const SampleGroup& group : type.groups) {
      if (group.state == state) take_group(group, 0);
    }
    take_first_allocations(type, take_group);
    if (taken.groups.empty()) return;

    facts.types[plan.layout->name()] = has_weight;
    facts.samplers = {sampler};
    facts.units = {plan.unit};
    if (by_timer)
      (recorded > 0 ? facts.periods : facts.usual_periods) = {static_cast<std::int64_t>(period)};
    facts.untimed = !by_timer && !has_own_period;
    facts.period_changed = by_timer && run_.settings.period_changed(plan);
    facts.inexact = type.inexact;
    bucket->facts.add(facts);
  }

  // `timer_period` is 0 if no timer took the samples.
  static TimedAmount with_time(const Amount& amount, std::uint64_t timer_period) {
    return {amount, timer_period > 0 ? Amount::times(amount.samples, timer_period) : amount.weight};
  }

  // Only a series can still span several time buckets. Any other group has its user_data already.
  void for_each_bucket(const SampleGroup& group, const Amount& amount, std::uint64_t period,
                       const auto& take_part) const {
    const TimeBuckets& buckets = plan_.detail().buckets;
    if (group.series_start && buckets.count > 0)
      share_out_series(buckets, plan_.selection().window(), *group.series_start,
                       Amount::times(group.amount.samples, period), amount, take_part);
    else
      take_part(group.user_data, amount);
  }

  Amount cut_series(const SampleGroup& group, std::uint64_t period) const {
    if (!group.series_start) return group.amount;
    const Amount& whole = group.amount;
    const std::uint64_t inside =
        samples_inside(plan_.selection().window(), *group.series_start, whole.samples,
                       Amount::times(whole.samples - 1, period));
    return {inside, whole.weight / whole.samples * inside};
  }

  const SamplePlan& plan_;
  PassResult& result_;
  read::RunTracker runs_;
  Run run_;
};

// Gives the stacks, threads and values of groups their numbers in the stack table.
class GroupNamer {
 public:
  GroupNamer(const ProfileDetail& detail, scan::StackTable& table)
      : detail_(detail), table_(table), namer_(table) {}

  void start(const read::Chunk& chunk) {
    chunk_ = &chunk;
    namer_.start(chunk);
  }
  bool over_limit() const { return namer_.over_limit(); }

  void name(const ChosenGroups& chosen, std::vector<NamedSample>& named) {
    const TypeScan& type = *chosen.type;
    const bool parked = type.plan->type->name == "jdk.ThreadPark";
    named.clear();
    read::clear_and_shrink(threads_);
    read::clear_and_shrink(values_);
    for (const auto& [group, timed, first_bytes, user_data] : chosen.groups) {
      const read::Node stack = type.stacks.look_up(group->stack);
      RawKey key = name_value(type.plan->value, group->value);
      key.stack = namer_.stack(detail_.stacks || parked ? stack : read::Node{});
      key.thread =
          name_thread(detail_.threads ? type.threads.look_up(group->thread) : read::Node{});
      key.user_data = user_data;
      key.parked = parked;
      named.push_back({key, timed, group->failed, group->biased,
                       read::truth_of(read::field(stack, "truncated")), first_bytes});
    }
  }

 private:
  std::uint32_t name_thread(const read::Node& thread) {
    const auto [entry, added] = threads_.try_emplace(read::address_of(thread));
    if (!added) return entry->second;
    for (const char* field : {"javaName", "osName"}) {
      const std::uint32_t name = namer_.text(read::field(thread, field));
      if (name != scan::StackTable::kEmptyText) return entry.value() = name;
    }
    const bool is_virtual = read::truth_of(read::field(thread, "virtual"));
    return entry.value() = table_.text(is_virtual ? "[virtual]" : "[unknown]");
  }

  RawKey name_value(const scan::EventField& field, const read::Node& stored) {
    if (field.kind() == scan::ValueKind::none || over_limit()) return {};
    const auto [entry, added] = values_.try_emplace(read::address_of(stored));
    if (!added) return entry->second;
    const read::Node value = field.value(stored);
    if (read::is_null(value) && field.origin() != scan::EventField::Origin::source) return {};
    std::string text = read::is_null(value) ? chunk_->place().file : scan::name_of(value);
    std::size_t class_size = 0;
    const model::Role role = read::role_of(value);
    if (role == model::Role::java_class || role == model::Role::old_object) {
      class_size = std::min(text.find('['), text.size());
    } else if (role == model::Role::method) {
      class_size = read::class_name_of(read::field(value, "type")).size();
      const std::string descriptor = scan::name_of(read::field(value, "descriptor"));
      if (!scan::is_native_descriptor(descriptor))
        text += "(" + read::parameter_list(descriptor) + ")";
    } else if (read::is_time(value)) {
      base::Buffer time;
      print::append_quantity(time, value, true, instants_);
      text = time.text();
    }
    return entry.value() = {
               .value_class = namer_.text(std::string_view(text).substr(0, class_size)),
               .value_rest = namer_.text(std::string_view(text).substr(class_size)),
               .has_value = true};
  }

  const ProfileDetail& detail_;
  scan::StackTable& table_;
  scan::StackNamer namer_;
  const read::Chunk* chunk_ = nullptr;
  print::InstantFormatter instants_;
  // These two go by the address of the value.
  tsl::robin_map<std::uintptr_t, std::uint32_t, read::KeyHash> threads_;
  tsl::robin_map<std::uintptr_t, RawKey, read::KeyHash> values_;
};

// One thread's part of the pass.
class SampleConsumer final : public scan::BatchConsumer {
 public:
  SampleConsumer(const SamplePlan& plan, SamplerChooser& chooser, PassResult& result)
      : plan_(plan),
        chooser_(chooser),
        result_(result),
        scan_(plan),
        namer_(plan.detail(), result.table) {}

  void start(const read::Chunk& chunk) override {
    scan_.start(chunk, result_.sums.rank());
    namer_.start(chunk);
  }
  std::optional<scan::FieldPaths> paths_of(const model::Layout& type) override {
    return scan_.paths_of(type);
  }
  void consume(const scan::Batch& batch) override { scan_.consume(batch); }

  void commit(const scan::Slice& slice, std::span<const scan::TypeTally> types,
              scan::LostEvents& lost) override {
    chosen_ = chooser_.choose(slice, scan_);
    result_.contents.add(types, scan_.type_plans(), scan_.settings(), chooser_.settings());
    for (const scan::TypeTally& tally : types) {
      const auto type = scan_.type_plans().find(tally.type->index);
      if (type != scan_.type_plans().end() && must_have_been_read(type->second))
        lost.add(tally.unsound);
    }
  }

  bool finish() override {
    for (const ChosenGroups& chosen : std::exchange(chosen_, {})) {
      namer_.name(chosen, named_);
      result_.sums.add(*chosen.bucket, named_);
    }
    if (namer_.over_limit()) result_.over_limit = true;
    return !namer_.over_limit();
  }

 private:
  // Whether the events of a worse family were decoded at all depends on the timing of the threads,
  // so their damage is not reported.
  bool must_have_been_read(const TypePlan& type) const {
    const SampleType::Use use = type.type->use;
    const Rank rank = use == SampleType::Use::thread_start ? plan_.rank_of(Sampler::alloc_sample)
                                                           : plan_.best_rank_of(type);
    const bool always = type.sampler == Sampler::none && use != SampleType::Use::thread_start;
    return always || (rank != kNoRank && rank <= result_.sums.rank());
  }

  const SamplePlan& plan_;
  SamplerChooser& chooser_;
  PassResult& result_;
  SampleScan scan_;
  GroupNamer namer_;
  std::vector<ChosenGroups> chosen_;
  std::vector<NamedSample> named_;
};

}  // namespace

void make_pass(read::RecordingState& recording, const SamplePlan& plan, PassResult& result) {
  SamplerChooser chooser(plan, result);
  scan::project(recording.chunks(), recording.threads(),
                [&] { return std::make_unique<SampleConsumer>(plan, chooser, result); });
  chooser.end_run();
}

}  // namespace jfr::detail::profile
