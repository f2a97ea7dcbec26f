#include "profile/profile.hpp"

#include <fmt/format.h>

#include <atomic>
#include <map>
#include <memory>
#include <set>
#include <utility>

#include "profile/profile_names.hpp"
#include "profile/profile_text.hpp"
#include "profile/sample_scan.hpp"
#include "read/recording_state.hpp"
#include "scan/stack_table.hpp"

namespace jfr::detail::profile {
namespace {

struct SampleKeyHash {
  std::size_t operator()(const SampleKey& key) const noexcept {
    return spread(spread(std::uint64_t{key.stack} << 32 | key.thread) +
                  static_cast<std::uint64_t>(key.user_data));
  }
  read::KeyHash spread;
};

// A pipe allows only one pass, so the sampler cannot be chosen beforehand. Every sampler is a
// candidate until a better one has had a sample.
class ProfileReader {
 public:
  ProfileReader(const ProfileOptions& options, const scan::Selection& selection,
                const ProfileDetail& detail)
      : options_(options),
        selection_(selection),
        detail_(detail),
        table_({.descriptors = detail.parameters,
                .lines = detail.lines,
                .frame_types = detail.marks}) {}

  Result<Profile> read(read::RecordingState& recording) {
    scan::project(recording.chunks(), recording.threads(),
                  [&] { return std::make_unique<Consumer>(*this); });
    if (over_limit_) return scan::StackTable::size_error(recording.name());
    if (chosen_ == Sampler::none)
      return Error{ErrorCode::unsupported, recording.name() + ": " + explain_nothing()};

    Profile profile{totals_};
    profile.samples.reserve(samples_.size());
    for (const auto& [key, amount] : std::exchange(samples_, {}))
      profile.samples.push_back({key, amount});
    if (!name_profile(profile, table_.take(), detail_,
                      scan::StackTable::size_limit(recording.options().limits, bytes_read_)))
      return scan::StackTable::size_error(recording.name());
    complete(profile.totals);
    profile.start_nanos = start_nanos_;
    profile.end_nanos = end_nanos_;
    profile.bytes_read = bytes_read_;
    return profile;
  }

 private:
  using TypeScan = SampleScan::TypeScan;
  using Groups = std::vector<std::pair<const TypeScan*, const SampleGroup*>>;

  // One thread's part of the pass. It groups the samples of a slice, and then names the stacks and
  // threads of the groups that belong to the best sampler.
  class Consumer final : public scan::BatchConsumer {
   public:
    explicit Consumer(ProfileReader& reader)
        : reader_(reader), scan_(reader.selection_, reader.detail_), namer_(reader.table_) {}

    void start(const read::Chunk& chunk) override {
      scan_.start(chunk, reader_.candidates());
      namer_.start(chunk);
    }
    std::optional<scan::FieldPaths> paths_of(const model::Layout& type) override {
      return scan_.paths_of(type);
    }
    void consume(const scan::Batch& batch) override { scan_.consume(batch); }
    void commit(const scan::Slice& slice, std::span<const scan::TypeTally> types,
                scan::LostEvents& lost) override {
      reader_.note_contents(*slice.chunk, types, scan_);
      sampler_ = reader_.choose(scan_, groups_);
      reader_.note_unsound(types, scan_, lost);
    }

    bool finish() override {
      named_.clear();
      threads_.clear();
      for (const auto& [type, group] : groups_) {
        const read::Node thread = type->threads.look_up(group->thread);
        const auto [name, added] =
            threads_.try_emplace(reinterpret_cast<std::uintptr_t>(thread.at));
        if (added) name.value() = name_thread(thread);
        const std::uint32_t stack = namer_.stack(type->stacks.look_up(group->stack));
        named_.push_back({{stack, name->second, group->user_data}, group->amount});
      }
      if (namer_.over_limit()) reader_.over_limit_ = true;
      reader_.add(sampler_, named_);
      return !namer_.over_limit();
    }

   private:
    // The number of the thread's name among the table's texts.
    std::uint32_t name_thread(const read::Node& thread) {
      for (const char* field : {"javaName", "osName"}) {
        const std::uint32_t name = namer_.text(read::field(thread, field));
        if (name != scan::StackTable::kEmptyText) return name;
      }
      const bool is_virtual = read::truth_of(read::field(thread, "virtual"));
      return reader_.table_.text(is_virtual ? "[virtual]" : "[unknown]");
    }

    ProfileReader& reader_;
    SampleScan scan_;
    scan::StackNamer namer_;
    Sampler sampler_ = Sampler::none;
    Groups groups_;
    tsl::robin_map<std::uintptr_t, std::uint32_t, read::KeyHash> threads_;  // by address
    std::vector<Profile::Sample> named_;
  };

  // What the recording holds of one event type, for the messages.
  struct TypeContents {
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

  void note_contents(const read::Chunk& chunk, std::span<const scan::TypeTally> tallies,
                     const SampleScan& scan) {
    const format::ChunkHeader& header = chunk.header();
    start_nanos_ = std::min(start_nanos_, header.start_nanos);
    end_nanos_ =
        std::max(end_nanos_, format::wrapping_add(header.start_nanos, header.duration_nanos));
    bytes_read_ = chunk.position_of(chunk.end());
    wall_clock_ = scan.wall_clock_setting().value_or(wall_clock_);
    for (const scan::TypeTally& tally : tallies)
      contents_[tally.type->name()].events += tally.events;
    for (const auto& [index, type] : scan.types()) {
      Amount::add(lost_[type.type->sampler], type.lost_samples);
      if (type.type->use != SampleType::Use::sample) continue;
      TypeContents& contents = contents_[type.layout->name()];
      contents.selected = type.selected;
      contents.samplers.insert(type.by_state && wall_clock_ ? Sampler::wall_clock
                                                            : type.type->sampler);
    }
  }

  // Returns the best sampler so far, and fills `groups` with the slice's groups of that sampler.
  Sampler choose(const SampleScan& scan, Groups& groups) {
    const std::scoped_lock lock(mutex_);
    groups.clear();
    for (const auto& [index, type] : scan.types()) {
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
        groups.emplace_back(&type, &group);
        Amount::add(totals_.samples, group.amount.samples);
        Amount::add(totals_.weight, group.amount.weight);
        Amount::add(totals_.failed, group.failed);
        Amount::add(totals_.biased, group.biased);
      }
    }
    return chosen_;
  }

  // Unsound events are reported only for the samplers that are still candidates. Whether the events
  // of the others were decoded at all depends on the timing of the threads.
  void note_unsound(std::span<const scan::TypeTally> tallies, const SampleScan& scan,
                    scan::LostEvents& lost) const {
    for (const scan::TypeTally& tally : tallies) {
      const auto found = scan.types().find(tally.type->index);
      if (found == scan.types().end()) continue;
      const TypeScan& type = found->second;
      if (type.type->sampler == Sampler::none || is_candidate(type.type->sampler) ||
          (type.by_state && is_candidate(Sampler::wall_clock)))
        lost.add(tally.unsound);
    }
  }

  void add(Sampler sampler, const std::vector<Profile::Sample>& named) {
    const std::scoped_lock lock(mutex_);
    if (sampler != chosen_) return;
    for (const Profile::Sample& sample : named) samples_[sample.key].add(sample.amount);
  }

  void complete(ProfileTotals& totals) {
    std::ranges::sort(totals.events);
    totals.lost = lost_[chosen_];
    totals.lost_events = lost_[Sampler::none];
    const auto is_rival = [&](Sampler sampler) {
      return sampler > chosen_ && profile_of(sampler) == totals.kind;
    };
    for (const auto& [name, contents] : contents_) {
      if (contents.selected && std::ranges::any_of(contents.samplers, is_rival))
        totals.left_out.push_back(name);
    }
  }

  std::string explain_nothing() const {
    constexpr std::size_t kTypesShown = 5;
    std::vector<std::pair<std::uint64_t, std::string>> samples;
    std::vector<std::pair<std::uint64_t, std::string>> others;
    bool filtered = false;
    for (const auto& [name, contents] : contents_) {
      std::vector<std::string_view> kinds;
      for (const Sampler sampler : contents.samplers) {
        kinds.push_back(name_of(profile_of(sampler)));
        filtered |= is_candidate(sampler);
      }
      const std::string counted = with_commas(contents.events) + " " + name;
      if (kinds.empty())
        others.emplace_back(contents.events, counted);
      else
        samples.emplace_back(contents.events,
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
  scan::StackTable table_;
  std::atomic<bool> over_limit_ = false;

  std::mutex mutex_;
  std::atomic<Sampler> chosen_ = Sampler::none;
  ProfileTotals totals_;
  tsl::robin_map<SampleKey, Amount, SampleKeyHash> samples_;

  // These are used only in commit(), which runs on one thread at a time.
  std::map<std::string, TypeContents> contents_;
  std::map<Sampler, std::uint64_t> lost_;
  // This lasts across chunks, since older async-profilers write settings only in the first.
  bool wall_clock_ = false;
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
