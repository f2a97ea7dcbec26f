// Each line of any text is tried as a condition of --where and as a time, on a small recording. A
// refused condition must get a message that points into it. A line that starts with a digit and a
// space is tried instead as the part of a view, or the gate, that the digit chooses.
#include <algorithm>
#include <vector>

#include <jfr/schema.hpp>
#include <jfr/view.hpp>
#include <jfr/writer.hpp>

#include "fuzz/fuzzing.hpp"

namespace {

constexpr const char* kSchema = R"({"types": [{"name": "a.E", "kind": "event", "fields": [
  {"name": "duration", "type": "long"}, {"name": "eventThread", "type": "java.lang.Thread"},
  {"name": "stackTrace", "type": "jdk.types.StackTrace"}, {"name": "path", "type": "string"},
  {"name": "size", "type": "long", "unit": "bytes"}, {"name": "cached", "type": "boolean"},
  {"name": "load", "type": "float", "unit": "percentage"}, {"name": "ratio", "type": "double"},
  {"name": "tags", "type": "string", "array": true}]}]})";

std::vector<std::uint8_t> make_recording() {
  std::vector<std::uint8_t> bytes;
  auto writer = jfr::Writer::open(
      [&](std::span<const std::uint8_t> chunk) {
        bytes.assign(chunk.begin(), chunk.end());
        return jfr::Status();
      },
      {.clock = {.origin_nanos = 1'767'225'600'000'000'000}});
  const jfr::FrameInfo frame{"demo.App", "work"};
  const bool written =
      writer->declare(*jfr::parse_schema(kSchema)) && writer->write("a.E", {{"startTime", 0}}) &&
      writer->write("a.E", {{"startTime", 1},
                            {"duration", 20'000'000},
                            {"eventThread", *writer->thread({.java_name = "main"})},
                            {"stackTrace", *writer->stack_trace({&frame, 1})},
                            {"path", "/api/cart"},
                            {"size", 4096},
                            {"load", 0.5}}) &&
      writer->close();
  if (!written) fuzz::fail("cannot write the recording");
  return bytes;
}

// Returns the error, or empty text.
std::string try_filter(jfr::Recording& recording, const jfr::Filter& filter) {
  jfr::Events events = recording.events(filter);
  if (std::ranges::distance(events) > 2) fuzz::fail("a filter has added events");
  const jfr::Status status = recording.status();
  if (!status && status.error().code != jfr::ErrorCode::invalid_argument)
    fuzz::fail("a bad filter is not wrong usage: " + status.error().message);
  return status ? "" : status.error().message;
}

void try_table(jfr::Recording& recording, std::size_t use, const std::string& text) {
  std::vector<jfr::ViewOptions> views = {{.name = text},
                                         {.name = "E", .by = {text}},
                                         {.name = "E", .every = text},
                                         {.name = "E", .show = {text}},
                                         {.name = "E", .by = {"path"}, .sort = text}};
  if (use >= views.size()) {
    const jfr::Result<jfr::Validation> gate = jfr::validate(recording, {.require = {text}});
    if (!gate && gate.error().code != jfr::ErrorCode::invalid_argument)
      fuzz::fail("a bad gate is not wrong usage: " + gate.error().message);
    return;
  }
  views[use].format = static_cast<jfr::ViewFormat>(text.size() % 3);
  std::string printed;
  const jfr::Status status = jfr::print_view(recording, views[use], fuzz::into(printed));
  if (!status && (status.error().code != jfr::ErrorCode::invalid_argument || !printed.empty()))
    fuzz::fail("a bad view is not refused as wrong usage: " + status.error().message);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const std::vector<std::uint8_t> bytes = make_recording();
  jfr::Result<jfr::Recording> recording = fuzz::open(bytes);
  for (std::string_view rest(reinterpret_cast<const char*>(data), size); !rest.empty();) {
    const std::string line(rest.substr(0, rest.find('\n')));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    if (line.size() > 1 && line[0] >= '0' && line[0] <= '9' && line[1] == ' ') {
      try_table(*recording, static_cast<std::size_t>(line[0] - '0'), line.substr(2));
      continue;
    }
    const std::string error = try_filter(*recording, {.where = {line}});
    const std::size_t mark = error.size() - error.rfind('\n');
    if (!error.empty() && (!error.ends_with('^') || mark > line.size() + 4))
      fuzz::fail("the message does not point into the condition: " + error);
    try_filter(*recording, {.from = line, .overlap = true});
  }
  return 0;
}
