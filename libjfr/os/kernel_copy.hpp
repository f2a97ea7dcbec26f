#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/internal_api.hpp"

namespace jfr::detail::os {

/// Has the kernel copy this process's memory, so that a bad address gives an error and no signal.
/// It uses process_vm_readv, or a pipe of its own on a thread with a seccomp filter, since a filter
/// may answer that call by killing the process. For one thread. Signal-safe, and keeps errno.
class KernelCopier {
 public:
  KernelCopier() noexcept = default;
  KernelCopier(const KernelCopier&) = delete;
  KernelCopier& operator=(const KernelCopier&) = delete;
  KernelCopier(KernelCopier&&) = delete;
  KernelCopier& operator=(KernelCopier&&) = delete;
  JFR_INTERNAL_API ~KernelCopier();

  bool copy(void* to, std::uintptr_t from, std::size_t size) noexcept;

 private:
  bool copy_directly(void* to, std::uintptr_t from, std::size_t size) noexcept;
  bool copy_through_pipe(void* to, std::uintptr_t from, std::size_t size) noexcept;

  std::int32_t thread_id_ = 0;  ///< 0 before the first copy.
  bool needs_pipe_ = false;
  std::array<int, 2> pipe_ = {-1, -1};
};

}  // namespace jfr::detail::os
