// Runs `jfrdump report`, and the commands that it suggests.
#pragma once

#include <string>
#include <vector>

#include "support/checks.hpp"
#include "support/read_back.hpp"

namespace test {

/// The findings of `jfrdump report ARGUMENTS`. The command of each must run, and must find events.
inline std::vector<Json> findings_of(const Scratch& scratch, const std::string& arguments) {
  const Json report = Json::parse(output_of(scratch, "jfrdump report --format json " + arguments));
  for (const Json& finding : report.at("findings")) {
    const std::string command = finding.at("command");
    const Outcome outcome = scratch.run(command);
    EXPECT_EQ(outcome.exit_code, 0) << command << '\n' << outcome.err;
    EXPECT_NE(outcome.out, "") << command;
    EXPECT_THAT(outcome.out + outcome.err, Not(testing::ContainsRegex("[Nn]o events? ")))
        << command;
  }
  return report.at("findings");
}

inline std::vector<Json> with(std::vector<Json> findings, const char* key,
                              const std::string& value) {
  std::erase_if(findings, [&](const Json& finding) { return finding.at(key) != value; });
  return findings;
}

}  // namespace test
