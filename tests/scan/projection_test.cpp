// The projection must give what the plain views give.
#include "scan/projection.hpp"

#include <fmt/format.h>

#include <bit>
#include <map>
#include <sstream>
#include <tuple>

#include "read/recording_state.hpp"
#include "support/checks.hpp"
#include "support/crafted.hpp"
#include "support/random_recording.hpp"

namespace test {
namespace {

namespace scan = jfr::detail::scan;
using jfr::detail::model::Layout;
using jfr::detail::read::RecordingState;

// All that a value holds, as text.
std::string spelled_out(const jfr::Value& value) {
  std::string text = fmt::format("({} {} {} {} {}", static_cast<int>(value.kind()), value.as_int(),
                                 value.as_bool(), std::bit_cast<std::uint64_t>(value.as_double()),
                                 value.as_string());
  for (const jfr::Value& part : value) text += spelled_out(part);
  return text + ")";
}

using PathsByType = std::map<std::string, std::vector<std::string>>;
/// For each type, a list of the cells of its events, row by row.
using CellsByType = std::map<std::string, std::vector<std::string>>;

CellsByType through_views(const std::string& bytes, const PathsByType& paths) {
  CellsByType cells;
  jfr::Recording recording = open_bytes(bytes);
  for (const jfr::Event& event : recording.events()) {
    const auto wanted = paths.find(event.type().name);
    if (wanted == paths.end()) continue;
    for (const std::string& path : wanted->second) {
      jfr::Value value = event.fields();
      std::istringstream names(path + '.');
      for (std::string name; std::getline(names, name, '.');) value = value[name];
      cells[wanted->first].push_back(
          fmt::format("{} {} {}", value.as_int(), value.as_bool(), spelled_out(value)));
    }
  }
  return cells;
}

struct Projected {
  CellsByType cells;
  std::map<std::string, std::uint64_t> counts;
  std::size_t largest_batch = 0;
  std::vector<jfr::Error> problems;
};

class CellCollector final : public scan::BatchConsumer {
 public:
  CellCollector(const PathsByType& paths, Projected& all) : paths_(paths), all_(all) {}

  void start(const jfr::detail::read::Chunk& /*chunk*/) override {
    cells_.clear();
    by_key_.clear();
  }
  std::optional<scan::FieldPaths> paths_of(const Layout& type) override {
    const auto wanted = paths_.find(type.name());
    if (wanted == paths_.end()) return std::nullopt;
    return scan::FieldPaths(wanted->second.begin(), wanted->second.end());
  }
  void consume(const scan::Batch& batch) override {
    const std::string& type = batch.type().name();
    largest_batch_ = std::max(largest_batch_, batch.size());
    for (std::size_t row = 0; row < batch.size(); ++row) {
      for (std::size_t i = 0; i < paths_.at(type).size(); ++i) {
        const scan::Column column = batch.column(i);
        const std::string cell = fmt::format("{} {} {}", column.integer(row), column.boolean(row),
                                             spelled_out(jfr::Value(column.value(row))));
        cells_[type].push_back(cell);
        // Rows with equal keys must have equal values.
        EXPECT_EQ(by_key_.try_emplace({type, i, column.key(row)}, cell).first->second, cell);
      }
    }
  }
  void commit(const scan::Slice& /*slice*/, std::span<const scan::TypeTally> types,
              scan::LostEvents& lost) override {
    for (const auto& [type, cells] : cells_)
      all_.cells[type].insert(all_.cells[type].end(), cells.begin(), cells.end());
    for (const scan::TypeTally& tally : types) {
      all_.counts[tally.type->name()] += tally.events;
      lost.add(tally.unsound);
    }
    all_.largest_batch = std::max(all_.largest_batch, largest_batch_);
  }

 private:
  const PathsByType& paths_;
  Projected& all_;
  CellsByType cells_;
  std::map<std::tuple<std::string, std::size_t, std::uint64_t>, std::string> by_key_;
  std::size_t largest_batch_ = 0;
};

Projected through_projection(const std::string& bytes, const PathsByType& paths, unsigned threads,
                             std::size_t slice_size = scan::SliceStream::kSliceSize) {
  Projected all;
  const jfr::Recording recording = open_bytes(bytes);
  scan::project(
      RecordingState::of(recording).chunks(), threads,
      [&] { return std::make_unique<CellCollector>(paths, all); }, slice_size);
  all.problems = recording.problems();
  return all;
}

// Every path of the type, with one that does not exist at each level.
void add_paths(const jfr::Schema& schema, const std::string& type, const std::string& prefix,
               std::vector<std::string>& paths) {
  paths.push_back(prefix + "missing");
  const auto declared = std::ranges::find(schema, type, &jfr::Type::name);
  if (declared == schema.end()) return;
  for (const jfr::Field& field : declared->fields) {
    paths.push_back(prefix + field.name);
    add_paths(schema, field.type, prefix + field.name + ".", paths);
  }
}

TEST(Projection, AgreesWithTheViewsOnRandomRecordings) {
  std::size_t compared = 0;
  for (unsigned seed = 1; seed <= 25; ++seed) {
    const RandomRecording random(seed, false);
    PathsByType paths;
    for (const jfr::Type& type : random.schema) {
      if (type.kind != jfr::TypeKind::event) continue;
      std::vector<std::string> all = {"startTime", ""};
      add_paths(random.schema, type.name, "", all);
      // Each seed leaves other fields out, so that they have to be passed over.
      for (std::size_t i = 0; i < all.size(); ++i) {
        if ((i + seed) % (1 + seed % 4) == 0) paths[type.name].push_back(all[i]);
      }
    }
    const CellsByType expected = through_views(random.bytes, paths);
    ASSERT_EQ(through_projection(random.bytes, paths, 1 + seed % 3).cells, expected) << seed;
    for (const auto& [type, cells] : expected) compared += cells.size();
  }
  EXPECT_GT(compared, 5000U);
}

TEST(Projection, FollowsThreadsSymbolsAndStacks) {
  const PathsByType paths = {
      {"jdk.StackTraceRequest",
       {"eventThread.javaName", "eventThread.osThreadId", "eventThread.group.name", "userData",
        "stackTrace.truncated", "stackTrace.frames", "stackTrace.frames.method", "failed"}}};
  const std::string bytes = case_bytes("ok-requests");
  const CellsByType cells = through_projection(bytes, paths, 1).cells;
  EXPECT_EQ(cells, through_views(bytes, paths));
  EXPECT_THAT(cells.at("jdk.StackTraceRequest"), testing::Contains(HasSubstr("demo/App")));
}

TEST(Projection, KeepsFileOrderAcrossBatchesAndSlices) {
  Crafted crafted(R"([{"name":"a.Row","kind":"event","fields":[{"name":"n","type":"int"},
                                                {"name":"text","type":"string"}]},
                      {"name":"a.Other","kind":"event","fields":[{"name":"n","type":"int"}]}])");
  const std::string unsound = varints({1, 7});  // it lacks its text
  // Inside this text, a slice can take bytes for records and so start at the wrong place.
  crafted.event("a.Row", varints({1, 0}) + utf8("x"));
  const std::string first = crafted.bytes();
  const std::string record = first.substr(first.rfind(varints({1, 0}) + utf8("x")) - 2, 7);
  std::string decoy;
  while (decoy.size() < 30'000) decoy += record;
  for (std::uint64_t n = 1; n < 8000; ++n) {
    crafted.event("a.Row", varints({1, n}) + utf8(n == 4000 ? decoy : "y"));
    if (n % 4 == 0) crafted.event("a.Other", varints({1, n}));
    if (n % 3000 == 0) crafted.event("a.Row", unsound);
  }
  const std::string bytes = crafted.bytes();
  const PathsByType paths = {{"a.Row", {"n"}}};
  const CellsByType expected = through_views(bytes, paths);
  ASSERT_EQ(expected.at("a.Row").size(), 8000U);
  for (const unsigned threads : {1U, 3U}) {
    const Projected projected = through_projection(bytes, paths, threads, 8192);
    EXPECT_EQ(projected.cells, expected);
    EXPECT_THAT(projected.counts,
                ElementsAre(testing::Pair("a.Other", 1999U), testing::Pair("a.Row", 8002U)));
    EXPECT_EQ(projected.largest_batch, scan::Batch::kFullSize);
    ASSERT_EQ(projected.problems.size(), 1U);
    EXPECT_THAT(projected.problems[0].message,
                HasSubstr("(a.Row) ends before its fields do; it and 1 more are left out"));
  }
}

TEST(Projection, ReportsATypeThatCannotBeDecoded) {
  const Projected projected =
      through_projection(case_bytes("undefined-type"), {{"jdk.StackTraceRequest", {"failed"}}}, 1);
  EXPECT_TRUE(projected.cells.empty());
  ASSERT_EQ(projected.problems.size(), 1U);
  EXPECT_THAT(projected.problems[0].message, HasSubstr("its type (id 999) is not declared"));
}

}  // namespace
}  // namespace test
