// Adds and removes a recorder's threads, and opens and closes their queues.
#include "recorder/threads/thread_list.hpp"

#include <algorithm>
#include <utility>

namespace jfr::detail::threads {

ThreadList::Backlog ThreadList::backlog() const {
  const std::lock_guard lock(mutex_);
  return backlog_;
}

std::size_t ThreadList::size() const {
  const std::lock_guard lock(mutex_);
  return threads_.size();
}

std::size_t ThreadList::producers() const {
  const std::lock_guard lock(mutex_);
  return threads_.size() - own_;
}

void ThreadList::set_gate(jfr_thread& thread) const {
  std::uint32_t wanted = thread.leaving ? 0 : consumers_;
  if (thread.cpu_samples_only) wanted &= 1U << kCpuTimeConsumer;
  if (thread.excluded) wanted &= 1U << kEventConsumer;
  thread.queue.open_to(wanted);
}

void ThreadList::inherit(jfr_thread& thread) const {
  const std::lock_guard lock(mutex_);
  for (const auto& earlier : threads_) {
    if (earlier->os_id != thread.os_id || thread.os_id == 0 || earlier->leaving) continue;
    thread.context = earlier->context;
    if (earlier->lacks_rings && !earlier->cpu_samples_only && !thread.lacks_rings)
      thread.identity = earlier->identity;
  }
}

void ThreadList::add(std::shared_ptr<jfr_thread> thread) {
  const std::lock_guard lock(mutex_);
  threads_.push_back(std::move(thread));
  set_gate(*threads_.back());
  if (threads_.back()->leaving) ++own_;
}

void ThreadList::remove(const jfr_thread& thread) {
  const std::lock_guard lock(mutex_);
  std::erase_if(threads_, [&](const auto& each) { return each.get() == &thread; });
  --backlog_.threads;
  backlog_.bytes -= thread.held_bytes;
  ++backlog_.freed;
}

void ThreadList::describe(jfr_thread& thread, const jfr_thread_info& info) {
  auto identity = std::make_shared<const ThreadIdentity>(info);
  const std::lock_guard lock(mutex_);
  thread.identity = std::move(identity);
}

void ThreadList::exclude(jfr_thread& thread, bool excluded) {
  const std::lock_guard lock(mutex_);
  thread.excluded = excluded;
  set_gate(thread);
}

void ThreadList::detach(jfr_thread& thread) {
  std::unique_lock lock(mutex_);
  if (std::exchange(thread.leaving, true)) return;
  set_gate(thread);
  lock.unlock();
  os::wait_until([&] { return thread.queue.quiet(); });
  lock.lock();
  thread.detached = true;
  ++backlog_.threads;
  backlog_.bytes += thread.held_bytes;
}

// Waits until each thread has met the condition once, not necessarily at the same moment. It goes
// through the list backwards, so a removal in the meantime can repeat a thread but never skip one.
template <class Condition>
void ThreadList::wait_for_each(Condition done) const noexcept {
  std::size_t left = size();
  os::wait_until([&] {
    const std::lock_guard lock(mutex_);
    left = std::min(left, threads_.size());
    while (left > 0 && done(*threads_[left - 1])) --left;
    return left == 0;
  });
}

void ThreadList::open_to(std::uint32_t consumers) noexcept {
  {
    const std::lock_guard lock(mutex_);
    const bool narrows = (consumers_ & ~consumers) != 0;
    consumers_ = consumers;
    for (const auto& thread : threads_) set_gate(*thread);
    if (!narrows) return;
  }
  wait_for_each([](const jfr_thread& thread) { return thread.queue.quiet(); });
}

void ThreadList::close_to_emits() noexcept {
  {
    const std::lock_guard lock(mutex_);
    for (const auto& thread : threads_) thread->shared = nullptr;
  }
  os::fence_all_threads();
  wait_for_each([](const jfr_thread& thread) { return thread.depth.load() == 0; });
}

void ThreadList::set_walking(bool walking) {
  const std::lock_guard lock(mutex_);
  walking_ = walking;
}

void ThreadList::mark_walked(jfr_thread& thread) {
  const std::lock_guard lock(mutex_);
  thread.walked = true;
}

template <class Wanted, class Last>
void ThreadList::collect(std::vector<Visit>& visits, Wanted wanted, Last last) const {
  visits.clear();
  const std::lock_guard lock(mutex_);
  for (const auto& thread : threads_) {
    if (last(*thread) || wanted(*thread))
      visits.push_back({thread, thread->identity, last(*thread)});
  }
}

void ThreadList::all(std::vector<Visit>& visits) const {
  collect(
      visits, [](jfr_thread& thread) { return !thread.leaving; },
      [](jfr_thread&) { return false; });
}

void ThreadList::open_to_requests(std::vector<Visit>& visits) const {
  collect(
      visits, [](jfr_thread& thread) { return thread.queue.looks_open(kRequestConsumer); },
      [](jfr_thread&) { return false; });
}

void ThreadList::with_events(std::vector<Visit>& visits) const {
  collect(
      visits,
      [](jfr_thread& thread) {
        return std::ranges::any_of(thread.lanes, [](const auto& lane) { return !lane->empty(); });
      },
      [&](jfr_thread& thread) {
        // A walker thread that starts now must leave it alone, since it is about to be freed.
        if (thread.detached && !walking_) thread.walked = true;
        return thread.walked;
      });
}

void ThreadList::with_requests(std::vector<Visit>& visits) const {
  collect(
      visits, [](jfr_thread& thread) { return thread.queue.has_work(); },
      [](jfr_thread& thread) { return thread.detached && !thread.walked; });
}

std::vector<std::shared_ptr<jfr_thread>> ThreadList::take_all() noexcept {
  const std::lock_guard lock(mutex_);
  backlog_ = {};
  own_ = 0;
  return std::exchange(threads_, {});
}

}  // namespace jfr::detail::threads
