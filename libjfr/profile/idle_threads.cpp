#include "profile/idle_threads.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

namespace jfr::detail::profile {
namespace {

enum class Wait : std::uint8_t { unknown, for_work, for_lock };

// The end of a class's name, and a method. Tomcat has a ThreadPoolExecutor of its own.
constexpr auto kWaitsForWork = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"ThreadPoolExecutor", "getTask"},
    {"ForkJoinPool", "awaitWork"},
    {"DelayScheduler", "loop"},
    {"Queue", "take"},
    {"Deque", "takeFirst"},
    {"Deque", "take"},
    {"ReferenceQueue", "remove"},
    {"QueuedThreadPool$Runner", "idleJobPoll"},
    {"ReservedThreadExecutor$ReservedThread", "reservedWait"},
    {"SingleThreadEventExecutor", "takeTask"},
    {"GlobalEventExecutor", "takeTask"},
    {"CoroutineScheduler$Worker", "park"},
});

Wait wait_in(std::string_view owner, std::string_view method) {
  if (owner.ends_with("Lock") && (method.starts_with("lock") || method == "tryLock"))
    return Wait::for_lock;
  const auto is_it = [&](const auto& each) {
    return method == each.second && owner.ends_with(each.first);
  };
  return std::ranges::any_of(kWaitsForWork, is_it) ? Wait::for_work : Wait::unknown;
}

}  // namespace

std::vector<bool> find_idle_stacks(const scan::NamedStacks& names) {
  std::vector<Wait> waits;
  waits.reserve(names.frames.size());
  for (const scan::NamedFrame& frame : names.frames)
    waits.push_back(wait_in(names.texts[frame.class_name], names.texts[frame.method_name]));

  // In some JDKs, a fork-join worker parks straight from its loop, which is in all of its stacks.
  const auto is_park = [&](std::uint32_t frame) {
    return names.texts[names.frames[frame].method_name].starts_with("park");
  };
  std::vector<bool> idle;
  for (const scan::NamedStack& stack : names.stacks) {
    const auto caller = std::ranges::find_if_not(stack.frames, is_park);
    const auto telling = std::ranges::find_if(
        stack.frames, [&](std::uint32_t frame) { return waits[frame] != Wait::unknown; });
    idle.push_back((telling != stack.frames.end() && waits[*telling] == Wait::for_work) ||
                   (caller != stack.frames.end() &&
                    names.texts[names.frames[*caller].method_name] == "runWorker"));
  }
  return idle;
}

}  // namespace jfr::detail::profile
