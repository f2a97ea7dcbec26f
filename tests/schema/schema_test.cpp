#include <jfr/schema.hpp>

#include "support/checks.hpp"
#include "support/random_recording.hpp"

namespace test {
namespace {

// What is wrong with a schema of these types, found by the parser or by the writer.
std::string verdict(const std::string& types) {
  const auto schema = jfr::parse_schema(R"({"types": [)" + types + "]}");
  return schema ? error_of(MemoryWriter()->declare(*schema)) : error_of(schema);
}

std::string verdict_on_fields(const std::string& fields) {
  return verdict(R"({"name": "a.E", "kind": "event", "fields": [)" + fields + "]}");
}

TEST(Schema, ErrorsNameTheTypeAndTheField) {
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {R"({"name": "x", "type": "lnog"})", "a.E.x: its type \"lnog\" is not declared"},
      {R"({"name": "x"})", "a.E.x: \"type\" must be given"},
      {R"({"name": "x", "type": "int", "aray": true})",
       "a.E.x: unknown key \"aray\"; the keys are"},
      {R"({"name": "x", "type": "int", "array": "yes"})", "a.E.x: \"array\" must be true or false"},
      {R"({"name": "x", "type": "int", "unit": "furlongs"})",
       R"(a.E.x: "unit" is "furlongs", not one of)"},
      {R"({"name": "x", "type": "int", "pooled": true})", "a.E.x: a primitive cannot be pooled"},
      {R"({"name": "x", "type": "string", "unit": "bytes"})",
       "a.E.x: only a number can have a unit"},
      {R"({"name": "x", "type": "double", "unit": "seconds"})",
       "a.E.x: a time must be a single integer"},
      {R"({"name": "x", "type": "a.E"})", "a.E.x: a.E is not a value type"},
      {R"({"name": "x", "type": "int"}, {"name": "x", "type": "int"})", "a.E.x: declared twice"},
      {R"({"name": "x", "type": "int"}, {"name": "startTime", "type": "long"})",
       "a.E.startTime: it must be the first"},
      {R"({"name": "x", "type": "int"}, {"name": "duration", "type": "long"})",
       "a.E.duration: it must come straight after"},
      {R"({"name": "duration", "type": "long", "unit": "seconds"})",
       "a.E.duration: it must be a long with the unit ticks"},
      {R"({"name": "eventThread", "type": "string"})",
       "a.E.eventThread: it must be one java.lang.Thread"},
      {R"({"name": "x", "type": "int", "annotations": [{"type": "a.No"}]})",
       "a.E.x: the annotation a.No is not declared"},
      {R"({"name": "x", "type": "int", "annotations": [{"type": "jdk.jfr.Label"}]})",
       "needs one value for \"value\""},
      {R"({"name": "x", "type": "int", "annotations": [{"type": "jdk.jfr.Timespan", "values": {"value": "EONS"}}]})",
       "unknown unit"},
      {R"({"name": "x", "name": "y"})", "the key \"name\" twice"},
  };
  for (const auto& [fields, message] : mistakes)
    EXPECT_THAT(verdict_on_fields(fields), HasSubstr(message));
}

TEST(Schema, RefusesTypesThatCrashTheJdk) {
  EXPECT_THAT(verdict(R"({"name": "a.my-event"})"),
              HasSubstr("a.my-event: a type's name must be a Java name"));
  EXPECT_THAT(verdict(R"({"name": "a.native.E"})"), HasSubstr("must be a Java name"));
  EXPECT_THAT(verdict(R"({"name": "long", "fields": [{"name": "x", "type": "int"}]})"),
              HasSubstr("long: declared already, with other fields"));
  EXPECT_THAT(verdict(R"({"name": "a.S", "simple": true})"), HasSubstr("exactly one field"));
  EXPECT_THAT(
      verdict(
          R"({"name": "a.S", "simple": true, "fields": [{"name": "x", "type": "a.S", "pooled": true}]})"),
      HasSubstr("must lead to a type that is not simple"));
  EXPECT_THAT(verdict(R"({"name": "a.L", "fields": [{"name": "next", "type": "a.L"}]})"),
              HasSubstr("a.L.next: a.L would contain itself"));
  EXPECT_EQ(
      verdict(R"({"name": "a.L", "fields": [{"name": "next", "type": "a.L", "pooled": true}]})"),
      "(no error)");
  EXPECT_THAT(
      verdict(R"({"name": "a.A", "kind": "annotation", "fields": [{"name": "n", "type": "int"}]},
                         {"name": "a.V", "annotations": [{"type": "a.A", "values": {"n": "many"}}]})"),
      HasSubstr("a.V: the annotation a.A has \"many\", not a valid int"));
  EXPECT_THAT(
      verdict(R"({"name": "a.E", "kind": "event", "settings": [{"name": "on", "type": "int"}]})"),
      HasSubstr("a.E#on: \"int\" is not a declared setting type"));
}

TEST(Schema, RefusesTypesThatDoubleAtEachLevel) {
  jfr::Schema schema = {{.name = "a.T0", .fields = {{"x", "int"}}}};
  for (int level = 1; level < 30; ++level) {
    const std::string inner = schema.back().name;
    schema.push_back(
        {.name = "a.T" + std::to_string(level), .fields = {{"x", inner}, {"y", inner}}});
  }
  EXPECT_THAT(error_of(MemoryWriter()->declare(schema)),
              HasSubstr("more than 65536 values inline"));
}

TEST(Schema, SyntaxErrorsNameTheLineOrTheCause) {
  EXPECT_THAT(error_of(jfr::parse_schema("{\n\"types\": [\n,]}")),
              HasSubstr("line 3: unexpected ','"));
  EXPECT_THAT(error_of(jfr::parse_schema("\xFF\xFE{")), HasSubstr("UTF-16"));
  EXPECT_THAT(error_of(jfr::parse_schema(R"({"version": 2, "types": []})")),
              HasSubstr("version 2"));
  EXPECT_THAT(error_of(jfr::parse_schema("{}")), HasSubstr("\"types\" must be given"));
  EXPECT_THAT(error_of(jfr::parse_schema(std::string(100'000, '['))),
              HasSubstr("nested too deeply"));
  EXPECT_THAT(error_of(jfr::parse_schema(std::string(jfr::kMaxSchemaSize + 1, ' '))),
              HasSubstr("16 MiB"));
}

TEST(Schema, IsReadAsPeopleSaveIt) {
  EXPECT_EQ(must(jfr::parse_schema("\xEF\xBB\xBF// orders\r\n{\"types\": [{\"kind\": "
                                   "\"Event\",\r\n \"name\": \"a.E\"}]}\r\n")),
            jfr::Schema({{"a.E", jfr::TypeKind::event}}));
}

TEST(Schema, ItsTextReadsBack) {
  EXPECT_EQ(must(jfr::parse_schema(jfr::format_schema(jfr::builtin_schema()))),
            jfr::builtin_schema());
  const jfr::Schema schema = RandomRecording(1, false).schema;
  EXPECT_EQ(must(jfr::parse_schema(jfr::format_schema(schema))), schema);
}

TEST(Schema, TheJsonSchemaAgreesWithTheParser) {
  const Scratch scratch;
  JFR_NEEDS(scratch.run("/usr/bin/python3 -c 'import jsonschema'").exit_code == 0,
            "python3-jsonschema");
  const auto valid = [&](const std::string& path) {
    return scratch
               .run("/usr/bin/python3 -m jsonschema -i " + shell_word(path) + " " +
                    shell_word(source_path("schemas/schema-language.json")))
               .exit_code == 0;
  };
  for (const char* path : {"schemas/base-types.json", "schemas/profiling.json",
                           "docs/examples/shop.json", "tests/write/everything.json"}) {
    EXPECT_TRUE(valid(source_path(path))) << path;
  }
  EXPECT_FALSE(valid(scratch.write("bad.json", R"({"types": [{"name": "a.E", "feilds": []}]})")));
}

}  // namespace
}  // namespace test
