#include "jvm/other_threads.hpp"

#include <algorithm>
#include <string>

#include "base/exceptions.hpp"
#include "jvm/thread_directory.hpp"
#include "os/cpu_timer.hpp"
#include "os/thread_listing.hpp"

namespace jfr::detail::jvm {
namespace {

constexpr std::int64_t kShortestPause = 50'000'000;
constexpr std::int64_t kLongestPause = 1'000'000'000;
// With thousands of threads the listing is slow, so it may take only one part in this many.
constexpr std::int64_t kPausePerWork = 100;

}  // namespace

Status OtherThreads::start(unwind::Libraries& libraries, bool sample) {
  const auto round = [this, &libraries, sample] {
    // Without memory, it tries again in the next round.
    static_cast<void>(base::without_exceptions([&] {
      libraries.refresh();
      ++round_;
      pause_ = kShortestPause;
      const int signal = sample ? recorder_.cpu_signal() : 0;
      os::accept_only_signal(signal);
      if (signal != 0) look_for_threads();
      forget_before(round_);
      return Status();
    }));
  };
  return thread_.start("jfr-watcher", {round, [this] { return pause_; }});
}

void OtherThreads::stop() noexcept {
  thread_.stop();
  forget_before(UINT64_MAX);
}

void OtherThreads::look_for_threads() {
  const std::int64_t started = os::thread_cpu_nanos();
  const std::vector<std::int32_t> ids = os::list_threads();
  pause_ =
      std::clamp(kPausePerWork * (os::thread_cpu_nanos() - started), kShortestPause, kLongestPause);
  for (const std::int32_t id : ids) {
    if (thread_directory.visit(id, [](const JavaThread&) {})) continue;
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
    else if (const Result<jfr_thread*> attached = recorder_.attach_for_cpu_samples(info))
      known.handle = *attached;
  }
}

void OtherThreads::forget_before(std::uint64_t round) noexcept {
  std::erase_if(known_, [&](const auto& entry) {
    if (entry.second.last_round >= round) return false;
    if (entry.second.handle != nullptr) recorder::RecorderState::detach(entry.second.handle);
    return true;
  });
}

}  // namespace jfr::detail::jvm
