// JVMTI's extension mechanism, from both sides.
#pragma once

#include <jvmti.h>

#include <string_view>

namespace jfr::detail::jvm {

/// Null, or 0, if the JVM has none of that id.
jvmtiExtensionFunction find_extension_function(jvmtiEnv* jvmti, std::string_view id);
jint find_extension_event(jvmtiEnv* jvmti, std::string_view id);

/// From now on GetExtensionFunctions lists the draft's functions to every agent, except for those
/// that the JVM has itself. Agents keep the pointers, so this cannot be undone.
void offer_extension(jvmtiEnv* jvmti) noexcept;

}  // namespace jfr::detail::jvm
