// The signal that a sampler borrows from the process.
#pragma once

#include <csignal>

#include <jfr/result.hpp>

#include "sampling/sampled_thread.hpp"
#include "sampling/thread_table.hpp"

namespace jfr::detail::sampling {

/// While it is taken, its handler passes each signal to the receiving thread's entry in threads().
class SamplingSignal {
 public:
  /// Takes `wanted` unless that has a handler. With `may_choose` it then takes another.
  Status take(int wanted, bool may_choose);
  /// Restores the signal's earlier action, unless the host has installed a handler since.
  void release() noexcept;

  /// It is 0 unless a signal is taken.
  int number() const { return number_; }
  /// False once the host has installed a handler over ours.
  bool has_our_handler() const noexcept;
  ThreadTable<SampledThread>& threads() const;

 private:
  bool try_to_take(int signal);

  int number_ = 0;
  struct sigaction before_ = {};
};

}  // namespace jfr::detail::sampling
