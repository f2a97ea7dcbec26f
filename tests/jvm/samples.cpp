#include "jvm/samples.hpp"

#include <stdexcept>

#include <jfr/reader.hpp>

namespace test {
namespace {

constexpr std::int64_t kNativeModifier = 0x100;

SampleFrame frame_of(const jfr::Frame& frame) {
  const jfr::Method method = frame.method();
  SampleFrame read{method.class_name() + "." + method.name(), frame.type(), frame.line(),
                   frame.bytecode_index()};
  read.is_java =
      read.type != "Native" || (method.value["modifiers"].as_int() & kNativeModifier) != 0;
  return read;
}

}  // namespace

std::vector<std::string> Sample::java_names() const {
  std::vector<std::string> names;
  for (const SampleFrame& frame : frames) {
    if (frame.is_java) names.push_back(frame.name);
  }
  return names;
}

std::string Sample::text() const {
  std::string line;
  for (std::size_t at = 0, next = 0; at < frames.size(); at = next) {
    while (next < frames.size() && frames[next].name == frames[at].name) ++next;
    line += frames[at].name + (next - at > 1 ? "*" + std::to_string(next - at) : "") + " ";
  }
  return line;
}

void for_each_sample(const std::string& path, const std::string& type,
                     const std::function<void(const Sample&)>& use) {
  jfr::Result<jfr::Recording> recording = jfr::Recording::open(path);
  if (!recording) throw std::runtime_error(recording.error().message);
  for (const jfr::Event& event : recording->events(type)) {
    Sample sample{.thread = event.thread().name(),
                  .epoch_millis = event.start_time().time_since_epoch().count() / 1'000'000,
                  .nanos = event["samplingPeriod"].as_int(),
                  .user_data = event["userData"].as_int(),
                  .flagged = event["failed"].as_bool() || event["biased"].as_bool() ||
                             event.stack_trace().truncated(),
                  .frames = {}};
    for (const jfr::Value frame : event.stack_trace().frames())
      sample.frames.push_back(frame_of({frame}));
    use(sample);
  }
  if (const jfr::Status status = recording->status(); !status)
    throw std::runtime_error(status.error().message);
}

}  // namespace test
