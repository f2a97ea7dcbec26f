// Durations and sizes as text.
#include "base/quantities.hpp"

#include "recorder/config/options.hpp"
#include "support/checks.hpp"

namespace test {
namespace {

using jfr::detail::base::parse_duration;
using jfr::detail::base::parse_size;

constexpr std::int64_t kSecondInNanos = 1'000'000'000;

TEST(Quantities, ADurationIsASumOfNumbersWithUnits) {
  const std::vector<std::pair<std::string, std::int64_t>> cases = {
      {"7ns", 7},
      {"7us", 7'000},
      {"1.5 MS", 1'500'000},
      {"2m", 120 * kSecondInNanos},
      {"2 min", 120 * kSecondInNanos},
      {"1d", 86'400 * kSecondInNanos},
      {"1h30m", 5'400 * kSecondInNanos},
      {" 1 h 30 min 0.5s ", 5'400 * kSecondInNanos + kSecondInNanos / 2},
      {"\t10\tms\r\n", 10'000'000},
      {"1,5s", 1'500'000'000},
      {".5s", kSecondInNanos / 2},
      {"5.s", 5 * kSecondInNanos},
      {"1.001s", 1'001'000'000},
      {"1.9ns", 1},
      {"0.33333333333333333333333334m", 20 * kSecondInNanos},
      {"000000000000000000000001s", kSecondInNanos},
      {"0", 0},
      {"0.0", 0},
      {"-0s", 0},
      {"9223372036854775807ns", INT64_MAX},
  };
  for (const auto& [text, nanos] : cases) EXPECT_EQ(parse_duration(text), nanos) << text;
}

TEST(Quantities, AMalformedOrOverflowingDurationIsRefused) {
  for (const char* text : {"",
                           " ",
                           "5",
                           "s",
                           ".s",
                           "5 parsecs",
                           "1h30",
                           "1h0",
                           "0 1s",
                           "-1s",
                           "1h-1s",
                           "+1s",
                           "1e3s",
                           "infs",
                           "1.2.3s",
                           "1s!",
                           "999999999999d",
                           "9223372036854775808ns",
                           "106751d1d",
                           "106751.999d"})
    EXPECT_EQ(parse_duration(text), std::nullopt) << text;
}

TEST(Quantities, ASizeHasOneBinaryUnit) {
  EXPECT_EQ(parse_size("1000"), 1000);
  EXPECT_EQ(parse_size("3 B"), 3);
  EXPECT_EQ(parse_size("512k"), 512 << 10);
  EXPECT_EQ(parse_size("12MB"), 12 << 20);
  EXPECT_EQ(parse_size(" 1.5 GiB "), 3 << 29);
  for (const char* text : {"", "k", "-1k", "1,000", "1k1", "1x", "9999999999g"})
    EXPECT_EQ(parse_size(text), std::nullopt) << text;
}

TEST(Quantities, OptionsAndJfcFilesTakeTheDurationsOfTimeFilters) {
  namespace config = jfr::detail::config;
  const auto parse = [](const char* text) {
    return config::parse_recorder_options(must(config::split_options(text)));
  };
  EXPECT_EQ(must(parse("maxchunkage=1h30m")).max_chunk_age, 5'400 * kSecondInNanos);
  EXPECT_THAT(error_of(parse("maxchunkage=30000d")), HasSubstr("maxchunkage=30000d: expected"));

  config::Settings settings;
  must(settings.load_text(R"(<configuration><event name="jdk.CPUTimeSample">
      <setting name="throttle">1 s 500 ms</setting></event></configuration>)",
                          "my.jfc"));
  EXPECT_EQ(settings.cpu_period(), 1'500'000'000);
}

}  // namespace
}  // namespace test
