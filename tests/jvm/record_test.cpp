// jfrdump record, on running JVMs and on commands.
#include <fmt/core.h>

#include "jvm/on_jvm.hpp"

namespace test {
namespace {

// Starts a command that prints a line once it is up. $pid is then its innermost process. At the end
// of the script the file "running" is removed, and the command must exit with 0.
constexpr const char* kInBackground = R"sh(
  set -e
  touch running
  in_background() {
    "$@" >jvm.out 2>jvm.err &
    pid=$! outermost=$!
    trap 'status=$?; rm running; wait $outermost && exit $status' EXIT
    until [[ -s jvm.out ]]; do kill -0 $pid; sleep 0.05; done
    while child=$(cat /proc/$pid/task/$pid/children) && [[ -n $child ]]; do pid=${child%% *}; done
  }
)sh";

class Record : public OnJvm {
 protected:
  std::string beside(const std::string& command, const std::string& script) const {
    scratch.write("command.sh", command);
    scratch.write("script.sh",
                  kInBackground + std::string("in_background bash command.sh\n") + script);
    return output_of(scratch, "bash script.sh");
  }
  std::string contexts_in(const std::string& file) const {
    return output_of(
        scratch,
        "jfrdump view CPUTimeSample --frames Tagged.work --by userData --sort userData "
        "-n 1 --format csv " +
            file + " | cut -d, -f1");
  }
};
INSTANTIATE_TEST_SUITE_P(Jdk, Record, all_jdks(), testing::PrintToStringParamName());

TEST_P(Record, AttachesUntilTheDurationOrAnInterruptAndLeavesTheJvmClean) {
  EXPECT_EQ(beside(java("Tagged"), R"sh(
    jfrdump record --options cpu=fast -o bad.jfr $pid 2>bad.err || echo "refused with $?"
    jfrdump record --duration 700ms --options cpu=2ms,lock=1ms -o r.jfr $pid
    env --default-signal=INT jfrdump record --options cpu=2ms -o r.html $pid 2>page.err &
    until grep -q Ctrl-C page.err; do kill -0 $!; sleep 0.05; done
    jfrdump record -o twice.jfr $pid 2>twice.err || echo "refused with $?"
    sleep 0.5; kill -INT $!; wait $!
    cat /proc/$pid/task/*/comm | grep -c ^jfr- || true
    ls -d /tmp/.libjfr-record-$pid /tmp/.attach_pid$pid bad.jfr twice.jfr 2>/dev/null || true
    grep -o '/libjfr-agent.*so' /proc/$pid/maps | sort -u | wc -l
    grep ' r-xp .*libjfr-agent' /proc/$pid/maps | wc -l
  )sh"),
            "refused with 2\nrefused with 2\n0\n1\n1\n");
  EXPECT_THAT(read_file(scratch.path("bad.err")), HasSubstr("cpu=fast"));
  EXPECT_THAT(read_file(scratch.path("twice.err")), HasSubstr("another jfrdump is recording it"));
  EXPECT_EQ(read_file(scratch.path("jvm.out")), "started\n");
  EXPECT_THAT(read_file(scratch.path("r.html")), HasSubstr(R"("Tagged",".work")"));
  EXPECT_FALSE(events("jdk.CPUTimeSample", 1).empty());
  // libjfr.Context was in use before the agent came.
  EXPECT_EQ(contexts_in("r.jfr"), "userData\n2\n");
}

TEST_P(Record, GoesOnWhenAChildOfItsOwnEnds) {
  EXPECT_EQ(beside(java("Tagged"), R"sh(
    env --default-signal=INT jfrdump record -o r.jfr $pid 2>record.err &
    until grep -qs Ctrl-C record.err; do kill -0 $!; sleep 0.05; done
    kill -CHLD $!; sleep 1
    grep -c wrote record.err || true
    kill -INT $!; wait $!
    grep -c wrote record.err
  )sh"),
            "0\n1\n");
}

TEST_P(Record, ReachesAnotherUsersJvmInOtherNamespaces) {
  if (::geteuid() != 0 ||
      scratch.run("unshare --mount --pid --fork --mount-proc true").exit_code != 0)
    GTEST_SKIP() << "needs root, to make namespaces";
  // The JVM sees neither our /tmp nor the build folder. A JDK of conda's needs the folder above it.
  const std::string inner =
      jdk.home.ends_with("/lib/jvm") && jdk.home != "/usr/lib/jvm" ? "/lib/jvm" : "";
  scratch.write("inside.sh",
                fmt::format(R"sh(set -e
    mkdir -p tmp && mount -t tmpfs none tmp && mkdir tmp/jdk
    mount --bind {0} tmp/jdk && cp {1}/*.class {2} tmp && touch tmp/running
    mount -t tmpfs none {3} && mount --rbind tmp /tmp && cd /tmp
    exec setpriv --reuid=65534 --regid=65534 --clear-groups /tmp/jdk{4}/bin/java -cp .:libjfr-context.jar Tagged
  )sh",
                            shell_word(jdk.home.substr(0, jdk.home.size() - inner.size())),
                            shell_word(classes()), shell_word(kContextJar),
                            shell_word(JFR_BUILD_DIR "/tools"), inner));
  EXPECT_EQ(beside("timeout -s KILL 120 unshare --mount --pid --fork --kill-child --mount-proc "
                   "bash inside.sh",
                   R"sh(
    jfrdump record --duration 700ms --options cpu=2ms -o r.jfr $pid || echo failed
    ls -A /proc/$pid/root/tmp | grep -c libjfr-record || true
    stat -c %u r.jfr
    rm /proc/$pid/root/tmp/running
  )sh"),
            "0\n0\n");
  EXPECT_EQ(contexts_in("r.jfr"), "userData\n2\n");
}

TEST_P(Record, NeverSignalsAJvmThatHasAttachingTurnedOff) {
  scratch.write("flags", "+DisableAttachMechanism\n");
  for (const char* flags : {"-XX:+DisableAttachMechanism", "-XX:-UsePerfData -XX:Flags=flags"}) {
    EXPECT_THAT(beside(java(std::string(flags) + " Tagged"), "! jfrdump record -o r.jfr $pid 2>&1"),
                HasSubstr("it has attaching turned off"));
    // SIGQUIT would have printed the threads.
    EXPECT_EQ(output_of(scratch, "cat jvm.out && rm jvm.out"), "started\n");
  }
}

TEST_P(Record, RunsJavaDirectlyOrBehindAScript) {
  const std::string program = " -cp " + shell_word(classes()) + " Split 200";
  const Outcome direct = scratch.run("jfrdump record -o r.jfr -- " + jdk.tool("java") + program);
  EXPECT_EQ(direct.exit_code, 0);
  EXPECT_EQ(direct.err, "jfrdump: wrote r.jfr\n");
  const std::string script = jdk.tool("java") + program + "; exit 7";
  EXPECT_EQ(scratch.run("jfrdump record -o script.jfr -- bash -c " + shell_word(script)).exit_code,
            7);
  for (const std::string file : {"r.jfr", "script.jfr"})
    EXPECT_THAT(
        output_of(scratch,
                  fmt::format("jfrdump validate --strict {0} && jfrdump top -n 1000 {0}", file)),
        HasSubstr("Split.burn"));
}

class RecordNative : public testing::Test {
 protected:
  // Of the CPU time of the named threads, the percentage whose stacks reach their root.
  double whole_percent(const std::string& threads) const {
    const auto nanos = [&](const std::string& filter) {
      return Json::parse(output_of(
          scratch, "jfrdump top --json --threads " + threads + filter + " r.jfr"))["weight"]
          .get<double>();
    };
    return 100 * nanos(" --where stackTrace.truncated==false --frames '0x*,_start,*clone*'") /
           nanos("");
  }
  // The summary line would say so if samples were lost, or fell short of the process's CPU time.
  void expect_all_time_sampled() const {
    output_of(scratch, "jfrdump validate --strict --require 'lost<=1%' r.jfr");
    EXPECT_THAT(output_of(scratch, "jfrdump top r.jfr"), Not(HasSubstr("cover only")));
  }

  Scratch scratch;
};

TEST_F(RecordNative, SamplesTheThreadsOfXzWhichBlockAllSignals) {
  output_of(scratch,
            "seq 600000 > in && jfrdump record --options cpu=4ms -o r.jfr -- xz -T2 "
            "--block-size=1MiB <in | xz -d | cmp - in");
  EXPECT_GE(whole_percent("xz"), 95);
  EXPECT_GE(std::stoi(output_of(scratch,
                                "jfrdump view CPUTimeSample --threads xz --by "
                                "eventThread.osThreadId --format csv r.jfr | wc -l")),
            3);
  expect_all_time_sampled();
}

TEST_F(RecordNative, SamplesPythonWithItsThreadsAndModules) {
  scratch.write("work.py", R"(import hashlib, json, threading, time
def work():
    while time.thread_time() < 0.5:
        hashlib.sha256(json.dumps(list(range(2000))).encode()).digest()
other = threading.Thread(target=work)
other.start()
work()
other.join()
)");
  output_of(scratch, "jfrdump record --options cpu=4ms -o r.jfr -- /usr/bin/python3 work.py");
  EXPECT_GE(whole_percent("python3"), 95);
  expect_all_time_sampled();
}

TEST_F(RecordNative, PassesOnArgumentsStreamsSignalsAndTheExitStatus) {
  const Outcome run = scratch.run(
      R"(echo in | jfrdump record -o r.jfr -- bash -c 'cat; echo "$@" >&2; exit 5' bash -o '[a,b]' --)");
  EXPECT_EQ(run.exit_code, 5);
  EXPECT_EQ(run.out, "in\n");
  EXPECT_EQ(run.err, "-o [a,b] --\njfrdump: wrote r.jfr\n");
  EXPECT_EQ(scratch.run("rm r.jfr; jfrdump record -o r.jfr -- sh -c 'kill $PPID; exec sleep 100'")
                .exit_code,
            128 + SIGTERM);
  output_of(scratch, "jfrdump validate r.jfr");
  EXPECT_EQ(scratch.run("jfrdump record -o r.jfr -- ./missing").exit_code, 127);
  for (const std::string command : {"java Main", "java -jar app.jar"}) {
    EXPECT_THAT(scratch.run("jfrdump record -o r.jfr " + command).err,
                HasSubstr("a command to run goes after --"));
  }
}

TEST_F(RecordNative, LeavesTheProgramItsDescriptorsAndItsWayOfEnding) {
  const std::string list = "bash -c 'exec 3>own; (echo mine >&3); ls /proc/$$/fd; cat own'";
  EXPECT_EQ(output_of(scratch, "jfrdump record -o r.jfr -- " + list), output_of(scratch, list));
  scratch.write("last.c", R"(#include <pthread.h>
#include <stdio.h>
static void* say(void* text) { puts(text); return NULL; }
int main(void) { pthread_t other; pthread_create(&other, NULL, say, "said"); pthread_exit(NULL); })");
  EXPECT_EQ(output_of(scratch,
                      JFR_CC " -pthread last.c && timeout 60 jfrdump record -o r.jfr -- ./a.out"),
            "said\n");
}

TEST_F(RecordNative, RefusesWhatItCannotRecordAndSendsNoSignal) {
  for (const auto& [arguments, message] :
       {std::pair("-o r.jfr $$", "it is not a JVM"),
        {"-o r.jfr 999999999", "no such process"},
        {"-o r.jfr ls", "either the id of a process, or --"},
        {"-o none/r.jfr -- touch ran", "cannot write"},
        {"--duration soon -o r.jfr -- touch ran", "--duration"},
        {"--options filename=x -o r.jfr -- touch ran", "is not for record"},
        {"--options cpu=fast -o r.jfr -- touch ran", "cpu=fast"}}) {
    const Outcome run =
        scratch.run(fmt::format("trap 'touch ran' QUIT; jfrdump record {}; echo $? *", arguments));
    EXPECT_THAT(run.out, testing::AllOf(testing::StartsWith("2 "), Not(HasSubstr("ran")),
                                        Not(HasSubstr(".jfr"))));
    EXPECT_THAT(run.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace test
