#pragma once

#include <string_view>

#include "runtime/recorder_state.hpp"

namespace jfr::detail {

/// `callback` may be empty. `recorder` is set only on success.
Status open_recorder(std::string_view text, Writer::ChunkCallback callback,
                     jfr_recorder*& recorder);

}  // namespace jfr::detail
