#include "profile/sample_plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/suggestions.hpp"
#include "profile/contents.hpp"
#include "scan/sample_events.hpp"

namespace jfr::detail::profile {
namespace {

// A field such as objectClass belongs to a kind of sample, which the recording may lack.
std::string where_to_find(std::string_view field) {
  const std::optional<ProfileKind> kind = kind_with_leaf(field);
  if (!kind) return "; --events selects other types";
  return fmt::format("; the {} profile has it, and {}", name_of(*kind), ways_to_record(*kind));
}

bool suits_as_weight(const scan::EventField& field) {
  const bool is_number =
      field.kind() == scan::ValueKind::integer || field.kind() == scan::ValueKind::floating;
  return is_number && !model::is_timestamp(field.unit()) && field.unit() != model::Unit::address;
}

ProfileUnit unit_of_weight(const scan::EventField& field) {
  if (model::is_timespan(field.unit())) return ProfileUnit::nanoseconds;
  return field.unit() == model::Unit::bytes ? ProfileUnit::bytes : ProfileUnit::count;
}

bool names_exactly(const Filter& filter, std::string_view type_name) {
  return std::ranges::any_of(filter.events, [&](const std::string& typed) {
    const std::string_view name = modern_name(base::trimmed(typed));
    return name == type_name || name == model::simple_name(type_name);
  });
}

}  // namespace

SamplePlan::SamplePlan(const ProfileOptions& options, const ProfileDetail& detail,
                       const scan::Selection& selection)
    : options_(options), detail_(detail), selection_(selection), field_(detail.field) {
  if (field_.empty()) {
    natural_leaf_ = options.leaf == "auto" || (options.leaf.empty() && detail.natural_leaf);
    if (options.leaf != "auto" && options.leaf != "none") field_ = options.leaf;
  }
  // The JDK samples threads in Java code and in native code apart, so the two do not overlap.
  adds_native_samples_ = options.kind.value_or(ProfileKind::other) == ProfileKind::other &&
                         names_exactly(options.filter, kExecutionSampleType) &&
                         names_exactly(options.filter, kNativeSampleType);
}

Rank SamplePlan::rank_of(Sampler sampler) const {
  const Family family = family_of(sampler);
  const auto own = static_cast<Rank>(family);
  if (family == Family::none) return kNoRank;
  // Both requests and CPU samples can have userData. If a recording has both, the requests are
  // used.
  if (detail_.needs_user_data && !options_.kind)
    return family == Family::request ? 0 : sampler == Sampler::cpu_time ? 1 : kNoRank;
  if (options_.kind && options_.kind != ProfileKind::other) {
    // A counter such as cycles is the nearest thing to a CPU profile that its recording has.
    const bool stands_in = family == Family::counter && options_.kind == ProfileKind::cpu;
    return kind_of(family) == options_.kind || stands_in ? own : kNoRank;
  }
  if (family <= Family::lock) return !options_.kind || family == Family::counter ? own : kNoRank;
  if (!selection_.types().everything()) return static_cast<Rank>(Family::other);
  const bool names_a_field = !field_.empty() || !options_.weight.empty();
  return names_a_field && !options_.kind && family != Family::other ? own : kNoRank;
}

Rank SamplePlan::best_rank_of(const TypePlan& type) const {
  const Rank own = rank_of(type.sampler);
  if (type.by_state)
    return std::min({own, rank_of(Sampler::counter), rank_of(Sampler::wall_clock)});
  const bool may_be_wall = type.sampler == Sampler::request && options_.kind == ProfileKind::wall;
  return may_be_wall ? rank_of(Sampler::wall_request) : own;
}

TypePlan SamplePlan::plan_samples(const model::Layout& layout, const SampleType& type,
                                  bool async_profiler) const {
  TypePlan plan{.layout = &layout, .type = &type, .sampler = type.sampler};
  plan.selected = selection_.types().accepts(layout.declared);
  if (detail_.needs_user_data && type.sampler == Sampler::cpu_time)
    plan.selected &= layout.position_of("userData") < layout.slots.size();
  if (type.sampler == Sampler::execution) {
    plan.by_state = async_profiler;
    if (adds_native_samples_ && !async_profiler) plan.sampler = Sampler::other;
  }
  plan.value = scan::EventField(layout, natural_leaf_ ? type.leaf : std::string_view(field_));
  if (!options_.weight.empty()) {
    plan.weight = scan::EventField(layout, options_.weight);
    plan.selected &= suits_as_weight(plan.weight);
    plan.unit = unit_of_weight(plan.weight);
    return plan;
  }
  plan.weight = scan::EventField(layout, type.weight);
  // Not every producer gives its fields their units, so the table decides.
  const bool is_time = type.weight == model::kDuration || type.sampler == Sampler::cpu_time;
  if (plan.weight.exists() || !type.weight_if_zero.empty())
    plan.unit = is_time ? ProfileUnit::nanoseconds : ProfileUnit::bytes;
  return plan;
}

TypePlans SamplePlan::plan(const read::Plans& plans) const {
  const bool async_profiler = scan::is_from_async_profiler(plans.types());
  TypePlans types;
  std::set<Family> with_field;
  for (const model::Layout& layout : plans.types().layouts()) {
    if (!layout.is_event()) continue;
    const SampleType* type = find_sample_type(layout.name());
    const bool is_other = rank_of(Sampler::other) != kNoRank &&
                          layout.position_of(model::kStackTrace) < layout.slots.size() &&
                          selection_.types().accepts(layout.declared);
    if (is_other && (type == nullptr || type->use == SampleType::Use::thread_start))
      type = &other_sample_type();
    if (type == nullptr) continue;
    const TypePlan& added = types[layout.index] =
        type->use == SampleType::Use::sample
            ? plan_samples(layout, *type, async_profiler)
            : TypePlan{.layout = &layout, .type = type, .sampler = type->sampler};
    if (added.selected && added.value.kind() != scan::ValueKind::none)
      with_field.insert(family_of(added.sampler));
  }
  // A type that lacks the field stays in if another of its family has it, so that the total is
  // whole.
  for (auto& [index, type] : types)
    type.selected &= field_.empty() || with_field.contains(family_of(type.sampler));
  return types;
}

FieldCheck::FieldCheck(const SamplePlan& plan) : plan_(plan) {
  if (!plan.options().weight.empty()) wanted_.push_back({plan.options().weight, true});
  if (!plan.named_field().empty()) wanted_.push_back({plan.named_field()});
  // A misspelt word of `top --by` comes here as a field.
  if (!plan.detail().field.empty())
    wanted_.back().others = {"method", "class", "line", "thread", "userData"};
}

void FieldCheck::see(const TypePlans& types) {
  for (Wanted& wanted : wanted_) {
    for (const auto& [index, type] : types) {
      if (wanted.suits) break;
      if (type.type->use != SampleType::Use::sample || plan_.best_rank_of(type) == kNoRank ||
          !plan_.selection().types().accepts(type.layout->declared))
        continue;
      const scan::EventField& field = wanted.is_weight ? type.weight : type.value;
      any_type_ = true;
      wanted.exists |= field.exists();
      wanted.suits =
          wanted.is_weight ? suits_as_weight(field) : field.kind() != scan::ValueKind::none;
      const std::vector<std::string> others = scan::fields_in_place_of(*type.layout, wanted.name);
      wanted.others.insert(others.begin(), others.end());
    }
  }
}

Status FieldCheck::verdict() const {
  for (const Wanted& wanted : wanted_) {
    if (wanted.suits || !any_type_) continue;
    if (wanted.exists) {
      return Error{ErrorCode::invalid_argument,
                   wanted.name + (wanted.is_weight
                                      ? " is not an amount, so it cannot be a weight"
                                      : " is an array or a structure; name a single value in it")};
    }
    const std::optional<ProfileKind> kind = plan_.options().kind;
    const std::string suggestion = base::did_you_mean(wanted.name, wanted.others);
    return Error{ErrorCode::invalid_argument,
                 fmt::format("no event type of {} profile has the field {}{}",
                             kind ? fmt::format("the {}", name_of(*kind)) : "a", wanted.name,
                             suggestion.empty() ? where_to_find(wanted.name) : suggestion)};
  }
  return {};
}

}  // namespace jfr::detail::profile
