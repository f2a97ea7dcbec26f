#include "jvm/java_context.hpp"

#include <string_view>

#include "jvm/jvm_handles.hpp"
#include "jvm/session_slots.hpp"
#include "os/system.hpp"

namespace jfr::detail::jvm {
namespace {

void JNICALL store_context(JNIEnv* /*jni*/, jclass /*type*/, jlong context) {
  for (SessionSlot& slot : session_slots) {
    if (slot.state == SessionSlot::State::free) continue;
    slot.threads.visit(os::current_thread_id(), [&](const JavaThread& thread) {
      jfr_thread_set_context(thread.handle, context);
    });
  }
}

}  // namespace

bool bind_if_context_class(jvmtiEnv* jvmti, JNIEnv* jni, jclass type) {
  Allocated<char> signature(jvmti);
  if (jvmti->GetClassSignature(type, signature.out(), nullptr) != JVMTI_ERROR_NONE ||
      std::string_view(signature.get()) != "Llibjfr/Context;")
    return false;
  const JNINativeMethod method{const_cast<char*>("store"), const_cast<char*>("(J)V"),
                               reinterpret_cast<void*>(store_context)};
  return unless_thrown(jni, jni->RegisterNatives(type, &method, 1) == JNI_OK);
}

void bind_loaded_context_classes(jvmtiEnv* jvmti, JNIEnv* jni) {
  for_each_loaded_class(jvmti, jni, [&](jclass type) {
    if (!bind_if_context_class(jvmti, jni, type)) return;
    // Its initializer may have found no method. Looking the field up waits for that to finish.
    if (jfieldID bound = unless_thrown(jni, jni->GetStaticFieldID(type, "bound", "Z")))
      jni->SetStaticBooleanField(type, bound, JNI_TRUE);
  });
}

}  // namespace jfr::detail::jvm
