// HotSpot's attach protocol, as far as loading an agent needs it.
#pragma once

#include <string>

#include <jfr/result.hpp>

#include "jvm_process.hpp"

namespace jfrdump::record {

/// Has the JVM call the Agent_OnAttach of `library`, which is a path as the JVM sees it. It returns
/// whether the agent accepted the options. Call it as the JVM's user.
jfr::Result<bool> load_agent(const JvmProcess& jvm, const std::string& library,
                             const std::string& options);

}  // namespace jfrdump::record
