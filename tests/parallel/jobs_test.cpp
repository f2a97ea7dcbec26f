// Each job that reads on several threads, on inputs that give every thread a part. ThreadSanitizer
// runs these tests too.
#include <functional>
#include <map>

#include <jfr/check.hpp>
#include <jfr/profile.hpp>
#include <jfr/rewrite.hpp>
#include <jfr/view.hpp>

#include "scan/slices.hpp"
#include "support/checks.hpp"
#include "support/samples.hpp"

namespace test {
namespace {

constexpr std::size_t kRequests = 3000;

// Requests with many stacks and threads. Long texts between them make the chunks large enough to be
// cut into slices, without making them slow to read.
std::string requests_in_chunks_of(std::size_t max_chunk_size, std::size_t total_size) {
  Samples samples(max_chunk_size);
  must(samples.writer->declare({{.name = "test.Text",
                                 .kind = jfr::TypeKind::event,
                                 .fields = {{.name = "startTime", .type = "long"},
                                            {.name = "userData", .type = "long"},
                                            {.name = "text", .type = "java.lang.String"}}}}));
  const std::string text(total_size / kRequests, 'x');
  for (std::size_t i = 0; i < kRequests; ++i) {
    samples.thread = "thread" + std::to_string(i % 5);
    samples.add("jdk.StackTraceRequest",
                "A.main:1;B.step" + std::to_string(i % 97) + ":2;C.leaf:" + std::to_string(i % 11),
                {{"userData", i}});
    must(samples.writer->write("test.Text",
                               {{"startTime", 2 * i}, {"userData", i}, {"text", text}}));
  }
  return samples.writer.finish();
}

const std::string& one_large_chunk() {
  constexpr std::size_t kSize = 5 * jfr::detail::scan::SliceStream::kSliceSize;
  static const std::string bytes = requests_in_chunks_of(2 * kSize, kSize);
  return bytes;
}

const std::string& many_small_chunks() {
  static const std::string bytes = requests_in_chunks_of(200'000, 8'000'000);
  return bytes;
}

using Job = std::function<void(jfr::Recording&, const jfr::Output&)>;

const std::map<std::string, Job>& jobs() {
  static const std::map<std::string, Job> by_name = {
      {"summary", [](auto& in, auto& out) { must(jfr::print_summary(in, {}, out)); }},
      {"filtered_summary",
       [](auto& in, auto& out) { must(jfr::print_summary(in, {.threads = {"thread1"}}, out)); }},
      {"print",
       [](auto& in, auto& out) {
         must(jfr::print_events(in, {.filter = {.events = {"StackTraceRequest"}}}, out));
       }},
      {"json",
       [](auto& in, auto& out) {
         must(jfr::print_events(in, {jfr::PrintFormat::json, {.threads = {"thread*"}}}, out));
       }},
      {"top",
       [](auto& in, auto& out) {
         EXPECT_EQ(must(jfr::print_top(in, {}, {}, out)).samples, kRequests);
       }},
      {"collapsed", [](auto& in, auto& out) { must(jfr::print_collapsed(in, {}, out)); }},
      {"all_views", [](auto& in, auto& out) { must(jfr::print_view(in, {"all-views"}, out)); }},
      {"group_by",
       [](auto& in, auto& out) {
         must(jfr::print_view(in,
                              {.name = "StackTraceRequest",
                               .by = {"eventThread", "stackTrace"},
                               .show = {"count", "p90(userData)", "distinct(topFrame)"}},
                              out));
       }},
      {"validate",
       [](auto& in, auto& out) {
         const jfr::Validation validation = must(jfr::validate(
             in, {.require = {"StackTraceRequest==3000", "max(Text.userData)==2999"}}));
         EXPECT_TRUE(validation.valid);
         must(out(jfr::format_report({&validation, 1}, jfr::ReportFormat::json)));
       }},
      {"scrub",
       [](auto& in, auto& out) {
         must(jfr::scrub(in, {.redact_fields = {"Text.text"}, .redact_patterns = {"step1"}}, out));
       }},
      {"merge",
       [](auto& in, auto& out) {
         EXPECT_EQ(must(jfr::merge({&in, 1}, {.join = "userData"}, out)).joined, kRequests);
       }},
      {"repair",
       [](auto& in, auto& out) { EXPECT_EQ(must(jfr::repair(in, out)).events, 2 * kRequests); }},
  };
  return by_name;
}

class ParallelJob : public testing::TestWithParam<std::pair<const std::string, Job>> {
 protected:
  static void expect_same_on_one_and_four_threads(const std::string& bytes) {
    const auto output_on = [&](unsigned threads) {
      jfr::Recording recording = open_bytes(bytes, {.threads = threads});
      std::string output;
      GetParam().second(recording, into(output));
      must(recording.status());
      return output;
    };
    const std::string alone = output_on(1);
    EXPECT_FALSE(alone.empty());
    EXPECT_TRUE(alone == output_on(4));  // EXPECT_EQ would print megabytes
  }
};
INSTANTIATE_TEST_SUITE_P(Each, ParallelJob, testing::ValuesIn(jobs()),
                         [](const auto& each) { return each.param.first; });

TEST_P(ParallelJob, GivesOneThreadsOutputInsideALargeChunk) {
  expect_same_on_one_and_four_threads(one_large_chunk());
}

TEST_P(ParallelJob, GivesOneThreadsOutputAcrossManyChunks) {
  expect_same_on_one_and_four_threads(many_small_chunks());
}

}  // namespace
}  // namespace test
