// The native side of the Java class libjfr.Context.
#pragma once

#include <jvmti.h>

namespace jfr::detail::jvm {

/// Gives the class its native method if it is libjfr.Context. It is for the ClassPrepare event,
/// after which the class's initializer finds that method. It returns whether the class got it.
bool bind_if_context_class(jvmtiEnv* jvmti, JNIEnv* jni, jclass type);
/// The same for the classes that were loaded before that event was turned on.
void bind_loaded_context_classes(jvmtiEnv* jvmti, JNIEnv* jni);

}  // namespace jfr::detail::jvm
