// jfrdump record: profiles a running JVM or a command, and saves the recording or its flame graph.
#include "record/record.hpp"

#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <memory>
#include <sstream>

#include <jfr/rewrite.hpp>

#include "base/file.hpp"
#include "base/quantities.hpp"
#include "base/text.hpp"
#include "commands.hpp"
#include "profiles.hpp"

namespace jfrdump {
namespace {

namespace base = jfr::detail::base;
namespace fs = std::filesystem;

struct RecordArguments {
  std::string pid;
  std::vector<std::string> command;
  std::string duration;
  std::string options;
  std::string output;
};

jfr::Status check_target(const RecordArguments& arguments) {
  const std::string& pid = arguments.pid;
  if (pid.empty() != arguments.command.empty() && pid.size() < 10 &&
      pid.find_first_not_of("0123456789") == std::string::npos)
    return {};
  return cli::usage_error(
      "record needs either the id of a process, or -- and then a command. See jfrdump record "
      "--help");
}

jfr::Status check_agent_options(const RecordArguments& arguments) {
  std::istringstream options(arguments.options);
  for (std::string option; std::getline(options, option, ',');) {
    const std::string key = base::lower_case(base::trimmed(option.substr(0, option.find('='))));
    if (key == "filename" || key == "repository" || key == "log" || key == "duration" ||
        (key == "delay" && arguments.command.empty())) {
      return cli::usage_error("--options: " + key +
                              " is not for record, which has -o and --duration, starts at once, "
                              "and shows the messages itself");
    }
  }
  return {};
}

// The output is checked before the recording, which cannot be repeated.
jfr::Status check_destination(const std::string& output) {
  if (output == "-") return cli::usage_error("the output of record must be a file");
  std::error_code missing;
  if (fs::is_directory(output, missing)) return cli::usage_error(output + ": it is a folder");
  const fs::path folder = fs::absolute(output).parent_path();
  if (::access(output.c_str(), W_OK) == 0 || ::access(folder.c_str(), W_OK) == 0) return {};
  return base::io_error(output, "write");
}

// The folder's path goes into the agent's options and into LD_PRELOAD, so it must not contain a
// character that separates or quotes items there.
jfr::Result<fs::path> make_work_folder() {
  std::string path = fs::absolute(fs::temp_directory_path());
  if (path.find_first_of(" \t\n,:=%'\"") != std::string::npos) path = "/tmp";
  path += "/jfrdump-XXXXXX";
  if (::mkdtemp(path.data()) == nullptr) return base::io_error(path, "make");
  return fs::path(path);
}

jfr::Result<record::Request> make_request(const RecordArguments& arguments) {
  record::Request request{.options = arguments.options, .duration = {}, .folder = {}};
  if (!request.options.empty()) request.options += ',';
  if (!arguments.duration.empty()) {
    constexpr std::chrono::hours kLongest(24 * 365);
    request.duration.emplace(base::parse_duration(arguments.duration).value_or(0));
    if (request.duration->count() == 0 || request.duration > kLongest)
      return cli::usage_error("--duration: expected a time such as 30s or 5m, up to a year");
  }
  jfr::Status status = check_target(arguments);
  if (status) status = check_agent_options(arguments);
  if (status) status = check_destination(arguments.output);
  if (status) status = cli::keep(make_work_folder(), request.folder);
  if (!status) return status.error();
  return request;
}

jfr::Status copy_to(const fs::path& path, const jfr::Output& output) {
  std::ifstream file(path, std::ios::binary);
  std::string part(std::size_t{1} << 20, '\0');
  while (file.read(part.data(), std::ssize(part)).gcount() > 0) {
    if (jfr::Status written = output({part.data(), static_cast<std::size_t>(file.gcount())});
        !written)
      return written;
  }
  return file.eof() ? jfr::Status() : base::io_error(path, "read");
}

// Joins the recordings of several processes into one file, which is named after the command.
jfr::Result<fs::path> join(const std::vector<fs::path>& files, const fs::path& folder,
                           const std::string& name) {
  const fs::path joined = folder / "joined" / (name + ".jfr");
  jfr::Result<jfr::Recording> all = jfr::Recording::open(folder);
  if (!all) return all.error();
  fs::create_directory(joined.parent_path());
  if (files.size() == 1) {
    fs::rename(files[0], joined);
    return joined;
  }
  const jfr::Status written = jfr::write_file(joined, [&](const jfr::Output& output) {
    jfr::Merged merged;
    return cli::keep(jfr::merge({&*all, 1}, {}, output), merged);
  });
  cli::report_problems(*all, {folder});
  return written ? jfr::Result<fs::path>(joined) : written.error();
}

jfr::Status save(const fs::path& file, const std::string& output) {
  if (!base::lower_case(output).ends_with(".html")) {
    return cli::write_output({}, output, cli::Content::binary,
                             [&](const jfr::Output& into) { return copy_to(file, into); });
  }
  jfr::Result<jfr::Recording> recording = jfr::Recording::open(file);
  if (!recording) return recording.error();
  jfr::Status written = write_profile({}, output, cli::Content::text, [&](const jfr::Output& into) {
    return jfr::print_flame_graph(*recording, nullptr, {}, into);
  });
  cli::report_problems(*recording, {file});
  return written;
}

// The folder is removed, unless it holds a recording that could not be saved.
int save_and_clean_up(const RecordArguments& arguments, const fs::path& folder, bool succeeded) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == ".jfr" && entry.file_size() > 0) files.push_back(entry.path());
  }
  if (files.empty()) {
    fs::remove_all(folder);
    if (succeeded)
      cli::tell("nothing was recorded; a static or set-user-id program cannot load the profiler");
    return cli::kExitBadInput;
  }
  fs::path file = files[0];
  jfr::Status saved;
  if (!arguments.command.empty())
    saved = cli::keep(join(files, folder, fs::path(arguments.command[0]).filename()), file);
  if (saved) saved = save(file, arguments.output);
  const int exit_code = cli::finish(saved);
  if (saved) fs::remove_all(folder);
  cli::tell(saved ? "wrote " + arguments.output
                  : "the recording is kept in " + file.parent_path().string());
  return exit_code;
}

int run(const RecordArguments& arguments) {
  const jfr::Result<record::Request> request = make_request(arguments);
  if (!request) return cli::finish(request.error());
  int exit_code = cli::kExitDone;
  const jfr::Status recorded =
      arguments.command.empty()
          ? record::record_running_jvm(std::stoi(arguments.pid), *request)
          : cli::keep(record::record_command(arguments.command, *request), exit_code);
  if (!recorded) exit_code = cli::finish(recorded);
  const int after_saving = save_and_clean_up(arguments, request->folder, exit_code == 0);
  return exit_code != 0 ? exit_code : after_saving;
}

}  // namespace

cli::Command record_command() {
  const auto arguments = std::make_shared<RecordArguments>();
  return {
      .name = "record",
      .description = "Profiles a running JVM, or runs a Java or native command and profiles that",
      .example = "jfrdump record --duration 30s -o app.html 4242",
      .options = {{"PID", &arguments->pid,
                   "The id of a JVM's process; or give -- and then a command"},
                  {"-o,--output", &arguments->output,
                   "The recording, or a flame graph if it ends in .html", "FILE", true},
                  {"--duration", &arguments->duration,
                   "How long to record (default: until Ctrl-C, or until the process ends)", "TIME"},
                  {"--options", &arguments->options,
                   "The agent's options, as in cpu=1ms,alloc=512k (default: cpu=10ms)", "TEXT"}},
      .run = [arguments] { return run(*arguments); },
      .command_to_run = &arguments->command};
}

}  // namespace jfrdump
