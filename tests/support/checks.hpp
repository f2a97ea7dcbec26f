// What the tests of the library share.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <jfr/print.hpp>
#include <jfr/writer.hpp>

#include "support/jdks.hpp"
#include "support/shell.hpp"

/// Ends a test that lacks something from outside: a skip, but in CI a failure.
#define JFR_NEEDS(present, what)                                                 \
  do {                                                                           \
    if (!(present)) {                                                            \
      if (::test::environment("CI").empty()) GTEST_SKIP() << "needs " << (what); \
      FAIL() << "needs " << (what);                                              \
    }                                                                            \
  } while (false)

/// Declares `name` as that version's Jdk.
#define JFR_NEEDS_JDK(name, wanted)                                          \
  const ::test::Jdk name = ::test::find_jdk(wanted).value_or(::test::Jdk{}); \
  JFR_NEEDS((name).version != 0, "JDK " + std::to_string(wanted))

namespace test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// These fail the test with the error's message.
inline void must(const jfr::Status& status) {
  if (!status) throw std::runtime_error(status.error().message);
}
template <class T>
T must(jfr::Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  return *std::move(result);
}

template <class Outcome>
std::string error_of(const Outcome& outcome) {
  return outcome ? "(no error)" : outcome.error().message;
}

inline constexpr std::int64_t kNewYear = 1'767'225'600'000'000'000;  // 2026-01-01T00:00:00Z

/// A writer into memory, whose tick 0 is kNewYear and whose clock does not run.
struct MemoryWriter {
  explicit MemoryWriter(jfr::WriterOptions options = {.clock = {.origin_nanos = kNewYear}});
  jfr::Writer* operator->() { return &writer; }
  /// Closes it.
  std::string finish();

  std::vector<std::string> chunks;
  jfr::Writer writer;
};

/// `bytes` must outlive it.
jfr::Recording open_bytes(const std::string& bytes, jfr::ReadOptions options = {});
/// One of testdata/cases, by name.
std::string case_path(const std::string& name);
std::string case_bytes(const std::string& name);

jfr::Output into(std::string& text);
std::string printed(jfr::Recording& recording, const jfr::PrintOptions& options);
/// Fails the test if the recording is damaged.
std::string printed(const std::string& bytes,
                    const jfr::PrintOptions& options = {.format = jfr::PrintFormat::json_lines});
std::size_t count_events(jfr::Recording& recording, const jfr::Filter& filter = {});

/// The rows of a file of tab-separated values, without its heading.
std::vector<std::vector<std::string>> read_table(const std::string& path);
/// With each character that GoogleTest refuses in a name replaced.
std::string test_name(std::string text);

}  // namespace test
