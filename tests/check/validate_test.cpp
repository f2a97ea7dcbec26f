#include <nlohmann/json.hpp>

#include <set>

#include <jfr/schema.hpp>

#include "support/crafted.hpp"
#include "support/defects.hpp"
#include "support/random_recording.hpp"
#include "support/verdicts.hpp"

namespace test {
namespace {

using testing::Contains;
using testing::IsEmpty;

TEST(Validate, GivesEachCaseItsFinding) {
  for (const auto& row : read_table(source_path("testdata/cases/expected.tsv"))) {
    SCOPED_TRACE(row[0]);
    const jfr::Validation validation = validated(case_bytes(row[0]));
    EXPECT_EQ(validation.valid, row[1] != "error");
    if (row[1] == "none")
      EXPECT_THAT(rules_in(validation), IsEmpty());
    else
      EXPECT_THAT(rules_in(validation), Contains(row[1] + " " + row[0]));
  }
}

TEST(Validate, GivesEachCraftedDefectItsError) {
  for (const Defect& defect : crafted_defects())
    EXPECT_THAT(rules_in(validated(defect.bytes)), Contains("error " + defect.rule()))
        << defect.name;
}

TEST(Validate, HasASampleOfEveryRule) {
  // These are in the tests below.
  std::set<std::string> sampled = {"chunk-start-reused", "inline-simple-type", "limit",
                                   "null-in-frame",      "requirement",        "unreadable"};
  // These are in gates_test.cpp.
  sampled.insert({"events-lost", "shared-os-id", "view-field-missing"});
  for (const auto& row : read_table(source_path("testdata/cases/expected.tsv")))
    sampled.insert(row[0]);
  for (const Defect& defect : crafted_defects()) sampled.insert(defect.rule());
  for (const jfr::Rule& rule : jfr::validation_rules()) EXPECT_THAT(sampled, Contains(rule.id));
}

TEST(Validate, TheRulesPageIsCurrent) {
  EXPECT_TRUE(read_file(source_path("docs/rules.md")) == must(jfr::explain_rule("all")))
      << "run: jfrdump validate --explain all > docs/rules.md";
  EXPECT_THAT(must(jfr::explain_rule("Empty_Pool")), testing::StartsWith("## empty-pool\n"));
  EXPECT_THAT(error_of(jfr::explain_rule("empty")), HasSubstr("there is no rule \"empty\""));
}

TEST(Validate, FindsNoErrorInWhatAWriterWrites) {
  for (std::uint64_t seed = 0; seed < 40; ++seed)
    EXPECT_EQ(errors_in(RandomRecording(seed, false).bytes), "") << seed;
  EXPECT_EQ(errors_in(read_file(source_path("testdata/stored/orders.jfr.zst"))), "");
}

// As the chunk after one that starts at kNewYear.
std::string moved_on(const std::string& chunk, std::int64_t nanos = 1) {
  return with_header(chunk, [&](auto& header) {
    header.start_nanos += nanos;
    header.start_ticks += nanos;
  });
}

TEST(Validate, WarnsOfChunksWithOneStart) {
  const std::string twice = Crafted().bytes() + Crafted().bytes();
  EXPECT_THAT(rules_in(validated(twice)), ElementsAre("warning chunk-start-reused"));
  EXPECT_THAT(rules_in(validated(Repair(twice + twice).bytes)), IsEmpty());
}

TEST(Validate, WarnsOfASimpleTypeThatIsNotPooled) {
  Crafted chunk(R"([{"name": "a.S", "simple": true, "fields": [{"name": "v", "type": "int"}]},
      {"name": "a.E", "kind": "event", "fields": [{"name": "s", "type": "a.S", "pooled": true}]}])");
  std::erase_if(chunk.types, [](const jfr::Type& type) {
    return type.name.starts_with("jdk.types") || type.name == "jdk.StackTraceRequest" ||
           type.name == "java.lang.Thread" || type.name == "java.lang.Class";
  });
  chunk.event("a.E", varints({1, 7}));
  std::string bytes = chunk.bytes();
  bytes[bytes.find("constantPool")] = 'x';
  EXPECT_THAT(rules_in(validated(bytes)), ElementsAre("warning inline-simple-type"));
  EXPECT_THAT(rules_in(validated(Repair(bytes).bytes)), IsEmpty());
  EXPECT_THAT(printed(Repair(bytes).bytes), HasSubstr(R"("s":7)"));
}

TEST(Validate, SeesABadByteAnywhereInAString) {
  for (std::size_t size = 1; size < 20; ++size) {
    Crafted chunk(
        R"([{"name": "a.E", "kind": "event", "fields": [{"name": "s", "type": "string"}]}])");
    for (std::size_t at = 0; at < size; ++at)
      chunk.event("a.E",
                  varints({UINT64_MAX}) + utf8(std::string(size, 'x').replace(at, 1, "\xff")));
    chunk.pool("java.lang.String", {varints({1}) + utf8("a checkpoint that is not short")});
    EXPECT_EQ(validated(chunk.bytes()).findings.at(0).count, size);
  }
}

TEST(Validate, ChecksALargeChunkInSharesAsItDoesASmallOne) {
  Crafted chunk;
  chunk.pool("jdk.types.Symbol", {varints({1}) + utf8(std::string(3 << 20, 'x') + "\xff")});
  chunk.event("jdk.StackTraceRequest", varints({1, 5, 0, 0, 0, 0}));
  EXPECT_THAT(rules_in(validated(chunk.bytes(), {.require = {"StackTraceRequest==1"}})),
              ElementsAre("warning dangling-reference", "warning invalid-utf8"));
}

TEST(Validate, FoldsRepeatsAndCarriesOnPastDefects) {
  Crafted chunk;
  for (std::uint64_t i = 0; i < 1000; ++i)
    chunk.event("jdk.StackTraceRequest", varints({i, 50 + i, 0, i, 0, 0}));
  chunk.event("jdk.StackTraceRequest", varints({1, 0}));
  chunk.pool("java.lang.Thread", {});
  const std::string bytes = chunk.bytes() + "junk" + moved_on(chunk.bytes());
  const jfr::Validation validation = validated(bytes);
  ASSERT_THAT(rules_in(validation),
              ElementsAre("error event-overrun", "error empty-pool", "error trailing-bytes",
                          "warning dangling-reference"));
  EXPECT_EQ(validation.findings[1].count, 2U);
  EXPECT_EQ(validation.findings[2].offset, chunk.bytes().size());
  const jfr::Finding& dangling = validation.findings[3];
  EXPECT_EQ(dangling.count, 2000U);
  EXPECT_EQ(dangling.chunk, 1U);
  EXPECT_EQ(bytes.at(dangling.offset), 50);
}

std::string chunk_with(const char* type, const std::string& entry) {
  Crafted chunk;
  chunk.pool("jdk.types.Symbol", {varints({8}) + utf8("a"), varints({9}) + utf8("a")});
  chunk.pool(type, {entry});
  return chunk.bytes();
}

TEST(Validate, ComparesAKeysValuesByWhatTheyResolveTo) {
  const auto package = [](std::uint64_t name) {
    return chunk_with("jdk.types.Package", varints({1, name, 0, 0}));
  };
  const auto group = [](const char* name) {
    return chunk_with("jdk.types.ThreadGroup", varints({1, 0}) + utf8(name));
  };
  const auto frame_type = [](const char* name) {
    return chunk_with("jdk.types.FrameType", varints({1}) + utf8(name));
  };
  EXPECT_THAT(rules_in(validated(package(8) + moved_on(package(9)))), IsEmpty());
  EXPECT_THAT(rules_in(validated(package(8) + moved_on(package(0)))),
              ElementsAre("warning key-reused"));
  EXPECT_THAT(rules_in(validated(group("a") + moved_on(group("b")))),
              ElementsAre("warning key-reused"));
  EXPECT_THAT(rules_in(validated(frame_type("a") + moved_on(frame_type("b")))),
              ElementsAre("error key-reused"));
}

TEST(Validate, OnlyWarnsOfANewTypeUnderAnOldMetadataIdUntilItHasEvents) {
  const Crafted first;
  Crafted later;
  later.types.push_back({"a.E", jfr::TypeKind::event});
  later.types.back().fields = {later.type("jdk.StackTraceRequest").fields[0]};
  const std::string unused = first.bytes() + moved_on(later.bytes());
  EXPECT_THAT(rules_in(validated(unused)), ElementsAre("warning metadata-id-reused"));
  later.event("a.E", varints({1}));
  EXPECT_THAT(rules_in(validated(unused + later.bytes())), Contains("error metadata-id-reused"));
}

TEST(Validate, CountsAMissingMethodInEachOfManyEqualFrames) {
  Crafted chunk;
  std::string stack = varints({1, 0, 100});
  for (int i = 0; i < 100; ++i) stack += varints({i % 2 == 0 ? 7U : 0U, UINT64_MAX, 0, 0});
  chunk.pool("jdk.types.StackTrace", {stack});
  const jfr::Validation validation = validated(chunk.bytes());
  ASSERT_THAT(rules_in(validation),
              ElementsAre("warning dangling-reference", "warning null-in-frame"));
  EXPECT_EQ(validation.findings[0].count, 50U);
  EXPECT_EQ(validation.findings[1].count, 50U);
}

TEST(Validate, ToleratesTheDriftOfAJdksClock) {
  const auto after_drift = [](std::int64_t nanos) {
    Crafted later;
    later.header.start_ticks = 5'000'000'000;
    later.header.start_nanos += 5'000'000'000 + nanos;
    return rules_in(validated(Crafted().bytes() + later.bytes()));
  };
  EXPECT_THAT(after_drift(900'000'000), IsEmpty());
  EXPECT_THAT(after_drift(-1'100'000'000), ElementsAre("error clock-changed"));
}

TEST(Validate, ReportsWhatItCouldNotRead) {
  const std::string packed = read_file(source_path("testdata/stored/orders.jfr.zst"));
  const Scratch scratch;
  ASSERT_EQ(scratch
                .run("for i in $(seq 400); do cat " + shell_word(case_path("ok-requests")) +
                     "; done | gzip | head -c -200 > cut.gz")
                .exit_code,
            0);
  EXPECT_THAT(rules_in(validated(read_file(scratch.path("cut.gz")))), Contains("error unreadable"));
  EXPECT_THAT(rules_in(validated("")), ElementsAre("error not-a-recording"));
  EXPECT_THAT(rules_in(validated(packed, {}, {.constants = 2})), Contains("error limit"));
}

TEST(Validate, ChecksASchemaByNameAndTypeAndAllowsMoreFields) {
  const std::string orders = read_file(source_path("testdata/stored/orders.jfr.zst"));
  const auto against = [&](const std::string& fields) {
    const jfr::Validation validation =
        validated(orders, {.schema = must(jfr::parse_schema(
                               R"({"types": [{"name": "shop.Absent", "kind": "event"},
                         {"name": "shop.Order", "kind": "event", "fields": [)" +
                               fields + "]}]}")),
                           .allow = {"array-field"}});
    return validation.findings.empty() ? "" : validation.findings[0].message;
  };
  EXPECT_EQ(against(R"({"name": "payload", "type": "long"},
                       {"name": "eventThread", "type": "java.lang.Thread"})"),
            "");
  EXPECT_EQ(against(R"({"name": "payload", "type": "int"})"),
            "shop.Order.payload is of type long, not int");
  EXPECT_EQ(against(R"({"name": "price", "type": "int"})"), "shop.Order.price is missing");
}

TEST(Validate, StrictFailsOnWarningsAndAllowDropsARule) {
  EXPECT_FALSE(validated(case_bytes("event-slack"), {.strict = true}).valid);
  EXPECT_TRUE(
      validated(case_bytes("event-slack"), {.allow = {"event-slack"}, .strict = true}).valid);
  EXPECT_TRUE(validated(case_bytes("empty-pool"), {.allow = {"empty-pool"}}).valid);
  EXPECT_FALSE(validated(case_bytes("empty-pool"), {.allow = {"event-slack"}}).valid);
}

TEST(Validate, TestsRequirementsOnCountsAndShares) {
  MemoryWriter writer;
  for (int i = 0; i < 20; ++i)
    must(writer->write(
        jfr::jdk::StackTraceRequest{.start_time = i, .failed = i < 1, .biased = i >= 15}));
  must(writer->write("jdk.StackTraceRequestsLost", {{"startTime", 30}, {"lostRequests", 5}}));
  const std::string bytes = writer.finish();
  for (const char* holds :
       {"jdk.StackTraceRequest>=20", " StackTraceRequest == 20 ", "jdk.Stack*=21", "a.None<1",
        "failed<=5%", "Failed != 0", "biased>24.9%", "lost==5", "lost<=20 %"}) {
    EXPECT_THAT(rules_in(validated(bytes, {.require = {holds}})), IsEmpty()) << holds;
  }
  for (const char* fails :
       {"jdk.StackTraceRequest>20", "a.None>=1", "failed<5%", "biased!=5", "lost<20%"}) {
    EXPECT_THAT(rules_in(validated(bytes, {.require = {fails}})), ElementsAre("error requirement"))
        << fails;
  }
  EXPECT_EQ(validated(bytes, {.require = {"lost==0"}}).findings.at(0).message,
            "lost==0 does not hold: 5 of 25 samples (20.00%)");
  jfr::Recording recording = open_bytes(bytes);
  for (const char* wrong : {"jdk.StackTraceRequest", ">=1", "a=>1", "a>=x", "a>=-1", "a>=5%",
                            "failed<=0.05", "a>=1,000", "failed<nan%"}) {
    EXPECT_THAT(error_of(jfr::validate(recording, {.require = {wrong}})), HasSubstr(wrong));
  }
}

TEST(Validate, ReportsKeepARecordingsTextAsText) {
  Crafted chunk(R"([{"name": "a.E", "kind": "event"}])");
  chunk.type("a.E").name = "]]></failure>&\"\x1b[31m\xff";
  const std::array files = {validated(chunk.bytes()), validated(case_bytes("event-slack")),
                            jfr::unreadable("<\n\xff>", {jfr::ErrorCode::io, "cannot open"})};
  const std::string text = jfr::format_report(files, jfr::ReportFormat::text);
  EXPECT_THAT(text, HasSubstr("]]></failure>&\"\\u001b[31m\xEF\xBF\xBD\" is not a Java name"));
  EXPECT_THAT(text, HasSubstr("recording: valid, 1 warning\n"));

  const auto json = nlohmann::json::parse(jfr::format_report(files, jfr::ReportFormat::json));
  EXPECT_EQ(json["files"][0]["valid"], false);
  EXPECT_EQ(json["files"][1].dump(),
            R"({"findings":[{"chunk":1,"count":1,"message":"2 bytes follow the last field of a )"
            R"(jdk.StackTraceRequest","offset":)" +
                std::to_string(files[1].findings[0].offset) +
                R"(,"rule":"event-slack","severity":"warning"}],"path":"recording","valid":true})");

  const Scratch scratch;
  scratch.write("report.xml", jfr::format_report(files, jfr::ReportFormat::junit));
  JFR_NEEDS(scratch.run("type xmllint").exit_code == 0, "xmllint");
  EXPECT_THAT(scratch
                  .run("xmllint --xpath 'concat(count(//testcase), count(//failure), "
                       "//testsuite/@failures, //failure)' report.xml")
                  .out,
              testing::AllOf(testing::StartsWith("322error: "), HasSubstr("]]></failure>&\"")));
}

}  // namespace
}  // namespace test
