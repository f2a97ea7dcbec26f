// The stack table must name what the plain views name, and number equal stacks alike.
#include "scan/stack_table.hpp"

#include <fmt/format.h>

#include <array>
#include <random>
#include <set>

#include "read/recording_state.hpp"
#include "scan/event_cursor.hpp"
#include "support/checks.hpp"

namespace test {
namespace {

namespace detail = jfr::detail;
using detail::scan::FrameDetail;

// Requests with stacks out of a small set of frames, so that many come again in later chunks.
std::string random_stacks(std::uint64_t seed) {
  constexpr std::array<std::string_view, 3> kNames = {"demo/App", "run", "gr\xc3\xbc\xc3\x9f"};
  std::mt19937_64 random(seed);
  const auto below = [&](unsigned limit) { return static_cast<std::int32_t>(random() % limit); };
  MemoryWriter writer({.clock = {.origin_nanos = kNewYear}, .max_chunk_size = 2000});
  for (std::int64_t i = 0; i < 400; ++i) {
    std::vector<jfr::FrameInfo> frames(random() % 4);
    for (jfr::FrameInfo& frame : frames) {
      frame = {.class_name = kNames.at(random() % 2),
               .method = kNames.at(1 + random() % 2),
               .descriptor = below(2) == 0 ? "()V" : "(I)V",
               .line = below(3) * 200 - 1,
               .bytecode_index = below(2),
               .kind = static_cast<jfr::FrameKind>(below(2)),
               .modifiers = below(2)};
    }
    jfr::Fields fields = {{"startTime", i}};
    if (!frames.empty())
      fields.emplace_back("stackTrace", must(writer->stack_trace(frames, below(4) == 0)));
    must(writer->write("jdk.StackTraceRequest", fields));
  }
  EXPECT_GT(writer.chunks.size(), 1U) << "the test needs several chunks";
  return writer.finish();
}

// The stack of each event as text, with only what `wanted` asks for.
std::vector<std::string> stacks_by_views(const std::string& bytes, const FrameDetail& wanted) {
  std::vector<std::string> stacks;
  jfr::Recording recording = open_bytes(bytes);
  for (const jfr::Event& event : recording.events()) {
    std::string& text = stacks.emplace_back(event.stack_trace().truncated() ? "truncated" : "");
    for (const jfr::Value& value : event.stack_trace().frames()) {
      const jfr::Frame frame{value};
      const jfr::Method method = frame.method();
      text += fmt::format(";{} {} {} {} {} {} {}", method.value["type"]["name"].as_string(),
                          method.name(), wanted.descriptors ? method.descriptor() : "",
                          wanted.frame_types ? frame.type() : "", wanted.lines ? frame.line() : 0,
                          wanted.bytecode ? frame.bytecode_index() : 0,
                          wanted.bytecode ? method.value["modifiers"].as_int() : 0);
    }
  }
  return stacks;
}

std::string stack_text(const detail::scan::NamedStacks& names, std::uint32_t number) {
  std::string text = names.stacks.at(number).truncated ? "truncated" : "";
  for (const std::uint32_t position : names.stacks.at(number).frames) {
    const detail::scan::NamedFrame& frame = names.frames.at(position);
    text += fmt::format(";{} {} {} {} {} {} {}", names.texts.at(frame.class_name),
                        names.texts.at(frame.method_name), names.texts.at(frame.descriptor),
                        names.texts.at(frame.frame_type), frame.line, frame.bytecode_index,
                        frame.modifiers);
  }
  return text;
}

// Appends the number of each event's stack.
void add_stacks(const std::string& bytes, detail::scan::StackTable& table,
                std::vector<std::uint32_t>& numbers) {
  const jfr::Recording recording = open_bytes(bytes);
  detail::read::RecordingState& state = detail::read::RecordingState::of(recording);
  const detail::scan::Selection everything = must(detail::scan::Selection::make({}, state));
  detail::scan::StackNamer namer(table);
  detail::read::ChunkStream chunks = state.chunks();
  while (const detail::read::ChunkPtr chunk = chunks.next()) {
    namer.start(*chunk);
    detail::scan::EventCursor cursor(*chunk, everything);
    while (const std::optional<detail::read::Node> event = cursor.next())
      numbers.push_back(namer.stack(detail::read::field(*event, "stackTrace")));
  }
  EXPECT_FALSE(namer.over_limit());
}

void expect_the_views_stacks(const std::vector<std::string>& files, const FrameDetail& wanted) {
  detail::scan::StackTable table(wanted);
  std::vector<std::uint32_t> numbers;
  std::vector<std::string> expected;
  for (const std::string& bytes : files) {
    add_stacks(bytes, table, numbers);
    for (std::string& stack : stacks_by_views(bytes, wanted)) expected.push_back(std::move(stack));
  }
  const detail::scan::NamedStacks names = table.take();
  std::vector<std::string> named;
  named.reserve(numbers.size());
  for (const std::uint32_t number : numbers) named.push_back(stack_text(names, number));
  EXPECT_EQ(named, expected);
  EXPECT_EQ(names.stacks.size(), std::set(expected.begin(), expected.end()).size());
}

TEST(StackTable, NamesEachDistinctStackOnceAcrossChunksAndFiles) {
  // The low four bits of the seed choose the detail, so every combination is tried.
  for (std::uint64_t seed = 0; seed < 16; ++seed) {
    SCOPED_TRACE(seed);
    expect_the_views_stacks({random_stacks(seed), random_stacks(seed + 100)},
                            {.descriptors = (seed & 1) != 0,
                             .lines = (seed & 2) != 0,
                             .frame_types = (seed & 4) != 0,
                             .bytecode = (seed & 8) != 0});
  }
}

TEST(StackTable, AgreesWithTheViewsOnDamagedConstants) {
  for (const char* name : {"key-reused", "key-conflict", "dangling-reference", "constant-cycle",
                           "invalid-utf8", "method-descriptor", "ok-padded-varints"}) {
    SCOPED_TRACE(name);
    expect_the_views_stacks({case_bytes(name)}, {true, true, true, true});
  }
}

}  // namespace
}  // namespace test
