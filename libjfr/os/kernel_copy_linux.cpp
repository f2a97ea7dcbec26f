// The calls are made with syscall(), because libc's wrappers are cancellation points and sanitizers
// check their arguments.
#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <climits>

#include "os/kernel_copy.hpp"
#include "os/system.hpp"

namespace jfr::detail::os {

KernelCopier::~KernelCopier() {
  if (pipe_[0] < 0) return;
  const int saved = errno;
  for (const int end : pipe_) ::syscall(SYS_close, end);
  errno = saved;
}

bool KernelCopier::copy(void* to, std::uintptr_t from, std::size_t size) noexcept {
  const int saved = errno;
  if (thread_id_ == 0) {
    thread_id_ = current_thread_id();
    needs_pipe_ = has_seccomp_filter();
  }
  bool copied = !needs_pipe_ && copy_directly(to, from, size);
  if (needs_pipe_) copied = copy_through_pipe(to, from, size);
  errno = saved;
  return copied;
}

bool KernelCopier::copy_directly(void* to, std::uintptr_t from, std::size_t size) noexcept {
  const iovec target{.iov_base = to, .iov_len = size};
  const iovec source{.iov_base = std::bit_cast<void*>(from), .iov_len = size};
  const long copied = ::syscall(SYS_process_vm_readv, thread_id_, &target, 1L, &source, 1L, 0L);
  needs_pipe_ = copied < 0 && errno != EFAULT;
  return copied == static_cast<long>(size);
}

bool KernelCopier::copy_through_pipe(void* to, std::uintptr_t from, std::size_t size) noexcept {
  if (pipe_[0] < 0 && ::syscall(SYS_pipe2, pipe_.data(), O_CLOEXEC | O_NONBLOCK) != 0) return false;
  for (std::size_t done = 0; done < size;) {
    const long written =
        ::syscall(SYS_write, pipe_[1], from + done, std::min<std::size_t>(size - done, PIPE_BUF));
    if (written <= 0 ||
        ::syscall(SYS_read, pipe_[0], static_cast<char*>(to) + done, written) != written) {
      return false;
    }
    done += static_cast<std::size_t>(written);
  }
  return true;
}

}  // namespace jfr::detail::os
