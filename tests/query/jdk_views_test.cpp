// The views, with the `jfr view` of JDK 25 as the judge. compare_views.py does the comparing.
#include <fmt/core.h>

#include <filesystem>
#include <set>
#include <sstream>

#include "interop/comparison.hpp"
#include "query/view.hpp"
#include "support/checks.hpp"
#include "support/read_back.hpp"

namespace test {
namespace {

class JdkViews : public testing::Test {
 protected:
  void SetUp() override {
    JFR_NEEDS_JDK(found, 25);
    judge = found;
  }

  static std::string script(const std::string& name) {
    return shell_word(source_path("tests/query/" + name));
  }
  // Gives the titles of the tables that had rows.
  std::set<std::string> compare(const std::string& arguments) const {
    const Outcome outcome = scratch.run(
        fmt::format("python3 {} {} {}", script("compare_views.py"), judge.tool("java"), arguments));
    EXPECT_EQ(outcome.exit_code, 0) << arguments << '\n' << outcome.err;
    std::set<std::string> titles;
    std::istringstream lines(outcome.out);
    for (std::string title; std::getline(lines, title) && !title.empty();) titles.insert(title);
    return titles;
  }
  // Writes a file with so many random events of each type that JDK 25 declares.
  void craft(const std::string& file, int events) const {
    output_of(
        scratch,
        fmt::format("[[ -e schema.json ]] || {{ {0} -Xint -XX:StartFlightRecording:filename="
                    "types.jfr -version && jfrdump metadata --schema types.jfr > schema.json; "
                    "}} && python3 {1} schema.json 1 {2} | jfrdump encode --schema "
                    "schema.json - -o {3}",
                    judge.tool("java"), script("craft_events.py"), events, file));
  }

  Scratch scratch;
  Jdk judge;
};

// Crafted settings are for no type that exists, so the fresh recordings test that view.
TEST_F(JdkViews, AreAllComparedOnRowsOfCraftedEvents) {
  craft("many.jfr", 30);
  const std::set<std::string> compared = compare("--but 'Active Settings' all-views many.jfr");
  std::vector<std::string_view> without_rows;
  for (const auto& view : jfr::detail::query::view_definitions()) {
    if (!compared.contains(std::string(view.title))) without_rows.push_back(view.name);
  }
  EXPECT_THAT(without_rows, ElementsAre("active-settings"));
}

TEST_F(JdkViews, IncludeTheListsOfEventsAndTypesAndTheFlags) {
  craft("few.jfr", 3);
  EXPECT_EQ(compare("all-events few.jfr").size(),
            std::stoul(output_of(scratch, "grep -c '\"kind\": \"event\"' schema.json")));
  EXPECT_THAT(compare("--width 70 --truncate beginning --cell-height 3 --but 'Active Settings' "
                      "all-views few.jfr"),
              testing::Contains("Contention by Site"));
  EXPECT_THAT(compare("--cell-height 2 ThreadPark few.jfr"), ElementsAre("Java Thread Park"));
  const std::string types = " view types types.jfr | tr -s ' ' | sed 's/ $//; /^$/d'";
  EXPECT_EQ(output_of(scratch, "jfrdump" + types), output_of(scratch, judge.jfr() + types));
}

// The JDK misreads some files of several chunks, so it is given one chunk at a time.
TEST_F(JdkViews, AreThoseOfEachChunkOfTheCorpus) {
  JFR_NEEDS_CORPUS();
  const std::string corpus = environment("JFR_CORPUS") + "/";
  for (const auto& row : read_table(corpus + "expected.tsv")) {
    if (row[1] == "-") continue;
    for (const std::string& chunk : split_into_chunks(scratch, corpus + row[0]))
      std::filesystem::rename(scratch.path(chunk), scratch.path(test_name(row[0]) + "-" + chunk));
  }
  EXPECT_THAT(compare("--width 1000 all-views *.jfr"), testing::Contains("Recording Information"));
}

class FreshViews : public JdkViews, public testing::WithParamInterface<int> {};
INSTANTIATE_TEST_SUITE_P(Jdk, FreshViews, testing::Values(8, 11, 17, 21, 25),
                         testing::PrintToStringParamName());

TEST_P(FreshViews, AreThoseOfJdk25) {
  JFR_NEEDS_JDK(jdk, GetParam());
  scratch.write("manifest",
                "Premain-Class: Everything\nCan-Redefine-Classes: true\n"
                "Can-Retransform-Classes: true\n");
  output_of(scratch, fmt::format(
                         R"sh(set -e
      {0}/bin/javac -J-XX:TieredStopAtLevel=1 -d . {1}
      {0}/bin/jar cfm agent.jar manifest Everything*.class
      sed -E 's/(name="enabled"[^>]*>)false/\1true/; s/(name="threshold"[^>]*>)[^<]*/\10 ms/' \
        "$(find {0}/lib/jfr {0}/jre/lib/jfr -name profile.jfc -print -quit)" > all.jfc
      {0}/bin/java -Xmx64m -XX:+UseG1GC -XX:NativeMemoryTracking=summary -javaagent:agent.jar \
        -XX:StartFlightRecording=filename=a.jfr,settings=all.jfc{2} Everything)sh",
                         shell_word(jdk.home), script("Everything.java"),
                         jdk.version < 25
                             ? ""
                             : ",method-timing=Everything::timed,method-trace=Everything::timed"));
  // At this width no text is cut, so the rows do not depend on the widths of the columns. For some
  // recordings of JDK 11, the JDK shows contention by thread but fails to show it by site.
  EXPECT_THAT(
      compare("--width 1000 all-views a.jfr"),
      testing::IsSupersetOf({"Active Settings", "Contention by Thread", "Garbage Collections",
                             "Exceptions by Type", "Socket Reads by Host"}));
}

}  // namespace
}  // namespace test
