// Reads that may fault. Each test changes the signal handlers of a child process of its own.
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <array>
#include <cstring>
#include <numeric>
#include <optional>

#include "base/file.hpp"
#include "runtime/child.hpp"
#include "runtime/plugin.hpp"
#include "runtime/rig.hpp"
#include "unwind/guarded_memory.hpp"

namespace test {
namespace {

using jfr::detail::unwind::FaultGuard;
using jfr::detail::unwind::GuardMode;
using jfr::detail::unwind::Memory;

const auto page_size = static_cast<std::size_t>(::getpagesize());

char* map_pages(std::size_t count, int protection) {
  return static_cast<char*>(
      ::mmap(nullptr, count * page_size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

std::uintptr_t number_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

void expect_reads_and_faults(bool by_handler) {
  char* const good = map_pages(3, PROT_READ | PROT_WRITE);
  std::memset(good, 7, 2 * page_size);
  std::iota(good + 2 * page_size - 9, good + 2 * page_size, char{1});
  ::mprotect(good + 2 * page_size, page_size, PROT_NONE);
  const std::uintptr_t edge = number_of(good) + 2 * page_size;
  const jfr::detail::base::File empty(::memfd_create("empty", MFD_CLOEXEC));
  const std::uintptr_t past_file =
      number_of(::mmap(nullptr, page_size, PROT_READ, MAP_SHARED, empty.descriptor(), 0));

  errno = EDOM;
  Memory memory;
  EXPECT_EQ(memory.uses_handler(), by_handler);
  const std::vector<std::uintptr_t> bad = {
      0, past_file, edge, edge - 4, std::uintptr_t{1} << 62, ~std::uintptr_t{2}};
  for (const std::uintptr_t address : bad) {
    EXPECT_EQ(memory.word(edge - 9), 0x0807060504030201U);
    EXPECT_EQ(memory.read<std::uint32_t>(edge - 4), 0x09080706U);
    EXPECT_EQ(memory.read<std::int16_t>(edge - 2), 0x0908);
    EXPECT_EQ(memory.read<std::uint8_t>(edge - 1), 9);
    EXPECT_FALSE(memory.faulted());
    EXPECT_EQ(memory.word(address), 0U) << address;
    EXPECT_TRUE(memory.faulted()) << address;
    memory.forget_fault();
  }
  std::string copy(2 * page_size, 'x');
  EXPECT_TRUE(memory.copy(copy.data(), number_of(good), copy.size()));
  EXPECT_EQ(copy, std::string(good, copy.size()));
  EXPECT_FALSE(memory.copy(copy.data(), number_of(good) + 1, copy.size()));
  EXPECT_EQ(copy, std::string(copy.size(), '\0'));
  EXPECT_EQ(memory.read<std::uint8_t>(edge - 2), 8);
  EXPECT_EQ(errno, EDOM);
  // A read that only begins in the range that is vouched for is still guarded.
  EXPECT_EQ(Memory({number_of(good), edge}).word(edge - 4), 0U);
}

/// The handler, flags, restorer and mask that the kernel has.
std::array<std::uint64_t, 4> kernel_action(int signal) {
  std::array<std::uint64_t, 4> action{};
  ::syscall(SYS_rt_sigaction, signal, nullptr, action.data(), sizeof action[0]);
  return action;
}

bool is_blocked(int signal) {
  sigset_t blocked;
  ::pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  return sigismember(&blocked, signal) == 1;
}

// The host uses faults as a JVM does: its handler mends the cause, and the program goes on.
std::atomic<int> host_faults;
std::atomic<bool> host_saw_its_mask;

void install_host_handler(int flags = 0) {
  struct sigaction action{};
  action.sa_sigaction = [](int, siginfo_t* info, void*) {
    ++host_faults;
    host_saw_its_mask = is_blocked(SIGUSR1);
    if (::mprotect(info->si_addr, page_size, PROT_READ) != 0) ::_exit(3);
  };
  action.sa_flags = SA_SIGINFO | SA_RESTART | flags;
  sigaddset(&action.sa_mask, SIGUSR1);
  ::sigaction(SIGSEGV, &action, nullptr);
}

void fault_in_host() { static_cast<void>(*static_cast<volatile char*>(map_pages(1, PROT_NONE))); }

void expect_host_gets_its_fault() {
  const int before = host_faults;
  fault_in_host();
  EXPECT_EQ(host_faults, before + 1);
}

FaultGuard handler_guard() { return must(FaultGuard::install(GuardMode::handler)); }

TEST(Guard, ReadsAndSurvivesFaultsInEachMode) {
  in_child([] {
    const auto before = kernel_action(SIGSEGV);
    expect_reads_and_faults(false);
    const FaultGuard none = must(FaultGuard::install(GuardMode::system_call));
    EXPECT_EQ(kernel_action(SIGSEGV), before);
    expect_reads_and_faults(false);
    const FaultGuard guard = handler_guard();
    expect_reads_and_faults(true);
  });
}

TEST(Guard, TheHostKeepsItsFaultsItsMaskAndInTheEndItsHandler) {
  in_child([] {
    install_host_handler(SA_ONSTACK);
    const auto before = kernel_action(SIGSEGV);
    std::optional<FaultGuard> first = handler_guard();
    std::optional<FaultGuard> second = handler_guard();
    EXPECT_EQ(kernel_action(SIGSEGV)[1], before[1]);
    first.reset();
    expect_reads_and_faults(true);
    EXPECT_EQ(host_faults, 0);
    expect_host_gets_its_fault();
    EXPECT_TRUE(host_saw_its_mask);
    second.reset();
    EXPECT_EQ(kernel_action(SIGSEGV), before);
    expect_reads_and_faults(false);
  });
}

TEST(Guard, OtherFaultsStillKill) {
  expect_death_by(SIGSEGV, [] {
    const FaultGuard guard = handler_guard();
    fault_in_host();
  });
  expect_death_by(SIGBUS, [] {
    const FaultGuard guard = handler_guard();
    static_cast<void>(std::raise(SIGBUS));
  });
  expect_death_by(SIGSEGV, [] {
    install_host_handler(static_cast<int>(SA_RESETHAND));
    const FaultGuard guard = handler_guard();
    if (Memory().word(0) != 0 || !Memory().uses_handler()) return;
    fault_in_host();
    fault_in_host();
  });
}

TEST(Guard, WorksWhileTheCallerBlocksFaults) {
  in_child([] {
    const FaultGuard guard = handler_guard();
    sigset_t all;
    sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, nullptr);
    expect_reads_and_faults(true);
    EXPECT_TRUE(is_blocked(SIGSEGV));
    EXPECT_TRUE(is_blocked(SIGBUS));
  });
}

TEST(Guard, YieldsToALaterHandlerAndLeavesItInPlace) {
  in_child([] {
    std::optional<FaultGuard> guard = handler_guard();
    install_host_handler();
    const auto later = kernel_action(SIGSEGV);
    expect_reads_and_faults(false);
    guard.reset();
    guard = handler_guard();
    expect_reads_and_faults(false);
    guard.reset();
    EXPECT_EQ(kernel_action(SIGSEGV), later);
    EXPECT_EQ(host_faults, 0);
  });
}

TEST(Guard, StaysForAWalkThatOutlastsIt) {
  in_child([] {
    std::optional<FaultGuard> guard = handler_guard();
    Memory memory;
    EXPECT_TRUE(memory.uses_handler());
    guard.reset();
    EXPECT_EQ(memory.word(8), 0U);
    EXPECT_TRUE(memory.faulted());
  });
}

TEST(Guard, TwoCopiesComeAndGoInAnyOrder) {
  const Plugin other(plugin_path("second-guard"));
  // Each bit installs or removes one of the two, so these are all sequences of six steps.
  for (unsigned steps = 0; steps < 64; ++steps) {
    in_child([&] {
      install_host_handler();
      std::optional<FaultGuard> ours;
      bool theirs = false;
      for (unsigned step = 0; step < 6; ++step) {
        if ((steps >> step) % 2 == 0)
          ours = ours ? std::nullopt : std::optional(handler_guard());
        else
          other.function(std::exchange(theirs, !theirs) ? "second_guard_remove"
                                                        : "second_guard_install")();
        Memory memory;
        EXPECT_TRUE(memory.word(8) == 0 && memory.faulted());
        EXPECT_TRUE(other.function<bool(std::uintptr_t)>("second_guard_faults_at")(8));
        expect_host_gets_its_fault();
      }
    });
  }
}

TEST(Guard, ReadsUnderASeccompFilterThatKillsForProcessVmReadv) {
  if (is_emulated()) GTEST_SKIP() << "needs seccomp, which qemu lacks";
  in_child([] {
    forbid_system_call(SYS_process_vm_readv);
    const std::size_t before = open_descriptors();
    expect_reads_and_faults(false);
    EXPECT_EQ(open_descriptors(), before);
  });
}

}  // namespace
}  // namespace test
