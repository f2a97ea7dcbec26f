#include "support/read_back.hpp"

#include <sstream>
#include <stdexcept>

namespace test {

std::string output_of(const Scratch& scratch, const std::string& command) {
  Outcome outcome = scratch.run(command);
  if (outcome.exit_code == 0) return std::move(outcome.out);
  throw std::runtime_error(command + "\nexited with " + std::to_string(outcome.exit_code) + "\n" +
                           outcome.out.substr(0, 4000) + outcome.err.substr(0, 4000));
}

std::vector<Json> jdk_events(const Scratch& scratch, const Jdk& jdk, const std::string& file,
                             const std::string& type, int stack_depth) {
  // Most of its output is indentation.
  Json document = Json::parse(output_of(scratch, jdk.jfr() + " print --json --stack-depth " +
                                                     std::to_string(stack_depth) + " --events " +
                                                     type + " " + file + " | tr -s ' '"));
  std::vector<Json> events;
  for (Json& event : document["recording"]["events"]) events.push_back(std::move(event["values"]));
  return events;
}

std::vector<Json> our_events(const Scratch& scratch, const std::string& file,
                             const std::string& type) {
  std::istringstream lines(output_of(scratch, "jfr2json --lines --events " + type + " " + file));
  std::vector<Json> events;
  for (std::string line; std::getline(lines, line);)
    events.push_back(std::move(Json::parse(line)["values"]));
  return events;
}

Counts count_by_type(const Scratch& scratch, const std::string& program, const std::string& file) {
  const std::string summary = output_of(scratch, program + " summary " + file);
  std::istringstream rows(summary.substr(summary.rfind("=\n") + 1));
  Counts counts;
  std::string type;
  for (std::int64_t count = 0, size = 0; rows >> type >> count >> size;) counts[type] = count;
  return counts;
}

std::vector<std::string> methods_of(const Json& event) {
  std::vector<std::string> names;
  if (event.at("stackTrace").is_null()) return names;
  for (const Json& frame : event["stackTrace"].at("frames")) {
    const Json& method = frame.at("method");
    names.push_back(method.is_object() ? method.at("name") : method);
  }
  return names;
}

double share_of(const std::vector<Json>& events, const std::string& first,
                const std::string& second) {
  std::map<std::string, double> counts;
  for (const Json& event : events) {
    if (const std::vector<std::string> names = methods_of(event); !names.empty())
      ++counts[names[0]];
  }
  return 100 * counts[first] / (counts[first] + counts[second]);
}

std::int64_t sum_of(const std::vector<Json>& events, const std::string& field) {
  std::int64_t sum = 0;
  for (const Json& event : events) sum += event.at(field).get<std::int64_t>();
  return sum;
}

}  // namespace test
