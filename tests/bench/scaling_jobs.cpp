// How memory and time grow with the input, and whether one chunk keeps the cores busy.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <thread>

#include "bench/bench.hpp"

namespace bench {
namespace {

constexpr double kMaxMegabytes = 150;
constexpr double kMaxMemoryGrowth = 1.2;
constexpr double kMaxTimeGrowth = 12;

struct Demands {
  double busy_cores = 1.5;
  // A slow job takes ten times the input only once: compressed, which needs the most memory.
  bool slow = false;
};

// The large input compressed, and both ten times over. They go when the benchmark ends.
class Copies {
 public:
  Copies() = default;
  Copies(const Copies&) = delete;
  Copies& operator=(const Copies&) = delete;
  Copies(Copies&&) = delete;
  Copies& operator=(Copies&&) = delete;
  ~Copies() {
    std::error_code ignored;
    if (!folder_.empty()) std::filesystem::remove_all(folder_, ignored);
  }

  std::string path(Workshop& workshop, bool compressed, bool tenfold) {
    std::string large = workshop.expand("{large}");
    if (folder_.empty()) {
      folder_ = workshop.expand("{folder}/copies/");
      std::filesystem::create_directories(folder_);
      run({"zstd", "-qc", large}, {.output = folder_ + "one.jfr.zst"});
      repeat(large, "ten.jfr");
      repeat(folder_ + "one.jfr.zst", "ten.jfr.zst");
    }
    if (!compressed && !tenfold) return large;
    return folder_ + (tenfold ? "ten.jfr" : "one.jfr") + (compressed ? ".zst" : "");
  }

 private:
  void repeat(const std::string& file, const std::string& name) const {
    Command cat(11, file);
    cat[0] = "cat";
    run(cat, {.output = folder_ + name});
  }

  std::string folder_;
};

Command with_input(Command command, const std::string& input) {
  std::ranges::replace(command, std::string("INPUT"), input);
  return command;
}

Cost median_cost(const Command& command, int runs) {
  std::vector<Cost> costs(static_cast<std::size_t>(runs));
  for (Cost& cost : costs) cost = run(command);
  std::ranges::sort(costs, {}, &Cost::seconds);
  return costs[costs.size() / 2];
}

bool measure_scaling(const std::string& name, const Command& command, Demands demands,
                     Copies& copies, Workshop& workshop) {
  const auto cost = [&](const std::string& way, bool tenfold) {
    const std::string input = copies.path(workshop, way == "zstd", tenfold);
    const bool piped = way == "piped";
    return run(with_input(command, piped ? "-" : input),
               {.piped = piped ? input : "", .watch_memory = true});
  };
  bool met = true;
  double growth = 0;
  std::string line = fmt::format("{:<16}", name);
  for (const std::string way : {"plain", "zstd", "piped"}) {
    const Cost once = cost(way, false);
    met &= once.private_megabytes < kMaxMegabytes;
    line += fmt::format(" {:>6.1f}", once.private_megabytes);
    if (demands.slow && way != "zstd") {
      line += fmt::format(" {:>6} ", "-");
      continue;
    }
    const Cost tenfold = cost(way, true);
    met &= tenfold.private_megabytes <= kMaxMemoryGrowth * once.private_megabytes &&
           tenfold.private_megabytes < kMaxMegabytes;
    line += fmt::format(" {:>6.1f} ", tenfold.private_megabytes);
    if (way == "zstd") growth = tenfold.seconds / once.seconds;
  }
  const Cost single =
      median_cost(with_input(command, workshop.expand("{single}")), demands.slow ? 1 : 9);
  // Starting the program is a good part of a quick job, and none of its work on the chunk.
  const Cost start = median_cost({command[0], "--version"}, 9);
  const double busy = (single.cpu_seconds - start.cpu_seconds) / (single.seconds - start.seconds);
  met &= growth <= kMaxTimeGrowth &&
         (busy >= demands.busy_cores || std::thread::hardware_concurrency() < 2);
  fmt::print("{} {:>8.1f}x {:>10.2f}  {}\n", line, growth, busy, met ? "met" : "MISSED");
  return met;
}

}  // namespace

std::vector<Job> scaling_jobs() {
  const std::string heading = fmt::format(
      "Private memory in MB, on the large input and on ten times that; the time on ten times;\n"
      "and the cores that a single chunk keeps busy.\n"
      "{:<16} {:>6} {:>6}  {:>6} {:>6}  {:>6} {:>6}  {:>9} {:>10}",
      "Job", "Plain", "x10", "zstd", "x10", "Piped", "x10", "Time x10", "One chunk");
  const auto copies = std::make_shared<Copies>();
  const auto scaling = [&](const std::string& name, const std::string& line, Demands demands = {}) {
    return Job{name, heading, [=](Workshop& workshop) {
                 return measure_scaling(name, workshop.command(line), demands, *copies, workshop);
               }};
  };
  return {
      scaling("scale-summary", "{jfrdump} summary INPUT", {.busy_cores = 1.7}),
      scaling("scale-validate", "{jfrdump} validate INPUT"),
      scaling("scale-scrub", "{jfrdump} scrub --exclude-events jdk.JavaMonitorEnter INPUT -"),
      scaling("scale-print", "{jfrdump} print INPUT", {.slow = true}),
      scaling("scale-json", "{jfr2json} --lines --stack-depth 1 INPUT", {.slow = true}),
      scaling("scale-top", "{jfrdump} top INPUT", {.busy_cores = 1.7}),
      scaling("scale-convert", "{jfrdump} convert --format collapsed INPUT", {.busy_cores = 1.7}),
  };
}

}  // namespace bench
