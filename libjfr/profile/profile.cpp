#include "profile/profile.hpp"

#include <fmt/format.h>

#include <atomic>
#include <map>
#include <set>
#include <utility>

#include "profile/profile_text.hpp"
#include "profile/sample_scan.hpp"
#include "profile/stack_namer.hpp"
#include "read/recording_state.hpp"
#include "scan/slices.hpp"

namespace jfr::detail::profile {
namespace {

struct SampleKeyHash {
  std::size_t operator()(const SampleKey& key) const noexcept {
    return spread(spread(std::uint64_t{key.stack} << 32 | key.thread) +
                  static_cast<std::uint64_t>(key.user_data));
  }
  read::KeyHash spread;
};

// Drops the values that are not used and sorts the rest. Returns the new number of each.
template <class T>
std::vector<std::uint32_t> sort_used(std::vector<T>& values, const std::vector<bool>& used) {
  std::vector<std::uint32_t> order;
  for (std::uint32_t number = 0; number < values.size(); ++number) {
    if (used[number]) order.push_back(number);
  }
  std::ranges::sort(order, [&](std::uint32_t a, std::uint32_t b) { return values[a] < values[b]; });
  std::vector<std::uint32_t> renumbered(values.size());
  std::vector<T> sorted;
  sorted.reserve(order.size());
  for (const std::uint32_t number : order) {
    renumbered[number] = static_cast<std::uint32_t>(sorted.size());
    sorted.push_back(std::move(values[number]));
  }
  values = std::move(sorted);
  return renumbered;
}

// The numbers so far are in the order in which the threads happened to come.
void put_in_order(Profile& profile) {
  std::vector<bool> used_stacks(profile.stacks.size());
  std::vector<bool> used_threads(profile.threads.size());
  std::vector<bool> used_frames(profile.frames.size());
  for (const Profile::Sample& sample : profile.samples) {
    used_threads[sample.key.thread] = true;
    if (used_stacks[sample.key.stack]) continue;
    used_stacks[sample.key.stack] = true;
    for (const std::uint32_t frame : profile.stacks[sample.key.stack]) used_frames[frame] = true;
  }
  const std::vector<std::uint32_t> frames = sort_used(profile.frames, used_frames);
  for (ProfileStack& stack : profile.stacks) {
    for (std::uint32_t& frame : stack) frame = frames[frame];
  }
  const std::vector<std::uint32_t> stacks = sort_used(profile.stacks, used_stacks);
  const std::vector<std::uint32_t> threads = sort_used(profile.threads, used_threads);
  for (Profile::Sample& sample : profile.samples)
    sample.key = {stacks[sample.key.stack], threads[sample.key.thread], sample.key.user_data};
  std::ranges::sort(profile.samples, {}, &Profile::Sample::key);
}

// A pipe allows one pass, so every sampler is a candidate until a better one has had a sample.
class ProfileReader {
 public:
  ProfileReader(const ProfileOptions& options, const scan::Selection& selection,
                const ProfileDetail& detail)
      : options_(options), selection_(selection), detail_(detail) {}

  Result<Profile> read(read::RecordingState& recording) {
    scan::scan_in_slices(recording.chunks(), recording.threads(), [&] { return Scanner(*this); });
    if (exhausted_) {
      return Error{ErrorCode::limit,
                   recording.name() +
                       ": its stacks and names come to far more than its own size (the limit "
                       "\"event-size\")"};
    }
    if (chosen_ == Sampler::none)
      return Error{ErrorCode::unsupported, recording.name() + ": " + explain_nothing()};

    Profile profile{totals_, names_.frames.take(), names_.stacks.take(), names_.threads.take()};
    profile.samples.reserve(samples_.size());
    for (const auto& [key, amount] : std::exchange(samples_, {}))
      profile.samples.push_back({key, amount});
    put_in_order(profile);
    complete(profile.totals);
    profile.start_nanos = start_nanos_;
    profile.end_nanos = end_nanos_;
    profile.bytes_read = bytes_read_;
    return profile;
  }

 private:
  using TypeScan = SampleScan::TypeScan;

  class Scanner {
   public:
    explicit Scanner(ProfileReader& reader)
        : reader_(reader),
          scan_(reader.selection_, reader.detail_),
          namer_(reader.names_, reader.detail_) {}

    void start(const read::Chunk& chunk) {
      scan_.start(chunk, reader_.candidates());
      namer_.start(chunk);
    }
    void event(const model::Layout& type, const format::Record& record) {
      scan_.event(type, record);
    }
    static void other(const format::Record& /*record*/) {}
    void commit(const scan::Slice& slice, scan::LostEvents& lost) {
      reader_.take_note(*slice.chunk, scan_);
      sampler_ = reader_.choose(scan_, groups_, lost);
    }

    bool finish() {
      named_.clear();
      std::uint64_t truncated = 0;
      for (const SampleGroup* group : groups_) {
        const StackNamer::NamedStack stack = namer_.stack(group->stack());
        if (stack.truncated) Amount::add(truncated, group->amount.samples);
        const std::uint32_t thread =
            namer_.thread(reader_.detail_.threads ? group->thread() : read::Node{});
        named_.push_back({{stack.number, thread, group->user_data}, group->amount});
      }
      if (namer_.exhausted()) reader_.exhausted_ = true;
      reader_.add(sampler_, named_, truncated);
      return !namer_.exhausted();
    }

   private:
    ProfileReader& reader_;
    SampleScan scan_;
    StackNamer namer_;
    Sampler sampler_ = Sampler::none;
    std::vector<const SampleGroup*> groups_;
    std::vector<Profile::Sample> named_;
  };

  struct Holding {
    std::uint64_t events = 0;
    std::set<Sampler> samplers = {};
    bool selected = false;
  };

  bool is_candidate(Sampler sampler) const {
    return sampler <= chosen_ && (!options_.kind || profile_of(sampler) == *options_.kind);
  }
  SamplerSet candidates() const {
    SamplerSet set;
    for (std::size_t i = 0; i < kSamplers; ++i) set[i] = is_candidate(static_cast<Sampler>(i));
    return set;
  }

  void take_note(const read::Chunk& chunk, const SampleScan& scan) {
    const format::ChunkHeader& header = chunk.header();
    start_nanos_ = std::min(start_nanos_, header.start_nanos);
    end_nanos_ =
        std::max(end_nanos_, format::wrapping_add(header.start_nanos, header.duration_nanos));
    bytes_read_ = chunk.position_of(chunk.end());
    wall_clock_ = scan.wall_clock_setting().value_or(wall_clock_);
    for (const model::Layout& type : chunk.plans().types().layouts()) {
      if (scan.events_of(type) > 0) holdings_[type.name()].events += scan.events_of(type);
    }
    for (const TypeScan& type : scan.types()) {
      Amount::add(lost_[type.type->sampler], type.lost_samples);
      if (type.type->use != SampleType::Use::sample || scan.events_of(*type.layout) == 0) continue;
      Holding& holding = holdings_[type.layout->name()];
      holding.selected = type.selected;
      holding.samplers.insert(type.by_state && wall_clock_ ? Sampler::wall_clock
                                                           : type.type->sampler);
    }
  }

  // The best sampler so far, with this slice's groups of it.
  Sampler choose(const SampleScan& scan, std::vector<const SampleGroup*>& groups,
                 scan::LostEvents& lost) {
    const std::scoped_lock lock(mutex_);
    groups.clear();
    for (const TypeScan& type : scan.types()) {
      bool noted = false;
      for (const SampleGroup& group : type.groups) {
        const Sampler sampler = SampleScan::sampler_of(type, group, wall_clock_);
        if (!is_candidate(sampler)) continue;
        if (sampler != chosen_) {
          chosen_ = sampler;
          totals_ = {.kind = profile_of(sampler), .unit = weight_unit_of(sampler)};
          samples_.clear();
          groups.clear();
          noted = false;
        }
        if (!std::exchange(noted, true) &&
            std::ranges::count(totals_.events, type.layout->name()) == 0)
          totals_.events.push_back(type.layout->name());
        groups.push_back(&group);
        Amount::add(totals_.samples, group.amount.samples);
        Amount::add(totals_.weight, group.amount.weight);
        Amount::add(totals_.failed, group.failed);
        Amount::add(totals_.biased, group.biased);
      }
    }
    // Whether the others were decoded at all depends on the timing of the threads.
    for (const TypeScan& type : scan.types()) {
      if (type.type->sampler == Sampler::none || is_candidate(type.type->sampler) ||
          (type.by_state && is_candidate(Sampler::wall_clock)))
        lost.add(type.unsound);
    }
    return chosen_;
  }

  void add(Sampler sampler, const std::vector<Profile::Sample>& named, std::uint64_t truncated) {
    const std::scoped_lock lock(mutex_);
    if (sampler != chosen_) return;
    for (const Profile::Sample& sample : named) samples_[sample.key].add(sample.amount);
    Amount::add(totals_.truncated, truncated);
  }

  void complete(ProfileTotals& totals) {
    std::ranges::sort(totals.events);
    totals.lost = lost_[chosen_];
    totals.lost_events = lost_[Sampler::none];
    const auto is_rival = [&](Sampler sampler) {
      return sampler > chosen_ && profile_of(sampler) == totals.kind;
    };
    for (const auto& [name, holding] : holdings_) {
      if (holding.selected && std::ranges::any_of(holding.samplers, is_rival))
        totals.left_out.push_back(name);
    }
  }

  std::string explain_nothing() const {
    constexpr std::size_t kTypesShown = 5;
    std::vector<std::pair<std::uint64_t, std::string>> samples;
    std::vector<std::pair<std::uint64_t, std::string>> others;
    bool filtered = false;
    for (const auto& [name, holding] : holdings_) {
      std::vector<std::string_view> kinds;
      for (const Sampler sampler : holding.samplers) {
        kinds.push_back(name_of(profile_of(sampler)));
        filtered |= is_candidate(sampler);
      }
      const std::string counted = with_commas(holding.events) + " " + name;
      if (kinds.empty())
        others.emplace_back(holding.events, counted);
      else
        samples.emplace_back(holding.events,
                             fmt::format("{} ({})", counted, fmt::join(kinds, ", ")));
    }
    auto& shown = samples.empty() ? others : samples;
    std::ranges::sort(shown, std::greater());
    const std::size_t count = samples.empty() ? std::min(shown.size(), kTypesShown) : shown.size();
    std::string text = options_.kind ? fmt::format("no {} samples", name_of(*options_.kind))
                                     : "no cpu, wall, request, alloc or lock samples";
    text += filtered ? " pass the filters; it holds " : "; it holds ";
    for (std::size_t i = 0; i < count; ++i) text += (i == 0 ? "" : ", ") + shown[i].second;
    if (count < shown.size()) text += fmt::format(" and {} more types", shown.size() - count);
    return shown.empty() ? text + "no events" : text;
  }

  const ProfileOptions& options_;
  const scan::Selection& selection_;
  ProfileDetail detail_;
  ProfileNames names_;
  std::atomic<bool> exhausted_ = false;

  std::mutex mutex_;
  std::atomic<Sampler> chosen_ = Sampler::none;
  ProfileTotals totals_;
  tsl::robin_map<SampleKey, Amount, SampleKeyHash> samples_;

  // Only the thread whose turn it is touches these.
  std::map<std::string, Holding> holdings_;
  std::map<Sampler, std::uint64_t> lost_;
  bool wall_clock_ = false;  // older versions write their settings in the first chunk only
  std::int64_t start_nanos_ = format::kMaxLong;
  std::int64_t end_nanos_ = format::kMinLong;
  std::uint64_t bytes_read_ = 0;
};

}  // namespace

Result<Profile> read_profile(Recording& recording, const ProfileOptions& options,
                             const ProfileDetail& detail) {
  read::RecordingState& state = read::RecordingState::of(recording);
  const Result<scan::Selection> selection = scan::Selection::make(options.filter, state);
  if (!selection) return selection.error();
  return ProfileReader(options, *selection, detail).read(state);
}

}  // namespace jfr::detail::profile
