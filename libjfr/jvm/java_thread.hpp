#pragma once

#include <jvmti.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>

#include "jvm/jvm_handles.hpp"
#include "os/stack_range.hpp"
#include "recorder/threads/thread_state.hpp"

namespace jfr::detail::jvm {

/// The virtual thread that some requests are about. Mounting is frequent and requests are rare, so
/// it gets its reference only when one of them needs it: from the walker thread while it is still
/// mounted, or else as it is unmounted.
struct Mount {
  std::atomic<std::uint32_t> owners = 1;
  GlobalRef thread;
  std::unique_ptr<threads::ThreadIdentity> identity;  ///< Only the walker thread uses it.

  struct Release {
    void operator()(Mount* mount) const noexcept {
      if (mount->owners.fetch_sub(1) == 1) delete mount;
    }
  };
  using Share = std::unique_ptr<Mount, Release>;
};

/// A platform thread of the JVM, until its last request is written.
struct JavaThread : std::enable_shared_from_this<JavaThread> {
  /// The system's id of it, or a negative number if that is not known.
  std::int32_t key = 0;
  std::int64_t java_id = 0;            ///< Guarded by JavaThreads' mutex.
  std::atomic<JNIEnv*> jni = nullptr;  ///< Null if it is not known, and once the thread has ended.
  os::StackRange stack;
  GlobalRef object;
  jfr_thread* handle = nullptr;

  /// JDK 8 may free a thread that a JVMTI call is using, so a later walk and the end take turns.
  std::mutex walk_or_end;
  bool ended = false;

  /// The thread itself changes `mount`, and only while `mounted` is false.
  std::atomic<bool> mounted = false;
  Mount::Share mount;
  /// While a virtual thread is mounted, the carrier's own context, and the one that the virtual
  /// thread came with. Only the thread itself uses them.
  std::int64_t own_context = 0;
  std::int64_t context_at_mount = 0;

  // Only the walker thread uses these two.
  std::unique_ptr<threads::ThreadIdentity> identity;
  std::int64_t identified_at = 0;
};

/// The recorder's thread data is a pointer to one of these, or null for a thread that is not
/// Java's.
using JavaThreadData = std::shared_ptr<JavaThread>;

inline JavaThread* java_thread_of(void* thread_data) noexcept {
  return thread_data == nullptr ? nullptr : static_cast<JavaThreadData*>(thread_data)->get();
}

}  // namespace jfr::detail::jvm
