// The benchmark's programs and inputs. An input is kept until what makes it changes.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <sstream>
#include <stdexcept>

#include <jfr/reader.hpp>

#include "bench/bench.hpp"
#include "support/jdks.hpp"
#include "support/shell.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

struct Recipe {
  std::string file;
  std::string program;  // in tests/bench
  std::string line;     // without FILE, the file is what it prints
};

const Recipe& recipe_for(const std::string& name) {
  const std::string one_chunk = "{jdk}/bin/java -XX:FlightRecorderOptions:maxchunksize=1G ";
  static const std::map<std::string, Recipe> recipes = {
      {"large", {"large.jfr", "Workload.java", "{jdk}/bin/java PROGRAM large FILE"}},
      {"medium", {"medium.jfr", "Workload.java", one_chunk + "PROGRAM medium FILE"}},
      {"single", {"single.jfr", "Workload.java", one_chunk + "PROGRAM single FILE"}},
      {"json", {"medium.jsonl", "Workload.java", "{jfr2json} --lines {medium}"}},
      {"schema", {"schema.json", "Workload.java", "{jfrdump} metadata --schema {medium}"}},
      {"fleet", {"fleet", "Workload.java", "{jdk}/bin/java PROGRAM fleet FILE"}},
      {"sources", {"sources.txt", "Sources.java", "{jdk}/bin/java PROGRAM FILE 300"}},
      {"few", {"few.txt", "Sources.java", "{jdk}/bin/java PROGRAM FILE 30"}},
      {"reader", {"reader", "ReadEvents.java", "{jdk}/bin/javac -d FILE PROGRAM"}},
      {"javac",
       {"javac.jfr", "Sources.java",
        "{jdk}/bin/javac -J-XX:FlightRecorderOptions:stackdepth=512 "
        "-J-XX:StartFlightRecording=settings=profile,jdk.ExecutionSample#period=1ms,filename=FILE "
        "-d {folder}/classes {sources}"}}};
  const auto found = recipes.find(name);
  if (found == recipes.end()) throw std::runtime_error("there is no {" + name + "}");
  return found->second;
}

void replace_in(Command& command, const std::string& mark, const std::string& text) {
  for (std::string& word : command) {
    if (word.ends_with(mark)) word.replace(word.size() - mark.size(), mark.size(), text);
  }
}

}  // namespace

Workshop::Workshop(const std::string& folder) : folder_(fs::absolute(folder)) {
  const std::optional<test::Jdk> jdk = test::find_jdk(25);
  if (!jdk) throw std::runtime_error("the benchmark needs JDK 25; name its home in JFR_TEST_JDKS");
  fs::create_directories(folder_);
  words_ = {{"jfrdump", JFR_BUILD_DIR "/tools/jfrdump/jfrdump"},
            {"jfr2json", JFR_BUILD_DIR "/tools/jfr2json/jfr2json"},
            {"jdk", jdk->home},
            {"build", JFR_BUILD_DIR},
            {"python", test::environment("JFR_TEST_PYTHON")},
            {"source", JFR_SOURCE_DIR},
            {"folder", folder_}};
  // A release has its programs at the top, and a checkout has them in "build".
  if (const std::string home = test::environment("ASPROF_HOME"); !home.empty())
    words_["asprof"] = fs::exists(home + "/build/bin") ? home + "/build" : home;
  if (const std::string program = test::environment("JFRDUMP_0_1_0"); !program.empty())
    words_["first-release"] = program;
}

std::string Workshop::missing_peer(const std::string& line) const {
  const auto lacks = [&](const std::string& name) {
    return !words_.contains(name) && line.find("{" + name + "}") != std::string::npos;
  };
  if (lacks("asprof")) return "no peer: set ASPROF_HOME to a build of async-profiler";
  if (lacks("first-release")) return "no peer: set JFRDUMP_0_1_0 to the jfrdump of that release";
  return "";
}

// A repeated chunk would be counted once, and a chunk that we passed over would cost us no time.
void Workshop::check_recording(const std::string& path) {
  jfr::Result<jfr::Recording> recording = jfr::Recording::open(path);
  if (!recording) throw std::runtime_error(recording.error().message);
  std::set<jfr::Instant> starts;
  for (const jfr::ChunkInfo& chunk : recording->chunks()) {
    if (!starts.insert(chunk.span.start).second)
      throw std::runtime_error(path + " has two chunks that start at the same time");
  }
  std::int64_t ours = 0;
  for ([[maybe_unused]] const jfr::Event& event : recording->events()) ++ours;
  Command counter = command("{jdk}/bin/java -cp {reader} ReadEvents");
  counter.push_back(path);
  const std::string printed = folder_ + "/count.txt";
  run(counter, {.output = printed});
  const std::int64_t theirs = std::stoll(test::read_file(printed));
  if (ours != theirs || ours == 0) {
    throw std::runtime_error(
        fmt::format("{} has {} events for libjfr and {} for the JDK", path, ours, theirs));
  }
  fmt::print("({} has {:.1f} MB, {} chunks and {} events)\n", fs::path(path).filename().string(),
             static_cast<double>(fs::file_size(path)) / 1e6, starts.size(), ours);
}

std::string Workshop::make(const std::string& name) {
  const Recipe& recipe = recipe_for(name);
  std::string path = folder_ + "/" + recipe.file;
  const std::string program = test::source_path("tests/bench/" + recipe.program);
  if (!fs::exists(path) || fs::last_write_time(path) < fs::last_write_time(program)) {
    Command maker = command(recipe.line);
    const std::string unfinished = folder_ + "/new-" + recipe.file;
    replace_in(maker, "PROGRAM", program);
    replace_in(maker, "FILE", unfinished);
    run(maker,
        {.output = recipe.line.find("FILE") == std::string::npos ? unfinished : "/dev/null"});
    fs::remove_all(path);
    fs::rename(unfinished, path);
  }
  if (path.ends_with(".txt")) return "@" + path;
  if (name == "fleet") check_recording(path + "/all.jfr");
  if (path.ends_with(".jfr")) check_recording(path);
  if (name == "json")
    fmt::print("({} has {:.1f} MB)\n", recipe.file, static_cast<double>(fs::file_size(path)) / 1e6);
  return path;
}

std::string Workshop::expand(std::string text) {
  for (std::size_t at = text.find('{'); at != std::string::npos; at = text.find('{', at)) {
    const std::string name = text.substr(at + 1, text.find('}', at) - at - 1);
    if (!words_.contains(name)) words_.emplace(name, make(name));
    text.replace(at, name.size() + 2, words_[name]);
    at += words_[name].size();
  }
  return text;
}

Command Workshop::command(const std::string& line) {
  Command words;
  std::istringstream stream(line);
  for (std::string word; stream >> word;) {
    std::ranges::replace(word, '~', ' ');
    words.push_back(expand(word));
  }
  return words;
}

}  // namespace bench
