#include "event_sources.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <mutex>
#include <utility>

namespace agent {
namespace {

// JDK 11 added the sampling of allocations. These numbers are from the JVMTI specification, so that
// the agent can be built with the headers of JDK 8 too.
constexpr unsigned kSampledAllocationsBit = 43;
constexpr jint kSampledAllocationEvent = 86;
constexpr std::size_t kSetHeapSamplingInterval = 156;

struct Listener {
  jvmtiEnv* jvmti = nullptr;
  SharedRecorder recorder;
  EventSources sources;
  jfr_type allocation = 0;
  jfr_type contention = 0;
};

// It is never destroyed, since the JVM's threads outlive static destructors.
struct CurrentListener {
  static CurrentListener& instance() {
    static auto* const current = new CurrentListener;
    return *current;
  }
  std::shared_ptr<const Listener> get() {
    const std::lock_guard lock(mutex);
    return listener;
  }
  std::shared_ptr<const Listener> replace(std::shared_ptr<const Listener> next) {
    const std::lock_guard lock(mutex);
    return std::exchange(listener, std::move(next));
  }

  std::mutex mutex;
  std::shared_ptr<const Listener> listener;
};

// The number may be outside the range of jvmtiEvent, which C++ does not allow in that type.
jvmtiError set_mode(jvmtiEnv* jvmti, jvmtiEventMode mode, jint event) {
  using SetMode = jvmtiError(JNICALL*)(jvmtiEnv*, jvmtiEventMode, jint, jthread, ...);
  return std::bit_cast<SetMode>(jvmti->functions->SetEventNotificationMode)(jvmti, mode, event,
                                                                            nullptr);
}

// Null unless the event is to be recorded now. Once the time is over, the event is turned off.
std::shared_ptr<const Listener> listener_for(jvmtiEnv* jvmti, jint event) {
  const std::shared_ptr<const Listener> listener = CurrentListener::instance().get();
  if (!listener || listener->jvmti != jvmti) return nullptr;
  const auto now = std::chrono::steady_clock::now();
  if (now >= listener->sources.end) set_mode(jvmti, JVMTI_DISABLE, event);
  return now >= listener->sources.begin && now < listener->sources.end ? listener : nullptr;
}

// Calls `use` with the class as a value.
template <class Use>
void with_class(jvmtiEnv* jvmti, jclass type, Use use) {
  char* signature = nullptr;
  jvmti->GetClassSignature(type, &signature, nullptr);
  use(jfr_class(signature));
  jvmti->Deallocate(reinterpret_cast<unsigned char*>(signature));
}

void JNICALL on_allocation(jvmtiEnv* jvmti, JNIEnv* /*jni*/, jthread /*thread*/, jobject /*object*/,
                           jclass type, jlong size) {
  const auto listener = listener_for(jvmti, kSampledAllocationEvent);
  jfr_thread* const self = listener ? jfr_jvm_thread(listener->recorder.get()) : nullptr;
  if (!jfr_is_enabled(self, listener ? listener->allocation : 0)) return;
  // The distances between samples are exponentially distributed. A sample stands for its size,
  // divided by the chance that an object of that size is sampled.
  const auto bytes = static_cast<double>(size);
  const double interval = listener->sources.allocation_interval.value_or(0);
  const double chance = interval == 0 ? 1 : -std::expm1(-bytes / interval);
  with_class(jvmti, type, [&](jfr_value object_class) {
    const std::array values = {jfr_thread_value(nullptr), jfr_current_stack(), object_class,
                               jfr_int(std::llround(bytes / chance))};
    jfr_emit(self, listener->allocation, JFR_NOW, values.data(), values.size());
  });
}

// The start of the wait is in JVMTI's thread-local storage, since a virtual thread may get the
// monitor on another carrier.
void JNICALL on_monitor_contended(jvmtiEnv* jvmti, JNIEnv* /*jni*/, jthread thread,
                                  jobject /*monitor*/) {
  const auto listener = listener_for(jvmti, JVMTI_EVENT_MONITOR_CONTENDED_ENTER);
  if (!listener) return;
  const std::int64_t now = jfr_now(jfr_jvm_thread(listener->recorder.get()));
  jvmti->SetThreadLocalStorage(thread, std::bit_cast<void*>(now));
}

void JNICALL on_monitor_entered(jvmtiEnv* jvmti, JNIEnv* jni, jthread thread, jobject monitor) {
  const auto listener = listener_for(jvmti, JVMTI_EVENT_MONITOR_CONTENDED_ENTERED);
  void* stored = nullptr;
  if (!listener || jvmti->GetThreadLocalStorage(nullptr, &stored) != JVMTI_ERROR_NONE ||
      stored == nullptr)
    return;
  jfr_thread* const self = jfr_jvm_thread(listener->recorder.get());
  const auto start = std::bit_cast<std::int64_t>(stored);
  const std::int64_t duration = jfr_now(self) - start;
  jvmti->SetThreadLocalStorage(thread, nullptr);
  if (duration < listener->sources.lock_threshold || !jfr_is_enabled(self, listener->contention))
    return;
  // JVMTI does not give a monitor's address, so the identity hash stands in for it. The previous
  // owner is left null, since JVMTI would stop all threads to find it.
  jint identity = 0;
  jvmti->GetObjectHashCode(monitor, &identity);
  with_class(jvmti, jni->GetObjectClass(monitor), [&](jfr_value monitor_class) {
    const std::array values = {jfr_int(duration),   jfr_thread_value(nullptr),
                               jfr_current_stack(), monitor_class,
                               jfr_null(),          jfr_int(identity)};
    jfr_emit(self, listener->contention, start, values.data(), values.size());
  });
}

void set_callbacks(jvmtiEnv* jvmti) {
  std::array<void*, kSampledAllocationEvent - JVMTI_MIN_EVENT_TYPE_VAL + 1> callbacks = {};
  const auto set = [&](jint event, auto* callback) {
    callbacks.at(static_cast<std::size_t>(event - JVMTI_MIN_EVENT_TYPE_VAL)) =
        reinterpret_cast<void*>(callback);
  };
  set(kSampledAllocationEvent, on_allocation);
  set(JVMTI_EVENT_MONITOR_CONTENDED_ENTER, on_monitor_contended);
  set(JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, on_monitor_entered);
  jvmti->SetEventCallbacks(reinterpret_cast<const jvmtiEventCallbacks*>(callbacks.data()),
                           sizeof callbacks);
}

bool sample_allocations(jvmtiEnv* jvmti, jint interval) {
  constexpr unsigned kMask = 1U << kSampledAllocationsBit % 8;
  const auto byte_of = [](jvmtiCapabilities& capabilities) -> unsigned char& {
    return reinterpret_cast<unsigned char*>(&capabilities)[kSampledAllocationsBit / 8];
  };
  jvmtiCapabilities possible{};
  jvmtiCapabilities wanted{};
  byte_of(wanted) = kMask;
  jvmti->GetPotentialCapabilities(&possible);
  if ((byte_of(possible) & kMask) == 0 || jvmti->AddCapabilities(&wanted) != JVMTI_ERROR_NONE)
    return false;
  using SetInterval = jvmtiError(JNICALL*)(jvmtiEnv*, jint);
  const SetInterval set_interval =
      reinterpret_cast<const SetInterval*>(jvmti->functions)[kSetHeapSamplingInterval - 1];
  return set_interval(jvmti, interval) == JVMTI_ERROR_NONE &&
         set_mode(jvmti, JVMTI_ENABLE, kSampledAllocationEvent) == JVMTI_ERROR_NONE;
}

bool watch_monitors(jvmtiEnv* jvmti) {
  jvmtiCapabilities wanted{};
  wanted.can_generate_monitor_events = 1;
  return jvmti->AddCapabilities(&wanted) == JVMTI_ERROR_NONE &&
         set_mode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_MONITOR_CONTENDED_ENTERED) == JVMTI_ERROR_NONE &&
         set_mode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_MONITOR_CONTENDED_ENTER) == JVMTI_ERROR_NONE;
}

jfr::Error refusal(const char* message) { return {jfr::ErrorCode::no_resources, message}; }

}  // namespace

jfr::Status listen(JavaVM* vm, const SharedRecorder& recorder, const EventSources& sources) {
  stop_listening();
  if (!sources.allocation_interval && !sources.lock_threshold) return {};
  const auto listener = std::make_shared<Listener>(Listener{nullptr, recorder, sources});
  const auto find = [&](bool wanted, const char* name, jfr_type& type) {
    return !wanted || jfr_find_type(recorder.get(), name, &type) == JFR_OK;
  };
  if (!find(sources.allocation_interval.has_value(), "jdk.ObjectAllocationSample",
            listener->allocation) ||
      !find(sources.lock_threshold.has_value(), "jdk.JavaMonitorEnter", listener->contention))
    return refusal(jfr_last_error());
  void* environment = nullptr;
  if (vm->GetEnv(&environment, JVMTI_VERSION_1_1) != JNI_OK) return refusal("the JVM has no JVMTI");
  jvmtiEnv* const jvmti = listener->jvmti = static_cast<jvmtiEnv*>(environment);
  CurrentListener::instance().replace(listener);
  set_callbacks(jvmti);

  const bool watches = !sources.lock_threshold || watch_monitors(jvmti);
  if (sources.allocation_interval && !sample_allocations(jvmti, *sources.allocation_interval)) {
    return refusal(
        "alloc has no effect: it needs JDK 11 or later, and no other agent that samples "
        "allocations");
  }
  return watches ? jfr::Status() : refusal("lock has no effect: this JVM reports no monitors");
}

void stop_listening() {
  if (const auto last = CurrentListener::instance().replace(nullptr))
    last->jvmti->DisposeEnvironment();
}

}  // namespace agent
