// Stack frames and threads described by their names. libjfr turns them into the JDK's constants.
#pragma once

#include <cstdint>
#include <string_view>

#include <jfr/encoding.hpp>

namespace jfr {

enum class FrameKind : std::uint8_t { interpreted, compiled, inlined, native, unknown };

struct FrameInfo {
  std::string_view class_name = {};  ///< "demo.App" or "demo/App"; a library for native code.
  std::string_view method = {};
  std::string_view descriptor = "()V";  ///< A JVM method descriptor.
  std::int32_t line = -1;               ///< -1 if unknown.
  std::int32_t bytecode_index = 0;
  FrameKind kind = FrameKind::interpreted;
  std::int32_t modifiers = 0;          ///< The method's access flags.
  std::string_view class_loader = {};  ///< The loader's name; empty if unknown.
};

struct ThreadInfo {
  Text os_name = std::nullopt;
  std::int64_t os_id = 0;  ///< Mission Control tells threads apart by this alone.
  Text java_name = std::nullopt;
  std::int64_t java_id = 0;  ///< 0 if it is not a Java thread.
  Text group = std::nullopt;
  bool is_virtual = false;
};

}  // namespace jfr
