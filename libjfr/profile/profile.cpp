// Makes a profile from the results of its pass: chooses the weight, and writes the totals and
// notes.
#include "profile/profile.hpp"

#include <fmt/format.h>

#include <utility>

#include "profile/profile_names.hpp"
#include "profile/profile_text.hpp"
#include "profile/sample_pass.hpp"

namespace jfr::detail::profile {
namespace {

// Which of a TimedAmount's numbers becomes the weight.
enum class Weighing : std::uint8_t { natural, time, samples };

std::string period_text(std::int64_t nanos) {
  return weight_text(static_cast<std::uint64_t>(nanos), ProfileUnit::nanoseconds);
}

class ProfileMaker {
 public:
  ProfileMaker(read::RecordingState& recording, const SamplePlan& plan)
      : recording_(recording), plan_(plan), options_(plan.options()), pass_(plan) {}

  Result<SummedProfile> make() {
    make_pass(recording_, plan_, pass_);
    if (pass_.over_limit) return scan::StackTable::size_error(recording_.name());
    plan_.selection().tell_unknown_names();
    if (const Status fields = plan_.selection().check_fields(); !fields) return fields.error();
    if (const Status fields = pass_.fields.verdict(); !fields) return fields.error();
    const SampleFacts& facts = pass_.sums.facts();
    Sums& sums = pass_.sums.sums();
    if (sums.samples.empty())
      return plan_.detail().optional ? Result(SummedProfile{}) : explain_nothing();
    if (!options_.weight.empty() && facts.units.size() > 1) {
      return Error{ErrorCode::invalid_argument,
                   fmt::format("{}: the unit of {} differs between the event types; select fewer",
                               recording_.name(), options_.weight)};
    }

    SummedProfile profile{identify()};
    ProfileTotals& totals = profile.totals;
    const Weighing weighing = choose_weighing(totals);
    std::vector<RawSample> samples;
    samples.reserve(sums.samples.size());
    for (const auto& [key, timed] : std::exchange(sums.samples, {})) {
      Amount amount = timed.amount;
      if (weighing != Weighing::natural)
        amount.weight = weighing == Weighing::time ? timed.nanos : amount.samples;
      Amount::add(totals.samples, amount.samples);
      Amount::add(totals.weight, amount.weight);
      samples.push_back({key, amount});
    }
    add_notes(totals);
    const Naming naming{
        .detail = plan_.detail(),
        .plain_names = plan_.detail().compared || facts.runs > 1,
        .size_limit = scan::StackTable::size_limit(recording_.options().limits, pass_.bytes_read)};
    if (!name_profile(profile, std::move(samples), pass_.table.take(), naming))
      return scan::StackTable::size_error(recording_.name());

    const scan::TimeWindow& window = plan_.selection().window();
    profile.start_nanos = std::max(pass_.start_nanos, window.from.value_or(format::kMinLong));
    profile.end_nanos = std::min(pass_.end_nanos, window.to.value_or(format::kMaxLong));
    if (window.bounded()) profile.end_nanos = std::max(profile.end_nanos, profile.start_nanos);
    profile.period = facts.shortest_period;
    profile.usual_period = facts.usual_periods.empty() ? 0 : *facts.usual_periods.begin();
    profile.bytes_read = pass_.bytes_read;
    profile.unfinished = pass_.unfinished;
    return profile;
  }

 private:
  // The totals, without the sums of the samples.
  ProfileTotals identify() {
    const SampleFacts& facts = pass_.sums.facts();
    const Sums& sums = pass_.sums.sums();
    const Family family = family_of(*facts.samplers.begin());
    ProfileTotals totals{.kind = family == family_of(*facts.samplers.rbegin()) ? kind_of(family)
                                                                               : ProfileKind::other,
                         .unit = *facts.units.begin(),
                         .left_out = {pass_.sums.rivals().begin(), pass_.sums.rivals().end()},
                         .failed = sums.failed,
                         .biased = sums.biased,
                         .truncated = sums.truncated,
                         .lost_events = pass_.lost[Sampler::none]};
    for (const auto& [type, has_weight] : facts.types) totals.events.push_back(type);
    for (const Sampler sampler : facts.samplers)
      Amount::add(totals.lost,
                  pass_.lost[sampler == Sampler::wall_request ? Sampler::request : sampler]);
    if (family == Family::counter && pass_.counter)
      totals.name = pass_.counter->first;
    else if (totals.kind == ProfileKind::other && totals.events.size() == 1)
      totals.name = totals.events[0];
    else
      totals.name = name_of(totals.kind);
    return totals;
  }

  Weighing choose_weighing(ProfileTotals& totals) const {
    const SampleFacts& facts = pass_.sums.facts();
    if (!options_.weight.empty()) return Weighing::natural;
    if (facts.period_changed)
      totals.notes.emplace_back(
          "the period changed inside a chunk, all of whose samples are taken to have the later "
          "one");
    const bool differ = facts.units.size() > 1 || facts.periods.size() > 1;
    if (differ && !facts.untimed) {
      totals.unit = ProfileUnit::nanoseconds;
      totals.notes.emplace_back("weighed by time, since the periods or the event types differ");
      for (const std::int64_t period : facts.usual_periods)
        totals.notes.push_back("a period of " + period_text(period) +
                               " is assumed where none is recorded");
      return Weighing::time;
    }
    if (!facts.periods.empty() && !facts.usual_periods.empty() && facts.runs > 1)
      totals.notes.push_back("a period of " + period_text(*facts.periods.begin()) +
                             " is assumed where none is recorded");
    // Most events have the field duration, which is 0 if they are not timed.
    const bool lacks_weight =
        facts.samplers.contains(Sampler::other) &&
        std::ranges::any_of(facts.types, [](const auto& type) { return !type.second; });
    if (facts.units.size() == 1 && !lacks_weight) return Weighing::natural;
    totals.unit = ProfileUnit::samples;
    if (facts.units.size() > 1 || facts.types.size() > 1)
      totals.notes.emplace_back("each event counts once, since they have no weight in common");
    return Weighing::samples;
  }

  void add_notes(ProfileTotals& totals) {
    const SampleFacts& facts = pass_.sums.facts();
    std::vector<std::string>& notes = totals.notes;
    if (facts.inexact)
      notes.push_back(options_.weight +
                      " is rounded to whole numbers, and a negative value counts as 0");
    if (const Amount& first = pass_.sums.sums().first_allocations; first.samples > 0) {
      notes.push_back(fmt::format(
          "left out: {} in the first sample of {} thread{}, with bytes from before the recording",
          weight_text(first.weight, ProfileUnit::bytes), with_commas(first.samples),
          first.samples == 1 ? "" : "s"));
    }
    if (facts.samplers.contains(Sampler::execution)) {
      if (pass_.waiting > 0) notes.push_back(waiting_text());
      const std::uint64_t native = pass_.contents.count_of(kNativeSampleType);
      if (native > 0 && plan_.selection().types().everything()) {
        notes.push_back(fmt::format(
            "the recording also has {} {} of threads in native code, which --events selects",
            with_commas(native), kNativeSampleType));
      }
    }
    if (facts.samplers.contains(Sampler::counter)) {
      for (const auto& [event, interval] : pass_.other_counters)
        notes.push_back(
            fmt::format("left out: the runs that sampled {} at the interval {}", event, interval));
    }
    note_coverage(notes);
  }

  std::string waiting_text() const {
    return fmt::format("left out: {} samples of waiting threads, which use no CPU",
                       with_commas(pass_.waiting));
  }

  void note_coverage(std::vector<std::string>& notes) const {
    constexpr std::uint64_t kLeastGap = 100'000'000;
    const SampleFacts& facts = pass_.sums.facts();
    const scan::Selection& selection = plan_.selection();
    if (selection.tests_values() || !selection.types().everything() || facts.untimed) return;
    const std::uint64_t gap =
        facts.process_nanos - std::min(facts.process_nanos, facts.covered_nanos);
    if (gap <= kLeastGap || gap <= facts.process_nanos / 10) return;
    notes.push_back(
        fmt::format("the samples cover only {}% of the process's {} of CPU time",
                    static_cast<int>(100 * static_cast<long double>(facts.covered_nanos) /
                                     static_cast<long double>(facts.process_nanos)),
                    weight_text(facts.process_nanos, ProfileUnit::nanoseconds)));
  }

  // The error says what the recording holds, and a notice says why that gave no samples.
  Error explain_nothing() {
    const scan::Selection& selection = plan_.selection();
    const Family family = pass_.sums.family();
    const bool filtered = family != Family::none;
    const std::optional<ProfileKind> kind = filtered ? kind_of(family) : options_.kind;
    const std::vector<std::string> stackless = pass_.contents.without_stacks(selection.types());
    read::ProblemLog& log = recording_.log();
    if (pass_.waiting > 0) log.notice(waiting_text());
    if (filtered) {
      if (const std::string cause = selection.why_none_passed(); !cause.empty())
        log.notice("no sample " + cause);
      else if (pass_.waiting == 0)
        log.notice(
            "no sample of this profile passes, though others do; --profile or --events chooses "
            "those");
    } else if (!selection.types().everything()) {
      if (!stackless.empty() && !kind)
        log.notice(stackless[0] + " has no stack, so it makes no profile");
    } else if (pass_.waiting == 0 && pass_.bytes_read > 0 && plan_.named_field().empty() &&
               options_.weight.empty()) {
      log.notice(pass_.contents.how_to_record(kind.value_or(ProfileKind::cpu)));
    } else if (const std::optional<ProfileKind> owner = kind_with_leaf(plan_.named_field());
               owner && pass_.bytes_read > 0) {
      log.notice(ways_to_record(*owner));
    }
    return {ErrorCode::unsupported,
            fmt::format("{}: no {}; it holds {}", recording_.name(),
                        describe_wanted(kind, filtered), pass_.contents.describe())};
  }

  // What follows "no" in that error, as in "cpu samples pass the filters".
  std::string describe_wanted(std::optional<ProfileKind> kind, bool filtered) const {
    std::string wanted = kind ? fmt::format("{} samples", name_of(*kind))
                              : "cpu, wall, request, alloc or lock samples";
    if (!kind && plan_.detail().needs_user_data)
      wanted = "request samples, or cpu samples with userData";
    if (filtered) return wanted + " pass the filters";
    if (!plan_.selection().types().everything())
      return (kind ? wanted : "samples") + " are of the selected types";
    const std::string& field = options_.weight.empty() ? plan_.named_field() : options_.weight;
    if (!field.empty()) return (kind ? wanted : "samples") + " have the field " + field;
    return wanted;
  }

  read::RecordingState& recording_;
  const SamplePlan& plan_;
  const ProfileOptions& options_;
  PassResult pass_;
};

}  // namespace

Result<SummedProfile> sum_samples(Recording& recording, const ProfileOptions& options,
                                  const ProfileDetail& detail) {
  read::RecordingState& state = read::RecordingState::of(recording);
  const Result<scan::Selection> selection = scan::Selection::make(options.filter, state);
  if (!selection) return selection.error();
  const SamplePlan plan(options, detail, *selection);
  return ProfileMaker(state, plan).make();
}

Result<SummedProfile> sum_base(Recording& base, const ProfileTotals& now,
                               const ProfileOptions& options, const ProfileDetail& detail) {
  ProfileOptions same = options;
  same.kind = now.kind;
  Result<SummedProfile> before = sum_samples(base, same, detail);
  if (!before || before->totals.name == now.name) return before;
  return Error{ErrorCode::unsupported,
               fmt::format("{}: its {} profile cannot be compared with the {} profile",
                           read::RecordingState::of(base).name(), before->totals.name, now.name)};
}

}  // namespace jfr::detail::profile

namespace jfr {

Result<Profile> read_profile(Recording& recording, const ProfileOptions& options) {
  Result<detail::profile::SummedProfile> summed = detail::profile::sum_samples(
      recording, options,
      {.parameters = true, .lines = true, .mark_truncated = true, .threads = true});
  if (!summed) return summed.error();
  Profile profile{.totals = std::move(summed->totals),
                  .span = {Instant(std::chrono::nanoseconds(summed->start_nanos)),
                           Instant(std::chrono::nanoseconds(summed->end_nanos))},
                  .period = std::chrono::nanoseconds(summed->period),
                  .stacks = std::move(summed->stacks),
                  .threads = std::move(summed->threads)};
  for (detail::profile::ProfileFrame& frame : summed->frames)
    profile.frames.push_back({std::move(frame.name), std::move(frame.parameters), frame.line});
  for (const auto& [key, amount] : summed->samples)
    profile.samples.push_back({key.stack, key.thread, amount.samples, amount.weight});
  return profile;
}

}  // namespace jfr
