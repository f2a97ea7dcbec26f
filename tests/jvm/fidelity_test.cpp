// Scores the agent's CPU samples on workloads whose true stacks are known. With JFR_LONG_FIDELITY
// set, each workload runs for five seconds, must meet the target alone, and runs with every flag.
#include <algorithm>
#include <filesystem>
#include <iostream>
#include <map>
#include <sstream>

#include "jvm/on_jvm.hpp"
#include "jvm/samples.hpp"

namespace test {
namespace {

constexpr std::size_t kDepth = 80;  // as in Fidelity.java
constexpr const char* kSampling =
    "cpu=250us,cputimer=perf,stackdepth=1024,jdk.ExecutionSample#enabled=false";

// By workload: part of the name of the innermost frame in which it spends most of its time.
const std::map<std::string, std::string>& leaves() {
  static const std::map<std::string, std::string> all = {{"Inlined", "Fidelity.scramble"},
                                                         {"Megamorphic", ""},
                                                         {"Copy", "[stub]."},
                                                         {"Intrinsics", ""},
                                                         {"Exceptions", "libjvm.so."},
                                                         {"Library", "libz"},
                                                         {"Allocation", ""},
                                                         {"Handles", ""},
                                                         {"Virtual", "Fidelity.scramble"}};
  return all;
}

struct Score {
  double samples = 0;
  double whole = 0;  // true and not flagged
  double silently_wrong = 0;
  double true_leaf = 0;
  std::string faults;

  void add(const Sample& sample, bool is_true) {
    // This accounts for a thread's last moments, and is not the result of a walk.
    if (!sample.frames.empty() && sample.frames[0].name.ends_with("[thread ended between samples]"))
      return;
    ++samples;
    whole += is_true && !sample.flagged ? 1 : 0;
    silently_wrong += !is_true && !sample.flagged ? 1 : 0;
    if ((sample.flagged || !is_true) && faults.size() < 20'000)
      faults += (sample.flagged ? "flagged: " : "wrong: ") + sample.text().substr(0, 400) + "\n";
  }
  void expect_at_least(double percent, const std::string& what) const {
    EXPECT_GE(100 * whole / samples, percent) << what << "\n" << faults;
    EXPECT_LE(100 * silently_wrong / samples, 0.02) << what << "\n" << faults;
  }
};

// Only the step calls other classes, so no caller may be missing between it and the root.
bool is_true_stack(const Sample& sample) {
  const std::vector<std::string> java = sample.java_names();
  std::vector<std::string> own;
  for (const std::string& name : java) {
    if (name.starts_with("Fidelity.") && !name.starts_with("Fidelity.lambda"))
      own.insert(own.begin(), name.substr(9));
  }
  // A thread that starts or ends has none of the workload's frames.
  if (java.empty() || java.back() == "java.lang.Thread.exit") return own.empty();
  if (!java.back().ends_with("Thread.run") && !java.back().ends_with("$1.run")) return false;
  std::vector<std::string> truth(kDepth, "descend");
  truth.insert(truth.begin(), "work");
  truth.insert(truth.end(), {"repeat", "step" + sample.thread});
  if (own.size() >= truth.size()) return std::equal(truth.begin(), truth.end(), own.begin());
  return own.empty() || (std::equal(own.begin(), own.end(), truth.begin()) &&
                         java.front().starts_with("Fidelity."));
}

bool is_long_form() { return !environment("JFR_LONG_FIDELITY").empty(); }

class Fidelity : public OnJvm {
 protected:
  struct Run {
    std::string flags = {};
    int millis = 250;
    bool late_attach = false;
    /// Of the virtual threads' stacks, the percentage that must be whole.
    double virtual_target = 99.9;
  };

  /// Checks the stacks, and gives each workload's score.
  std::map<std::string, Score> measure(const Run& run) const {
    std::string command =
        run.flags +
        " -Xmx256m -XX:CompileCommand=quiet '-XX:CompileCommand=dontinline,Fidelity::step*' "
        "-XX:CompileCommand=dontinline,Fidelity::fall Fidelity " +
        std::to_string(is_long_form() ? 5000 : run.millis);
    command = run.late_attach ? command + " filename=r.jfr," + kSampling
                              : agent(kSampling) + command + " -";
    std::map<std::string, Score> scores;
    for (const auto& [name, leaf] : leaves()) {
      if (name == "Virtual" && jdk.version < 21) continue;
      command += " " + name;
      scores[name];
    }
    std::int64_t from = 0;
    std::int64_t to = 0;
    double process_millis = 0;
    std::istringstream(output_of(scratch, "LIMIT=600; " + java(command) + " | tail -n 1")) >>
        from >> to >> process_millis;

    Score together;
    double sampled_nanos = 0;
    for_each_sample(scratch.path("r.jfr"), "jdk.CPUTimeSample", [&](const Sample& sample) {
      if (sample.epoch_millis >= from && sample.epoch_millis <= to)
        sampled_nanos += static_cast<double>(sample.nanos);
      const auto score = scores.find(sample.thread);
      if (score == scores.end()) return;
      const bool is_true = is_true_stack(sample);
      score->second.add(sample, is_true);
      if (sample.thread != "Virtual" || run.virtual_target == 99.9) together.add(sample, is_true);
      if (!sample.frames.empty() && sample.frames[0].name.starts_with(leaves().at(sample.thread)))
        ++score->second.true_leaf;
    });
    const double coverage = sampled_nanos / process_millis / 1e4;
    std::cout << run.flags << ": " << 100 * together.whole / together.samples << "% of "
              << together.samples << " stacks are whole; the samples stand for " << coverage
              << "% of the CPU time\n"
              << together.faults;
    EXPECT_GT(together.samples, 2000) << run.flags;
    together.expect_at_least(99.9, run.flags);
    for (const auto& [name, score] : scores) {
      const double target = name == "Virtual" ? run.virtual_target : 99.9;
      EXPECT_GT(score.samples, 0) << name;
      // The short form has too few samples of each to tell a tenth of a percent.
      if (is_long_form()) score.expect_at_least(target, name + " " + run.flags);
      EXPECT_GE(score.whole + 3, 0.97 * score.samples) << name << " " << run.flags << "\n"
                                                       << score.faults;
    }
    if (is_long_form()) {
      EXPECT_GE(coverage, 97) << run.flags;
    }
    return scores;
  }

  /// The short form tries a flag on the newest JDK alone.
  void measure_with(int oldest_jdk, const std::string& flags, double virtual_target = 99.9) const {
    if (jdk.version >= oldest_jdk && (is_long_form() || jdk.version == 25))
      measure({.flags = flags, .millis = 150, .virtual_target = virtual_target});
  }
};
INSTANTIATE_TEST_SUITE_P(Jdk, Fidelity, all_jdks(), testing::PrintToStringParamName());

TEST_P(Fidelity, StacksAreWholeAndEndInTheTrueLeaf) {
  JFR_NEEDS(perf_is_permitted(), "perf events");
  for (const auto& [name, score] : measure({.flags = "-XX:+UseG1GC", .millis = 400}))
    EXPECT_GT(score.true_leaf, score.samples / 2) << name;
}

TEST_P(Fidelity, HoldsAfterALateAttach) {
  JFR_NEEDS(perf_is_permitted(), "perf events");
  measure({.flags = "-XX:+UseSerialGC", .millis = 150, .late_attach = true});
}

TEST_P(Fidelity, HoldsWithEachCompilerAndCollector) {
  JFR_NEEDS(perf_is_permitted(), "perf events");
  measure({.flags = "-Xint -XX:+UseParallelGC", .millis = 150});
  measure_with(8, "-XX:TieredStopAtLevel=1 -XX:+UseG1GC -XX:-UseCompressedOops");
  measure_with(8, "-XX:-TieredCompilation -XX:+UseParallelGC");
  measure_with(8, "-Xcomp -XX:TieredStopAtLevel=3");
  measure_with(25, "-XX:+UseCompactObjectHeaders -XX:+UseG1GC");
  measure_with(11, "-XX:+UnlockExperimentalVMOptions -XX:+UseZGC", 99);
  measure_with(17, "-XX:+UseShenandoahGC", 99.5);
}

// The input is the XML parser that comes with the JDK's sources: over 150,000 lines.
TEST_P(Fidelity, JavacsStacksReachItsMainMethod) {
  const bool modules = jdk.version > 8;
  // Debian's JDK has only a link here, until its package of sources is installed.
  const std::string sources = jdk.home + (modules ? "/lib/src.zip" : "/src.zip");
  JFR_NEEDS(std::filesystem::exists(sources), "the JDK's sources in " + sources);
  output_of(scratch, "unzip -q " + shell_word(sources) +
                         " '*com/sun/org/apache/xerces/*' && "
                         "find . -name '*.java' >files && mkdir out && " +
                         jdk.tool("javac") + " -J" + agent("cpu=1ms,stackdepth=2048") +
                         "-nowarn -d out @files " +
                         (modules ? "--patch-module java.xml=java.xml" : "-XDignore.symbol.file"));
  // The samples before and after these are of the launcher, which calls other methods.
  Score score;
  Score through_last;
  Counts threads;
  for_each_sample(scratch.path("r.jfr"), "jdk.CPUTimeSample", [&](const Sample& sample) {
    if (!sample.flagged) ++threads[sample.thread.substr(0, 2)];
    if (sample.thread != "main") return;
    const std::vector<std::string> java = sample.java_names();
    const bool is_true = !java.empty() && java.back() == "com.sun.tools.javac.Main.main";
    if (is_true || score.samples > 0) score.add(sample, is_true);
    if (is_true) through_last = score;
  });
  std::cout << 100 * through_last.whole / through_last.samples << "% of " << through_last.samples
            << " stacks are whole\n";
  ASSERT_GT(through_last.samples, 300);
  through_last.expect_at_least(99.9, "javac");
  // JDK 8 does not give its compiler threads their names.
  EXPECT_GT(threads[jdk.version > 8 ? "C2" : "ja"] + threads["C2"], 100)
      << testing::PrintToString(threads);
  EXPECT_GT(count_by_type(scratch, jdk.jfr(), "r.jfr")["jdk.ExecutionSample"], 300);
  output_of(scratch, "jfrdump validate --strict --require 'lost<=1%' r.jfr");
}

}  // namespace
}  // namespace test
