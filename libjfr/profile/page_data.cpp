#include "profile/page_data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "print/escape.hpp"
#include "print/shell_text.hpp"
#include "profile/folding.hpp"
#include "profile/profile_text.hpp"
#include "read/recording_state.hpp"

namespace jfr::detail::profile {
namespace {

// Writes a number in digits of base 64. Each has five bits of the number, the lowest first, and 32
// is added to all but the last.
void append_packed(base::Buffer& out, std::uint64_t number) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  for (; number >= 32; number >>= 5) out.append(kDigits[32 + (number & 31)]);
  out.append(kDigits[number]);
}

// Gives the items of a list that are used consecutive numbers, in the list's order.
class UsedItems {
 public:
  explicit UsedItems(std::size_t count) : numbers_(count) {}

  void use(std::uint32_t item) { numbers_[item] = 1; }
  std::uint32_t number_of(std::uint32_t item) const { return numbers_[item]; }

  // Writes the used items as a JSON array, and numbers them.
  void append_list(base::Buffer& out, std::string_view key, const auto& append_item) {
    out.append(fmt::format(",\n\"{}\":[", key));
    std::uint32_t next = 0;
    for (std::size_t item = 0; item < numbers_.size(); ++item) {
      if (std::exchange(numbers_[item], next) == 0) continue;
      if (next++ > 0) out.append(',');
      append_item(item);
    }
    out.append(']');
  }

 private:
  std::vector<std::uint32_t> numbers_;
};

std::size_t shared_frames(const FoldedStack& a, const FoldedStack& b) {
  auto shared =
      static_cast<std::size_t>(std::ranges::mismatch(a.start, b.start).in1 - a.start.begin());
  while (shared < std::min(a.size(), b.size()) && a[shared] == b[shared]) ++shared;
  return shared;
}

// Appends one form of a profile, unless it takes too many bytes.
class StackWriter {
 public:
  StackWriter(base::Buffer& out, const SummedProfile& profile, std::size_t room)
      : out_(out),
        profile_(profile),
        start_(out.size()),
        room_(room),
        frames_(profile.frames.size() + 1),
        threads_(profile.threads.size() + 1) {}

  bool write(std::span<const FoldedStack> stacks, std::span<const SummedProfile::Sample> samples) {
    if (find_used(stacks, samples) && append_names() && append_stacks(stacks) &&
        append_weights(samples))
      return true;
    out_.truncate(start_);
    return false;
  }

 private:
  bool fits() const { return out_.size() - start_ <= room_; }

  bool find_used(std::span<const FoldedStack> stacks,
                 std::span<const SummedProfile::Sample> samples) {
    std::size_t numbers = 4 * samples.size() + 2 * stacks.size();
    shared_.reserve(stacks.size());
    for (std::size_t i = 0; i < stacks.size() && numbers <= room_; ++i) {
      const std::size_t shared = i == 0 ? 0 : shared_frames(stacks[i], stacks[i - 1]);
      for (std::size_t depth = shared; depth < stacks[i].size(); ++depth)
        frames_.use(stacks[i][depth]);
      numbers += stacks[i].size() - shared;
      shared_.push_back(shared);
    }
    for (const SummedProfile::Sample& sample : samples) threads_.use(sample.key.thread);
    return numbers <= room_;
  }

  bool append_names() {
    threads_.append_list(out_, "threads", [&](std::size_t thread) {
      if (!fits()) return;
      print::append_script_json(out_, thread < profile_.threads.size()
                                          ? std::string_view(profile_.threads[thread])
                                          : "[other threads]");
    });
    const ProfileFrame mark{.name = "[folded]", .code = ProfileFrame::Code::none};
    frames_.append_list(out_, "frames", [&](std::size_t number) {
      if (!fits()) return;
      const ProfileFrame& frame = number < profile_.frames.size() ? profile_.frames[number] : mark;
      const std::string_view name = frame.name;
      out_.append('[');
      print::append_script_json(out_, name.substr(0, frame.class_size));
      out_.append(',');
      print::append_script_json(out_, name.substr(frame.class_size));
      out_.append(fmt::format(",{},", static_cast<int>(frame.code)));
      print::append_script_json(out_, frame.parameters);
      out_.append(']');
    });
    return fits();
  }

  // Each stack is the number of frames that it shares with the previous one, the number of its
  // other frames, and then those frames.
  bool append_stacks(std::span<const FoldedStack> stacks) {
    out_.append(",\n\"stacks\":\"");
    for (std::size_t i = 0; i < stacks.size() && fits(); ++i) {
      append_packed(out_, shared_[i]);
      append_packed(out_, stacks[i].size() - shared_[i]);
      for (std::size_t depth = shared_[i]; depth < stacks[i].size(); ++depth)
        append_packed(out_, frames_.number_of(stacks[i][depth]));
    }
    out_.append('"');
    return fits();
  }

  // Each entry is how many stacks it comes after the previous one, its thread, its time bucket or
  // side, and its weight in steps of "weightStep".
  bool append_weights(std::span<const SummedProfile::Sample> samples) {
    std::uint64_t step = 0;
    for (std::size_t i = 0; i < samples.size() && step != 1; ++i)
      step = std::gcd(step, samples[i].amount.weight);
    step = std::max<std::uint64_t>(step, 1);
    out_.append(fmt::format(",\n\"weightStep\":{},\"weights\":\"", step));
    std::uint32_t stack = 0;
    for (const auto& [key, amount] : samples) {
      append_packed(out_, key.stack - std::exchange(stack, key.stack));
      append_packed(out_, threads_.number_of(key.thread));
      append_packed(out_, static_cast<std::uint64_t>(key.user_data));
      append_packed(out_, amount.weight / step);
    }
    out_.append('"');
    return fits();
  }

  base::Buffer& out_;
  const SummedProfile& profile_;
  std::size_t start_;
  std::size_t room_;
  UsedItems frames_;
  UsedItems threads_;
  std::vector<std::size_t> shared_;
};

bool append_unfolded(base::Buffer& out, const SummedProfile& profile, std::size_t room) {
  std::vector<FoldedStack> stacks;
  stacks.reserve(profile.stacks.size());
  for (const ProfileStack& stack : profile.stacks) stacks.push_back({stack});
  return StackWriter(out, profile, room).write(stacks, profile.samples);
}

}  // namespace

void append_page_stacks(base::Buffer& out, const SummedProfile& profile, bool compared,
                        std::size_t room) {
  if (append_unfolded(out, profile, room)) return;
  // The last share folds everything, which leaves one entry for each time bucket or side.
  constexpr std::array kShares = {1e-6, 2e-6, 5e-6, 1e-5, 2e-5, 5e-5, 1e-4, 2e-4,
                                  5e-4, 1e-3, 2e-3, 5e-3, 1e-2, 1e-1, 3.0};
  const Folder folder(profile, compared);
  base::Buffer best;
  for (std::size_t low = 0, high = kShares.size(); low < high;) {
    const std::size_t middle = (low + high) / 2;
    const double share = kShares.at(middle);
    const FoldedProfile folded = folder.fold(share);
    base::Buffer attempt;
    if (!StackWriter(attempt, profile, share == kShares.back() ? SIZE_MAX : room)
             .write(folded.stacks, folded.samples)) {
      low = middle + 1;
      continue;
    }
    attempt.append(fmt::format(
        R"(,"folded":{{"frameShare":{},"samples":{},"threadShare":{},"threads":{}}})", share,
        folded.folded_samples, Folder::kThreadFactor * share, folded.merged_threads));
    best = std::move(attempt);
    high = middle;
  }
  out.append(best.text());
}

void append_page_totals(base::Buffer& out, const SummedProfile& profile) {
  out.append('{');
  append_totals_json(out, profile.totals);
  out.append(",\"description\":");
  print::append_script_json(out, describe_profile(profile.totals));
  out.append(fmt::format(R"(,"start":{},"end":{}}})", profile.start_nanos, profile.end_nanos));
}

std::string_view path_ending(std::string_view path, std::size_t parts) {
  path = path.substr(0, path.find_last_not_of('/') + 1);
  std::size_t slash = path.size();
  for (; parts > 0; --parts) {
    slash = slash == 0 ? std::string_view::npos : path.rfind('/', slash - 1);
    if (slash == std::string_view::npos) return path;
  }
  return path.substr(slash + 1);
}

void append_page_problems(base::Buffer& out, const Recording& recording) {
  constexpr std::size_t kMostShown = 3;
  const std::vector<Error> problems = read::RecordingState::of(recording).problems();
  out.append('[');
  for (std::size_t i = 0; i < std::min(problems.size(), kMostShown); ++i) {
    // A message starts with the file's path.
    const std::string_view message = problems[i].message;
    const std::size_t name = message.substr(0, message.find(": ")).rfind('/') + 1;
    if (i > 0) out.append(',');
    print::append_script_json(out, message.substr(name));
  }
  if (problems.size() > kMostShown) out.append(R"(,"and more")");
  out.append(']');
}

std::string flags_of(const ProfileOptions& options) {
  std::string flags = print::filter_text(options.filter);
  for (const auto& [flag, field] :
       {std::pair("--weight", options.weight), {"--leaf", options.leaf}}) {
    if (!field.empty())
      flags += fmt::format("{}{} {}", flags.empty() ? "" : " ", flag, print::shell_word(field));
  }
  return flags;
}

}  // namespace jfr::detail::profile
