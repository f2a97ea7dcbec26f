// The part of a Java stack's walk that runs on the walker thread: it does the walks that were put
// off, decides whose stack it is, and names the frames.
#pragma once

#include <jvmti.h>

#include <span>
#include <vector>

#include <jfr/walker.h>

#include "jvm/frame_names.hpp"
#include "jvm/java_threads.hpp"
#include "jvm/method_cache.hpp"
#include "jvm/stack_source.hpp"

namespace jfr::detail::jvm {

class StackNamer {
 public:
  StackNamer(jvmtiEnv* jvmti, StackSource& source, JavaThreads& threads,
             const VirtualThreads& virtual_threads)
      : jvmti_(jvmti),
        source_(source),
        threads_(threads),
        virtual_threads_(virtual_threads),
        frame_names_(source.stub_names()),
        methods_(jvmti) {}

  /// `thread` and `mount` may be null.
  void resolve(JNIEnv* jni, JavaThread* thread, Mount* mount, jfr_capture& capture, jfr_walk* walk);

 private:
  struct NamedFrame {
    const JavaMethod* method;
    std::int32_t bytecode_index;
  };
  using Frames = std::span<const NamedFrame>;

  jthread virtual_thread_of(JNIEnv* jni, const JavaThread* carrier, Mount& mount) const;
  /// Returns false if JVMTI refuses.
  bool walk_now(jthread thread, jfr_capture& capture);
  void show_walked(OwnWalker& walker, jfr_walk* walk);
  static void show_named(Frames frames, jfr_walk* walk);
  /// Names by JVMTI what AsyncGetCallTrace or JVMTI has walked.
  Frames name_by_ids(JNIEnv* jni, const jfr_capture& capture);
  /// Keeps the frames of the virtual thread or of the carrier, and returns whether it is the first.
  static bool split_at_carrier(Frames& frames, bool mounted, jfr_capture& capture);
  void name_platform_thread(JNIEnv* jni, JavaThread& thread, jfr_walk* walk);

  jvmtiEnv* jvmti_;
  StackSource& source_;
  JavaThreads& threads_;
  const VirtualThreads& virtual_threads_;
  FrameNames frame_names_;
  MethodCache methods_;
  std::vector<jvmtiFrameInfo> walked_;
  std::vector<NamedFrame> named_;
  std::vector<hotspot::RawFrame> own_frames_;
};

}  // namespace jfr::detail::jvm
