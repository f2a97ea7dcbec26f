// Declares and writes jdk.ActiveRecording.
#include "recorder/active_recording.hpp"

#include <string>

#include "format/strings.hpp"
#include "format/tick_clock.hpp"

namespace jfr::detail::recorder {
namespace {

constexpr const char* kActiveRecording = "jdk.ActiveRecording";

// It is not among the built-in types, so that a program can still declare its own of that name.
Type active_recording_type() {
  Type type{.name = kActiveRecording, .kind = TypeKind::event};
  type.annotations.push_back(model::text_annotation(model::kLabel, "Flight Recording"));
  const auto add = [&](const char* name, const char* text, std::string_view of, model::Unit unit) {
    Field& field = type.fields.emplace_back(Field{name, std::string(of)});
    field.annotations.push_back(model::text_annotation(model::kLabel, text));
    if (unit != model::Unit::none) field.annotations.push_back(model::annotation_for(unit));
  };
  add("id", "Id", "long", model::Unit::none);
  add("name", "Name", model::kStringType, model::Unit::none);
  add("destination", "Destination", model::kStringType, model::Unit::none);
  add("maxAge", "Max Age", "long", model::Unit::millis);
  add("maxSize", "Max Size", "long", model::Unit::bytes);
  add("recordingStart", "Start Time", "long", model::Unit::timestamp_millis);
  add("recordingDuration", "Recording Duration", "long", model::Unit::millis);
  return type;
}

}  // namespace

Status write_active_recording(write::ChunkWriter& writer, const config::RecorderOptions& options,
                              std::int64_t start_nanos) {
  if (options.name.empty()) return {};
  if (Status declared = writer.declare({active_recording_type()}); !declared) return declared;
  const auto millis_or_forever = [](std::int64_t nanos) {
    return nanos == 0 ? format::kMaxLong : nanos / 1'000'000;
  };
  const std::string_view destination = options.filename;
  base::Buffer fields;
  fields.encode(std::int64_t{1});
  fields.encode(Text(options.name));
  fields.encode(format::is_valid_utf8(destination) ? Text(destination) : std::nullopt);
  fields.encode(millis_or_forever(options.max_age));
  fields.encode(static_cast<std::int64_t>(options.max_size));
  fields.encode(start_nanos / 1'000'000);
  fields.encode(millis_or_forever(options.planned_duration));
  return writer.write_event(*writer.types().find(kActiveRecording), kNow, fields.bytes());
}

}  // namespace jfr::detail::recorder
