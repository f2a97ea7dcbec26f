// The loop of a background thread, and its queue of tasks.
#include "os/service_thread.hpp"

#include <csignal>
#include <string>
#include <system_error>
#include <utility>

#include "base/exceptions.hpp"

namespace jfr::detail::os {
namespace {

sigset_t asynchronous_signals() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS})
    sigdelset(&signals, fault);
  return signals;
}

}  // namespace

void accept_only_signal(int signal) noexcept {
  sigset_t blocked = asynchronous_signals();
  if (signal != 0) sigdelset(&blocked, signal);
  ::pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
}

Status start_own_thread(pthread_t& thread, void* (*body)(void*), void* argument) {
  const sigset_t blocked = asynchronous_signals();
  sigset_t before;
  ::pthread_sigmask(SIG_SETMASK, &blocked, &before);
  const int failure = ::pthread_create(&thread, nullptr, body, argument);
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (failure == 0) return {};
  return Error{ErrorCode::no_resources,
               "cannot start a thread: " + std::generic_category().message(failure)};
}

Status ServiceThread::start(const char* name, Duties duties) {
  name_ = name;
  duties_ = std::move(duties);
  const auto body = [](void* self) -> void* {
    static_cast<ServiceThread*>(self)->serve();
    return nullptr;
  };
  const std::lock_guard lock(mutex_);
  Status started = start_own_thread(thread_, body, this);
  started_ = accepting_ = static_cast<bool>(started);
  return started;
}

void ServiceThread::stop() {
  std::unique_lock lock(mutex_);
  if (!std::exchange(accepting_, false)) return;
  lock.unlock();
  wakeup_.post();
  ::pthread_join(thread_, nullptr);
  lock.lock();
  started_ = false;
}

bool ServiceThread::is_current() const {
  const std::lock_guard lock(mutex_);
  return started_ && ::pthread_equal(thread_, ::pthread_self()) != 0;
}

Status ServiceThread::run(const std::function<Status()>& task) {
  if (is_current()) return Error{ErrorCode::invalid_argument, "a callback cannot make this call"};
  std::unique_lock lock(mutex_);
  if (!accepting_) return Error{ErrorCode::invalid_argument, "the recording has ended"};
  Task mine{.work = &task, .next = tasks_, .result = {}};
  tasks_ = &mine;
  wakeup_.post();
  finished_.wait(lock, [&] { return mine.done; });
  return std::move(mine.result);  // NOLINT(clang-analyzer-core.StackAddressEscape): serve() took it
}

void ServiceThread::serve() {
  name_current_thread(name_);
  for (bool last = false; !last;) {
    std::unique_lock lock(mutex_);
    Task* task = std::exchange(tasks_, nullptr);
    last = !accepting_;
    lock.unlock();

    duties_.round();
    while (task != nullptr) {
      task->result = base::without_exceptions(*task->work);
      const std::lock_guard finishing(mutex_);
      std::exchange(task, task->next)->done = true;
      finished_.notify_all();
    }
    if (!last) wakeup_.wait(duties_.timeout());
  }
  if (duties_.leave) duties_.leave();
}

}  // namespace jfr::detail::os
