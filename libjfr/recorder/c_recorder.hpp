// Opens a recorder, for both the C and the C++ API.
#pragma once

#include <string_view>

#include "recorder/recorder_state.hpp"

namespace jfr::detail::recorder {

/// `callback` may be empty. `recorder` is set only on success. `defaults` has the values of the
/// options that `text` lacks.
Status open_recorder(std::string_view text, Writer::ChunkCallback callback, jfr_recorder*& recorder,
                     config::RecorderOptions defaults = {});

}  // namespace jfr::detail::recorder
