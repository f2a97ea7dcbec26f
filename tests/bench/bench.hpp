// What the benchmark's jobs share. A file of jobs has one function, which main.cpp lists.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace bench {

using Command = std::vector<std::string>;

/// The folder of inputs and outputs, and the programs. Failures are exceptions.
class Workshop {
 public:
  explicit Workshop(const std::string& folder);

  /// Splits a line at its spaces, turns each ~ into a space, and replaces these wherever they are:
  ///   {jfrdump} {jfr2json}     this build's
  ///   {jdk} {asprof}           the homes of JDK 25 and of async-profiler
  ///   {first-release}          the jfrdump of release 0.1.0
  ///   {python}                 the interpreter that has DuckDB
  ///   {source} {build} {folder}   the checkout, this build, and the benchmark's folder
  ///   {large} {medium} {single} {javac}   recordings, which are made when first named
  ///   {json} {schema}          the medium recording as JSON Lines, and its schema
  ///   {fleet}                  a folder with 50 recordings in "hosts", and all in one in "all.jfr"
  ///   {sources}                an argument for javac that gives it some seconds of work
  ///   {reader}                 the class path of ReadEvents
  Command command(const std::string& line);
  std::string expand(std::string text);
  /// Says what to set if the line needs a peer that was not given, and is empty otherwise.
  std::string missing_peer(const std::string& line) const;
  bool can_run(const std::string& line) const { return missing_peer(line).empty(); }

 private:
  std::string make(const std::string& name);
  void check_recording(const std::string& path);

  std::string folder_;
  std::map<std::string, std::string> words_;
};

struct Cost {
  double seconds = 0;
  double cpu_seconds = 0;
  double private_megabytes = 0;  ///< Only if it was asked for.
};

struct RunOptions {
  std::string output = "/dev/null";
  /// A file that is sent to it through a pipe.
  std::string piped = {};
  bool watch_memory = false;
};

/// Runs a whole process, which must succeed. Its messages are shown only if it does not.
Cost run(const Command& command, const RunOptions& options = {});
double median(std::vector<double> values);

/// The least that a kind of job must do, timed on one thread with its input already in memory.
enum class Floor : std::uint8_t { none, hop, skip, decode, copy };

/// One of our commands against a peer's.
struct Race {
  std::string ours;
  std::string peer;
  double target = 0;  ///< The ratio to reach; 0 if it is only reported.
  Floor floor = Floor::none;
  int pairs = 5;
  std::string writes = {};   ///< A file that both make, which is removed before each run.
  double max_megabytes = 0;  ///< The private memory that ours must stay under; 0 for any.
};

/// In seconds. `input` is a recording, and `ours` is run for the size of its output.
double time_floor(Floor floor, const std::string& input, const Command& ours, Workshop& workshop);

struct Job {
  std::string name;
  /// Printed above a run of jobs that have the same.
  std::string heading;
  /// Prints its lines, and returns false if it missed a target.
  std::function<bool(Workshop&)> run;
};

Job race(const std::string& name, const Race& race);

std::vector<Job> reading_jobs();
std::vector<Job> recording_jobs();
std::vector<Job> scaling_jobs();

}  // namespace bench
