#include "profile/profile_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "profile/generated_names.hpp"
#include "profile/idle_threads.hpp"
#include "profile/profile_text.hpp"
#include "read/java_names.hpp"
#include "scan/value_names.hpp"

namespace jfr::detail::profile {
namespace {

ProfileFrame::Code code_of(std::string_view frame_type) {
  if (frame_type == "Kernel") return ProfileFrame::Code::kernel;
  return frame_type == "Native" || frame_type == "C++" ? ProfileFrame::Code::native
                                                       : ProfileFrame::Code::java;
}

ProfileFrame placeholder(const char* name) {
  return {.name = name, .code = ProfileFrame::Code::none};
}

// Drops the values that are not used, sorts the rest, and merges those that are equal. Returns the
// new position of each value that is used.
template <class T>
std::vector<std::uint32_t> sort_used(std::vector<T>& values, const std::vector<bool>& used) {
  std::vector<std::uint32_t> order;
  for (std::uint32_t number = 0; number < values.size(); ++number) {
    if (used[number]) order.push_back(number);
  }
  std::ranges::sort(order, [&](std::uint32_t a, std::uint32_t b) { return values[a] < values[b]; });
  std::vector<std::uint32_t> positions(values.size());
  std::vector<T> sorted;
  sorted.reserve(order.size());
  for (const std::uint32_t number : order) {
    if (sorted.empty() || sorted.back() != values[number])
      sorted.push_back(std::move(values[number]));
    positions[number] = static_cast<std::uint32_t>(sorted.size() - 1);
  }
  values = std::move(sorted);
  return positions;
}

// The table's numbers depend on the timing of the threads, and it tells apart some frames that a
// profile shows alike. So every list is sorted and merged here.
class ProfileNamer {
 public:
  ProfileNamer(SummedProfile& profile, scan::NamedStacks names, const Naming& naming)
      : profile_(profile), names_(std::move(names)), naming_(naming), detail_(naming.detail) {}

  bool run(std::vector<RawSample> samples) {
    separate_idle(samples);
    // The placeholders and the leaves come after the table's own frames.
    profile_.frames.resize(names_.frames.size());
    for (const char* name : {"[no stack]", "[truncated]", "[idle]"})
      profile_.frames.push_back(placeholder(name));
    profile_.values = {"[none]"};
    std::vector<bool> used_threads(names_.texts.size());
    profile_.samples.reserve(samples.size());
    samples_left_.resize(names_.stacks.size());
    for (const RawSample& sample : samples) ++samples_left_[sample.key.stack];
    for (const auto& [key, amount] : samples) {
      --samples_left_[key.stack];
      const std::uint32_t value = value_of(key);
      const bool is_leaf = detail_.field.empty();
      profile_.samples.push_back(
          {{stack_of(key, is_leaf ? value : 0), key.thread, is_leaf ? 0 : value, key.user_data},
           amount});
      used_threads[key.thread] = true;
      if (size_ >= naming_.size_limit) return false;
    }
    samples = {};
    names_.stacks = {};

    std::vector<bool> used_frames(profile_.frames.size());
    for (const ProfileStack& stack : profile_.stacks) {
      for (const std::uint32_t frame : stack) used_frames[frame] = true;
    }
    for (std::size_t number = 0; number < names_.frames.size(); ++number) {
      if (!used_frames[number]) continue;
      const ProfileFrame& frame = profile_.frames[number] = frame_for(names_.frames[number]);
      size_ += frame.name.size() + frame.parameters.size();
      if (size_ >= naming_.size_limit) return false;
    }
    sort_all(used_frames, used_threads);
    return true;
  }

 private:
  enum Placeholder : std::uint8_t { kNoStack, kTruncated, kIdle };

  // Afterwards, RawKey::parked is set only for the samples whose stack is to be marked as idle.
  void separate_idle(std::vector<RawSample>& samples) {
    if (std::ranges::none_of(samples, [](const RawSample& each) { return each.key.parked; }))
      return;
    const std::vector<bool> idle_stacks = find_idle_stacks(names_);
    std::uint64_t idle = 0;
    for (auto& [key, amount] : samples) {
      key.parked = key.parked && idle_stacks[key.stack];
      if (key.parked) Amount::add(idle, amount.weight);
    }
    ProfileTotals& totals = profile_.totals;
    const bool leave_out =
        detail_.idle == ProfileDetail::Idle::leave_out && idle > 0 && idle < totals.weight;
    if (idle > 0) {
      totals.notes.push_back(fmt::format(
          "{} of it is contention, and {} is idle threads that are parked until they get work{}",
          weight_text(totals.weight - idle, totals.unit), weight_text(idle, totals.unit),
          leave_out ? ", which the rows leave out" : ""));
    }
    if (leave_out) std::erase_if(samples, [](const RawSample& each) { return each.key.parked; });
    for (RawSample& sample : samples)
      sample.key.parked &= detail_.idle == ProfileDetail::Idle::mark;
  }

  std::string class_name(std::uint32_t text) const {
    std::string name = names_.texts[text];
    std::ranges::replace(name, '/', '.');
    return naming_.plain_names ? without_run_numbers(std::move(name)) : name;
  }

  ProfileFrame frame_for(const scan::NamedFrame& frame) const {
    ProfileFrame named{.name = class_name(frame.class_name)};
    named.class_size = named.name.size();
    const std::string& method_name = names_.texts[frame.method_name];
    if (!named.name.empty() && !method_name.empty()) named.name += '.';
    named.name += method_name;
    if (named.name.empty()) return placeholder("[unknown]");

    if (const std::string& descriptor = names_.texts[frame.descriptor];
        !scan::is_native_descriptor(descriptor))
      named.parameters = "(" + read::parameter_list(descriptor) + ")";
    named.line = std::max<std::int64_t>(0, frame.line);
    named.code = code_of(names_.texts[frame.frame_type]);
    return named;
  }

  // A position in the profile's values, or for a leaf in its frames. It is 0 if there is no value.
  std::uint32_t value_of(const RawKey& key) {
    if (!key.has_value) return 0;
    const auto [entry, added] = values_.try_emplace({key.value_class, key.value_rest});
    if (!added) return entry->second;
    std::string text = class_name(key.value_class) + names_.texts[key.value_rest];
    if (text.empty()) text = "[empty]";
    size_ += text.size();
    if (detail_.field.empty())
      profile_.frames.push_back({.name = std::move(text), .code = ProfileFrame::Code::leaf});
    else
      profile_.values.push_back(std::move(text));
    return entry->second = static_cast<std::uint32_t>(
               (detail_.field.empty() ? profile_.frames.size() : profile_.values.size()) - 1);
  }

  std::uint32_t stack_of(const RawKey& key, std::uint32_t leaf) {
    const auto [entry, added] = stacks_.try_emplace(
        std::uint64_t{key.stack} << 32 | std::uint64_t{leaf} << 1 | (key.parked ? 1U : 0U),
        static_cast<std::uint32_t>(profile_.stacks.size()));
    if (!added) return entry->second;
    scan::NamedStack& named = names_.stacks[key.stack];
    // The last sample of a stack takes its frames, which saves a copy of nearly every stack.
    ProfileStack& stack = samples_left_[key.stack] == 0
                              ? profile_.stacks.emplace_back(std::move(named.frames))
                              : profile_.stacks.emplace_back(named.frames);
    const bool truncated = named.truncated && detail_.mark_truncated;
    if (truncated || key.parked || leaf != 0) stack.reserve(stack.size() + 3);
    const auto mark = [&](Placeholder which) {
      stack.push_back(static_cast<std::uint32_t>(names_.frames.size() + which));
    };
    if (stack.empty())
      mark(kNoStack);
    else if (truncated)
      mark(kTruncated);
    if (key.parked) mark(kIdle);
    std::ranges::reverse(stack);
    if (leaf != 0) {
      stack.push_back(leaf);
      size_ += stack.size() * sizeof leaf;
    }
    return entry->second;
  }

  void sort_all(const std::vector<bool>& used_frames, const std::vector<bool>& used_threads) {
    const std::vector<std::uint32_t> frames = sort_used(profile_.frames, used_frames);
    for (ProfileStack& stack : profile_.stacks) {
      for (std::uint32_t& frame : stack) frame = frames[frame];
    }
    const std::vector<std::uint32_t> stacks =
        sort_used(profile_.stacks, std::vector<bool>(profile_.stacks.size(), true));
    const std::vector<std::uint32_t> values =
        sort_used(profile_.values, std::vector<bool>(profile_.values.size(), true));
    profile_.threads = std::move(names_.texts);
    const std::vector<std::uint32_t> threads = sort_used(profile_.threads, used_threads);
    for (SummedProfile::Sample& sample : profile_.samples) {
      const SampleKey key = sample.key;
      sample.key = {stacks[key.stack], threads[key.thread], values[key.value], key.user_data};
    }
    sort_samples(profile_.samples);
  }

  SummedProfile& profile_;
  scan::NamedStacks names_;
  const Naming& naming_;
  const ProfileDetail& detail_;
  std::uint64_t size_ = 0;
  std::vector<std::uint32_t> samples_left_;  // for each of the table's stacks
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> values_;
  // By the table's stack, the leaf, and whether it is marked as idle.
  tsl::robin_map<std::uint64_t, std::uint32_t, read::KeyHash> stacks_;
};

}  // namespace

void sort_samples(std::vector<SummedProfile::Sample>& samples) {
  std::ranges::sort(samples, {}, &SummedProfile::Sample::key);
  std::size_t kept = 0;
  for (const SummedProfile::Sample& sample : samples) {
    if (kept > 0 && samples[kept - 1].key == sample.key)
      samples[kept - 1].amount.add(sample.amount);
    else
      samples[kept++] = sample;
  }
  samples.resize(kept);
}

bool name_profile(SummedProfile& profile, std::vector<RawSample> samples, scan::NamedStacks names,
                  const Naming& naming) {
  return ProfileNamer(profile, std::move(names), naming).run(std::move(samples));
}

}  // namespace jfr::detail::profile
