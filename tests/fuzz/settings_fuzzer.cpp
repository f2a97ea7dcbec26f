// Any text is tried as a .jfc file and as options. What is accepted must give sound rates.
#include <vector>

#include "fuzz/fuzzing.hpp"
#include "recorder/config/options.hpp"

namespace {

namespace config = jfr::detail::config;

void use(const config::Settings& settings) {
  const std::int64_t period = settings.cpu_period();
  if (period != 0 && period < config::kShortestPeriod) fuzz::fail("the CPU period is too short");
  const std::optional<config::Rate> rate = settings.request_rate();
  if (!rate) return;
  config::Throttle throttle;
  throttle.set(rate);
  if (throttle.admit(1) != (rate->count > 0)) fuzz::fail("the first request is decided wrongly");
  throttle.admit(2);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  config::Settings settings;
  settings.sample_by_periods_in_files();
  if (settings.load_text(text, "fuzz.jfc")) use(settings);

  jfr::Result<std::vector<config::Option>> options = config::split_options(text);
  if (!options) return 0;
  std::erase_if(*options, [](const config::Option& option) {
    return option.is("settings");
  });  // it names a file
  if (const jfr::Result<config::RecorderOptions> parsed = config::parse_recorder_options(*options))
    use(parsed->settings);
  return 0;
}
