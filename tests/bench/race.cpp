// Whole process against whole process, in alternating pairs.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "bench/bench.hpp"

namespace bench {
namespace {

std::string floor_text(const Race& race, const Command& ours, Workshop& workshop) {
  const auto input =
      std::ranges::find_if(ours, [](const std::string& word) { return word.ends_with(".jfr"); });
  if (race.floor == Floor::none || input == ours.end()) return "";
  const char* name =
      std::array{"", "hop", "skip", "decode", "copy"}[static_cast<std::size_t>(race.floor)];
  return fmt::format("{:.4f} {}", time_floor(race.floor, *input, ours, workshop), name);
}

bool run_race(const std::string& name, const Race& race, Workshop& workshop) {
  const Command ours = workshop.command(race.ours);
  const bool has_peer = workshop.can_run(race.peer);
  const Command peer = has_peer ? workshop.command(race.peer) : Command{};
  run(ours);  // warms the page cache
  std::vector<double> our_times;
  std::vector<double> peer_times;
  std::vector<double> ratios;
  const auto seconds = [&](const Command& command) {
    if (!race.writes.empty()) std::filesystem::remove(workshop.expand(race.writes));
    return run(command).seconds;
  };
  for (int pair = 0; pair < race.pairs; ++pair) {
    peer_times.push_back(has_peer ? seconds(peer) : 0);
    our_times.push_back(seconds(ours));
    ratios.push_back(peer_times.back() / our_times.back());
  }
  const std::string line = fmt::format("{:<24} {:>8.4f}  {:<14}", name, median(our_times),
                                       floor_text(race, ours, workshop));
  if (!has_peer) {
    fmt::print("{} {}\n", line, workshop.missing_peer(race.peer));
    return true;
  }
  const bool met = median(ratios) >= race.target;
  fmt::print("{} {:>7.3f} {:>7.1f}x {:>6.1f}-{:<6.1f} {}\n", line, median(peer_times),
             median(ratios), std::ranges::min(ratios), std::ranges::max(ratios),
             race.target == 0 ? "" : fmt::format("{}x {}", race.target, met ? "met" : "MISSED"));
  if (race.max_megabytes == 0) return met;
  const double megabytes = run(ours, {.watch_memory = true}).private_megabytes;
  const bool fits = megabytes < race.max_megabytes;
  fmt::print("{:<24} {:>8.1f}  MB; under {} MB {}\n", "", megabytes, race.max_megabytes,
             fits ? "met" : "MISSED");
  return met && fits;
}

}  // namespace

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

Job race(const std::string& name, const Race& race) {
  return {name,
          fmt::format("Seconds: the median of alternating pairs, with output to /dev/null.\n"
                      "{:<24} {:>8}  {:<14} {:>7} {:>8} {:^13} {}",
                      "Job", "libjfr", "Floor", "Peer", "Ratio", "Range", "Target"),
          [=](Workshop& workshop) { return run_race(name, race, workshop); }};
}

}  // namespace bench
