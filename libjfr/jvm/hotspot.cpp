#include "jvm/hotspot.hpp"

#include <dlfcn.h>

#include <array>
#include <bit>
#include <string>
#include <string_view>
#include <utility>

#include "base/file.hpp"
#include "jvm/jvm_handles.hpp"

namespace jfr::detail::jvm {
namespace {

constexpr std::ptrdiff_t kMaxThreadSize = 16384;

// One of the gHotSpotVM… tables: entries of a stated stride, up to one with no name.
class VmTable {
 public:
  VmTable(void* library, const char* name)
      : library_(library), prefix_(std::string("gHotSpotVM").append(name)) {}

  /// Calls `use` with the texts of two columns and the value of a third.
  template <class Value, class Use>
  void read(std::array<const char*, 3> columns, Use use) const {
    const auto* const first = variable<const char*>("s");
    const auto* const stride = variable<std::uint64_t>("EntryArrayStride");
    std::array<std::uint64_t, 3> at{};
    for (std::size_t i = 0; i < at.size(); ++i) {
      const auto* const offset =
          variable<std::uint64_t>(std::string("Entry") + columns[i] + "Offset");
      if (offset == nullptr || first == nullptr || stride == nullptr) return;
      at[i] = *offset;
    }
    for (const char* entry = *first; cell<const char*>(entry + at[0]) != nullptr;
         entry += *stride) {
      const char* const second = cell<const char*>(entry + at[1]);
      use(cell<const char*>(entry + at[0]), second == nullptr ? "" : second,
          cell<Value>(entry + at[2]));
    }
  }

 private:
  template <class T>
  const T* variable(const std::string& suffix) const {
    return static_cast<const T*>(::dlsym(library_, (prefix_ + suffix).c_str()));
  }
  template <class T>
  static T cell(const char* place) {
    return *reinterpret_cast<const T*>(place);
  }

  void* library_;
  std::string prefix_;
};

// Reads memory that may have been freed. Where it is unmapped, write() fails and does not fault.
class CarefulReader {
 public:
  CarefulReader() {
    if (std::array<int, 2> ends{}; ::pipe2(ends.data(), O_CLOEXEC) == 0) {
      out_ = base::File(ends[0]);
      in_ = base::File(ends[1]);
    }
  }

  template <class T>
  bool read(std::uintptr_t base, std::ptrdiff_t offset, T& value) const {
    return offset >= 0 &&
           ::write(in_.descriptor(), std::bit_cast<const char*>(base) + offset, sizeof value) ==
               sizeof value &&
           ::read(out_.descriptor(), &value, sizeof value) == sizeof value;
  }

 private:
  base::File in_;
  base::File out_;
};

}  // namespace

struct Hotspot::CallTrace {
  JNIEnv* jni;
  jint count;
  jfr_raw_frame* frames;  // a bytecode index and a jmethodID
};

Hotspot::Hotspot(JavaVM* vm, bool use_call_trace) {
  // A host may have loaded the JVM with RTLD_LOCAL.
  Dl_info where{};
  if (!use_call_trace || ::dladdr(reinterpret_cast<void*>(vm->functions->GetEnv), &where) == 0)
    return;
  void* const library = ::dlopen(where.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return;
  ::dlclose(library);  // the JVM stays
  call_trace_ = reinterpret_cast<decltype(call_trace_)>(::dlsym(library, "AsyncGetCallTrace"));
  read_tables(library);
}

void Hotspot::read_tables(void* library) {
  static constexpr auto kFields =
      std::to_array<std::pair<std::string_view, std::ptrdiff_t Offsets::*>>({
          {"_thread_state", &Offsets::state},
          {"_osthread", &Offsets::os_thread},
          {"_thread_id", &Offsets::os_id},
          {"_stack_base", &Offsets::stack_base},
          {"_stack_size", &Offsets::stack_size},
          {"_anchor", &Offsets::anchor},
          {"_last_Java_sp", &Offsets::anchor_sp},
          {"_last_Java_pc", &Offsets::anchor_pc},
          {"_last_Java_fp", &Offsets::anchor_fp},
      });
  VmTable(library, "Struct")
      .read<std::ptrdiff_t>(
          {"TypeName", "FieldName", "Offset"},
          [&](std::string_view type, std::string_view name, std::ptrdiff_t offset) {
            if (type != "JavaThread" && type != "Thread" && type != "OSThread" &&
                type != "JavaFrameAnchor")
              return;
            for (const auto& [wanted, member] : kFields) {
              if (name == wanted) offsets_.*member = offset;
            }
          });
  VmTable(library, "IntConstant")
      .read<std::int32_t>({"Name", "Name", "Value"},
                          [&](std::string_view name, std::string_view, std::int32_t value) {
                            if (name == "_thread_in_Java") states_.in_java = value;
                            if (name == "_thread_in_vm") states_.in_vm = value;
                            if (name == "_thread_in_native") states_.in_native = value;
                          });
}

// Thread.eetop is the address of the JavaThread, and its JNIEnv is part of that.
void Hotspot::calibrate(JNIEnv* jni, jthread current) {
  jclass type = unless_thrown(jni, jni->FindClass("java/lang/Thread"));
  if (type != nullptr) native_thread_ = unless_thrown(jni, jni->GetFieldID(type, "eetop", "J"));
  if (native_thread_ == nullptr || current == nullptr) return;
  const std::ptrdiff_t offset =
      reinterpret_cast<std::intptr_t>(jni) - jni->GetLongField(current, native_thread_);
  if (offset > 0 && offset < kMaxThreadSize) jni_offset_ = offset;
}

template <class T>
T* Hotspot::field(JNIEnv* jni, std::ptrdiff_t offset) const noexcept {
  const std::ptrdiff_t jni_offset = jni_offset_.load();
  if (jni == nullptr || jni_offset == 0 || offset < 0) return nullptr;
  return reinterpret_cast<T*>(reinterpret_cast<char*>(jni) - jni_offset + offset);
}

Hotspot::ThreadState Hotspot::state_of(JNIEnv* jni) const noexcept {
  const volatile int* const place = field<int>(jni, offsets_.state);
  if (place == nullptr || states_.in_java < 0) return ThreadState::unknown;
  // The number after each state is the way out of it.
  const int state = *place & ~1;
  if (state == states_.in_java) return ThreadState::in_java;
  if (state == states_.in_vm) return ThreadState::in_vm;
  return state == states_.in_native ? ThreadState::in_native : ThreadState::blocked;
}

std::uintptr_t* Hotspot::anchor_word(JNIEnv* jni, std::ptrdiff_t offset) const noexcept {
  return offsets_.anchor < 0 || offset < 0 ? nullptr
                                           : field<std::uintptr_t>(jni, offsets_.anchor + offset);
}

bool Hotspot::has_java_frames(JNIEnv* jni) const noexcept {
  const std::uintptr_t* const sp = anchor_word(jni, offsets_.anchor_sp);
  return sp == nullptr || *sp != 0;
}

// In any other state, another thread may be reading the anchor.
std::optional<os::Registers> Hotspot::private_anchor(JNIEnv* jni) const noexcept {
  const volatile int* const state = field<int>(jni, offsets_.state);
  const std::uintptr_t* const pc = anchor_word(jni, offsets_.anchor_pc);
  const std::uintptr_t* const sp = anchor_word(jni, offsets_.anchor_sp);
  const std::uintptr_t* const fp = anchor_word(jni, offsets_.anchor_fp);
  if (state == nullptr || pc == nullptr || sp == nullptr || fp == nullptr) return std::nullopt;
  if (*state != states_.in_vm || *sp == 0) return std::nullopt;
  return os::Registers{*pc, *sp, *fp};
}

void Hotspot::set_anchor(JNIEnv* jni, const os::Registers& anchor) const noexcept {
  for (const auto& [offset, value] :
       {std::pair(offsets_.anchor_fp, anchor.fp), std::pair(offsets_.anchor_pc, anchor.pc),
        std::pair(offsets_.anchor_sp, anchor.sp)}) {
    if (std::uintptr_t* const word = anchor_word(jni, offset)) *word = value;
  }
}

int Hotspot::call_trace(JNIEnv* jni, void* ucontext, jfr_capture& capture) const noexcept {
  CallTrace trace{jni, 0, capture.frames};
  call_trace_(&trace, static_cast<jint>(capture.capacity), ucontext);
  return trace.count;
}

std::optional<bool> Hotspot::runs(JNIEnv* jni, jthread thread) const {
  if (jni_offset_ == 0) return std::nullopt;
  return jni->GetLongField(thread, native_thread_) != 0;
}

std::optional<Hotspot::NativeThread> Hotspot::find(JNIEnv* jni, jthread thread) const {
  if (jni_offset_ == 0) return std::nullopt;
  const auto address = static_cast<std::uintptr_t>(jni->GetLongField(thread, native_thread_));
  const CarefulReader memory;
  NativeThread found;
  std::uintptr_t os_thread = 0;
  std::size_t size = 0;
  const bool read = address != 0 && memory.read(address, offsets_.os_thread, os_thread) &&
                    memory.read(os_thread, offsets_.os_id, found.os_id) &&
                    memory.read(address, offsets_.stack_base, found.stack.high) &&
                    memory.read(address, offsets_.stack_size, size);
  // The field is cleared before the structure is freed.
  if (!read || found.os_id <= 0 || jni->GetLongField(thread, native_thread_) == 0)
    return std::nullopt;
  found.stack.low = found.stack.high - size;
  found.jni = std::bit_cast<JNIEnv*>(address + static_cast<std::uintptr_t>(jni_offset_.load()));
  return found;
}

}  // namespace jfr::detail::jvm
