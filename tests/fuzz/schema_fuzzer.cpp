// A schema that parses must survive being printed, and one that a writer takes must give a valid
// recording.
#include <jfr/schema.hpp>
#include <jfr/writer.hpp>

#include "fuzz/fuzzing.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const jfr::Result<jfr::Schema> schema =
      jfr::parse_schema({reinterpret_cast<const char*>(data), size});
  if (!schema) return 0;
  const jfr::Result<jfr::Schema> again = jfr::parse_schema(jfr::format_schema(*schema));
  if (!again) fuzz::fail("the printed schema is refused: " + again.error().message);

  std::string bytes;
  jfr::Result<jfr::Writer> writer = jfr::Writer::open([&](std::span<const std::uint8_t> chunk) {
    bytes.append(chunk.begin(), chunk.end());
    return jfr::Status();
  });
  if (!writer->declare(*schema)) return 0;
  for (const jfr::Type& type : *schema) static_cast<void>(writer->write(type.name, {}));
  // A schema is free to declare a jdk.StackTraceRequest of its own.
  if (writer->close()) fuzz::expect_valid(bytes, "the writer", {.allow = {"schema-mismatch"}});
  return 0;
}
