// The views, every renderer and the Arrow batches, on any bytes.
#include <nlohmann/json.hpp>

#include <jfr/print.hpp>
#include <jfr/profile.hpp>
#include <jfr/rewrite.hpp>

#include "arrow/batches.hpp"
#include "fuzz/fuzzing.hpp"

namespace {

void touch(const jfr::Value& value, int depth) {
  static_cast<void>(value.as_string());
  static_cast<void>(value.as_timespan());
  static_cast<void>(value.as_timestamp());
  if (depth == 0) return;
  int left = 8;
  for (const jfr::Value child : value) {
    if (left-- == 0) break;
    touch(child, depth - 1);
  }
}

void print_in_every_format(jfr::Recording& recording) {
  using Format = jfr::PrintFormat;
  std::string text;
  for (const Format format : {Format::text, Format::exact_text, Format::jdk_json, Format::xml,
                              Format::json, Format::json_lines}) {
    const jfr::Status printed = jfr::print_events(recording, {.format = format}, fuzz::into(text));
    if (printed && (format == Format::json || format == Format::jdk_json) &&
        text.size() < 1 << 14 && text.find("\\ud") == std::string::npos &&
        !nlohmann::json::accept(text)) {
      fuzz::fail("the output is not JSON: " + text);
    }
  }
}

void print_every_profile(jfr::Recording& recording, std::size_t variety) {
  std::string text;
  const jfr::TopOptions top{.by = static_cast<jfr::TopOptions::By>(variety % 5),
                            .json = variety % 2 == 0};
  if (!jfr::print_top(recording, {}, top, fuzz::into(text))) return;
  if (top.json && !nlohmann::json::accept(text)) fuzz::fail("the output is not JSON: " + text);
  static_cast<void>(jfr::print_collapsed(recording, {}, fuzz::into(text)));
  static_cast<void>(jfr::write_pprof(recording, {}, fuzz::into(text)));
  static_cast<void>(jfr::print_flame_graph(recording, variety % 3 == 0 ? &recording : nullptr, {},
                                           fuzz::into(text)));
}

// For the stacks, and for one of the types that have events.
void make_arrow_batches(jfr::Recording& recording, std::size_t variety) {
  namespace arrow = jfr::detail::arrow;
  auto& state = jfr::detail::read::RecordingState::of(recording);
  const arrow::Survey survey = arrow::Survey::of(state);
  std::vector<const char*> types;
  for (const arrow::SurveyedType& type : survey.types) {
    if (type.events > 0) types.push_back(type.name.c_str());
  }
  if (types.empty()) return;
  for (const char* type : {types[variety % types.size()], static_cast<const char*>(nullptr)}) {
    const jfr::Result<arrow::Request> request = arrow::Request::make(survey, type, nullptr);
    if (!request) continue;
    const auto selection = jfr::detail::scan::Selection::make(request->filter, state);
    arrow::Pass pass(state, *request, *selection, [](arrow::Owned<ArrowArray> batch) {
      for (std::int64_t i = 0; batch && i < batch->n_children; ++i) {
        if (batch->children[i]->length != batch->length) fuzz::fail("a column lacks rows");
      }
      return true;
    });
    arrow::make_batches(state.chunks(), pass);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  jfr::Result<jfr::Recording> recording = fuzz::open({data, size});
  if (!recording) return 0;
  for (const jfr::Event& event : recording->events({.threads = {"*"}, .from = "0s"}))
    touch(event.fields(), 4);
  print_in_every_format(*recording);
  print_every_profile(*recording, size);
  make_arrow_batches(*recording, size);
  std::string text;
  static_cast<void>(jfr::print_summary(*recording, {}, fuzz::into(text)));
  static_cast<void>(jfr::print_metadata(*recording, {}, fuzz::into(text)));
  static_cast<void>(jfr::print_structure(*recording, {.pools = true}, fuzz::into(text)));
  jfr::extract_schema(*recording);
  return 0;
}
