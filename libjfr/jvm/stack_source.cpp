#include "jvm/stack_source.hpp"

#include <dlfcn.h>

#include <bit>
#include <charconv>
#include <utility>

#include "os/registers.hpp"
#include "os/system.hpp"

namespace jfr::detail::jvm {
namespace {

// Its address marks an origin, as no code can have it.
char about_a_mount;

std::uint64_t share(Mount& mount) noexcept {
  mount.owners.fetch_add(1);
  return reinterpret_cast<std::uintptr_t>(&mount);
}

void walk_later(jfr_capture& capture) noexcept {
  capture.count = 0;
  capture.note |= kWalkLater;
  capture.flags = JFR_STACK_BIASED;
}

// A host may have loaded the JVM with RTLD_LOCAL, so its symbols are looked up by its own handle.
void* library_of(JavaVM* vm) {
  Dl_info where{};
  if (::dladdr(reinterpret_cast<void*>(vm->functions->GetEnv), &where) == 0) return nullptr;
  void* const library = ::dlopen(where.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  if (library != nullptr) ::dlclose(library);  // the JVM stays
  return library;
}

std::string system_property(jvmtiEnv* jvmti, const char* name) {
  Allocated<char> value(jvmti);
  jvmti->GetSystemProperty(name, value.out());
  return real_text(value.get());
}

// From "1.8" or "21". It is 0 if the JVM does not tell.
int jdk_version(jvmtiEnv* jvmti) {
  const std::string text = system_property(jvmti, "java.vm.specification.version");
  int version = 0;
  std::from_chars(text.data() + (text.starts_with("1.") ? 2 : 0), text.data() + text.size(),
                  version);
  return version;
}

}  // namespace

jfr_origin origin_about(Mount& mount) noexcept {
  return {.ucontext = nullptr, .caller_pc = &about_a_mount, .caller_fp = &mount};
}

bool is_mounted(void* thread_data) noexcept {
  const JavaThread* const thread = java_thread_of(thread_data);
  return thread != nullptr && thread->mounted;
}

void capture_running_thread(void* thread_data, jfr_capture* capture) noexcept {
  if (is_mounted(thread_data)) capture->note = share(*java_thread_of(thread_data)->mount);
}

StackSource::StackSource(JavaVM* vm, jvmtiEnv* jvmti, const JvmOptions& options)
    : StackSource(static_cast<void*>(options.exact ? library_of(vm) : nullptr), jvmti, options) {}

StackSource::StackSource(void* library, jvmtiEnv* jvmti, const JvmOptions& options)
    : jvmti_(jvmti),
      frames_(options.frames),
      structs_(library),
      vm_threads_(*structs_),
      async_call_trace_(library) {
  // Zero and other JVMs may export AsyncGetCallTrace too, but abort in it or mean something else.
  const std::string name = system_property(jvmti, "java.vm.name");
  const bool has_compilers = name.ends_with("Server VM") || name.ends_with("Client VM");
  is_hotspot_ = has_compilers || name.ends_with("Zero VM");
  if (!options.exact || !has_compilers) {
    method_ = Method::deferred;
    reason_ = options.exact ? "this JVM is \"" + name + '"' : "the option exact is false";
  } else if (!options.own_walker) {
    fall_back("the option ownwalker is false");
  } else if (const Result<hotspot::Layout> layout =
                 hotspot::Layout::of(*structs_, jdk_version(jvmti))) {
    layout_ = *layout;
  } else {
    fall_back(layout.error().message);
  }
}

void StackSource::fall_back(std::string reason) {
  reason_ = std::move(reason);
  method_ = async_call_trace_.exists() ? Method::async_call_trace : Method::deferred;
}

std::string StackSource::fallback() const {
  if (method_ == Method::own) return {};
  return reason_ +
         (method_ == Method::deferred
              ? ", so without AsyncGetCallTrace every stack is walked later and marked biased"
              : ", so stacks come from AsyncGetCallTrace: they have Java frames only, and some "
                "fail");
}

void StackSource::come_alive(JNIEnv* jni, jthread current) {
  vm_threads_.calibrate(jni, current);
  if (layout_ && structs_ && vm_threads_.address_of(jni) == 0) {
    fall_back("this JVM's threads failed the self-check");
  } else if (layout_ && structs_) {
    Result<std::unique_ptr<OwnWalker>> started =
        OwnWalker::start(jvmti_, jni, *structs_, *layout_, stub_names_);
    if (started)
      ready_ = (own_walker_ = *std::move(started)).get();
    else
      fall_back(started.error().message);
  }
  structs_.reset();
}

void StackSource::end() noexcept {
  if (OwnWalker* const walker = ready_) walker->remove_guard();
}

void StackSource::capture_java_stack(JavaThread* thread, const jfr_origin& origin,
                                     jfr_capture& capture) const noexcept {
  if (origin.caller_pc == &about_a_mount) {
    capture.note = share(*static_cast<Mount*>(origin.caller_fp));
    return walk_later(capture);
  }
  OwnWalker* const walker = ready_;
  if (thread == nullptr) {
    if (walker != nullptr && origin.ucontext != nullptr)
      walk(*walker, nullptr, false, origin, capture);
    return;
  }
  const bool is_caller = thread->key == os::current_thread_id();
  // Any other thread is running, unless it is held suspended.
  if (!is_caller && origin.ucontext == nullptr) return walk_later(capture);
  if (thread->mounted) capture.note = share(*thread->mount);
  if (walker != nullptr) return walk(*walker, thread, is_caller, origin, capture);
  if (!is_caller || method_ == Method::deferred) return walk_later(capture);

  JNIEnv* const jni = thread->jni;
  if (method_ != Method::async_call_trace || jni == nullptr) return;
  if (!async_call_trace_.capture(jni, origin.ucontext, capture) && vm_threads_.stands_still(jni))
    walk_later(capture);
}

void StackSource::walk(OwnWalker& walker, JavaThread* thread, bool is_caller,
                       const jfr_origin& origin, jfr_capture& capture) const noexcept {
  const os::Registers here = os::current_registers();
  JNIEnv* const jni = thread == nullptr ? nullptr : thread->jni.load();
  // The samplers have no caller.
  const bool is_sample = origin.caller_pc == nullptr;
  const hotspot::WalkStart start{
      .frame = {origin.ucontext == nullptr ? here : os::registers_of(origin.ucontext), true},
      .ucontext = origin.ucontext,
      .java_thread = vm_threads_.address_of(jni),
      .stack = thread == nullptr ? os::StackRange() : thread->stack,
      .mounted = capture.note != 0,
      .native_frames = frames_ == JvmOptions::Frames::all ||
                       (frames_ == JvmOptions::Frames::samples && is_sample),
      .first_native_pc =
          origin.ucontext == nullptr ? reinterpret_cast<std::uintptr_t>(origin.caller_pc) : 0};

  const unsigned generation = walker.cache().acquire();
  const hotspot::WalkResult result =
      walker.walk(start, is_caller ? start.stack.above(here.sp) : os::StackRange(), generation,
                  hotspot::room_in(capture));
  // During a collection, a virtual thread's frames in the heap cannot be read.
  if (!result.whole && result.count < capture.capacity && start.mounted &&
      vm_threads_.stands_still(jni)) {
    walker.cache().release(generation);
    return walk_later(capture);
  }
  // The thread's own share keeps the Mount alive, so this frees nothing.
  if (start.mounted && !result.is_virtual)
    std::bit_cast<Mount*>(std::exchange(capture.note, 0))->owners.fetch_sub(1);
  capture.note |= kOwnFrames | (generation == 0 ? 0 : kSecondGeneration);
  capture.count = static_cast<std::uint32_t>(result.count);
  capture.flags = result.whole ? 0 : JFR_STACK_TRUNCATED;
}

}  // namespace jfr::detail::jvm
