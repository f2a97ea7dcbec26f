// A profile as the JSON that web/profile.js reads.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "base/buffer.hpp"
#include "profile/profile.hpp"

namespace jfr::detail::profile {

/// The most bytes of profiles in a page. The rest of 10 MB is for the scripts and the text.
inline constexpr std::size_t kPageDataSize = 9'000'000;

/// Appends the pieces of a page from page_files.hpp, and calls `append_data` at the place of its
/// data.
void append_page(base::Buffer& out, std::span<const std::string_view> pieces,
                 const auto& append_data) {
  for (const std::string_view piece : pieces) {
    if (piece.empty()) append_data();
    out.append(piece);
  }
}

/// Appends the frames, stacks, threads and weights as members of a JSON object, each after a comma.
/// If they would take more than `room` bytes, it folds the profile as little as it can, and says so
/// in the member "folded". SampleKey::user_data is a time bucket, or if `compared` the side.
void append_page_stacks(base::Buffer& out, const SummedProfile& profile, bool compared,
                        std::size_t room);
/// Appends a JSON object with the profile's totals, their description, and its span.
void append_page_totals(base::Buffer& out, const SummedProfile& profile);

/// The last `parts` parts of a path. A page may be shared, so it does not show folders needlessly.
std::string_view path_ending(std::string_view path, std::size_t parts = 1);
/// Appends a JSON array of the first few things that could not be read, without their folders.
void append_page_problems(base::Buffer& out, const Recording& recording);
/// The filters and the fields that were asked for, as the flags of jfrdump.
std::string flags_of(const ProfileOptions& options);

}  // namespace jfr::detail::profile
