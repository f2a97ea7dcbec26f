// Counts requests by the method on top of their stacks. Usage: top_methods RECORDING
#include <iostream>
#include <map>
#include <string>

#include <jfr/reader.hpp>

int main(int argc, char** argv) {
  auto recording = jfr::Recording::open(argc > 1 ? argv[1] : "-");
  if (!recording) {
    std::cerr << recording.error().message << '\n';
    return 1;
  }
  std::map<std::string, int> by_method;
  for (const jfr::Event& event : recording->events("jdk.StackTraceRequest")) {
    by_method[event.stack_trace().top().method().name()] += 1;
  }
  for (const auto& [method, count] : by_method) std::cout << count << ' ' << method << '\n';

  for (const jfr::Error& problem : recording->problems()) std::cerr << problem.message << '\n';
  return recording->status() ? 0 : 1;
}
