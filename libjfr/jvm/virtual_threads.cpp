#include "jvm/virtual_threads.hpp"

#include <bit>
#include <cstdarg>
#include <new>
#include <optional>
#include <utility>

#include "jvm/extension.hpp"
#include "jvm/session_slots.hpp"
#include "os/system.hpp"

namespace jfr::detail::jvm {
namespace {

// The place of can_support_virtual_threads among the bits of jvmtiCapabilities.
constexpr unsigned kVirtualThreadsBit = 44;

// A virtual thread that is not mounted keeps its context in JVMTI's thread-local storage. Until one
// has a context, mounting need not look there.
std::atomic<bool> has_stored_contexts = false;

void load_context(jvmtiEnv* jvmti, JavaThread& carrier) {
  void* stored = nullptr;
  if (has_stored_contexts) jvmti->GetThreadLocalStorage(nullptr, &stored);
  carrier.context_at_mount = std::bit_cast<std::int64_t>(stored);
  carrier.own_context = carrier.handle->context->exchange(carrier.context_at_mount);
}

// Gives the carrier its context back, and returns that of the virtual thread if it has changed.
std::optional<std::int64_t> unload_context(JavaThread& carrier) {
  const std::int64_t context = carrier.handle->context->exchange(carrier.own_context);
  return context == std::exchange(carrier.context_at_mount, 0) ? std::nullopt
                                                               : std::optional(context);
}

template <class Use>
void with_carrier(jvmtiEnv* jvmti, Use use) {
  if (SessionSlot* const slot = slot_of(jvmti)) slot->threads.visit(os::current_thread_id(), use);
}

// NOLINTBEGIN(modernize-avoid-variadic-functions): JVMTI's extension events are variadic

void JNICALL on_mount(jvmtiEnv* jvmti, ...) {
  with_carrier(jvmti, [&](JavaThread& carrier) {
    if (!carrier.mounted) load_context(jvmti, carrier);
    note_mounted(carrier);
  });
}

void JNICALL on_unmount(jvmtiEnv* jvmti, ...) {
  va_list arguments;
  va_start(arguments, jvmti);
  auto* const jni = va_arg(arguments, JNIEnv*);
  jthread thread = va_arg(arguments, jthread);
  va_end(arguments);
  std::optional<std::int64_t> context;
  with_carrier(jvmti, [&](JavaThread& carrier) {
    if (!carrier.mounted.exchange(false)) return;
    context = unload_context(carrier);
    // A Mount that no request has seen serves the next virtual thread too.
    if (carrier.mount->owners == 1 && carrier.mount->thread.get() == nullptr) return;
    carrier.mount->thread.set(jni, thread);
    carrier.mount.reset();
  });
  if (!context) return;
  has_stored_contexts = true;
  jvmti->SetThreadLocalStorage(thread, std::bit_cast<void*>(*context));
}

// NOLINTEND(modernize-avoid-variadic-functions)

void listen(jvmtiEnv* jvmti, jint event, jvmtiExtensionEvent callback) {
  jvmti->SetExtensionEventCallback(event, callback);
  // The number is outside jvmtiEvent's range, which C++ does not allow in that type.
  using SetMode = jvmtiError(JNICALL*)(jvmtiEnv*, jvmtiEventMode, jint, jthread, ...);
  const auto set_mode = std::bit_cast<SetMode>(jvmti->functions->SetEventNotificationMode);
  set_mode(jvmti, JVMTI_ENABLE, event, nullptr);
}

jthread partner_of(jvmtiEnv* jvmti, jvmtiExtensionFunction get, jthread thread) {
  jthread partner = nullptr;
  if (get == nullptr || thread == nullptr) return nullptr;
  return get(jvmti, thread, &partner) == JVMTI_ERROR_NONE ? partner : nullptr;
}

}  // namespace

void note_mounted(JavaThread& carrier) noexcept {
  if (carrier.mounted) return;
  if (!carrier.mount) carrier.mount.reset(new (std::nothrow) Mount);
  carrier.mounted = carrier.mount != nullptr;
}

void VirtualThreads::want(jvmtiCapabilities& wanted) {
  reinterpret_cast<unsigned char*>(&wanted)[kVirtualThreadsBit / 8] |= 1U << kVirtualThreadsBit % 8;
}

void VirtualThreads::start(jvmtiEnv* jvmti) {
  const jint mount_event = find_extension_event(jvmti, "com.sun.hotspot.events.VirtualThreadMount");
  const jint unmount_event =
      find_extension_event(jvmti, "com.sun.hotspot.events.VirtualThreadUnmount");
  if (mount_event == 0 || unmount_event == 0) return;
  jvmti_ = jvmti;
  get_virtual_thread_ =
      find_extension_function(jvmti, "com.sun.hotspot.functions.GetVirtualThread");
  get_carrier_thread_ =
      find_extension_function(jvmti, "com.sun.hotspot.functions.GetCarrierThread");
  listen(jvmti, unmount_event, on_unmount);
  listen(jvmti, mount_event, on_mount);
}

void VirtualThreads::find_class(JNIEnv* jni) {
  if (jvmti_ != nullptr)
    class_.set(jni, unless_thrown(jni, jni->FindClass("java/lang/BaseVirtualThread")));
}

bool VirtualThreads::is_virtual(JNIEnv* jni, jthread thread) const {
  return class_.get() != nullptr &&
         jni->IsInstanceOf(thread, static_cast<jclass>(class_.get())) == JNI_TRUE;
}

jthread VirtualThreads::mounted_on(jthread carrier) const {
  return partner_of(jvmti_, get_virtual_thread_, carrier);
}

jthread VirtualThreads::carrier_of(jthread mounted) const {
  return partner_of(jvmti_, get_carrier_thread_, mounted);
}

}  // namespace jfr::detail::jvm
