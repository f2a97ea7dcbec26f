// Handlers are read and set by the system call. libjsig and the sanitizers replace sigaction(), and
// then report a handler as installed that the kernel does not call.
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <bit>
#include <chrono>
#include <csignal>
#include <mutex>
#include <thread>

#include "os/fault_handler.hpp"
#include "os/registers.hpp"
#include "os/system.hpp"

// None of the routines touches the stack, so the handler can resume any of them at the last one,
// which returns a failure to their caller.
asm(R"(
  .pushsection .text
  .macro libjfr_routine name
  .globl \name
  .hidden \name
  .type \name, %function
  .p2align 4
\name:
  .cfi_startproc
  .endm
  .macro libjfr_return name
  ret
  .cfi_endproc
  .size \name, . - \name
  .endm
  .macro libjfr_load name, instruction:vararg
  libjfr_routine \name
  \instruction
)"
#if defined(__x86_64__)
    R"(
  mov $1, %edx
  libjfr_return \name
  .endm
  libjfr_load libjfr_guarded_load_1, movzbl (%rdi), %eax
  libjfr_load libjfr_guarded_load_2, movzwl (%rdi), %eax
  libjfr_load libjfr_guarded_load_4, movl (%rdi), %eax
  libjfr_load libjfr_guarded_load_8, movq (%rdi), %rax
  libjfr_routine libjfr_guarded_copy
  mov %rdx, %rcx
  rep movsb
  mov $1, %edx
  libjfr_return libjfr_guarded_copy
  libjfr_routine libjfr_guarded_failure
  xor %eax, %eax
  xor %edx, %edx
  libjfr_return libjfr_guarded_failure

  # Unwinders know a return from a signal handler by exactly these two instructions.
  nop
  .globl libjfr_return_from_signal
  .hidden libjfr_return_from_signal
libjfr_return_from_signal:
  movq $15, %rax
  syscall
)"
#else
    R"(
  mov x1, 1
  libjfr_return \name
  .endm
  libjfr_load libjfr_guarded_load_1, ldrb w0, [x0]
  libjfr_load libjfr_guarded_load_2, ldrh w0, [x0]
  libjfr_load libjfr_guarded_load_4, ldr w0, [x0]
  libjfr_load libjfr_guarded_load_8, ldr x0, [x0]
  libjfr_routine libjfr_guarded_copy
  cbz x2, 2f
1:ldrb w3, [x1], 1
  strb w3, [x0], 1
  sub x2, x2, 1
  cbnz x2, 1b
2:mov x1, 1
  libjfr_return libjfr_guarded_copy
  libjfr_routine libjfr_guarded_failure
  mov x0, 0
  mov x1, 0
  libjfr_return libjfr_guarded_failure
)"
#endif
    ".popsection");

namespace jfr::detail::os {

#pragma GCC visibility push(hidden)
extern "C" void libjfr_guarded_failure();
extern "C" void libjfr_return_from_signal();
#pragma GCC visibility pop

namespace {

/// The kernel's struct sigaction, which is not libc's.
struct KernelAction {
  std::uintptr_t handler = 0;
  std::uint64_t flags = 0;
  void (*restorer)() = nullptr;
  std::uint64_t mask = 0;
};

constexpr std::uintptr_t kDefaultAction = 0;
constexpr std::uintptr_t kIgnoreAction = 1;
constexpr std::uint64_t kFaultSignalMask = (1U << (SIGSEGV - 1)) | (1U << (SIGBUS - 1));

struct FaultSignal {
  int number;
  KernelAction earlier = {};
  /// Ours has been installed and not taken out, though another may be in front of it.
  bool chained = false;
};

constinit std::array<FaultSignal, 2> fault_signals = {{{.number = SIGSEGV}, {.number = SIGBUS}}};
constinit std::mutex fault_handler_mutex;
constinit std::atomic<int> fault_handler_users = 0;
constinit std::atomic<int> threads_in_guarded_loads = 0;

KernelAction action_of(int signal) noexcept {
  KernelAction action;
  ::syscall(SYS_rt_sigaction, signal, nullptr, &action, sizeof action.mask);
  return action;
}

bool set_action(int signal, const KernelAction& action) noexcept {
  return ::syscall(SYS_rt_sigaction, signal, &action, nullptr, sizeof action.mask) == 0;
}

// Does what the kernel would have done without us. The mask and the stack are already right,
// because our handler has the earlier one's flags and mask.
__attribute__((no_sanitize("thread"))) void pass_fault_on(int signal, siginfo_t* info,
                                                          void* ucontext) {
  const KernelAction& earlier = fault_signals[signal == SIGSEGV ? 0 : 1].earlier;
  const bool was_sent = info->si_code <= 0;
  if (earlier.handler == kIgnoreAction && was_sent) return;
  if (earlier.handler == kDefaultAction || earlier.handler == kIgnoreAction) {
    // The instruction faults again when we return, so the core shows the true place.
    set_action(signal, {});
    if (was_sent) ::syscall(SYS_tkill, current_thread_id(), signal);
    return;
  }
  if ((earlier.flags & SA_RESETHAND) != 0) set_action(signal, {});
  if ((earlier.flags & SA_SIGINFO) != 0)
    std::bit_cast<void (*)(int, siginfo_t*, void*)>(earlier.handler)(signal, info, ucontext);
  else
    std::bit_cast<void (*)(int)>(earlier.handler)(signal);
}

__attribute__((no_sanitize("thread"))) void on_fault(int signal, siginfo_t* info, void* ucontext) {
  const auto first = reinterpret_cast<std::uintptr_t>(&libjfr_guarded_load_1);
  const auto failure = reinterpret_cast<std::uintptr_t>(&libjfr_guarded_failure);
  Registers at = registers_of(ucontext);
  if (info->si_code <= 0 || at.pc < first || at.pc >= failure)
    return pass_fault_on(signal, info, ucontext);
  at.pc = failure;
  set_registers(*static_cast<ucontext_t*>(ucontext), at);
}

bool is_ours(const KernelAction& action) noexcept {
  return action.handler == reinterpret_cast<std::uintptr_t>(&on_fault);
}

bool put_in_front(FaultSignal& signal) {
  KernelAction action = action_of(signal.number);
  if (is_ours(action)) return signal.chained = true;
  // The handler in front may pass faults to ours, which must then not pass them back to it.
  if (signal.chained && action.handler > kIgnoreAction) return true;
  signal.earlier = action;
  action.handler = reinterpret_cast<std::uintptr_t>(&on_fault);
  action.flags = (action.flags | SA_SIGINFO) & ~std::uint64_t{SA_RESETHAND};
#if defined(__x86_64__)
  constexpr std::uint64_t kHasRestorer = 0x04000000;
  if ((action.flags & kHasRestorer) == 0) action.restorer = libjfr_return_from_signal;
  action.flags |= kHasRestorer;
#endif
  return signal.chained = set_action(signal.number, action);
}

void take_out_if_in_front() {
  for (FaultSignal& signal : fault_signals) {
    if (is_ours(action_of(signal.number)))
      signal.chained = !set_action(signal.number, signal.earlier);
  }
}

}  // namespace

bool add_fault_handler() {
  const std::lock_guard lock(fault_handler_mutex);
  if (fault_handler_users == 0 &&
      !(put_in_front(fault_signals[0]) && put_in_front(fault_signals[1]))) {
    take_out_if_in_front();
    return false;
  }
  ++fault_handler_users;
  return true;
}

void remove_fault_handler() {
  const std::lock_guard lock(fault_handler_mutex);
  if (--fault_handler_users > 0) return;
  // A thread may be suspended in a walk, or be missing after a fork. The handler then stays.
  constexpr int kMillisecondsToWait = 200;
  for (int waited = 0; threads_in_guarded_loads != 0; ++waited) {
    if (waited == kMillisecondsToWait) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  take_out_if_in_front();
}

bool GuardedLoads::begin() noexcept {
  if (fault_handler_users == 0) return false;
  // Either remove_fault_handler() sees this thread, or this thread sees that there are no users.
  ++threads_in_guarded_loads;
  std::uint64_t blocked = 0;
  begun_ =
      fault_handler_users != 0 && is_ours(action_of(SIGSEGV)) && is_ours(action_of(SIGBUS)) &&
      ::syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &kFaultSignalMask, &blocked, sizeof blocked) == 0;
  to_block_again_ = blocked & kFaultSignalMask;
  if (!begun_) --threads_in_guarded_loads;
  return begun_;
}

GuardedLoads::~GuardedLoads() {
  if (!begun_) return;
  if (to_block_again_ != 0)
    ::syscall(SYS_rt_sigprocmask, SIG_BLOCK, &to_block_again_, nullptr, sizeof to_block_again_);
  --threads_in_guarded_loads;
}

}  // namespace jfr::detail::os
