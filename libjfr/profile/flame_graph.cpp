// Writes the page of `jfrdump flame`: web/flame.html, with the profile in it as JSON.
#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "print/escape.hpp"
#include "profile/joined_sides.hpp"
#include "profile/page_data.hpp"
#include "profile/page_files.hpp"
#include "profile/profile.hpp"
#include "profile/profile_text.hpp"
#include "read/recording_state.hpp"

namespace jfr::detail::profile {
namespace {

// The recording's name, with as many of its folders as it takes to tell it from `other`.
std::string_view distinct_name(const Recording& recording, const Recording* other) {
  const std::string_view path = read::RecordingState::of(recording).name();
  if (other == nullptr) return path_ending(path);
  const std::string_view rival = read::RecordingState::of(*other).name();
  for (std::size_t parts = 1; parts <= path.size(); ++parts) {
    if (path_ending(path, parts) != path_ending(rival, parts)) return path_ending(path, parts);
  }
  return path_ending(path);
}

void append_side(base::Buffer& out, const SummedProfile& profile, const Recording& recording,
                 const Recording* other) {
  out.append("{\"file\":");
  print::append_script_json(out, distinct_name(recording, other));
  out.append(",\"problems\":");
  append_page_problems(out, recording);
  out.append(profile.unfinished ? R"(,"unfinished":true,"totals":)" : R"(,"totals":)");
  append_page_totals(out, profile);
  out.append('}');
}

Result<ProfileTotals> write_page(Recording& recording, Recording* base,
                                 const ProfileOptions& options, const Output& output) {
  const ProfileDetail detail{.parameters = true,
                             .frame_types = true,
                             .mark_truncated = true,
                             .threads = true,
                             .natural_leaf = true,
                             .idle = ProfileDetail::Idle::mark,
                             .compared = base != nullptr};
  Result<SummedProfile> now = sum_samples(recording, options, detail);
  if (!now) return now.error();
  Result<SummedProfile> before =
      base != nullptr ? sum_base(*base, now->totals, options, detail) : SummedProfile{};
  if (!before) return before.error();

  ProfileOutput page(output, recording, now->bytes_read + before->bytes_read);
  base::Buffer& out = page.out();
  append_page(out, kFlamePage, [&] {
    out.append("{\"flags\":");
    print::append_script_json(out, flags_of(options));
    out.append(",\"sides\":[");
    append_side(out, *now, recording, base);
    if (base != nullptr) {
      out.append(',');
      append_side(out, *before, *base, &recording);
      *now = join_sides(std::move(*now), std::move(*before));
    }
    out.append(']');
    append_page_stacks(out, *now, base != nullptr, kPageDataSize);
    out.append('}');
  });
  return page.finish(now->totals);
}

}  // namespace
}  // namespace jfr::detail::profile

namespace jfr {

Result<ProfileTotals> print_flame_graph(Recording& recording, Recording* base,
                                        const ProfileOptions& profile, const Output& output) {
  return detail::profile::write_page(recording, base, profile, output);
}

}  // namespace jfr
