// Starts a recording of the JVM, for both jfr_jvm_open and libjfr-agent.so.
#pragma once

#include <jni.h>

#include <jfr/recorder.h>
#include <jfr/result.hpp>

#include "jvm/jvm_options.hpp"

namespace jfr::detail::jvm {

/// `recorder` is set only on success.
Status open_jvm_recorder(JavaVM* vm, JvmOptions options, jfr_recorder*& recorder);

}  // namespace jfr::detail::jvm
