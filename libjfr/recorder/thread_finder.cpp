#include "recorder/thread_finder.hpp"

#include <algorithm>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/exceptions.hpp"
#include "os/cpu_timer.hpp"
#include "os/thread_listing.hpp"

namespace jfr::detail::recorder {
namespace {

constexpr std::int64_t kShortestPause = 50'000'000;
constexpr std::int64_t kLongestPause = 1'000'000'000;
// With thousands of threads the listing is slow, so it may take only one part in this many.
constexpr std::int64_t kPausePerWork = 100;

}  // namespace

Status ThreadFinder::start(std::function<void()> in_each_round, bool sample) {
  const auto round = [this, in_each_round = std::move(in_each_round), sample] {
    // If memory runs out, the thread tries again after this pause.
    pause_ = kShortestPause;
    base::ignoring_exceptions([&] {
      in_each_round();
      ++round_;
      const int signal = sample ? recorder_.cpu_signal() : 0;
      os::accept_only_signal(signal);
      if (signal != 0) look_for_threads();
      forget_before(round_);
    });
  };
  return thread_.start("jfr-watcher", {round, [this] { return pause_; }});
}

void ThreadFinder::stop() noexcept {
  thread_.stop();
  forget_before(UINT64_MAX);
}

void ThreadFinder::look_for_threads() {
  const std::int64_t started = os::thread_cpu_nanos();
  const std::vector<std::int32_t> ids = os::list_threads();
  std::vector<threads::ThreadList::Visit> visits;
  recorder_.threads().all(visits);
  std::unordered_set<std::int32_t> attached;
  for (const threads::ThreadList::Visit& visit : visits) {
    if (!visit.thread->cpu_samples_only) attached.insert(visit.thread->os_id);
  }
  pause_ =
      std::clamp(kPausePerWork * (os::thread_cpu_nanos() - started), kShortestPause, kLongestPause);
  for (const std::int32_t id : ids) {
    if (attached.contains(id)) continue;
    Known& known = known_.try_emplace(id, Known{.first_round = round_}).first->second;
    known.last_round = round_;
    // A thread names itself soon after its start, so its name is read twice.
    if (round_ > known.first_round + 1) continue;
    const std::string name = os::thread_name(id);
    jfr_thread_info info{};
    info.os_name = name.c_str();
    info.os_id = id;
    if (known.handle != nullptr)
      recorder_.threads().describe(*known.handle, info);
    else if (const Result<jfr_thread*> handle = recorder_.attach_for_cpu_samples(info))
      known.handle = *handle;
  }
}

void ThreadFinder::forget_before(std::uint64_t round) noexcept {
  std::erase_if(known_, [&](const auto& entry) {
    if (entry.second.last_round >= round) return false;
    if (entry.second.handle != nullptr) RecorderState::detach(entry.second.handle);
    return true;
  });
}

}  // namespace jfr::detail::recorder
