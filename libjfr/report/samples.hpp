// Measures the CPU and allocation samples of each run, over time and by method.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "report/measurements.hpp"

namespace jfr::detail::report {

/// A run may have several kinds of samples of the same thing. Adding them up would count it twice,
/// so this keeps the kinds apart until it knows which ones there are.
class SampleMeasurer {
 public:
  SampleMeasurer(std::size_t runs, std::int64_t grain) : runs_(runs), grain_(grain) {}

  /// This object must stay where it is until the questions are answered.
  void ask(Questions& questions);
  /// Gives each run the best kinds of samples that it has.
  void finish(std::vector<Run>& runs);

 private:
  struct Samples {
    std::vector<Stretch> over_time;
    Sites sites;
  };
  struct HeavySample {
    std::int64_t time = 0;
    double bytes = 0;
    std::string site;
    bool is_first_of_thread = false;
  };
  struct OfRun {
    std::map<std::string, Samples> by_events;
    std::map<std::int64_t, std::int64_t> first_allocation;  // by the id of the thread
    std::vector<HeavySample> heavy;                         // the heaviest first
  };

  void ask_about(Questions& questions, const Sources& sources, const std::string& events,
                 const std::string& weight);
  void leave_out_earlier_allocation(OfRun& measured) const;

  std::vector<OfRun> runs_;
  std::int64_t grain_;
};

}  // namespace jfr::detail::report
