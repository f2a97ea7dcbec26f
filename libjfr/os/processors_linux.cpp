// Reads the affinity mask, and the CPU quotas of control groups of both versions. See cgroups(7).
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <string_view>
#include <thread>
#include <vector>

#include "base/file.hpp"
#include "os/processors.hpp"

namespace jfr::detail::os {
namespace {

constexpr std::size_t kMaxKernelFile = std::size_t{16} << 20;
constexpr std::int64_t kMaxProcessors = 8192;

// Returns no parts if the text is empty.
std::vector<std::string> parts_of(std::string_view text, char separator) {
  std::vector<std::string> parts;
  while (!text.empty()) {
    const std::size_t end = std::min(text.size(), text.find(separator));
    parts.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(text.size(), end + 1));
  }
  return parts;
}

std::string text_or_nothing(const std::string& path) {
  base::Buffer text;
  return std::string(base::read_whole_file(path, kMaxKernelFile, text) ? text.text() : "");
}

bool lists_cpu(std::string_view controllers) {
  return std::ranges::count(parts_of(controllers, ','), "cpu") > 0;
}

// Returns the smaller of two limits. A limit of 0 means that there is none.
unsigned tighter_limit(unsigned one, unsigned other) {
  return one == 0 || other == 0 ? one + other : std::min(one, other);
}

// A group without a quota has "max" in version 2, and -1 in version 1.
unsigned quota_of_group(const std::string& folder, bool version_2) {
  const std::vector<std::string> words =
      version_2 ? parts_of(text_or_nothing(folder + "/cpu.max"), ' ')
                : std::vector{text_or_nothing(folder + "/cpu.cfs_quota_us"),
                              text_or_nothing(folder + "/cpu.cfs_period_us")};
  std::array<std::int64_t, 2> numbers{};
  for (std::size_t i = 0; i < std::min(words.size(), numbers.size()); ++i)
    std::from_chars(words[i].data(), words[i].data() + words[i].size(), numbers[i]);
  const auto [quota, period] = numbers;
  if (quota <= 0 || period <= 0) return 0;
  return static_cast<unsigned>(std::min((quota - 1) / period + 1, kMaxProcessors));
}

// A line of mountinfo is "ID PARENT DEVICE ROOT MOUNT-POINT ... - TYPE SOURCE OPTIONS". In a
// container, ROOT is often the container's own group, and the groups above it cannot be seen.
unsigned quota_in_mount(const std::string& line, const std::string& group, bool version_2) {
  const std::vector<std::string> words = parts_of(line, ' ');
  if (words.size() < 10) return 0;
  const std::string& type = words[words.size() - 3];
  if (version_2 ? type != "cgroup2" : type != "cgroup" || !lists_cpu(words.back())) return 0;
  const std::string root = words[3] == "/" ? "" : words[3];
  std::string folder = words[4];
  unsigned least = quota_of_group(folder, version_2);
  if (!group.starts_with(root + "/")) return least;
  for (const std::string& name : parts_of(std::string_view(group).substr(root.size() + 1), '/'))
    least = tighter_limit(least, quota_of_group(folder.append("/").append(name), version_2));
  return least;
}

}  // namespace

// A line of the cgroup file is "ID:CONTROLLERS:GROUP". Version 2 lists no controllers.
unsigned cpu_quota(const std::string& process) {
  const std::vector<std::string> mounts = parts_of(text_or_nothing(process + "/mountinfo"), '\n');
  unsigned least = 0;
  for (const std::string& line : parts_of(text_or_nothing(process + "/cgroup"), '\n')) {
    const std::vector<std::string> fields = parts_of(line, ':');
    if (fields.size() < 3 || !(fields[1].empty() || lists_cpu(fields[1]))) continue;
    const std::string group = line.substr(fields[0].size() + fields[1].size() + 2);
    for (const std::string& mount : mounts)
      least = tighter_limit(least, quota_in_mount(mount, group, fields[1].empty()));
  }
  return least;
}

// The main thread's mask stands for the process, since the caller may have pinned itself.
unsigned usable_processors() {
  std::array<cpu_set_t, kMaxProcessors / CPU_SETSIZE> mask{};
  const unsigned allowed = ::sched_getaffinity(::getpid(), sizeof mask, mask.data()) == 0
                               ? static_cast<unsigned>(CPU_COUNT_S(sizeof mask, mask.data()))
                               : std::thread::hardware_concurrency();
  return std::max(1U, tighter_limit(allowed, cpu_quota()));
}

}  // namespace jfr::detail::os
