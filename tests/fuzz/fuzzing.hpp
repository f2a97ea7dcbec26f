// What the fuzzers share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

#include <jfr/check.hpp>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace fuzz {

[[noreturn]] inline void fail(const std::string& cause) {
  static_cast<void>(std::fprintf(stderr, "%s\n", cause.c_str()));
  std::abort();
}

/// The limits are low, so that a run which reaches one is quick.
inline jfr::Result<jfr::Recording> open(std::span<const std::uint8_t> bytes) {
  return jfr::Recording::from_memory(
      bytes, "input",
      {.threads = 1, .limits = {.chunk_size = 1 << 20, .event_size = 1 << 18}, .any_start = true});
}

/// It fails after a megabyte.
inline jfr::Output into(std::string& text) {
  text.clear();
  return [&text](std::string_view more) {
    text += more;
    return text.size() < 1 << 20 ? jfr::Status() : jfr::Error{jfr::ErrorCode::io, "enough"};
  };
}

inline void expect_valid(const std::string& bytes, const char* maker,
                         const jfr::ValidateOptions& options = {}) {
  auto recording = jfr::Recording::from_memory(
      {reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()}, maker,
      {.threads = 1, .any_start = true});
  const jfr::Result<jfr::Validation> validation = jfr::validate(*recording, options);
  if (!validation->valid) fail(jfr::format_report({&*validation, 1}, jfr::ReportFormat::text));
}

}  // namespace fuzz
