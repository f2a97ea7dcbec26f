// Checks a command's output, and sends its result there.
#include "cli/output.hpp"

#include <unistd.h>

#include <jfr/rewrite.hpp>

#include "cli/files.hpp"
#include "cli/messages.hpp"
#include "cli/standard_output.hpp"

namespace cli {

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
  return output == "-" ? job(write_standard_output) : jfr::write_file(output, job);
}

}  // namespace cli
