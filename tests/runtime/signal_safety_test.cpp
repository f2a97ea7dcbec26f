// Follows every call in the machine code of the signal-safe functions.
#include <set>
#include <sstream>

#include "runtime/rig.hpp"

namespace test {
namespace {

using CallGraph = std::map<std::string, std::set<std::string>>;

// A line is "ADDRESS <NAME>:", or "ADDRESS: MNEMONIC ADDRESS <NAME+OFFSET>".
CallGraph read_call_graph(const std::string& library) {
  std::istringstream lines(
      output_of(Scratch(), "objdump -d --no-show-raw-insn " + shell_word(library) +
                               R"( | grep -E '>:$|\s(call|j[a-z]+|bl?|b\.[a-z]+)\s.*<|%fs:')"));
  CallGraph graph;
  std::string function;
  for (std::string line; std::getline(lines, line);) {
    const std::size_t open = line.find('<') + 1;
    const std::string name = line.substr(open, line.find_first_of("+>", open) - open);
    if (line.ends_with(">:"))
      graph[function = name];
    else if (open != 0)
      graph[function].insert(name);
    else if (line.find("%fs:0x28") == std::string::npos)  // the stack protector's word
      graph[function].insert("thread-local storage@");
  }
  return graph;
}

// What the functions whose names hold `part` come to call in other libraries. $ is a name's end.
std::set<std::string> outside_calls(const CallGraph& graph, const std::string& part) {
  std::vector<std::string> pending;
  for (const auto& [name, callees] : graph) {
    if ((name + "$").find(part) != std::string::npos) pending.push_back(name);
  }
  EXPECT_FALSE(pending.empty()) << part;
  std::set<std::string> seen;
  std::set<std::string> outside;
  while (!pending.empty()) {
    const std::string name = pending.back().substr(0, pending.back().find('@'));
    pending.pop_back();
    if (!graph.contains(name))
      outside.insert(name);
    else if (seen.insert(name).second)
      pending.insert(pending.end(), graph.at(name).begin(), graph.at(name).end());
  }
  return outside;
}

TEST(SignalSafety, NothingIsCalledOffTheAllowList) {
  const std::set<std::string> allowed = {
      "memchr",           "memcmp",           "memcpy",        "memmove",
      "memset",           "strlen",           "clock_gettime",  // POSIX says that these are safe
      "syscall",          "__errno_location",                   // futex and gettid
      "__stack_chk_fail", "_ZSt9terminatev"};
  const CallGraph graph = read_call_graph(JFR_BUILD_DIR "/tests/runtime/libin-handler.so");
  // Calls through pointers lead to the carriers, to the walkers' captures, and to the JVM.
  for (const char* part : {"emit_generated", "kCarrier", "jfr_emit$", "11begin_eventE",
                           "commit_event", "jfr_now", "jfr_is_enabled", "jfr_thread_set_context",
                           "jfr_recorder_lost", "jfr_request_", "on_sampling_signal"}) {
    EXPECT_THAT(outside_calls(graph, part), testing::IsSubsetOf(allowed)) << part;
  }
  std::istringstream captures(JFR_WALKER_CAPTURES);
  for (std::string part; captures >> part;)
    EXPECT_THAT(outside_calls(graph, part), testing::IsSubsetOf(allowed)) << part;
  EXPECT_THAT(outside_calls(graph, "jfr_emit_blocking"), testing::Contains("pthread_mutex_lock"));
}

}  // namespace
}  // namespace test
