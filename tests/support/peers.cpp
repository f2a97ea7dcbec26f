#include "support/peers.hpp"

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "support/shell.hpp"

namespace test {
namespace {

// For each file the program prints the line "file", and then any of these, with tabs between the
// words: "error TEXT", "printer TEXT" and "type NAME COUNT VALUES NANOS".
std::vector<Reading> run_reader(const Jdk& jdk, const std::string& program,
                                const std::vector<std::string>& files) {
  std::string list;
  for (const std::string& file : files) list += file + '\0';
  const Scratch scratch;
  scratch.write("files", list);
  const Outcome outcome =
      scratch.run("xargs -0 -a files " + jdk.tool("java") +
                  " -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xmn256m -Xss64m " + program);
  std::vector<Reading> readings;
  std::istringstream lines(outcome.out);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string word;
    std::getline(words, word, '\t');
    if (word == "file") {
      readings.emplace_back();
    } else if (word == "error" || word == "printer") {
      std::getline(words, word == "error" ? readings.back().error : readings.back().printer_error);
    } else if (word == "type") {
      std::getline(words, word, '\t');
      Reading::Tally& tally = readings.back().types[word];
      words >> tally.count >> tally.values >> tally.nanos;
    }
  }
  if (outcome.exit_code != 0 || readings.size() != files.size())
    throw std::runtime_error(program + " failed: " + outcome.err);
  return readings;
}

}  // namespace

std::uint64_t Reading::events() const {
  std::uint64_t count = 0;
  for (const auto& [name, tally] : types) count += tally.count;
  return count;
}

void Reading::add(const Reading& other) {
  for (const auto& [name, tally] : other.types) {
    types[name].count += tally.count;
    types[name].values += tally.values;
    types[name].nanos += tally.nanos;
  }
  error += other.error;
  printer_error += other.printer_error;
}

std::vector<Reading> read_with_jdk(const Jdk& jdk, const std::vector<std::string>& files) {
  return run_reader(jdk, shell_word(source_path("tests/support/JdkReader.java")), files);
}

bool has_jmc() { return !environment("JMC_CLASSPATH").empty(); }

std::vector<Reading> read_with_jmc(const Jdk& jdk, const std::vector<std::string>& files) {
  return run_reader(
      jdk, "-cp \"$JMC_CLASSPATH\" " + shell_word(source_path("tests/support/JmcReader.java")),
      files);
}

std::string difference(const Reading& expected, const Reading& actual, std::uint64_t slack_nanos) {
  if (!actual.error.empty()) return actual.error;
  std::ostringstream text;
  auto wanted_types = expected.types;
  for (const auto& [name, tally] : actual.types) {
    const Reading::Tally wanted = wanted_types[name];
    wanted_types.erase(name);
    const std::uint64_t off = std::min(tally.nanos - wanted.nanos, wanted.nanos - tally.nanos);
    if (tally.count != wanted.count)
      text << name << ": " << tally.count << " events, not " << wanted.count << '\n';
    else if (tally.values != wanted.values)
      text << name << ": other values\n";
    else if (off > slack_nanos * tally.count)
      text << name << ": the times are off by " << off / tally.count << " ns\n";
  }
  for (const auto& [name, tally] : wanted_types) text << name << ": no events\n";
  return text.str();
}

}  // namespace test
