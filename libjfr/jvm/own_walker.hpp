// Sets up the walker of jvm/hotspot for a running JVM, and checks it against JVMTI.
#pragma once

#include <jvmti.h>

#include <memory>

#include <jfr/result.hpp>

#include "jvm/hotspot/frame_cache.hpp"
#include "jvm/hotspot/stack_walk.hpp"
#include "jvm/stub_names.hpp"
#include "unwind/guarded_memory.hpp"
#include "unwind/libraries.hpp"

namespace jfr::detail::jvm {

class OwnWalker {
 public:
  /// For the live phase. It fails with the reason if the JVM's memory is not what `layout` says.
  static Result<std::unique_ptr<OwnWalker>> start(jvmtiEnv* jvmti, JNIEnv* jni,
                                                  const hotspot::VmStructs& structs,
                                                  const hotspot::Layout& layout,
                                                  const StubNames& stubs);

  /// The frames point into that generation of cache(), which the caller has acquired. `mapped` is
  /// memory that is known to be readable. Signal-safe.
  hotspot::WalkResult walk(const hotspot::WalkStart& start, const os::StackRange& mapped,
                           unsigned generation, std::span<hotspot::RawFrame> room) noexcept;
  /// A frame of JVMTI's, with its names in that generation. The id is never passed back to the JVM,
  /// which would crash if the method had been freed since.
  hotspot::RawFrame frame_of(const jvmtiFrameInfo& frame, unsigned generation,
                             unwind::Memory& memory) noexcept;

  hotspot::FrameCache& cache() noexcept { return cache_; }
  unwind::Libraries& libraries() noexcept { return libraries_; }
  /// Gives the process its handlers of faults back. No walk may be under way or follow.
  void remove_guard() noexcept { guard_.reset(); }

 private:
  Status check_code(unwind::Memory& memory) const;
  Status check_methods(jvmtiEnv* jvmti, JNIEnv* jni, unwind::Memory& memory);

  std::optional<unwind::FaultGuard> guard_;
  unwind::Libraries libraries_;
  hotspot::FrameCache cache_;
  std::unique_ptr<const hotspot::Jvm> jvm_;
};

}  // namespace jfr::detail::jvm
