#include "runtime/flusher.hpp"

#include <utility>

#include "runtime/failure.hpp"

namespace jfr::detail {

void release_walker_data(jfr_thread& thread, const Switchboard& board) noexcept {
  if (std::exchange(thread.has_walker_data, false) && board.walker.release != nullptr)
    board.walker.release(board.walker.context, thread.walker_data);
}

Status Flusher::start(std::unique_ptr<Journal> journal) {
  journal_ = std::move(journal);
  return thread_.start("jfr-flusher", {.round = [this] { round(); },
                                       .patience = [this] { return journal_->time_until_due(); }});
}

void Flusher::stop() {
  thread_.stop();
  journal_.reset();
}

void Flusher::round() noexcept {
  // Without memory for the whole list, the rest has its turn in the next round.
  static_cast<void>(without_exceptions([&] { return threads_.with_events(visits_), Status(); }));
  for (const ThreadList::Visit& visit : visits_) {
    for (const auto& lane : visit.thread->lanes) {
      const std::uint64_t head = lane->head();
      for (Bytes records = lane->peek(head); !records.empty(); records = lane->peek(head)) {
        lane->consume(journal_->take(records, visit.identity));
        journal_->write_if_large();
      }
    }
    if (!visit.last) continue;
    release_walker_data(*visit.thread, board_);
    threads_.remove(*visit.thread);
  }
  visits_.clear();
  journal_->write_if_due();
}

}  // namespace jfr::detail
