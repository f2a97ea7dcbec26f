// Other people's recordings, from the folder that JFR_CORPUS names. Its expected.tsv has the
// columns file, chunks, events, error and note.
#include "interop/comparison.hpp"
#include "support/checks.hpp"

namespace test {
namespace {

using Row = std::vector<std::string>;

std::vector<Row> rows() {
  const std::string folder = environment("JFR_CORPUS");
  return folder.empty() ? std::vector<Row>{{"missing"}} : read_table(folder + "/expected.tsv");
}

class Corpus : public testing::TestWithParam<Row> {
 protected:
  void SetUp() override { JFR_NEEDS_CORPUS(); }
  static std::string path() { return environment("JFR_CORPUS") + "/" + GetParam()[0]; }
};

TEST_P(Corpus, IsReadWholeAndPrintedAsTheJdkDoes) {
  const Row& row = GetParam();
  const Scratch scratch;
  if (row[1] == "-") {
    EXPECT_THAT(error_of(jfr::Recording::open(path())), HasSubstr("format 0.9"));
    return;
  }
  jfr::Recording recording = must(jfr::Recording::open(path()));
  EXPECT_EQ(std::to_string(count_events(recording)), row[2]);
  must(recording.status());
  const std::vector<std::string> chunks = split_into_chunks(scratch, path());
  EXPECT_EQ(std::to_string(chunks.size()), row[1]);
  expect_json_round_trip(scratch, path());

  JFR_NEEDS_JDK(jdk, 25);
  JFR_NEEDS(scratch.run("type xxh128sum").exit_code == 0, "xxh128sum");
  const bool jdk_may_fail = !row[3].empty() || row[4].find("crashes") != std::string::npos;
  for (const std::string& chunk : chunks) {
    for (const std::string& form : every_form()) {
      EXPECT_TRUE(expect_stored_output(scratch, jdk, form, chunk) || jdk_may_fail)
          << form << " " << chunk;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Public, Corpus, testing::ValuesIn(rows()),
                         [](const auto& each) { return test_name(each.param[0]); });

}  // namespace
}  // namespace test
