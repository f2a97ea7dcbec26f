// libjfr-agent.so: the JVM's entry points. See docs/agent.md.
#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <string_view>
#include <utility>
#include <vector>

#include <jfr/jvm.h>

#include "base/exceptions.hpp"
#include "jvm/c_jvm.hpp"
#include "jvm/jvm_options.hpp"
#include "recorder/config/log.hpp"
#include "source_options.hpp"

namespace {

namespace config = jfr::detail::config;
namespace jvm = jfr::detail::jvm;
using jfr::Status;
using jfr::detail::base::without_exceptions;

constexpr const char* kSpeaker = "libjfr-agent";

struct Recording {
  agent::SharedRecorder recorder;
  agent::EventSources sources;
};

// The JVM may exit during an attach. So a call that uses the recording removes it from this
// variable, and puts it back when it is done.
std::atomic<Recording*> idle_recording = nullptr;

std::unique_ptr<Recording> take_recording() {
  return std::unique_ptr<Recording>(idle_recording.exchange(nullptr));
}

// Its recorder is freed once no callback uses it any more.
jfr_status end_recording(std::unique_ptr<Recording> recording) {
  if (!recording) return JFR_OK;
  agent::stop_listening();
  return jfr_recorder_stop(recording->recorder.get());
}

// The log of the newest recording.
class RecordingLog {
 public:
  // It is never destroyed, since the JVM's threads outlive static destructors.
  static RecordingLog& instance() {
    static auto* const log = new RecordingLog;
    return *log;
  }
  config::Say get() {
    const std::lock_guard lock(mutex_);
    return say_;
  }
  void set(config::Say say) {
    const std::lock_guard lock(mutex_);
    say_ = std::move(say);
  }

 private:
  std::mutex mutex_;
  config::Say say_ = config::say_on_standard_error(kSpeaker);
};

// The options of one call from the JVM, with `log` taken out of them.
struct Call {
  std::vector<config::Option> options;
  config::Say say = config::say_on_standard_error(kSpeaker);
  bool has_log = false;
  bool logs_elsewhere = false;

  Status parse(const char* text) {
    Status status = config::assign(config::split_options(text == nullptr ? "" : text), options);
    for (const config::Option& option : options) {
      if (!status || !option.is("log")) continue;
      status = config::assign(config::open_log(option, kSpeaker), say);
      has_log = true;
      logs_elsewhere = status && config::lower_case(option.value) != "stderr";
    }
    std::erase_if(options, [](const config::Option& option) { return option.is("log"); });
    return status;
  }

  bool is_command(std::string_view word) const {
    return options.size() == 1 && options[0].is(word) && options[0].value.empty();
  }
  bool succeeds(const Status& status) const {
    if (!status) say(status.error().message);
    return static_cast<bool>(status);
  }
  bool succeeds(jfr_status status) const {
    if (status != JFR_OK) say(jfr_last_error());
    return status == JFR_OK;
  }
};

template <class Work>
jint for_jvm(Work work) noexcept {
  bool succeeded = false;
  static_cast<void>(without_exceptions([&] { return succeeded = work(), Status(); }));
  return succeeded ? JNI_OK : JNI_ERR;
}

bool say_fallback() {
  const char* const fallback = jfr_jvm_fallback();
  if (fallback != nullptr) RecordingLog::instance().get()(fallback);
  return fallback != nullptr;
}

// The walker's self-check runs when the JVM is up, in a callback that comes before this one.
void say_fallback_at_vm_init(JavaVM* vm) {
  void* environment = nullptr;
  if (vm->GetEnv(&environment, JVMTI_VERSION_1_1) != JNI_OK) return;
  auto* const jvmti = static_cast<jvmtiEnv*>(environment);
  jvmtiEventCallbacks callbacks{};
  callbacks.VMInit = [](jvmtiEnv* own, JNIEnv*, jthread) {
    for_jvm(say_fallback);
    own->DisposeEnvironment();
  };
  jvmti->SetEventCallbacks(&callbacks, sizeof callbacks);
  jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, nullptr);
}

struct StartOptions {
  jvm::JvmOptions jvm;
  agent::EventSources sources;

  Status parse(const Call& call) {
    const auto all = agent::apply_source_options(call.options, sources);
    return all ? config::assign(jvm::parse_agent_options(*all, call.say), jvm) : all.error();
  }
};

Status start(JavaVM* vm, StartOptions options, const Call& call) {
  if (idle_recording != nullptr)
    return jfr::Error{jfr::ErrorCode::invalid_argument, "this agent is recording already"};
  using std::chrono::nanoseconds;
  const nanoseconds delay(options.jvm.delay);
  const nanoseconds duration(options.jvm.duration);
  return without_exceptions([&] {
    auto recording = std::make_unique<Recording>(Recording{nullptr, options.sources});
    jfr_recorder* opened = nullptr;
    Status status = jvm::open_jvm_recorder(vm, std::move(options.jvm), opened);
    if (!status) return status;
    recording->recorder.reset(opened, jfr_recorder_close);
    recording->sources.begin = std::chrono::steady_clock::now() + delay;
    if (duration.count() != 0) recording->sources.end = recording->sources.begin + duration;
    RecordingLog::instance().set(call.say);
    call.succeeds(agent::listen(vm, recording->recorder, recording->sources));
    idle_recording = recording.release();
    return status;
  });
}

bool start_with_jvm(JavaVM* vm, const char* text) {
  Call call;
  Status status = call.parse(text);
  StartOptions options;
  if (status) status = options.parse(call);
  if (!call.succeeds(status)) {
    // The JVM is about to exit, and does not say why.
    if (call.logs_elsewhere) config::say_on_standard_error(kSpeaker)(status.error().message);
    return false;
  }
  if (const Status started = start(vm, std::move(options), call); !started)
    call.say(started.error().message + "; the program runs on without this recording");
  else if (!say_fallback())
    say_fallback_at_vm_init(vm);
  return true;
}

bool stop_or_flush(const Call& call, bool stop) {
  std::unique_ptr<Recording> recording = take_recording();
  if (!recording) {
    call.say("no recording is running");
    return false;
  }
  if (stop) return call.succeeds(end_recording(std::move(recording)));
  const jfr_status status = jfr_recorder_flush(recording->recorder.get());
  idle_recording = recording.release();
  return call.succeeds(status);
}

bool configure(JavaVM* vm, Recording& recording, const Call& call) {
  agent::EventSources sources = recording.sources;
  auto changes = agent::apply_source_options(call.options, sources);
  if (!changes) return call.succeeds(changes.error());
  const auto is_source = [](const config::Option& each) {
    return each.is("alloc") || each.is("lock");
  };
  const bool changes_sources = std::erase_if(*changes, is_source) > 0;
  if (!call.succeeds(jfr_recorder_configure(recording.recorder.get(),
                                            config::join_options(*changes).c_str()))) {
    call.say("a recording is running; to start another, give the option stop first");
    return false;
  }
  recording.sources = sources;
  return !changes_sources || call.succeeds(agent::listen(vm, recording.recorder, sources));
}

bool configure_or_start(JavaVM* vm, const Call& call) {
  std::unique_ptr<Recording> recording = take_recording();
  if (recording && jfr_recorder_configure(recording->recorder.get(), "") == JFR_OK) {
    const bool changed = for_jvm([&] { return configure(vm, *recording, call); }) == JNI_OK;
    idle_recording = recording.release();
    return changed;
  }
  call.succeeds(end_recording(std::move(recording)));  // its duration is over
  StartOptions options;
  Status status = options.parse(call);
  if (status) status = start(vm, std::move(options), call);
  if (!call.succeeds(status)) return false;
  say_fallback();
  return true;
}

bool attach(JavaVM* vm, const char* text) {
  Call call;
  if (!call.succeeds(call.parse(text))) return false;
  if (const bool stop = call.is_command("stop"); stop || call.is_command("flush")) {
    if (!call.has_log) call.say = RecordingLog::instance().get();
    return stop_or_flush(call, stop);
  }
  if (configure_or_start(vm, call)) return true;
  if (text != nullptr && std::string_view(text).find('=') == std::string_view::npos)
    call.say(
        R"(jcmd cuts options at the first =, unless they have quotes of their own: '"cpu=10ms"')");
  return false;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): JVMTI's signatures

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options, void* /*reserved*/) {
  return for_jvm([&] { return start_with_jvm(vm, options); });
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM* vm, char* options, void* /*reserved*/) {
  return for_jvm([&] { return attach(vm, options); });
}

// The recording has ended with the JVM. An I/O error is not logged here, since the recorder has
// logged it.
JNIEXPORT void JNICALL Agent_OnUnload(JavaVM* /*vm*/) {
  for_jvm([] {
    const jfr_status status = end_recording(take_recording());
    if (status != JFR_OK && status != JFR_IO) RecordingLog::instance().get()(jfr_last_error());
    return true;
  });
}

// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
