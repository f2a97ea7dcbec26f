// Parses the agent's options alloc and lock.
#pragma once

#include <vector>

#include "event_sources.hpp"
#include "recorder/config/option_text.hpp"

namespace agent {

/// Applies alloc and lock to `sources`. Returns `options`, preceded by the settings that enable
/// their events. Those settings override a .jfc file, whose values are meant for the JDK's own
/// events.
jfr::Result<std::vector<jfr::detail::config::Option>> apply_source_options(
    const std::vector<jfr::detail::config::Option>& options, EventSources& sources);

}  // namespace agent
