#include "jvm/on_jvm.hpp"

#include <stdexcept>

#include <jfr/recorder.hpp>

#include "support/peers.hpp"

namespace test {
namespace {

// Compiled once: for JDK 8, but for the one that needs virtual threads.
std::string compiled_classes(const Jdk& newest) {
  static const Scratch folder;
  static const std::string path = [&] {
    const std::string javac =
        newest.tool("javac") + " -J-XX:TieredStopAtLevel=1 -proc:none -nowarn -cp . -d . ";
    output_of(folder, "unzip -q " + shell_word(kContextJar) + " && cp " +
                          shell_word(source_path("tests/jvm")) + "/*.java " +
                          shell_word(source_path("docs/examples/Spans.java")) + " . && " + javac +
                          "--release 8 $(ls *.java | grep -v 'Virtual\\|Attach.java') && " + javac +
                          "-source 8 -target 8 Attach.java && " + javac +
                          "--release 21 Virtual.java");
    return folder.path("");
  }();
  return path;
}

}  // namespace

void OnJvm::SetUp() {
  JFR_NEEDS_JDK(wanted, GetParam());
  JFR_NEEDS_JDK(newest, 25);
  jdk = wanted;
  reader = newest;
  // For Control.java. The JVM's table of global references shows in a thread dump.
  const std::string jcmd = jdk.tool("jcmd") + " -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC";
  const std::string load =
      jdk.version > 8
          ? jcmd + " $1 JVMTI.agent_load " + shell_word(kAgent) + R"( "\"$2\"" | tail -n 1)"
          : jdk.tool("java") + " -cp " +
                shell_word(jdk.home + "/lib/tools.jar:" + compiled_classes(reader)) +
                " Attach $1 " + shell_word(kAgent) + R"( "$2")";
  scratch.write("control", "[[ $2 != references ]] || { " + jcmd +
                               " $1 Thread.print | grep -o 'JNI global ref[^,]*'; exit; }\n"
                               // The last step of a start is its first write.
                               "[[ $2 != *no-room* ]] || prlimit --pid $1 --fsize=3000:\n" +
                               load + "\nprlimit --pid $1 --fsize=unlimited:");
}

std::string OnJvm::agent(const std::string& options) {
  return shell_word(std::string("-agentpath:") + kAgent + "=filename=r.jfr," + options) + " ";
}

std::string OnJvm::agent_and_probe(const std::string& options) {
  return agent("extension=true," + options) +
         shell_word("-agentpath:" JFR_BUILD_DIR "/tests/jvm/libprobe.so");
}

std::string OnJvm::java(const std::string& arguments) const {
  return "timeout -s QUIT -k 5 ${LIMIT:-120} " + jdk.tool("java") + " -cp " +
         shell_word(classes()) + " " + arguments;
}

std::string OnJvm::classes() const { return compiled_classes(reader); }

std::vector<Json> OnJvm::events(const std::string& type, int stack_depth,
                                const std::string& file) const {
  output_of(scratch, "jfrdump validate --strict " + file);
  std::vector<Json> all = jdk_events(scratch, reader, file, type, stack_depth);
  if (has_jmc()) {
    Reading other = read_with_jmc(reader, {scratch.path(file)}).at(0);
    EXPECT_EQ(other.error, "");
    EXPECT_EQ(other.types[type].count, all.size());
  }
  return all;
}

bool perf_is_permitted() {
  const Scratch scratch;
  const jfr::Result<jfr::Recorder> recorder =
      jfr::Recorder::open("cpu=1s,cputimer=perf,filename=" + scratch.path("r.jfr"));
  return recorder && recorder->attach();
}

Json with_user_data(const std::vector<Json>& events, std::int64_t user_data) {
  std::vector<Json> found;
  for (const Json& event : events) {
    if (event.at("userData") == user_data) found.push_back(event);
  }
  if (found.size() == 1) return found[0];
  throw std::runtime_error(std::to_string(found.size()) + " events have the user data " +
                           std::to_string(user_data));
}

std::string kind_of(const Json& event) {
  const Json& thread = event.at("eventThread");
  std::string kind = thread.at(thread.at("javaName").is_null() ? "osName" : "javaName");
  if (thread.at("virtual") == true) kind += " virtual";
  if (event.at("failed") == true) kind += " failed";
  if (event.at("biased") == true) kind += " biased";
  if (event["failed"] == false && event["biased"] == false) kind += " exact";
  if (event["failed"] == false && event.at("stackTrace").at("truncated") == true)
    kind += " truncated";
  return kind;
}

}  // namespace test
