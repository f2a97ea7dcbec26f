// Parses the agent's options alloc and lock.
#pragma once

#include <vector>

#include "event_sources.hpp"
#include "recorder/config/option_text.hpp"

namespace agent {

/// Applies them to `sources`, and returns the options with the settings of their events in front.
/// Those take the place of what a .jfc file says, which is meant for the JDK's own events.
jfr::Result<std::vector<jfr::detail::config::Option>> apply_source_options(
    const std::vector<jfr::detail::config::Option>& options, EventSources& sources);

}  // namespace agent
