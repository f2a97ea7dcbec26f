// Reads of addresses that may be bad, for code that runs inside a signal handler.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <jfr/result.hpp>

#include "base/internal_api.hpp"
#include "os/fault_handler.hpp"
#include "os/kernel_copy.hpp"
#include "os/stack_range.hpp"

namespace jfr::detail::unwind {

enum class GuardMode : std::uint8_t {
  handler,      ///< A read is a load, and a handler of SIGSEGV and SIGBUS catches its fault.
  system_call,  ///< No handler is installed. A read takes a microsecond or two.
};

/// Keeps the fault handler installed, which makes Memory fast. Memory is safe without it.
class FaultGuard {
 public:
  /// Thread-safe. The guards of a process share one handler, which goes with the last of them.
  JFR_INTERNAL_API static Result<FaultGuard> install(GuardMode mode);

  FaultGuard(const FaultGuard&) = delete;
  FaultGuard& operator=(const FaultGuard&) = delete;
  FaultGuard(FaultGuard&& other) noexcept : counted_(std::exchange(other.counted_, false)) {}
  FaultGuard& operator=(FaultGuard&& other) noexcept {
    std::swap(counted_, other.counted_);
    return *this;
  }
  JFR_INTERNAL_API ~FaultGuard();

 private:
  explicit FaultGuard(bool counted) : counted_(counted) {}

  bool counted_;
};

/// Reads this process's memory without ever crashing. Make one on the stack for each walk. All of
/// it is signal-safe.
///
/// The first read outside `mapped` spends three system calls on choosing how to read: by guarded
/// loads if our fault handler is the current one, and otherwise by a system call for each read.
class Memory {
 public:
  /// The caller vouches that `mapped` is readable.
  explicit Memory(os::StackRange mapped = {}) noexcept : mapped_(mapped) {}

  /// At any alignment. It gives 0 if the read faults.
  template <class T>
  T read(std::uintptr_t address) noexcept {
    static_assert(sizeof(T) == 1 || sizeof(T) == 2 || sizeof(T) == 4 || sizeof(T) == 8);
    using Bits =
        std::conditional_t<sizeof(T) <= 2,
                           std::conditional_t<sizeof(T) == 1, std::uint8_t, std::uint16_t>,
                           std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>;
    const Bits bits = is_mapped(address, sizeof(T)) ? load_mapped<Bits>(address)
                                                    : static_cast<Bits>(load(address, sizeof(T)));
    if constexpr (std::is_same_v<T, bool>)
      return bits != 0;
    else
      return std::bit_cast<T>(bits);
  }
  std::uintptr_t word(std::uintptr_t address) noexcept { return read<std::uintptr_t>(address); }
  /// If it faults, `to` is filled with zeros.
  JFR_INTERNAL_API bool copy(void* to, std::uintptr_t from, std::size_t size) noexcept;
  /// As copy(), for a read that is expected to fail at times: faulted() does not change.
  bool try_copy(void* to, std::uintptr_t from, std::size_t size) noexcept;

  /// Whether any read has faulted since the start or forget_fault(). Later reads work either way.
  bool faulted() const noexcept { return faulted_; }
  void forget_fault() noexcept { faulted_ = false; }

  /// Whether reads outside `mapped` are loads rather than system calls.
  bool uses_handler() noexcept;

 private:
  enum class Method : std::uint8_t { undecided, guarded_loads, system_call };

  bool is_mapped(std::uintptr_t address, std::size_t size) const noexcept {
    return address >= mapped_.low && address < mapped_.high && size <= mapped_.high - address;
  }

  // The address is in another function's frame, which sanitizers would object to.
  template <class Bits>
  __attribute__((no_sanitize("address", "thread"))) static Bits load_mapped(
      std::uintptr_t address) noexcept {
    struct [[gnu::packed, gnu::may_alias]] Unaligned {
      Bits bits;
    };
    // NOLINTNEXTLINE(clang-analyzer-core.FixedAddressDereference): it is known to be in the stack
    return std::bit_cast<const Unaligned*>(address)->bits;
  }

  JFR_INTERNAL_API std::uint64_t load(std::uintptr_t address, std::size_t size) noexcept;
  std::uint64_t load_by_copy(std::uintptr_t address, std::size_t size) noexcept;

  os::StackRange mapped_;
  Method method_ = Method::undecided;
  bool faulted_ = false;
  os::GuardedLoads loads_;
  os::KernelCopier copier_;
};

}  // namespace jfr::detail::unwind
