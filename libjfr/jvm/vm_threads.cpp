#include "jvm/vm_threads.hpp"

#include <bit>

#include "jvm/jvm_handles.hpp"

namespace jfr::detail::jvm {
namespace {

using hotspot::Address;

constexpr Address kMaxThreadSize = 16384;

template <class T>
T load_live(Address address) noexcept {
  return *std::bit_cast<const volatile T*>(address);
}

}  // namespace

VmThreads::VmThreads(const hotspot::VmStructs& structs)
    : state_(structs.field({"JavaThread::_thread_state"})),
      os_thread_(structs.field({"JavaThread::_osthread", "Thread::_osthread"})),
      os_id_(structs.field({"OSThread::_thread_id"})),
      stack_base_(structs.field({"JavaThread::_stack_base", "Thread::_stack_base"})),
      stack_size_(structs.field({"JavaThread::_stack_size", "Thread::_stack_size"})),
      anchor_(structs.field({"JavaThread::_anchor"})),
      anchor_sp_(structs.field({"JavaFrameAnchor::_last_Java_sp"})),
      in_native_(structs.constant("_thread_in_native")),
      leaving_native_(structs.constant("_thread_in_native_trans")),
      blocked_(structs.constant("_thread_blocked")) {}

// Thread.eetop is the address of the JavaThread, and its JNIEnv is part of that.
void VmThreads::calibrate(JNIEnv* jni, jthread current) {
  jclass type = unless_thrown(jni, jni->FindClass("java/lang/Thread"));
  if (type != nullptr) native_thread_ = unless_thrown(jni, jni->GetFieldID(type, "eetop", "J"));
  if (native_thread_ == nullptr || current == nullptr) return;
  const Address offset = std::bit_cast<Address>(jni) -
                         static_cast<Address>(jni->GetLongField(current, native_thread_));
  if (offset < kMaxThreadSize) jni_offset_ = offset;
}

Address VmThreads::address_of(JNIEnv* jni) const noexcept {
  const Address offset = jni_offset_.load();
  return jni == nullptr || offset == 0 ? 0 : std::bit_cast<Address>(jni) - offset;
}

VmThreads::State VmThreads::state_of(JNIEnv* jni) const noexcept {
  const Address thread = address_of(jni);
  if (thread == 0 || !state_ || !in_native_) return State::unknown;
  const std::int64_t state = load_live<std::int32_t>(thread + state_.offset);
  if (state == in_native_ || state == leaving_native_) return State::in_native;
  return state == blocked_ ? State::blocked : State::other;
}

bool VmThreads::stands_still(JNIEnv* jni) const noexcept {
  const State state = state_of(jni);
  return (state == State::in_native || state == State::blocked) && anchor_ && anchor_sp_ &&
         load_live<Address>(address_of(jni) + anchor_.offset + anchor_sp_.offset) != 0;
}

std::optional<bool> VmThreads::runs(JNIEnv* jni, jthread thread) const {
  if (jni_offset_ == 0) return std::nullopt;
  return jni->GetLongField(thread, native_thread_) != 0;
}

std::optional<VmThreads::NativeThread> VmThreads::find(JNIEnv* jni, jthread thread) const {
  if (jni_offset_ == 0 || !os_thread_ || !os_id_ || !stack_base_ || !stack_size_)
    return std::nullopt;
  const auto address = static_cast<Address>(jni->GetLongField(thread, native_thread_));
  if (address == 0) return std::nullopt;
  unwind::Memory memory;
  const Address top = stack_base_.pointer(memory, address);
  const NativeThread found{
      .os_id = memory.read<std::int32_t>(os_thread_.pointer(memory, address) + os_id_.offset),
      .jni = std::bit_cast<JNIEnv*>(address + jni_offset_.load()),
      .stack = {top - stack_size_.distance(memory, address), top}};
  // The field is cleared before the structure is freed.
  if (memory.faulted() || found.os_id <= 0 || jni->GetLongField(thread, native_thread_) == 0)
    return std::nullopt;
  return found;
}

}  // namespace jfr::detail::jvm
