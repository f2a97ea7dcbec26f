// What worked with a release must go on working. The programs in 0.1.0/ were written against that
// one, and testdata/stored has what each release printed and wrote.
#include <set>

#include <jfr/recorder.hpp>

#include "support/checks.hpp"
#include "support/read_back.hpp"

namespace test {
namespace {

std::string stored(const std::string& name, const std::string& release = "0.1.0") {
  return source_path("testdata/stored/" + release + "/" + name);
}

std::string built(const std::string& name) {
  return shell_word(JFR_BUILD_DIR "/tests/compat/" + name);
}

// The events of a program's run, without their times and their order. Settings are left out, since
// a later release may have more.
std::multiset<std::string> timeless_events(const std::string& json) {
  std::multiset<std::string> events;
  for (Json& event : Json::parse(json)) {
    event["values"].erase("startTime");
    if (event["type"] != "jdk.ActiveSetting") events.insert(event.dump());
  }
  return events;
}

void expect_events_as_stored(const Scratch& scratch, const std::string& name) {
  output_of(scratch, "jfrdump validate " + name + ".jfr");
  const auto expected = timeless_events(read_file(stored(name + ".json")));
  ASSERT_FALSE(expected.empty());
  EXPECT_EQ(timeless_events(output_of(scratch, "jfr2json " + name + ".jfr")), expected);
}

// The parameter says which headers the program was compiled with. Its libraries are today's.
class CProgramOf010 : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Headers, CProgramOf010, testing::Values("old", "new"),
                         [](const auto& each) { return each.param; });

#ifdef JFR_HAS_NATIVE
TEST_P(CProgramOf010, RecordsAsItDid) {
  const Scratch scratch;
  EXPECT_EQ(output_of(scratch, built("recorder-" + GetParam()) + " recorder.jfr"),
            read_file(stored("recorder.out")));
  expect_events_as_stored(scratch, "recorder");
}
#endif

#ifdef JFR_HAS_AGENT
TEST_P(CProgramOf010, RequestsStacksAsAnAgent) {
  const Scratch scratch;
  EXPECT_EQ(output_of(scratch, "${JAVA_HOME:+$JAVA_HOME/bin/}java -agentpath:" +
                                   built("libagent-" + GetParam() + ".so") +
                                   "=filename=r.jfr,settings=profile -version"),
            read_file(stored("agent.out")));
  const std::vector<Json> requests = our_events(scratch, "r.jfr", "jdk.StackTraceRequest");
  ASSERT_EQ(requests.size(), 1U);
  EXPECT_EQ(requests[0]["userData"], 2);
}
#endif

TEST(CppProgramOf010, WritesReadsAndRewritesAsItDid) {
  const Scratch scratch;
  // 0.1.0 let a stack that was cut short look whole in collapsed stacks, which was wrong.
  std::string expected = read_file(stored("library.out"));
  expected.insert(expected.find("demo.App.main;demo.App.work 3"), "[truncated];");
  EXPECT_EQ(output_of(scratch, built("library")), expected);
  for (const std::string file : {"written.jfr", "encoded.jfr"})
    EXPECT_EQ(output_of(scratch, "jfr2json " + file), read_file(stored("written.json")));
  expect_events_as_stored(scratch, "recorded");
}

TEST(FilesOf010, RecordingsAreValidAndGiveTheSameJson) {
  const Scratch scratch;
  for (const std::string file : {"written.jfr", "recorded.jfr", "recorder.jfr", "agent.jfr.zst"}) {
    output_of(scratch, "jfrdump validate " + shell_word(stored(file)));
    EXPECT_EQ(output_of(scratch, "jfr2json " + shell_word(stored(file))),
              read_file(stored(file.substr(0, file.find('.')) + ".json")));
  }
}

TEST(FilesOf010, JsonIsEncodedWithItsSchema) {
  EXPECT_EQ(output_of(Scratch(),
                      "jfrdump encode --schema " + shell_word(stored("written.schema.json")) + " " +
                          shell_word(stored("written.json")) + " -o r.jfr && jfr2json r.jfr"),
            read_file(stored("written.json")));
}

TEST(FilesOf010, ASchemaStillDescribesItsRecordingAndGivesAHeader) {
  EXPECT_THAT(output_of(Scratch(), "schema=" + shell_word(stored("schema.json")) +
                                       R"(; jfrdump validate --schema "$schema" )" +
                                       shell_word(stored("written.jfr")) +
                                       R"( && jfrgen --namespace stored "$schema")"),
              HasSubstr("struct Order {"));
}

jfr_status request_with(const std::string& settings) {
  const Scratch scratch;
  const jfr::Recorder recorder = must(
      jfr::Recorder::open("filename='" + scratch.path("r.jfr") + "',settings='" + settings + "'"));
  return must(recorder.attach()).request_stack_trace(nullptr, 1);
}

TEST(FilesOf010, SettingsFilesTurnTheSameEventsOn) {
  EXPECT_EQ(request_with(stored("default.jfc")), JFR_NOT_AVAILABLE);
  EXPECT_EQ(request_with(stored("profile.jfc")), JFR_OK);
}

TEST(FilesOf020, TheAgentsRecordingIsValidAndGivesTheSameJson) {
  const std::string file = shell_word(stored("agent.jfr.zst", "0.2.0"));
  EXPECT_EQ(output_of(Scratch(), "jfrdump validate --strict " + file + " >&2 && jfr2json " + file),
            read_file(stored("agent.json", "0.2.0")));
}

TEST(FilesOf020, ItsSettingsFileTurnsRequestsOn) {
  EXPECT_EQ(request_with(stored("profile.jfc", "0.2.0")), JFR_OK);
}

}  // namespace
}  // namespace test
