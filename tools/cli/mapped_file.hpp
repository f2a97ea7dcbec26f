// Memory-mapped input for the commands.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace cli {

/// Maps a regular file until the program ends, which is quicker than reading it. If the file
/// shrinks in the meantime, the program ends with a message. It returns nothing if the file cannot
/// be mapped.
std::optional<std::span<const std::uint8_t>> map_file(const std::string& path);

}  // namespace cli
