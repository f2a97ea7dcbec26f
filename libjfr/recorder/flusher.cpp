// One round of the flusher thread: drain the ring buffers, then write if a flush is due.
#include "recorder/flusher.hpp"

#include <utility>

#include "base/exceptions.hpp"
#include "os/process.hpp"

namespace jfr::detail::recorder {

void empty_out(jfr_thread& thread, const threads::SharedState& shared) noexcept {
  if (std::exchange(thread.has_walker_data, false) && shared.walker.release != nullptr)
    shared.walker.release(shared.walker.context, thread.walker_data);
  thread.shared = nullptr;
  for (auto& lane : thread.lanes) lane.reset();
  thread.queue.free_memory();
  const std::lock_guard lock(os::handle_mutex());
  thread.recorder.reset();
}

Status Flusher::start(std::unique_ptr<Journal> journal) {
  journal_ = std::move(journal);
  return thread_.start("jfr-flusher", {.round = [this] { round(); },
                                       .timeout = [this] { return journal_->time_until_due(); }});
}

void Flusher::stop() {
  thread_.stop();
  journal_.reset();
}

void Flusher::round() noexcept {
  // If there is no memory to list every thread, the others are visited in the next round.
  base::ignoring_exceptions([&] { threads_.with_events(visits_); });
  for (const threads::ThreadList::Visit& visit : visits_) {
    for (const auto& lane : visit.thread->lanes) {
      const std::uint64_t head = lane->head();
      for (base::Bytes records = lane->peek(head); !records.empty(); records = lane->peek(head)) {
        lane->consume(journal_->take(records, visit.identity));
        journal_->write_if_large();
      }
    }
    if (!visit.last) continue;
    threads_.remove(*visit.thread);
    empty_out(*visit.thread, shared_);
  }
  visits_.clear();
  journal_->write_if_due();
}

}  // namespace jfr::detail::recorder
