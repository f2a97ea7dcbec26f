#pragma once

#include <string>
#include <vector>

#include "support/jdks.hpp"
#include "support/shell.hpp"

/// The corpus is not part of the project, so a test that lacks it is skipped in CI too.
#define JFR_NEEDS_CORPUS()                                                                         \
  do {                                                                                             \
    if (::test::environment("JFR_CORPUS").empty()) GTEST_SKIP() << "needs a corpus in JFR_CORPUS"; \
  } while (false)

namespace test {

/// summary, metadata, and the four forms of print.
std::vector<std::string> every_form();

/// Expects `jfrdump ARGUMENTS` to succeed, and to give the bytes of `jfr ARGUMENTS` if that
/// succeeds too. Returns whether it did.
bool expect_same_output(const Scratch& scratch, const Jdk& jdk, const std::string& arguments);

/// The same for `jfr FORM FILE`, where the file never changes. The JDK is run only if the stored
/// digest of its output is missing or is not ours, or to add a line to the file JFR_NEW_DIGESTS.
bool expect_stored_output(const Scratch& scratch, const Jdk& jdk, const std::string& form,
                          const std::string& file);

/// Writes each chunk of a recording, which may be compressed, to a file, and returns their names.
std::vector<std::string> split_into_chunks(const Scratch& scratch, const std::string& path);

/// Expects jfr2json, encode and jfr2json to give the same text.
void expect_json_round_trip(const Scratch& scratch, const std::string& path);

}  // namespace test
