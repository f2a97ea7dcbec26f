// Random tables of random events, against a naive computation over what jfr2json prints.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <random>
#include <set>

#include <jfr/schema.hpp>
#include <jfr/view.hpp>

#include "support/read_back.hpp"
#include "support/samples.hpp"

namespace test {
namespace {

Json field_of(const Json& event, const std::string& field) {
  if (field == "eventThread.javaName") return event["eventThread"]["javaName"];
  if (field != "stackTrace.truncated") return event.at(field);
  return event["stackTrace"].is_null() ? Json() : event["stackTrace"]["truncated"];
}

Json naive_aggregate(const std::string& column, const std::vector<Json>& events) {
  if (column == "count") return events.size();
  const std::size_t open = column.find('(');
  const std::string function = column.substr(0, open);
  const std::string field = column.substr(open + 1, column.size() - open - 2);
  std::vector<Json> values;
  values.reserve(events.size());
  for (const Json& event : events) values.push_back(field_of(event, field));
  std::erase(values, Json());
  std::ranges::sort(values);
  if (function == "count") return values.size();
  if (function == "distinct") return std::set(values.begin(), values.end()).size();
  if (values.empty()) return {};
  if (function == "min") return values.front();
  if (function == "max") return values.back();
  if (function[0] == 'p') {
    // The least value that so many of the values do not exceed.
    const auto per_mille =
        static_cast<std::size_t>(std::lround(10 * std::stod(function.substr(1))));
    std::size_t rank = 1;
    while (1000 * rank < per_mille * values.size()) ++rank;
    return values[rank - 1];
  }
  long double result = 0;
  for (const Json& value : values) result += value.get<double>();
  if (function == "avg") result /= static_cast<long double>(values.size());
  return field == "duration" ? Json(std::llround(result)) : Json(static_cast<double>(result));
}

class GroupBy : public testing::TestWithParam<unsigned> {
 protected:
  using Condition = std::function<bool(const Json&)>;

  std::int64_t below(std::uint64_t limit) { return static_cast<std::int64_t>(random_() % limit); }
  std::string one_of(const std::vector<std::string>& all) { return all[random_() % all.size()]; }

  std::string random_recording() {
    Samples samples(2000U << (GetParam() % 4));
    must(samples.writer->declare(must(jfr::parse_schema(R"({"types": [
      {"name": "shop.Request", "kind": "event", "fields": [
        {"name": "duration", "type": "long"}, {"name": "eventThread", "type": "java.lang.Thread"},
        {"name": "stackTrace", "type": "jdk.types.StackTrace"}, {"name": "path", "type": "string"},
        {"name": "size", "type": "long", "unit": "bytes"}, {"name": "status", "type": "int"},
        {"name": "load", "type": "double"}, {"name": "cached", "type": "boolean"}]}]})"))));
    for (int i = 0; i < 600; ++i) {
      samples.thread = one_of({"main", "http-1", "http-2"});
      samples.count = below(30'000'000'000);
      jfr::Fields fields = {{"duration", 2 * below(1'000'000'000)},
                            {"size", below(2000) - 500},
                            {"status", 200 + 100 * below(4)},
                            {"load", static_cast<double>(below(2048) - 1024) / 64},
                            {"cached", below(2) == 0}};
      if (below(6) > 0) fields.emplace_back("path", one_of({"/api/a", "/api/b", "/", ""}));
      samples.add("shop.Request", one_of({"A.main;B.get", "...;B.put", ""}), fields);
      if (below(4) == 0) samples.add("jdk.StackTraceRequest", "A.main");
    }
    std::string bytes = samples.writer.finish();
    EXPECT_GT(samples.writer.chunks.size(), 1);
    return bytes;
  }

  // Sets one of the filters, or none, and returns the same as a function.
  Condition random_filter(jfr::Filter& filter) {
    switch (below(6)) {
      case 0: {
        const std::int64_t least = below(1700);
        filter.where = {fmt::format("size>={}", least), "status!=300"};
        return [=](const Json& event) { return event["size"] >= least && event["status"] != 300; };
      }
      case 1:
        filter.threads = {"http-*"};
        return [](const Json& event) { return event["eventThread"]["javaName"] != "main"; };
      case 2:
        filter.from = fmt::format("2026-01-01T00:00:{:02}.000000000Z", below(30));
        return [from = filter.from](const Json& event) { return event["startTime"] >= from; };
      case 3:
        filter.frames = {"B.put"};
        return [](const Json& event) { return field_of(event, "stackTrace.truncated") == true; };
      default:
        return [](const Json&) { return true; };
    }
  }

  jfr::ViewOptions random_table() {
    jfr::ViewOptions options{.name = "Request", .format = jfr::ViewFormat::json};
    for (const char* key :
         {"path", "status", "cached", "eventThread.javaName", "stackTrace.truncated"}) {
      if (below(4) == 0) options.by.emplace_back(key);
    }
    options.every = one_of({"", "", "1s", "10s"});
    options.show = {"count", "count(path)", "distinct(path)"};
    for (const char* function : {"sum", "avg", "min", "max", "distinct", "p50", "p90", "p99.9"})
      options.show.push_back(function + one_of({"(duration)", "(size)", "(load)"}));
    options.sort = one_of(options.show);
    return options;
  }

 private:
  std::mt19937_64 random_{GetParam()};
};
INSTANTIATE_TEST_SUITE_P(Seeds, GroupBy, testing::Range(0U, 4U));

std::multiset<Json> naive_table(const jfr::ViewOptions& options, const std::vector<Json>& events) {
  std::map<Json, std::vector<Json>> groups;
  if (options.by.empty() && options.every.empty()) groups[Json::object()];
  for (const Json& event : events) {
    Json key = Json::object();
    for (const std::string& field : options.by) key[field] = field_of(event, field);
    const std::string time = event["startTime"];
    if (!options.every.empty())
      key["startTime"] =
          time.substr(0, 18) + (options.every == "1s" ? time[18] : '0') + ".000000000Z";
    groups[key].push_back(event);
  }
  std::multiset<Json> rows;
  for (const auto& [key, members] : groups) {
    Json row = key;
    for (const std::string& column : options.show) row[column] = naive_aggregate(column, members);
    rows.insert(row);
  }
  return rows;
}

TEST_P(GroupBy, GivesWhatANaiveComputationGives) {
  const Scratch scratch;
  const std::string bytes = random_recording();
  const std::vector<Json> all = our_events(scratch, scratch.write("a.jfr", bytes), "shop.Request");
  ASSERT_EQ(all.size(), 600);
  for (unsigned round = 0; round < 12; ++round) {
    jfr::ViewOptions options = random_table();
    std::vector<Json> events;
    std::ranges::copy_if(all, std::back_inserter(events), random_filter(options.filter));
    const auto table = [&](unsigned threads) {
      jfr::Recording recording = open_bytes(bytes, {.threads = threads});
      std::string text;
      must(jfr::print_view(recording, options, into(text)));
      return Json::parse(text).get<std::vector<Json>>();
    };
    SCOPED_TRACE(round);
    std::vector<Json> rows = table(1);
    ASSERT_EQ(std::multiset(rows.begin(), rows.end()), naive_table(options, events));
    EXPECT_TRUE(std::ranges::is_sorted(rows, [&](const Json& one, const Json& other) {
      return one[options.sort] > other[options.sort];
    }));
    options.rows = round + 1;
    rows.resize(std::min(rows.size(), *options.rows));
    EXPECT_EQ(table(2 + round % 3), rows);
  }
}

}  // namespace
}  // namespace test
