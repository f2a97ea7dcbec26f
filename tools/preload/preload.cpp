// libjfr-preload.so, which `jfrdump record` loads into a command and into all that it starts. Each
// process writes a recording of its own into one folder. The environment has:
//   LIBJFR_FOLDER    that folder, in which "agent.so" is the JVM agent
//   LIBJFR_OPTIONS   the agent's options, without a filename
#include <fcntl.h>
#include <link.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <future>
#include <memory>
#include <string>
#include <string_view>

#include <jfr/native.h>

#include "base/exceptions.hpp"
#include "host_threads.hpp"
#include "os/service_thread.hpp"
#include "recorder/recorder_state.hpp"

namespace preload {
namespace {

namespace config = jfr::detail::config;
namespace os = jfr::detail::os;
using jfr::Status;
using jfr::detail::base::without_exceptions;

constexpr auto kOptionsOfJvms = std::to_array<std::string_view>(
    {"alloc", "lock", "frames", "dumponexit", "extension", "exact", "ownwalker"});

// A thread of ours opens and stops the recorder, so that the recorder's files are in that thread's
// descriptor table and not in the program's.
struct Control {
  config::RecorderOptions options;
  std::int64_t delay = 0;
  std::int64_t duration = 0;
  pid_t process = ::getpid();
  pthread_t thread = {};
  jfr_recorder recorder;
  std::promise<Status> opened;
  os::Wakeup wakeup;
  std::atomic<bool> exiting = false;
};
Control* running = nullptr;  // never freed, since the program's threads outlive its destructors

// Gives this thread, and those that it starts, an empty table of file descriptors. The program may
// then close or replace any number, as shells and daemons do. Kernels before 5.9 refuse.
void leave_descriptor_table() {
  constexpr long kCloseRange = 436;  // on every architecture
  constexpr unsigned kUnshare = 2;
  if (::syscall(kCloseRange, 0U, ~0U, kUnshare) != 0) return;
  // Occupy descriptors 0 to 2, so that a message for standard error cannot go into a recording.
  for (int i = 0; i <= STDERR_FILENO; ++i)
    static_cast<void>(::open("/dev/null", O_RDWR | O_CLOEXEC));
}

Status open_recorder(Control& control) {
  using jfr::detail::recorder::RecorderState;
  auto& state = control.recorder.state;
  Status status = config::assign(RecorderState::start(control.options), state);
  if (!status) return status;
  if (jfr_native_install(&control.recorder) != JFR_OK)
    status = jfr::Error{jfr::ErrorCode::no_resources, jfr_last_error()};
  if (status && control.delay != 0) status = state->hold_back(true);
  return status ? state->publish() : status;
}

// Returns false if the program is exiting. Negative nanoseconds are forever.
bool sleep_for(Control& control, std::int64_t nanos) {
  const std::int64_t end = os::monotonic_nanos() + nanos;
  for (std::int64_t left = nanos; !control.exiting && left != 0;) {
    control.wakeup.wait(left);
    if (nanos > 0) left = std::max<std::int64_t>(end - os::monotonic_nanos(), 0);
  }
  return !control.exiting;
}

void* run_control(void* argument) {
  Control& control = *static_cast<Control*>(argument);
  os::name_current_thread("jfr-control");
  leave_descriptor_table();
  const Status opened = without_exceptions([&] { return open_recorder(control); });
  control.opened.set_value(opened);
  if (opened && sleep_for(control, control.delay)) {
    static_cast<void>(control.recorder.state->hold_back(false));
    // This finds the threads that were not started through our pthread_create.
    jfr_native_sample_all_threads(&control.recorder);
    sleep_for(control, control.duration != 0 ? control.duration : os::kForever);
  }
  if (control.recorder.state) static_cast<void>(control.recorder.state->stop());
  return nullptr;
}

// Two defaults differ from the agent's. Flushes are frequent, since a program that ends by _exit,
// exec or a signal loses what was not flushed. The signal is SIGURG, which is ignored by default
// and so does not kill a program that resets its handlers.
Status parse_options(const std::string& text, Control& control) {
  std::vector<config::Option> given;
  Status status = config::assign(config::split_options(text), given);
  std::vector<config::Option> options = {{"signal", "SIGURG"}, {"flushinterval", "100ms"}};
  if (std::ranges::none_of(given, [](const config::Option& each) {
        return each.is("cpu") || each.is("wall") || each.is("settings");
      }))
    options.push_back({"cpu", "10ms"});
  for (const config::Option& option : given) {
    if (!status) break;
    if (option.is("delay") || option.is("duration"))
      status =
          config::assign(option.nanos(), option.is("delay") ? control.delay : control.duration);
    else if (std::ranges::none_of(kOptionsOfJvms, [&](auto key) { return option.is(key); }))
      options.push_back(option);
  }
  control.options.settings.sample_by_periods_in_files();
  if (!status) return status;
  return config::assign(config::parse_recorder_options(options, kOptionsOfJvms, control.options),
                        control.options);
}

void stop_recording() {
  if (running->exiting.exchange(true)) return;
  running->wakeup.post();
  ::pthread_join(running->thread, nullptr);
}

bool is_java_launcher() {
  const auto is_its_library = [](dl_phdr_info* library, std::size_t, void*) {
    return std::string_view(library->dlpi_name).ends_with("/libjli.so") ? 1 : 0;
  };
  return ::dl_iterate_phdr(is_its_library, nullptr) != 0;
}

// NOLINTBEGIN(concurrency-mt-unsafe): the program has not started yet

// A JVM that another has started inherits the option, whose %p gives it a file of its own.
void have_agent_loaded(const std::string& folder, const std::string& options) {
  const std::string agent = "-agentpath:" + folder + "/agent.so=";
  const char* const inherited = std::getenv("JAVA_TOOL_OPTIONS");
  const std::string others = inherited == nullptr ? "" : inherited;
  if (others.find(agent) != std::string::npos) return;
  const std::string ours = "'" + agent + "filename=" + folder + "/%p-%t.jfr," + options + "'";
  ::setenv("JAVA_TOOL_OPTIONS", (others.empty() ? ours : others + " " + ours).c_str(), 1);
}

Status start_recording() {
  const char* const folder = std::getenv("LIBJFR_FOLDER");
  const char* const options = std::getenv("LIBJFR_OPTIONS");
  // Once the command has ended, the folder is gone.
  if (folder == nullptr || options == nullptr || ::access(folder, W_OK) != 0) return {};
  if (is_java_launcher()) return have_agent_loaded(folder, options), Status();

  auto control = std::make_unique<Control>();
  // A process keeps its id in exec, so the name also has the time.
  const std::string file = std::to_string(os::monotonic_nanos()) + "-%p.jfr";
  const Status parsed =
      parse_options("filename=" + std::string(folder) + "/" + file + "," + options, *control);
  if (!parsed) {
    // As in a JVM, only a bad option keeps the program from starting.
    config::say_on_standard_error("libjfr")(parsed.error().message);
    ::_exit(2);
  }
  std::future<Status> opened = control->opened.get_future();
  Status status = os::start_own_thread(control->thread, run_control, control.get());
  if (status) {
    running = control.release();
    status = opened.get();
  }
  if (status)
    follow_threads(&running->recorder, running->options.signal, stop_recording);
  else
    (control ? *control : *running).options.say(status.error().message);
  return status;
}

// NOLINTEND(concurrency-mt-unsafe)

[[gnu::constructor]] void on_load() {
  const int saved = errno;
  static_cast<void>(without_exceptions(start_recording));
  errno = saved;
}

[[gnu::destructor]] void on_unload() {
  if (running == nullptr || running->process != ::getpid()) return;
  detach_this_thread();
  stop_recording();
}

}  // namespace
}  // namespace preload

// The recorder's fork handler closes its descriptors in the child, where those numbers would be the
// program's. No child uses the recorder, so the linker gives it this in place of pthread_atfork.
// NOLINTNEXTLINE(bugprone-reserved-identifier, cert-dcl*, readability-identifier-naming)
extern "C" int __wrap_pthread_atfork(void (* /*prepare*/)(), void (* /*parent*/)(),
                                     void (* /*child*/)()) {
  return 0;
}
