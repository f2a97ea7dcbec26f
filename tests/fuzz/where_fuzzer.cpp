// Each line of any text is tried as a condition of --where, as a time, as a part of a view and as a
// gate, on a small recording. A refused condition must get a message that points into it.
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

void try_tables(jfr::Recording& recording, const std::string& line) {
  const auto format = static_cast<jfr::ViewFormat>(line.size() % 3);
  for (const jfr::ViewOptions& options : std::vector<jfr::ViewOptions>{
           {.name = line, .format = format},
           {.name = "E", .format = format, .by = {line}},
           {.name = "E", .format = format, .every = line},
           {.name = "E", .format = format, .show = {line}},
           {.name = "E", .format = format, .by = {"path"}, .sort = line}}) {
    std::string text;
    const jfr::Status status = jfr::print_view(recording, options, fuzz::into(text));
    if (!status && (status.error().code != jfr::ErrorCode::invalid_argument || !text.empty()))
      fuzz::fail("a bad view is not refused as wrong usage: " + status.error().message);
  }
  const jfr::Result<jfr::Validation> gate = jfr::validate(recording, {.require = {line}});
  if (!gate && gate.error().code != jfr::ErrorCode::invalid_argument)
    fuzz::fail("a bad gate is not wrong usage: " + gate.error().message);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const std::vector<std::uint8_t> bytes = make_recording();
  jfr::Result<jfr::Recording> recording = fuzz::open(bytes);
  for (std::string_view rest(reinterpret_cast<const char*>(data), size); !rest.empty();) {
    const std::string line(rest.substr(0, rest.find('\n')));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    const std::string error = try_filter(*recording, {.where = {line}});
    const std::size_t mark = error.size() - error.rfind('\n');
    if (!error.empty() && (!error.ends_with('^') || mark > line.size() + 4))
      fuzz::fail("the message does not point into the condition: " + error);
    try_filter(*recording, {.from = line, .overlap = true});
    try_tables(*recording, line);
  }
  return 0;
}
