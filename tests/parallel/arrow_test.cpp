// The C API for reading. The values are tested from Python; these tests are for the sanitizers, and
// for what only C can do.
#include <cerrno>
#include <numeric>
#include <thread>

#include <jfr/arrow.h>
#include <jfr/recorder.hpp>

#include "arrow/owned.hpp"
#include "support/checks.hpp"
#include "support/samples.hpp"

namespace test {
namespace {

using ArrowBatch = jfr::detail::arrow::Owned<ArrowArray>;
using ArrowStream = jfr::detail::arrow::Owned<ArrowArrayStream>;
using ReaderPointer = std::unique_ptr<jfr_reader, decltype(&jfr_reader_close)>;

constexpr std::int64_t kNumberedRequests = 4000;

void must_be_ok(jfr_status status) {
  if (status != JFR_OK) throw std::runtime_error(jfr_last_error());
}

ReaderPointer open_reader(const std::string& path, const char* option = "cores=4") {
  const std::array paths = {path.c_str(), static_cast<const char*>(nullptr)};
  const std::array options = {option, static_cast<const char*>(nullptr)};
  jfr_reader* reader = nullptr;
  must_be_ok(jfr_reader_open(paths.data(), options.data(), nullptr, nullptr, &reader));
  return {reader, jfr_reader_close};
}

ArrowStream stream_of(const ReaderPointer& reader, const char* type, const char* option = nullptr) {
  const std::array options = {option, static_cast<const char*>(nullptr)};
  ArrowStream stream;
  must_be_ok(type != nullptr ? jfr_reader_events(reader.get(), type, options.data(), &*stream)
                             : jfr_reader_stacks(reader.get(), options.data(), &*stream));
  return stream;
}

ArrowBatch next_batch(ArrowStream& stream) {
  ArrowBatch batch;
  if (stream->get_next(&*stream, &*batch) != 0)
    throw std::runtime_error(stream->get_last_error(&*stream));
  return batch;
}

// Appends the values of the first column, which must have 64 bits.
void append_first_column(ArrowStream stream, std::vector<std::int64_t>& values) {
  while (ArrowBatch batch = next_batch(stream)) {
    const auto* const first = static_cast<const std::int64_t*>(batch->children[0]->buffers[1]);
    values.insert(values.end(), first, first + batch->length);
  }
}

std::vector<std::int64_t> first_column(ArrowStream stream) {
  std::vector<std::int64_t> values;
  append_first_column(std::move(stream), values);
  return values;
}

using PartBytes = std::vector<std::uint8_t>;

// Divides the requests' userData into parts of 2 MB.
std::vector<PartBytes> parts_of_user_data(const std::string& path, const char* option = nullptr) {
  std::vector<PartBytes> parts;
  const std::array options = {"column=userData", option, static_cast<const char*>(nullptr)};
  const auto keep = [](void* list, const std::uint8_t* bytes, std::size_t size) {
    static_cast<std::vector<PartBytes>*>(list)->emplace_back(bytes, bytes + size);
  };
  must_be_ok(jfr_reader_split(open_reader(path).get(), "StackTraceRequest", options.data(),
                              2'000'000, keep, &parts));
  return parts;
}

ArrowStream open_part(const PartBytes& part) {
  ArrowStream stream;
  must_be_ok(jfr_part_open(part.data(), part.size(), nullptr, nullptr, &*stream));
  return stream;
}

std::vector<std::int64_t> numbers_below(std::int64_t end) {
  std::vector<std::int64_t> numbers(static_cast<std::size_t>(end));
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

// By the size of a chunk: many small ones, or one that is cut into slices.
class ArrowStreams : public testing::TestWithParam<std::size_t> {
 protected:
  ArrowStreams() {
    Samples samples(GetParam());
    must(samples.writer->declare({{.name = "test.Padding",
                                   .kind = jfr::TypeKind::event,
                                   .fields = {{.name = "startTime", .type = "long"},
                                              {.name = "text", .type = "java.lang.String"}}}}));
    const std::string padding(2500, 'x');
    for (std::int64_t i = 0; i < kNumberedRequests; ++i) {
      samples.thread = "thread" + std::to_string(i % 5);
      samples.add("jdk.StackTraceRequest", "A.main;B.step" + std::to_string(i % 97),
                  {{"userData", i}});
      must(samples.writer->write("test.Padding", {{"startTime", 2 * i}, {"text", padding}}));
    }
    path = scratch.write("a.jfr", samples.writer.finish());
  }

  Scratch scratch;
  std::string path;
};
INSTANTIATE_TEST_SUITE_P(Chunks, ArrowStreams, testing::Values(300'000, 30'000'000));

TEST_P(ArrowStreams, GiveTheRowsInFileOrderToSeveralConsumersAtOnce) {
  const ReaderPointer reader = open_reader(path);
  std::vector<std::int64_t> stacks;
  std::thread other([&] { stacks = first_column(stream_of(reader, nullptr)); });
  EXPECT_EQ(first_column(stream_of(reader, "StackTraceRequest", "column=userData")),
            numbers_below(kNumberedRequests));
  const std::vector<std::int64_t> ids =
      first_column(stream_of(reader, "StackTraceRequest", "column=stackTrace"));
  other.join();
  EXPECT_EQ(stacks, std::vector(ids.begin(), ids.begin() + 97));
  EXPECT_EQ(stacks, first_column(stream_of(open_reader(path, "cores=1"), nullptr)));
}

TEST_P(ArrowStreams, MayBeReleasedEarlyAndTheirBatchesOutliveThem) {
  for (int taken = 0; taken < 4; ++taken) {
    std::vector<ArrowBatch> batches;
    {
      ArrowStream stream = stream_of(open_reader(path), "Padding", "column=text");
      for (int i = 0; i < taken; ++i) batches.push_back(next_batch(stream));
    }
    for (ArrowBatch& batch : batches) {
      // A consumer may also keep one column and release the rest.
      ArrowBatch text;
      *text = std::exchange(*batch->children[0], {});
      batch = {};
      EXPECT_EQ(static_cast<const char*>(text->buffers[2])[text->length * 2500 - 1], 'x');
    }
  }
}

TEST_P(ArrowStreams, TheirPartsHaveEachRowOnce) {
  std::vector<PartBytes> parts = parts_of_user_data(path, "to=3000ns");
  EXPECT_EQ(parts.size(), GetParam() < 2'000'000 ? 5 : 1);
  std::vector<std::int64_t> values;
  for (const auto& part : parts) append_first_column(open_part(part), values);
  EXPECT_EQ(values, numbers_below(3000));

  std::filesystem::resize_file(path, std::filesystem::file_size(path) - 1);
  EXPECT_THROW(first_column(open_part(parts.back())), std::runtime_error);
  parts[0].pop_back();
  EXPECT_THROW(open_part(parts[0]), std::runtime_error);
}

TEST(ArrowReader, APartOfALiveFileKeepsItsRowsWhenTheFileGrows) {
  const Scratch scratch;
  const std::string live = scratch.path("live.jfr");
  const jfr::Recorder recorder = must(jfr::Recorder::open(
      "jdk.StackTraceRequest#enabled=true,jdk.StackTraceRequest#throttle=off,filename=" + live));
  const jfr::Producer producer = must(recorder.attach());
  const auto type = must(recorder.declare<jfr::jdk::StackTraceRequest>());
  const auto flush_numbers = [&](std::int64_t from, std::int64_t to) {
    for (std::int64_t i = from; i < to; ++i)
      EXPECT_EQ(producer.emit(type, {.user_data = i}), JFR_OK);
    must(recorder.flush());
  };
  // In the second file, the growing chunk is not the first of its part.
  MemoryWriter earlier;
  must(earlier->write("jdk.StackTraceRequest", {{"startTime", 0}, {"userData", 0}}));
  const std::string first_chunk = earlier.finish();
  flush_numbers(1, 10);
  const std::string joined = scratch.write("joined.jfr", first_chunk + read_file(live));
  const std::vector<PartBytes> of_live = parts_of_user_data(live);
  const std::vector<PartBytes> of_joined = parts_of_user_data(joined);
  ASSERT_EQ(of_live.size(), 1U);
  ASSERT_EQ(of_joined.size(), 1U);

  flush_numbers(10, 15);
  scratch.write("joined.jfr", first_chunk + read_file(live));
  EXPECT_THAT(first_column(open_part(of_live[0])), ElementsAre(1, 2, 3, 4, 5, 6, 7, 8, 9));
  EXPECT_EQ(first_column(open_part(of_joined[0])), numbers_below(10));
  must(recorder.stop());
}

TEST(ArrowReader, FailsAtTheEndOfADamagedRecordingAndSaysSoAgain) {
  const Scratch scratch;
  const std::string bytes = case_bytes("ok-two-chunks");
  ArrowStream stream = stream_of(
      open_reader(scratch.write("a.jfr", bytes.substr(0, bytes.size() - 1))), "StackTraceRequest");
  EXPECT_EQ(next_batch(stream)->length, 3);
  for (int again = 0; again < 2; ++again) {
    ArrowBatch batch;
    EXPECT_EQ(stream->get_next(&*stream, &*batch), EIO);
    EXPECT_THAT(stream->get_last_error(&*stream), HasSubstr("chunk 2 is cut short"));
  }
}

TEST(ArrowReader, TakesTheLimitsThatJfrdumpTakes) {
  for (const char* option :
       {"limit=chunk-size=1.5G", "limit=chunk-size=2T", "limit=chunk-size=18446744073709551615"})
    EXPECT_NO_THROW(open_reader(case_path("ok-two-chunks"), option)) << option;
}

TEST(ArrowReader, RefusesWrongArgumentsWithAMessage) {
  const ReaderPointer reader = open_reader(case_path("ok-two-chunks"));
  ArrowStream stream;
  const std::array options = {"colum=x", static_cast<const char*>(nullptr)};
  EXPECT_EQ(jfr_reader_events(reader.get(), "StackTraceRequest", options.data(), &*stream),
            JFR_INVALID_ARGUMENT);
  EXPECT_THAT(jfr_last_error(), HasSubstr("did you mean column?"));
  EXPECT_EQ(jfr_reader_events(reader.get(), nullptr, nullptr, &*stream), JFR_INVALID_ARGUMENT);
  EXPECT_EQ(jfr_reader_stacks(nullptr, nullptr, &*stream), JFR_INVALID_ARGUMENT);
  EXPECT_FALSE(stream);
  EXPECT_EQ(jfr_reader_type(reader.get(), 1000, nullptr), nullptr);
}

}  // namespace
}  // namespace test
