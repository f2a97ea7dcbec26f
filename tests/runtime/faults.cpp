#include "runtime/faults.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/types.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstring>
#include <ctime>
#include <mutex>
#include <new>

#include "runtime/rig.hpp"

namespace test {
namespace {

std::atomic<Fault> armed_kind;
std::atomic<int> calls_to_go = -1;
std::atomic<bool> fault_reached;
std::atomic<bool> disk_just_filled;
std::atomic<bool> writes_stall;
// Unlike libc++'s wait for an atomic, a wait for this lock never wakes the thread.
std::mutex write_gate;
std::atomic<bool> locks_are_as_on_nfs;
thread_local bool lingers_in_delete = false;

bool strikes(Fault kind, int error) {
  if (calls_to_go.load(std::memory_order_relaxed) < 0 || kind != armed_kind ||
      calls_to_go.fetch_sub(1) != 0)
    return false;
  errno = error;
  return fault_reached = true;
}

}  // namespace

void inject(Fault kind, int number) {
  fault_reached = false;
  armed_kind = kind;
  calls_to_go = number;
}

bool was_injected() {
  calls_to_go = -1;
  return fault_reached;
}

void stall_writes(bool stalled) {
  writes_stall = stalled;
  if (stalled)
    write_gate.lock();
  else
    write_gate.unlock();
}

void lock_as_on_nfs(bool as_on_nfs) { locks_are_as_on_nfs = as_on_nfs; }

void linger_in_delete(bool linger) { lingers_in_delete = linger; }

// With 64-bit offsets, glibc's headers give these two functions other names.
#ifndef __GLIBC__
#define __real_pwrite64 __real_pwrite
#define __wrap_pwrite64 __wrap_pwrite
#define __real_open64 __real_open
#define __wrap_open64 __wrap_open
#endif

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
extern "C" {

ssize_t __real_pwrite64(int file, const void* data, std::size_t size, off_t offset);
ssize_t __wrap_pwrite64(int file, const void* data, std::size_t size, off_t offset) {
  if (writes_stall) {
    const std::lock_guard wait(write_gate);
  }
  if (disk_just_filled.exchange(false)) return errno = ENOSPC, -1;
  if (strikes(Fault::system, EIO)) return -1;
  if (!strikes(Fault::write, ENOSPC)) return __real_pwrite64(file, data, size, offset);
  if (size < 2) return -1;
  disk_just_filled = true;
  return __real_pwrite64(file, data, size / 2, offset);
}

int __real_flock(int file, int operation);
int __wrap_flock(int file, int operation) {
  const int useless_mode = (operation & LOCK_SH) != 0 ? O_WRONLY : O_RDONLY;
  if (locks_are_as_on_nfs && (::fcntl(file, F_GETFL) & O_ACCMODE) == useless_mode)
    return errno = EBADF, -1;
  return __real_flock(file, operation);
}

int __real_open64(const char* path, int flags, mode_t mode);
int __wrap_open64(const char* path, int flags, mode_t mode) {
  return strikes(Fault::system, EMFILE) ? -1 : __real_open64(path, flags, mode);
}

int __real_rename(const char* from, const char* to);
int __wrap_rename(const char* from, const char* to) {
  return strikes(Fault::system, EIO) ? -1 : __real_rename(from, to);
}

int __real_mkdir(const char* path, mode_t mode);
int __wrap_mkdir(const char* path, mode_t mode) {
  return strikes(Fault::system, EIO) ? -1 : __real_mkdir(path, mode);
}

int __real_pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*body)(void*),
                          void* argument);
int __wrap_pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*body)(void*),
                          void* argument) {
  return strikes(Fault::system, 0) ? EAGAIN
                                   : __real_pthread_create(thread, attributes, body, argument);
}

int __real_timer_create(clockid_t clock, sigevent* event, timer_t* timer);
int __wrap_timer_create(clockid_t clock, sigevent* event, timer_t* timer) {
  return strikes(Fault::system, EAGAIN) ? -1 : __real_timer_create(clock, event, timer);
}

void* __real__Znwm(std::size_t size);
void* __wrap__Znwm(std::size_t size) {
  if (strikes(Fault::allocation, ENOMEM)) throw std::bad_alloc();
  return __real__Znwm(size);
}

void __real__ZdlPvm(void* memory, std::size_t size);
void __wrap__ZdlPvm(void* memory, std::size_t size) {
  if (lingers_in_delete && memory != nullptr) {
    std::memset(memory, 0xdd, size);
    burn_cpu(std::chrono::milliseconds(30));
  }
  __real__ZdlPvm(memory, size);
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)

}  // namespace test
