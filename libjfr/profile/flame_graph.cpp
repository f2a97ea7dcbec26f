// Writes the page of `jfrdump flame`: web/flame.html, with the profiles in it as JSON for
// web/flame.js.
#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "print/escape.hpp"
#include "print/numbers.hpp"
#include "profile/flame_page.hpp"
#include "profile/profile.hpp"
#include "profile/profile_text.hpp"
#include "read/recording_state.hpp"

namespace jfr::detail::profile {
namespace {

void append_numbers(base::Buffer& out, bool first, std::initializer_list<std::uint64_t> numbers) {
  for (const std::uint64_t number : numbers) {
    if (!std::exchange(first, false)) out.append(',');
    print::append_integer(out, number);
  }
}

// Each stack is written as the number of frames that it shares with the previous stack, the number
// of its other frames, and then those frames.
void append_stacks(ProfileOutput& output, const std::vector<ProfileStack>& stacks) {
  const ProfileStack none;
  const ProfileStack* before = &none;
  for (const ProfileStack& stack : stacks) {
    const auto own = std::ranges::mismatch(stack, *before).in1;
    const auto shared = static_cast<std::size_t>(own - stack.begin());
    append_numbers(output.out(), before == &none, {shared, stack.size() - shared});
    for (auto frame = own; frame != stack.end(); ++frame)
      append_numbers(output.out(), false, {*frame});
    before = &stack;
    if (!output.proceed()) return;
  }
}

void append_profile(ProfileOutput& output, const SummedProfile& profile,
                    const Recording& recording) {
  base::Buffer& out = output.out();
  out.append('{');
  append_totals_json(out, profile.totals);
  out.append(",\"description\":");
  print::append_script_json(out, describe_profile(profile.totals));
  out.append(",\"file\":");
  // The page may be shared, so it shows the file's name without its folders.
  std::string_view file = read::RecordingState::of(recording).name();
  file = file.substr(0, file.find_last_not_of('/') + 1);
  print::append_script_json(out, file.substr(file.rfind('/') + 1));

  const auto list = [&](std::string_view key, const auto& items, auto append) {
    out.append(",\n\"" + std::string(key) + "\":[");
    for (std::size_t i = 0; i < items.size() && output.proceed(); ++i) {
      if (i > 0) out.append(',');
      append(items[i]);
    }
    out.append(']');
  };
  list("threads", profile.threads,
       [&](const std::string& name) { print::append_script_json(out, name); });
  list("frames", profile.frames, [&](const ProfileFrame& frame) {
    out.append('[');
    print::append_script_json(out, frame.name.substr(0, frame.class_size));
    out.append(',');
    print::append_script_json(out, frame.name.substr(frame.class_size));
    append_numbers(out, false, {static_cast<std::uint64_t>(frame.code)});
    out.append(',');
    print::append_script_json(out, frame.parameters);
    out.append(']');
  });
  list("weights", profile.samples, [&](const SummedProfile::Sample& sample) {
    append_numbers(out, true, {sample.key.stack, sample.key.thread, sample.amount.weight});
  });
  out.append(",\n\"stacks\":[");
  append_stacks(output, profile.stacks);
  out.append("]}");
}

Result<ProfileTotals> write_page(Recording& recording, Recording* base,
                                 const ProfileOptions& profile, const Output& output) {
  const ProfileDetail detail{.parameters = true,
                             .frame_types = true,
                             .mark_truncated = true,
                             .threads = true,
                             .natural_leaf = true,
                             .idle = ProfileDetail::Idle::mark,
                             .compared = base != nullptr};
  const Result<SummedProfile> read = sum_samples(recording, profile, detail);
  if (!read) return read.error();
  const Result<SummedProfile> before =
      base != nullptr ? sum_base(*base, read->totals, profile, detail) : SummedProfile{};
  if (!before) return before.error();

  ProfileOutput page(output, recording, read->bytes_read + before->bytes_read);
  constexpr std::string_view kPlaceOfData = "PROFILES";
  const std::size_t place = kFlamePage.find(kPlaceOfData);
  page.out().append(kFlamePage.substr(0, place));
  append_profile(page, *read, recording);
  if (base != nullptr) {
    page.out().append(",\n");
    append_profile(page, *before, *base);
  }
  page.out().append(kFlamePage.substr(place + kPlaceOfData.size()));
  return page.finish(read->totals);
}

}  // namespace
}  // namespace jfr::detail::profile

namespace jfr {

Result<ProfileTotals> print_flame_graph(Recording& recording, Recording* base,
                                        const ProfileOptions& profile, const Output& output) {
  return detail::profile::write_page(recording, base, profile, output);
}

}  // namespace jfr
