#include "support/defects.hpp"

#include <functional>

#include "support/checks.hpp"
#include "support/crafted.hpp"

namespace test {
namespace {

using jfr::detail::format::ChunkHeader;

// One event whose fields are 1 and 7, unless `payload` says otherwise.
std::string with_types(const std::function<void(Crafted&, jfr::Type&)>& change,
                       const std::string& payload = varints({1, 7})) {
  Crafted chunk(R"([{"name": "a.E", "kind": "event", "label": "E",
                     "fields": [{"name": "n", "type": "int"}]}])");
  chunk.event("a.E", payload);
  change(chunk, chunk.type("a.E"));
  return chunk.bytes();
}

// Everything that the frame refers to has the key 1, and is as null as it can be.
std::string with_a_frame(const std::function<void(jfr::Type&)>& change) {
  Crafted chunk;
  change(chunk.type("jdk.types.StackFrame"));
  chunk.pool("jdk.types.Symbol", {varints({1, 0})});
  chunk.pool("jdk.types.ClassLoader", {varints({1, 0, 0})});
  chunk.pool("java.lang.Class", {varints({1, 1, 1, 0, 0, 0})});
  chunk.pool("jdk.types.Method", {varints({1, 1, 1, 1, 0, 0})});
  chunk.pool("jdk.types.StackTrace", {varints({1, 0, 1, 1, 1, 1, 0})});
  chunk.event("jdk.StackTraceRequest", varints({1, 1, 0, 0, 0, 0}));
  return chunk.bytes();
}

std::vector<Defect> defects_of_types() {
  using jfr::Type;
  return {
      {"field-type thread",
       with_types([](Crafted&, Type& event) { event.fields[1].name = "eventThread"; })},
      {"field-type stack",
       with_types([](Crafted&, Type& event) { event.fields[1].name = "stackTrace"; })},
      {"start-time-first missing",
       with_types([](Crafted&, Type& event) { event.fields.erase(event.fields.begin()); },
                  varints({7}))},
      {"start-time-first int",
       with_types([](Crafted&, Type& event) { event.fields[0].type = "int"; })},
      {"duration-second string",
       with_types([](Crafted&, Type& event) { event.fields[1] = {"duration", "java.lang.String"}; },
                  varints({1}) + utf8("long"))},
      {"invalid-name keyword", with_types([](Crafted&, Type& event) { event.name = "a.int.E"; })},
      {"invalid-type simple",
       with_types([](Crafted& chunk, Type&) { chunk.type("jdk.types.StackFrame").simple = true; })},
      {"invalid-type timestamp", with_types([](Crafted& chunk, Type&) {
         chunk.type("jdk.jfr.Timestamp").fields[0].type = "int";
       })},
      {"invalid-name sign", with_types([](Crafted&, Type& event) { event.name = "a.E\u2014F"; })},
      {"invalid-type pooled",
       with_types([](Crafted&, Type& event) { event.fields[1].pooled = true; })},
      {"invalid-type element", with_types([](Crafted& chunk, Type&) {
         chunk.type("jdk.jfr.Label").fields[0] = {"value", "jdk.types.Symbol", false, true};
       })},
      {"invalid-type method",
       with_a_frame([](Type& frame) { frame.fields[0].type = "java.lang.Class"; })},
      {"invalid-type symbol",
       with_types([](Crafted& chunk, Type&) { chunk.type("jdk.types.Symbol").simple = false; })},
      {"invalid-type frame type", with_types([](Crafted& chunk, Type&) {
         chunk.type("jdk.types.FrameType").fields[0].type = "int";
       })},
      {"invalid-type line", with_a_frame([](Type& frame) { frame.fields[1].type = "long"; })},
      {"invalid-annotation missing",
       with_types([](Crafted&, Type& event) { event.annotations[0].elements.clear(); })},
      {"invalid-annotation unit", with_types([](Crafted&, Type& event) {
         event.fields[1].annotations = {{"jdk.jfr.Timestamp", {{"value", {"FORTNIGHTS"}}}}};
       })},
  };
}

std::vector<Defect> defects_of_layout() {
  const std::string one = case_bytes("ok-requests");
  const std::string two = case_bytes("ok-two-chunks");
  const ChunkHeader first = ChunkHeader::decode(jfr::detail::base::as_bytes(two));
  const ChunkHeader second =
      ChunkHeader::decode(jfr::detail::base::as_bytes(two).subspan(first.size));
  std::string garbled = two;
  garbled.replace(first.size + second.metadata_offset + 12, 40, 40, '\xff');
  std::string misspelt = with_types([](Crafted&, jfr::Type&) {});
  misspelt.replace(misspelt.find(utf8("0")), 3, utf8("Z"));  // the offset from UTC
  return {
      {"invalid-attribute", misspelt},
      {"not-a-recording", "HTTP/1.1 200 OK\r\n\r\n" + one},
      {"trailing-bytes between", two.substr(0, first.size) + "junk" + two.substr(first.size)},
      {"truncated middle", two.substr(0, two.size() - 9) + one},
      {"truncated header", one + one.substr(0, 30)},
      {"unsupported-version", with_header(
                                  two, [](ChunkHeader& header) { header.major = 3; }, first.size)},
      {"chunk-size", with_header(one, [](ChunkHeader& header) { header.size = 12; })},
      {"integer-encoding", with_header(one, [](ChunkHeader& header) { header.flags = 0; })},
      {"checkpoint-chain header",
       with_header(one, [](ChunkHeader& header) { ++header.checkpoint_offset; })},
      {"never-flushed placeholder", with_header(one,
                                                [](ChunkHeader& header) {
                                                  header.size = 1 << 30;
                                                  header.checkpoint_offset = 0;
                                                  header.metadata_offset = 0;
                                                })},
      {"metadata-malformed", garbled},
  };
}

}  // namespace

std::vector<Defect> crafted_defects() {
  std::vector<Defect> all = defects_of_types();
  for (Defect& defect : defects_of_layout()) all.push_back(std::move(defect));
  return all;
}

}  // namespace test
