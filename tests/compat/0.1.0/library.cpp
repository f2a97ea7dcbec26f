// Written against release 0.1.0; never edit it. It uses each C++ header, prints what the calls
// return, and leaves written.jfr and recorded.jfr in the current folder.
#include <array>
#include <cstdlib>
#include <iostream>

#include <jfr/check.hpp>
#include <jfr/print.hpp>
#include <jfr/profile.hpp>
#include <jfr/reader.hpp>
#include <jfr/recorder.hpp>
#include <jfr/rewrite.hpp>
#include <jfr/schema.hpp>
#include <jfr/writer.hpp>

// What 0.1.0's jfrgen made of the schema.json beside it.
#include "testdata/stored/0.1.0/generated.hpp"

namespace release_0_1_0 {
namespace {

void must(const jfr::Status& status) {
  if (status) return;
  std::cerr << status.error().message << '\n';
  std::exit(1);
}

template <class T>
T must(jfr::Result<T> result) {
  if (!result) must(result.error());
  return *std::move(result);
}

jfr::Output into(std::string& text) {
  text.clear();
  return [&text](std::string_view more) {
    text += more;
    return jfr::Status();
  };
}

jfr::Recording open(const std::string& bytes) {
  const jfr::ReadOptions options{
      .threads = 2, .progress = [](std::uint64_t) {}, .limits = {.depth = 50}, .any_start = true};
  return must(jfr::Recording::from_memory(
      {reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()}, "memory", options));
}

constexpr std::array<stored::Item, 2> kItems = {{{"tea", 2}, {"cup", 1}}};

void write() {
  const jfr::WriterOptions options{.clock = {.origin_nanos = 1'767'225'600'000'000'000,
                                             .origin_ticks = 0,
                                             .ticks_per_second = 1'000'000},
                                   .max_chunk_size = 1 << 20,
                                   .utc_offset_seconds = 3600};
  jfr::Writer writer = must(jfr::Writer::open("written.jfr", options));
  const auto thread = must(writer.thread({"os-main", 41, "main", 1, "system", false}));
  const std::array<jfr::FrameInfo, 2> frames = {
      {{"demo.App", "work", "(I)V", 20, 3, jfr::FrameKind::compiled, 1, "app"},
       {.class_name = "demo/App", .method = "main", .line = 10}}};
  const auto stack = must(writer.stack_trace(frames, true));
  for (std::int64_t i = 1; i <= 3; ++i) {
    must(writer.write(jfr::jdk::StackTraceRequest{
        .start_time = i, .stack_trace = stack, .event_thread = thread, .user_data = i}));
  }
  const auto ada = must(writer.intern(stored::Customer{.name = "Ada", .member = true}));
  must(writer.write(stored::Order{10, 5, thread, ada, kItems, 2048}));
  must(writer.rotate());
  writer.forget_constants();

  must(writer.declare(must(jfr::parse_schema(R"({"types": [{"name": "demo.Note", "kind": "event",
      "fields": [{"name": "text", "type": "string"}, {"name": "span", "type": "long"},
                 {"name": "ratios", "type": "double", "array": true}]}]})"))));
  must(writer.write(
      "demo.Note",
      {{"startTime", 20}, {"text", "secret é"}, {"span", 2}, {"ratios", jfr::List{0.5, 2.0}}}));
  const jfr::Datum grace = must(writer.intern("shop.Customer", jfr::Fields{{"name", "Grace"}}));
  must(writer.write("shop.Order", {{"startTime", 30}, {"customer", grace}}));
  const jfr::Status refused = writer.write("demo.Note", {{"startTime", 40}, {"span", "text"}});
  std::cout << "refused " << (refused.error().code == jfr::ErrorCode::invalid_value) << '\n';
  must(writer.close());
}

void record() {
  const jfr::Recorder recorder = must(jfr::Recorder::open("filename=recorded.jfr"));
  const jfr::EventType<stored::Order> orders = must(recorder.declare<stored::Order>());
  must(recorder.declare(stored::schema()));
  must(recorder.configure("jdk.ActiveSetting#enabled=false"));
  const jfr::Producer self = must(recorder.attach());
  const jfr_thread_info info = {"os-main", 41, "main", 1, "system", false};
  std::cout << "described " << jfr_thread_describe(self.handle(), &info) << '\n';
  const stored::Customer ada{.name = "Ada", .member = true};
  const stored::Order order{
      .event_thread = jfr::kThisThread, .customer = jfr::carry(ada), .items = kItems};
  std::cout << "emitted " << self.emit(orders, order) << self.emit_blocking(orders, order)
            << jfr::emit(self.handle(), orders, order)
            << self.emit(must(recorder.find_type("shop.Order")),
                         {jfr_int(7), jfr_null(), jfr_null(), jfr_list(nullptr, 0), jfr_int(9)},
                         self.now())
            << ", requested " << self.request_stack_trace(nullptr, 1) << ", lost "
            << recorder.lost(JFR_LOSS_BUFFER_FULL) << '\n';
  must(recorder.flush());
  must(recorder.stop());
}

void read(jfr::Recording& recording) {
  for (const jfr::Event& event : recording.events("jdk.StackTraceRequest")) {
    const jfr::Frame top = event.stack_trace().top();
    std::cout << event.start_time().time_since_epoch().count() << ' ' << event.thread().name()
              << ' ' << event.thread().os_id() << ' ' << event.thread().java_id() << ' '
              << top.method().class_name() << '.' << top.method().name()
              << top.method().descriptor() << ':' << top.line() << '@' << top.bytecode_index()
              << ' ' << top.type() << ' ' << event.stack_trace().frames().size() << ' '
              << event.stack_trace().truncated() << ' ' << event["userData"].as_int() << '\n';
  }
  for (const jfr::Event& event : recording.events(jfr::Filter{.categories = {"Shop"}})) {
    const jfr::Type& type = event.type();
    std::cout << type.name << ' '
              << jfr::find_annotation(type.annotations, "jdk.jfr.Label")->elements[0].values[0]
              << ' ' << event.duration().count() << ' ' << event["customer"]["name"].as_string()
              << ' ' << event["customer"]["member"].as_bool() << ' ' << event["none"].is_null();
    for (const jfr::Value field : event.fields())
      std::cout << ' ' << static_cast<int>(field.kind());
    for (const jfr::Value item : event["items"]) std::cout << ' ' << item["sku"].as_string();
    std::cout << '\n';
  }
  std::cout << "problems " << recording.problems().size() << ", missing file "
            << static_cast<int>(jfr::Recording::open("missing.jfr").error().code) << '\n';
}

void print(jfr::Recording& recording) {
  std::string text;
  for (const jfr::PrintFormat format :
       {jfr::PrintFormat::text, jfr::PrintFormat::exact_text, jfr::PrintFormat::jdk_json,
        jfr::PrintFormat::xml, jfr::PrintFormat::json, jfr::PrintFormat::json_lines}) {
    must(jfr::print_events(recording, {format, {.events = {"Note"}}, 1, true}, into(text)));
    std::cout << "printed " << (text.find("secret") != std::string::npos) << '\n';
  }
  std::cout << text;
  must(jfr::follow_events(
      "written.jfr",
      {.print = {jfr::PrintFormat::json_lines, {.events = {"Note"}}}, .stop = [] { return true; }},
      into(text)));
  std::cout << text;
  must(jfr::print_summary(recording, {}, into(text)));
  must(jfr::print_metadata(recording, {}, into(text)));
  must(jfr::print_structure(recording, {.pools = true, .hex = true}, into(text)));

  const jfr::ProfileOptions profile{.kind = jfr::ProfileKind::request, .filter = {.from = "0s"}};
  const jfr::ProfileTotals totals = must(jfr::print_collapsed(recording, profile, into(text)));
  std::cout << text << totals.samples << ' ' << totals.weight << ' ' << totals.truncated << ' '
            << totals.events.at(0) << ' ' << jfr::describe_profile(totals).empty() << '\n';
  must(jfr::print_top(recording, profile, {jfr::TopOptions::By::line, true, 5, true}, into(text)));
  std::cout << text;
  std::cout << must(jfr::print_flame_graph(recording, nullptr, profile, into(text))).samples << ' '
            << must(jfr::write_pprof(recording, profile, into(text))).samples << '\n';
}

void check(const std::string& bytes) {
  jfr::Recording whole = open(bytes);
  const jfr::Validation good =
      must(jfr::validate(whole, {.schema = stored::schema(), .require = {"Order==2"}}));
  const std::string cut_bytes = bytes.substr(0, bytes.size() - 5);
  jfr::Recording cut = open(cut_bytes);
  const jfr::Validation bad = must(jfr::validate(cut));
  const jfr::Finding& finding = bad.findings.at(0);
  std::cout << "valid " << good.valid << bad.valid << ", " << finding.rule << " in chunk "
            << finding.chunk << ' ' << (finding.severity == jfr::Severity::error) << ' '
            << must(jfr::explain_rule(finding.rule)).empty() << jfr::validation_rules().empty()
            << jfr::format_report({&bad, 1}, jfr::ReportFormat::junit).empty()
            << jfr::unreadable("a.jfr", {jfr::ErrorCode::io, "gone"}).valid << '\n';
  std::string repaired;
  std::cout << "repaired " << must(jfr::repair(whole, into(repaired))).events << '\n';
}

void rewrite(jfr::Recording& recording) {
  std::string bytes;
  const jfr::Scrubbed scrubbed = must(jfr::scrub(
      recording, {.exclude = {{.events = {"Order"}}}, .redact_patterns = {"secret"}}, into(bytes)));
  for (const auto& [type, count] : scrubbed.events)
    std::cout << type << " kept " << count.kept << ", removed " << count.removed << '\n';
  jfr::Recording copy = open(bytes);
  std::string joined;
  const jfr::Merged merged = must(jfr::merge({&copy, 1}, {.join = "span"}, into(joined)));
  std::cout << "merged " << merged.events << ' ' << merged.joined << ' ' << merged.unmatched
            << '\n';

  must(jfr::write_file("events.json", [&](const jfr::Output& output) {
    return jfr::print_events(recording, {.format = jfr::PrintFormat::json}, output);
  }));
  const jfr::Schema schema =
      must(jfr::parse_schema(jfr::format_schema(jfr::extract_schema(recording))));
  must(jfr::encode_json("events.json", schema, "encoded.jfr"));
  for (const std::string& path : must(jfr::disassemble(recording, "part", {.max_chunks = 1})))
    std::cout << path << '\n';
  must(jfr::assemble(recording, into(bytes)));
  check(bytes);
}

}  // namespace
}  // namespace release_0_1_0

int main() {
  release_0_1_0::write();
  release_0_1_0::record();
  jfr::Recording recording = release_0_1_0::must(jfr::Recording::open("written.jfr"));
  release_0_1_0::read(recording);
  release_0_1_0::print(recording);
  release_0_1_0::rewrite(recording);
  return recording.status() && !jfr::builtin_schema().empty() ? 0 : 1;
}
