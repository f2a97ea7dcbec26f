// Whatever repair, scrub and merge make of any bytes must pass validation.
#include <jfr/rewrite.hpp>

#include "fuzz/fuzzing.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  jfr::Result<jfr::Recording> recording = fuzz::open({data, size});
  if (!recording) return 0;
  std::string bytes;
  if (jfr::repair(*recording, fuzz::into(bytes))) fuzz::expect_valid(bytes, "repair");
  if (size % 4 == 0) {
    const jfr::ScrubOptions options{.redact_fields = {"*.name"}, .redact_patterns = {"ma.n|\\)"}};
    if (jfr::scrub(*recording, options, fuzz::into(bytes))) fuzz::expect_valid(bytes, "scrub");
  } else if (size % 4 == 1) {
    if (jfr::merge({&*recording, 1}, {.join = "amount"}, fuzz::into(bytes)))
      fuzz::expect_valid(bytes, "merge");
  }
  return 0;
}
