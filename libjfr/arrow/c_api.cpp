// The functions of <jfr/arrow.h>.
#include <algorithm>
#include <memory>
#include <utility>

#include <jfr/arrow.h>
#include <jfr/check.hpp>

#include "arrow/parts.hpp"
#include "arrow/stream.hpp"
#include "print/times.hpp"
#include "recorder/failure.hpp"

/// It does not change after it has been opened. Each stream reads the files by itself.
struct jfr_reader {
  jfr::Recording recording;
  jfr::detail::arrow::Survey survey;
  std::vector<jfr::Error> problems;
  std::shared_ptr<jfr::detail::arrow::Messages> messages;
  bool skip_damage = false;
};

namespace jfr::detail::arrow {
namespace {

Status open_reader(const char* const* paths, const char* const* options,
                   std::shared_ptr<Messages> messages, jfr_reader*& reader) {
  const Result<Options> parsed =
      Options::parse(options, {Options::Group::input, Options::Group::damage});
  if (!parsed) return parsed.error();
  std::vector<std::string> inputs;
  for (; *paths != nullptr; ++paths) inputs.emplace_back(*paths);
  Result<Recording> recording = Recording::open_all(inputs, parsed->read);
  if (!recording) return recording.error();
  read::RecordingState& state = read::RecordingState::of(*recording);
  if (Status repeatable = state.make_repeatable(); !repeatable) return repeatable;
  Survey survey = Survey::of(state);
  std::vector<Error> problems = state.problems();
  if (survey.chunks.empty() && !problems.empty()) return damage_error(problems);
  messages->tell(state);
  reader = new jfr_reader{*std::move(recording), std::move(survey), std::move(problems),
                          std::move(messages), parsed->skip_damage};
  return {};
}

Result<StreamPlan> plan_stream(const jfr_reader& reader, const char* type,
                               const char* const* options) {
  Result<Request> request = Request::make(reader.survey, type, options);
  if (!request) return request.error();
  const auto recording = read::RecordingState::of(reader.recording).reopen();
  const Result<scan::Selection> selection = scan::Selection::make(request->filter, *recording);
  if (!selection) return selection.error();
  return StreamPlan{recording,       *std::move(request), *selection,     std::nullopt,
                    reader.messages, reader.skip_damage,  reader.problems};
}

Status open_stream(const jfr_reader* reader, const char* type, const char* const* options,
                   ArrowArrayStream* stream) {
  if (reader == nullptr || stream == nullptr) return recorder::null_argument();
  Result<StreamPlan> plan = plan_stream(*reader, type, options);
  if (!plan) return plan.error();
  export_stream(*std::move(plan), *stream);
  return {};
}

std::string instant_text(std::optional<std::int64_t> nanos) {
  base::Buffer text;
  if (nanos) print::InstantFormatter().utc(text, read::Time::of(*nanos));
  return std::string(text.text());
}

Result<std::vector<PartDescription>> split(const jfr_reader& reader, const char* type,
                                           const char* const* options, std::uint64_t size) {
  Result<StreamPlan> plan = plan_stream(reader, type, options);
  if (!plan) return plan.error();
  // No part has the damaged bytes, so none could report them.
  if (!reader.problems.empty() && !reader.skip_damage) return damage_error(reader.problems);
  plan->request.filter.from = instant_text(plan->selection.window().from);
  plan->request.filter.to = instant_text(plan->selection.window().to);
  const ReadOptions& read = plan->recording->options();
  std::vector<PartDescription> parts;
  for (const ChunkRun& run : join_chunks(reader.survey.chunks, size))
    parts.push_back({run, plan->request, read.threads, read.limits, reader.skip_damage});
  return parts;
}

Status open_part(base::Bytes bytes, std::shared_ptr<Messages> messages, ArrowArrayStream& stream) {
  const Result<PartDescription> part = PartDescription::decode(bytes);
  if (!part) return part.error();
  const auto recording = std::make_shared<read::RecordingState>(
      ReadOptions{.threads = part->threads, .limits = part->limits});
  const Result<scan::Selection> selection =
      scan::Selection::make_part(part->request.filter, *recording, nullptr);
  if (!selection) return selection.error();
  export_stream(
      {recording, part->request, *selection, part->chunks, std::move(messages), part->skip_damage},
      stream);
  return {};
}

Result<std::string> validation_report(const char* path, const char* const* options) {
  Result<Options> parsed =
      Options::parse(options, {Options::Group::input, Options::Group::validation});
  if (!parsed) return parsed.error();
  parsed->read.any_start = true;
  Result<Recording> recording = Recording::open(path, parsed->read);
  if (!recording) return recording.error();
  const Result<Validation> validation = validate(*recording, parsed->validation);
  if (!validation) return validation.error();
  return format_report({&*validation, 1}, ReportFormat::json);
}

}  // namespace
}  // namespace jfr::detail::arrow

jfr_status jfr_reader_open(const char* const* paths, const char* const* options,
                           jfr_message_callback on_message, void* context, jfr_reader** reader) {
  using namespace jfr::detail;
  return recorder::for_c([&]() -> jfr::Status {
    if (paths == nullptr || reader == nullptr) return recorder::null_argument();
    *reader = nullptr;
    return arrow::open_reader(paths, options,
                              std::make_shared<arrow::Messages>(on_message, context), *reader);
  });
}

void jfr_reader_close(jfr_reader* reader) { delete reader; }

const char* jfr_reader_type(const jfr_reader* reader, size_t index, uint64_t* events) {
  if (reader == nullptr || index >= reader->survey.types.size()) return nullptr;
  if (events != nullptr) *events = reader->survey.types[index].events;
  return reader->survey.types[index].name.c_str();
}

jfr_status jfr_reader_events(const jfr_reader* reader, const char* type, const char* const* options,
                             ArrowArrayStream* stream) {
  using namespace jfr::detail;
  return recorder::for_c([&]() -> jfr::Status {
    if (type == nullptr) return recorder::null_argument();
    return arrow::open_stream(reader, type, options, stream);
  });
}

jfr_status jfr_reader_stacks(const jfr_reader* reader, const char* const* options,
                             ArrowArrayStream* stream) {
  using namespace jfr::detail;
  return recorder::for_c([&] { return arrow::open_stream(reader, nullptr, options, stream); });
}

jfr_status jfr_reader_split(const jfr_reader* reader, const char* type, const char* const* options,
                            uint64_t size, jfr_bytes_callback on_part, void* context) {
  using namespace jfr::detail;
  return recorder::for_c([&]() -> jfr::Status {
    if (reader == nullptr || on_part == nullptr) return recorder::null_argument();
    const auto parts = arrow::split(*reader, type, options, size);
    if (!parts) return parts.error();
    for (const arrow::PartDescription& part : *parts) {
      const std::vector<std::uint8_t> bytes = part.encode();
      on_part(context, bytes.data(), bytes.size());
    }
    return {};
  });
}

jfr_status jfr_part_open(const uint8_t* part, size_t size, jfr_message_callback on_message,
                         void* context, ArrowArrayStream* stream) {
  using namespace jfr::detail;
  return recorder::for_c([&]() -> jfr::Status {
    if (part == nullptr || stream == nullptr) return recorder::null_argument();
    return arrow::open_part({part, size}, std::make_shared<arrow::Messages>(on_message, context),
                            *stream);
  });
}

jfr_status jfr_validate(const char* path, const char* const* options, jfr_bytes_callback on_report,
                        void* context) {
  using namespace jfr::detail;
  return recorder::for_c([&]() -> jfr::Status {
    if (path == nullptr || on_report == nullptr) return recorder::null_argument();
    const jfr::Result<std::string> report = arrow::validation_report(path, options);
    if (!report) return report.error();
    on_report(context, base::as_bytes(*report).data(), report->size());
    return {};
  });
}
