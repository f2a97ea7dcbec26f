#include "runtime/child.hpp"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstddef>
#include <iostream>

#include "support/checks.hpp"

namespace test {
namespace {

[[noreturn]] void run_and_exit(const std::function<void()>& body) {
  const rlimit no_core{};
  ::setrlimit(RLIMIT_CORE, &no_core);
  static_cast<void>(std::signal(SIGSEGV, SIG_DFL));  // in place of a sanitizer's
  static_cast<void>(std::signal(SIGBUS, SIG_DFL));
  body();
  const testing::TestResult& result =
      *testing::UnitTest::GetInstance()->current_test_info()->result();
  for (int i = 0; i < result.total_part_count(); ++i) std::cerr << result.GetTestPartResult(i);
  ::_exit(result.Failed() ? 1 : 0);
}

}  // namespace

void in_child(const std::function<void()>& body) {
  EXPECT_EXIT(run_and_exit(body), testing::ExitedWithCode(0), "");
}

void expect_death_by(int signal, const std::function<void()>& body) {
  EXPECT_EXIT(run_and_exit(body), testing::KilledBySignal(signal), "");
}

bool is_emulated() { return !environment("JFR_EXE_WRAPPER").empty(); }

void forbid_system_call(unsigned number) {
  std::array<sock_filter, 4> filter = {{
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  }};
  const sock_fprog program{.len = filter.size(), .filter = filter.data()};
  ASSERT_EQ(::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
  ASSERT_EQ(::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), 0);
}

}  // namespace test
