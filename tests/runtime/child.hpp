// Runs a part of a test in a child process, whose signals, user and filters it may then change.
#pragma once

#include <functional>

namespace test {

/// Expectations that fail in `body` fail the test.
void in_child(const std::function<void()>& body);
void expect_death_by(int signal, const std::function<void()>& body);

/// Whether the tests run under qemu-user, which has no seccomp, perf events or namespaces.
bool is_emulated();
/// Installs a seccomp filter that kills the process when it makes that system call.
void forbid_system_call(unsigned number);

}  // namespace test
