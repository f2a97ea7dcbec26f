// Runs the tests of the Python package, with the interpreter that JFR_TEST_PYTHON names.
#include <fmt/core.h>

#include "interop/comparison.hpp"
#include "support/checks.hpp"
#include "support/read_back.hpp"

namespace test {
namespace {

class Python : public testing::Test {
 protected:
  void SetUp() override {
    JFR_NEEDS(std::filesystem::exists(JFR_BUILD_DIR "/python/libjfr/_library.so"),
              "a build with the Python package");
    JFR_NEEDS(!environment("JFR_TEST_PYTHON").empty(),
              "DuckDB, pyarrow, pandas, Polars and PySpark, which ./dev python installs");
  }

  /// `tests` are names for unittest, and `variables` are assignments for the shell.
  void expect_to_pass(const std::string& tests, const std::string& variables = "") const {
    const Outcome outcome = scratch.run(fmt::format(
        "{} PYTHONDONTWRITEBYTECODE=1 PYTHONPATH={}:{} \"$JFR_TEST_PYTHON\" -m unittest {}",
        variables, shell_word(JFR_BUILD_DIR "/python"), shell_word(source_path("tests/python")),
        tests));
    EXPECT_EQ(outcome.exit_code, 0) << outcome.out << outcome.err;
    EXPECT_THAT(outcome.err, testing::ContainsRegex("Ran [1-9]"));
  }

  Scratch scratch;
};

TEST_F(Python, ThePackageFeedsEachEngine) { expect_to_pass("test_package"); }

TEST_F(Python, SqlAndJfrsqlAnswerQueries) { expect_to_pass("test_sql"); }

TEST_F(Python, ArrowHasTheValuesOfJfr2json) { expect_to_pass("test_values.OwnRecordings"); }

TEST_F(Python, ArrowHasTheValuesOfJfr2jsonForTheCorpus) {
  JFR_NEEDS_CORPUS();
  expect_to_pass("test_values.Corpus");
}

TEST_F(Python, SparkAndTheRecipesAgreeWithJfrdumpOnAFleet) {
  JFR_NEEDS_JDK(jdk, 21);
  output_of(scratch,
            fmt::format("{} -Xmx128m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 {} fleet 50",
                        jdk.tool("java"), shell_word(source_path("tests/python/Fleet.java"))));
  expect_to_pass("test_fleet.Recipes test_fleet.Spark",
                 "PYSPARK_PYTHON=$JFR_TEST_PYTHON MPLBACKEND=agg MPLCONFIGDIR=$PWD "
                 "SPARK_LOCAL_DIRS=$PWD SPARK_WORKER_DIR=$PWD JAVA_HOME=" +
                     shell_word(jdk.home));
}

TEST_F(Python, MesonInstallsThePackageAndJfrsql) {
  EXPECT_EQ(output_of(scratch, "build=" + shell_word(JFR_BUILD_DIR) +
                                   " file=" + shell_word(case_path("ok-two-chunks")) + R"sh(
    set -e
    meson install -C "$build" --no-rebuild --quiet --destdir "$PWD/root" >&2
    package=$(dirname "$(find "$PWD/root" -name py.typed)")
    export PYTHONPATH=${package%/*}
    jfrsql=$(find root -name jfrsql -type f)
    "$jfrsql" --help | head -n 1
    "$JFR_TEST_PYTHON" "$jfrsql" 'SELECT count(*) AS n FROM StackTraceRequest' "$file"
  )sh"),
            "usage: jfrsql QUERY FILE... [-o OUT]\nn\n-\n6\n");
}

}  // namespace
}  // namespace test
