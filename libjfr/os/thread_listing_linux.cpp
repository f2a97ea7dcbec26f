#include <dirent.h>

#include <algorithm>
#include <charconv>
#include <memory>
#include <string_view>

#include "base/file.hpp"
#include "os/system.hpp"
#include "os/thread_listing.hpp"

namespace jfr::detail::os {

std::vector<std::int32_t> list_threads() {
  struct Close {
    void operator()(DIR* folder) const { ::closedir(folder); }
  };
  std::vector<std::int32_t> ids;
  const std::unique_ptr<DIR, Close> folder(::opendir("/proc/self/task"));
  while (const dirent* const entry = folder ? ::readdir(folder.get()) : nullptr) {
    const std::string_view name = entry->d_name;
    if (std::int32_t id = 0; std::from_chars(name.begin(), name.end(), id).ec == std::errc())
      ids.push_back(id);
  }
  if (std::ranges::find(ids, current_thread_id()) == ids.end()) ids.clear();
  return ids;
}

std::string thread_name(std::int32_t id) {
  constexpr std::size_t kLongestName = 64;
  base::Buffer line;
  if (!base::read_whole_file("/proc/self/task/" + std::to_string(id) + "/comm", kLongestName, line))
    return {};
  return std::string(line.text().substr(0, line.text().rfind('\n')));
}

bool blocks_signal(std::int32_t id, int signal) {
  constexpr std::size_t kLongestStatus = std::size_t{1} << 20;
  constexpr std::string_view kLabel = "\nSigBlk:\t";
  base::Buffer status;
  if (!base::read_whole_file("/proc/self/task/" + std::to_string(id) + "/status", kLongestStatus,
                             status))
    return false;
  const std::string_view text = status.text();
  const std::size_t label = text.find(kLabel);
  std::uint64_t mask = 0;
  if (label != std::string_view::npos)
    std::from_chars(text.begin() + label + kLabel.size(), text.end(), mask, 16);
  return (mask >> (signal - 1) & 1U) != 0;
}

}  // namespace jfr::detail::os
