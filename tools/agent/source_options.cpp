#include "source_options.hpp"

#include <cstdint>
#include <string>

namespace agent {

namespace config = jfr::detail::config;

jfr::Result<std::vector<config::Option>> apply_source_options(
    const std::vector<config::Option>& options, EventSources& sources) {
  for (const config::Option& option : options) {
    const bool is_off = config::lower_case(option.value) == "off";
    jfr::Status applied;
    if (option.is("alloc") && is_off)
      sources.allocation_interval.reset();
    else if (option.is("lock") && is_off)
      sources.lock_threshold.reset();
    else if (option.is("alloc"))
      applied = config::assign(option.bytes(0, INT32_MAX), sources.allocation_interval.emplace());
    else if (option.is("lock"))
      applied = config::assign(option.nanos(), sources.lock_threshold.emplace());
    if (!applied) return applied.error();
  }
  std::vector<config::Option> all;
  if (sources.allocation_interval) {
    all.push_back({"jdk.ObjectAllocationSample#enabled", "true"});
    all.push_back({"jdk.ObjectAllocationSample#throttle", "off"});
  }
  if (sources.lock_threshold) {
    all.push_back({"jdk.JavaMonitorEnter#enabled", "true"});
    all.push_back(
        {"jdk.JavaMonitorEnter#threshold", std::to_string(*sources.lock_threshold) + " ns"});
  }
  all.insert(all.end(), options.begin(), options.end());
  return all;
}

}  // namespace agent
