// Keeps each thread's last error message for the C API.
#include "recorder/failure.hpp"

#include <array>

namespace jfr::detail::recorder {
namespace {

// This is a plain array because a std::string would need a destructor to run in the host's threads.
thread_local std::array<char, 1024> last_message;

}  // namespace

jfr_status fail(jfr_status status, std::string_view message) noexcept {
  last_message[message.copy(last_message.data(), last_message.size() - 1)] = '\0';
  return status;
}

jfr_status report(const Status& status) noexcept {
  if (status) return JFR_OK;
  return fail(static_cast<jfr_status>(status.error().code), status.error().message);
}

}  // namespace jfr::detail::recorder

const char* jfr_last_error() { return jfr::detail::recorder::last_message.data(); }
