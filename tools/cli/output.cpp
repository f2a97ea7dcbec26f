// Checks a command's output, and sends its result there.
#include "cli/output.hpp"

#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <filesystem>

#include <jfr/rewrite.hpp>

#include "cli/files.hpp"
#include "cli/messages.hpp"
#include "cli/standard_output.hpp"

namespace cli {
namespace {

bool is_named_as_image(const std::string& path) {
  const std::string extension = std::filesystem::path(path).extension();
  return std::ranges::any_of(std::array{".svg", ".png", ".pdf"}, [&](const char* image) {
    return ::strcasecmp(extension.c_str(), image) == 0;
  });
}

extern "C" void on_ending_signal(int signal) {
  jfr::remove_unfinished_files();
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
}

}  // namespace

void clean_up_on_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    if (::sigaction(signal, nullptr, &action) != 0 || action.sa_handler == SIG_IGN) continue;
    action.sa_handler = on_ending_signal;
    ::sigaction(signal, &action, nullptr);
  }
}

jfr::Status check_output(const std::vector<std::string>& inputs, const std::string& output,
                         Content content) {
  if (output == "-" && content == Content::binary && ::isatty(STDOUT_FILENO) != 0)
    return usage_error("the output is not text; send standard output to a file or a pipe");
  return refuse_overwrite(inputs, output == "-" ? "/dev/stdout" : output);
}

jfr::Status write_output(const std::vector<std::string>& inputs, const std::string& output,
                         Content content,
                         const std::function<jfr::Status(const jfr::Output&)>& job) {
  if (jfr::Status usable = check_output(inputs, output, content); !usable) return usable;
  if (output == "-") return job(write_standard_output);
  jfr::Status written = jfr::write_file(output, job);
  if (written && is_named_as_image(output))
    tell(output + " is not an image, despite its name; flame graphs and reports are HTML pages");
  return written;
}

}  // namespace cli
