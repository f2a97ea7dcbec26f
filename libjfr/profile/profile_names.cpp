#include "profile/profile_names.hpp"

#include <algorithm>
#include <utility>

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

ProfileFrame frame_for(const scan::NamedFrame& frame, const std::vector<std::string>& texts) {
  ProfileFrame named{.name = texts[frame.class_name]};
  std::ranges::replace(named.name, '/', '.');
  named.class_size = named.name.size();
  const std::string& method_name = texts[frame.method_name];
  if (!named.name.empty() && !method_name.empty()) named.name += '.';
  named.name += method_name;
  if (named.name.empty()) return placeholder("[unknown]");

  if (const std::string& descriptor = texts[frame.descriptor];
      !scan::is_native_descriptor(descriptor))
    named.parameters = "(" + read::parameter_list(descriptor) + ")";
  named.line = std::max<std::int64_t>(0, frame.line);
  named.code = code_of(texts[frame.frame_type]);
  return named;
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

// Sorts the samples, and adds up those that have the same key.
void sort_samples(std::vector<Profile::Sample>& samples) {
  std::ranges::sort(samples, {}, &Profile::Sample::key);
  std::size_t kept = 0;
  for (const Profile::Sample& sample : samples) {
    if (kept > 0 && samples[kept - 1].key == sample.key)
      samples[kept - 1].amount.add(sample.amount);
    else
      samples[kept++] = sample;
  }
  samples.resize(kept);
}

}  // namespace

// The table's numbers depend on the timing of the threads, and it tells apart some frames that a
// profile shows alike. So every list is sorted and merged here.
bool name_profile(Profile& profile, scan::NamedStacks names, const ProfileDetail& detail,
                  std::uint64_t size_limit) {
  // The two placeholders come after the table's own frames.
  const auto no_stack = static_cast<std::uint32_t>(names.frames.size());
  const std::uint32_t missing_root = no_stack + 1;
  profile.frames.resize(names.frames.size());
  profile.frames.push_back(placeholder("[no stack]"));
  profile.frames.push_back(placeholder("[truncated]"));
  profile.stacks.resize(names.stacks.size());

  std::vector<bool> used_frames(profile.frames.size());
  std::vector<bool> used_stacks(names.stacks.size());
  std::vector<bool> used_threads(names.texts.size());
  for (const auto& [key, amount] : profile.samples) {
    scan::NamedStack& named = names.stacks[key.stack];
    if (named.truncated) Amount::add(profile.totals.truncated, amount.samples);
    used_threads[key.thread] = true;
    if (used_stacks[key.stack]) continue;
    used_stacks[key.stack] = true;
    ProfileStack& stack = profile.stacks[key.stack] = std::move(named.frames);
    if (stack.empty())
      stack.push_back(no_stack);
    else if (named.truncated && detail.marks)
      stack.push_back(missing_root);
    std::ranges::reverse(stack);
    for (const std::uint32_t frame : stack) used_frames[frame] = true;
  }

  std::uint64_t size = 0;
  for (std::size_t number = 0; number < names.frames.size(); ++number) {
    if (!used_frames[number]) continue;
    const ProfileFrame& frame = profile.frames[number] =
        frame_for(names.frames[number], names.texts);
    size += frame.name.size() + frame.parameters.size();
    if (size >= size_limit) return false;
  }

  const std::vector<std::uint32_t> frames = sort_used(profile.frames, used_frames);
  for (ProfileStack& stack : profile.stacks) {
    for (std::uint32_t& frame : stack) frame = frames[frame];
  }
  const std::vector<std::uint32_t> stacks = sort_used(profile.stacks, used_stacks);
  profile.threads = std::move(names.texts);
  const std::vector<std::uint32_t> threads = sort_used(profile.threads, used_threads);
  for (Profile::Sample& sample : profile.samples)
    sample.key = {stacks[sample.key.stack], threads[sample.key.thread], sample.key.user_data};
  sort_samples(profile.samples);
  return true;
}

}  // namespace jfr::detail::profile
