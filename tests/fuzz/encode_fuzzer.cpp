// What `encode` makes of any text must pass validation.
#include <sys/mman.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

#include <jfr/rewrite.hpp>
#include <jfr/schema.hpp>

#include "fuzz/fuzzing.hpp"

namespace {

std::string contents(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  // tests/fuzz/run starts it at the top of the checkout.
  static const jfr::Schema schema = *jfr::parse_schema(contents("testdata/stored/orders.json"));
  static const std::string input = "/dev/fd/" + std::to_string(::memfd_create("events", 0));
  static const std::string output = "/tmp/libjfr-fuzz-" + std::to_string(::getpid()) + ".jfr";
  std::ofstream(input, std::ios::binary)
      << std::string_view(reinterpret_cast<const char*>(data), size);
  if (!jfr::encode_json(input, schema, output)) return 0;
  const std::string bytes = contents(output);
  ::unlink(output.c_str());
  fuzz::expect_valid(bytes, "encode");
  return 0;
}
