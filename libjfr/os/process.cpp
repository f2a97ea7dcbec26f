// The fork handlers, which unlock the handle mutex and close our descriptors in the child.
#include "os/process.hpp"

#include <pthread.h>

#include <atomic>
#include <utility>
#include <vector>

namespace jfr::detail::os {
namespace {

std::atomic<std::uint64_t> forks_in_ancestry = 0;

struct Process {
  std::mutex mutex;
  std::vector<int> descriptors;
};

Process& this_process() {
  static Process* const process = [] {
    auto* const made = new Process;
    ::pthread_atfork([] { this_process().mutex.lock(); }, [] { this_process().mutex.unlock(); },
                     [] {
                       for (const int descriptor : this_process().descriptors) ::close(descriptor);
                       this_process().descriptors.clear();
                       ++forks_in_ancestry;
                       this_process().mutex.unlock();
                     });
    return made;
  }();
  return *process;
}

}  // namespace

std::mutex& handle_mutex() { return this_process().mutex; }

// The id is part of it, because a child of a raw clone() runs no fork handlers.
std::uint64_t process_identity() noexcept {
  return forks_in_ancestry << 32 | static_cast<std::uint32_t>(::getpid());
}

ParentOnlyFile::ParentOnlyFile(base::File file) : file_(std::move(file)) {
  if (!file_) return;
  const std::lock_guard lock(handle_mutex());
  this_process().descriptors.push_back(file_.descriptor());
}

ParentOnlyFile::~ParentOnlyFile() {
  if (!file_) return;
  const std::lock_guard lock(handle_mutex());
  std::erase(this_process().descriptors, file_.descriptor());
}

}  // namespace jfr::detail::os
