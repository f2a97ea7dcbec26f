// Writes a profile as collapsed stacks, for `jfrdump convert --format collapsed`.
#include <algorithm>
#include <string>
#include <vector>

#include "print/escape.hpp"
#include "print/numbers.hpp"
#include "profile/profile.hpp"
#include "profile/profile_text.hpp"

namespace jfr::detail::profile {
namespace {

Result<ProfileTotals> write_collapsed(Recording& recording, const ProfileOptions& profile,
                                      const Output& output) {
  const Result<SummedProfile> read = sum_samples(recording, profile, {.mark_truncated = true});
  if (!read) return read.error();

  // The format has no way to quote its separators.
  std::vector<std::string> names;
  base::Buffer name;
  for (const ProfileFrame& frame : read->frames) {
    name.clear();
    print::append_one_line(name, frame.name);
    std::ranges::replace(names.emplace_back(name.text()), ';', ':');
  }

  ProfileOutput text(output, recording, read->bytes_read);
  base::Buffer& out = text.out();
  for (const auto& [key, amount] : read->samples) {
    const ProfileStack& stack = read->stacks[key.stack];
    for (const std::uint32_t& frame : stack) {
      out.append(names[frame]);
      out.append(&frame == &stack.back() ? ' ' : ';');
      if (!text.proceed()) return text.finish(read->totals);
    }
    print::append_integer(out, amount.weight);
    out.append('\n');
  }
  return text.finish(read->totals);
}

}  // namespace
}  // namespace jfr::detail::profile

namespace jfr {

Result<ProfileTotals> print_collapsed(Recording& recording, const ProfileOptions& profile,
                                      const Output& output) {
  return detail::profile::write_collapsed(recording, profile, output);
}

}  // namespace jfr
