#include "jvm/java_threads.hpp"

#include <array>
#include <new>
#include <span>
#include <string>
#include <utility>

#include "base/exceptions.hpp"

namespace jfr::detail::jvm {
namespace {

void leave_recording(JavaThread& thread) noexcept {
  thread.jni = nullptr;
  recorder::RecorderState::detach(thread.handle);
}

std::string group_name(jvmtiEnv* jvmti, jthreadGroup group) {
  jvmtiThreadGroupInfo info{};
  if (group == nullptr || jvmti->GetThreadGroupInfo(group, &info) != JVMTI_ERROR_NONE) return {};
  return real_text(Allocated<char>(jvmti, info.name).get());
}

}  // namespace

std::int64_t JavaThreads::java_id_of(JNIEnv* jni, jthread thread) {
  if (java_id_ == nullptr) {
    const LocalFrame frame(jni);
    // By way of the superclasses, since FindClass may run a class loader of the host's.
    jclass type = jni->GetObjectClass(thread);
    for (jclass super = jni->GetSuperclass(type); jni->GetSuperclass(super) != nullptr;
         super = jni->GetSuperclass(type))
      type = super;
    java_id_ = unless_thrown(jni, jni->GetFieldID(type, "tid", "J"));
  }
  return java_id_ == nullptr ? 0 : jni->GetLongField(thread, java_id_);
}

std::unique_ptr<threads::ThreadIdentity> JavaThreads::identify(JNIEnv* jni, jthread thread,
                                                               std::int32_t os_id,
                                                               bool is_virtual) {
  const LocalFrame frame(jni);
  jvmtiThreadInfo info{};
  if (thread == nullptr || jvmti_->GetThreadInfo(thread, &info) != JVMTI_ERROR_NONE) return nullptr;
  const std::string name = real_text(Allocated<char>(jvmti_, info.name).get());
  // A virtual thread that has ended no longer tells its group.
  const std::string group = is_virtual ? "VirtualThreads" : group_name(jvmti_, info.thread_group);
  return std::make_unique<threads::ThreadIdentity>(
      jfr_thread_info{.os_name = is_virtual ? nullptr : name.c_str(),
                      .os_id = std::max(os_id, 0),
                      .java_name = name.c_str(),
                      .java_id = java_id_of(jni, thread),
                      .group = group.empty() ? nullptr : group.c_str(),
                      .is_virtual = is_virtual});
}

void JavaThreads::add(JNIEnv* jni, jthread object, const VmThreads::NativeThread& native,
                      bool mounted) {
  const std::unique_ptr<threads::ThreadIdentity> identity =
      identify(jni, object, native.os_id, false);
  const jfr_thread_info info =
      identity ? identity->info() : jfr_thread_info{"main", native.os_id, "main", 1, "main", false};
  const bool is_current = native.jni == jni;
  JavaThreadData thread;
  {
    const std::lock_guard lock(mutex_);
    const std::int32_t key = native.os_id != 0 ? native.os_id : --last_made_up_key_;
    if (closed_ || own_.contains(key) || (!is_current && ended_ && ended_->contains(key))) return;
    if (const auto known = threads_.find(key);
        known != threads_.end() && known->second->jni == native.jni) {
      thread = known->second;
      recorder_.threads().describe(*thread->handle, info);
    } else {
      if (const JavaThreadData stale = take(key)) leave_recording(*stale);
      thread = std::make_shared<JavaThread>();
      thread->key = key;
      thread->jni = native.jni;
      thread->stack = native.stack;
      if (mounted) note_mounted(*thread);
      const auto entry = threads_.emplace(key, thread).first;
      auto* const data = new (std::nothrow) JavaThreadData(thread);
      // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): attach() owns it, even if it fails
      const Status attached = base::without_exceptions(
          [&] { return config::assign(recorder_.attach(info, data), thread->handle); });
      if (!attached) return static_cast<void>(threads_.erase(entry));
      // No request would find a thread that the directory lacks, and its mounts would go unseen.
      if (!directory_.insert(*thread)) {
        leave_recording(*take(key));
        return recorder_.options().say("a thread is not recorded: there is no room for its id");
      }
    }
    if (identity && info.java_id != 0) keys_by_java_id_[thread->java_id = info.java_id] = key;
  }
  thread->object.set(jni, object);
}

void JavaThreads::add_current(JNIEnv* jni, jthread thread) {
  add(jni, thread, {os::current_thread_id(), jni, os::current_stack()}, false);
}

void JavaThreads::add_running(JNIEnv* jni, const VmThreads& vm_threads,
                              const VirtualThreads& virtual_threads) {
  const LocalFrame frame(jni);
  jint count = 0;
  Allocated<jthread> all(jvmti_);
  if (jvmti_->GetAllThreads(&count, all.out()) != JVMTI_ERROR_NONE) count = 0;
  if (jni->EnsureLocalCapacity(count + 16) != JNI_OK) jni->ExceptionClear();
  for (jthread thread : std::span(all.get(), static_cast<std::size_t>(count))) {
    const LocalFrame each(jni);
    const std::optional<VmThreads::NativeThread> native = vm_threads.find(jni, thread);
    if (key_of(jni, thread) != 0) continue;
    add(jni, thread, native.value_or(VmThreads::NativeThread()),
        native && virtual_threads.mounted_on(thread) != nullptr);
  }
  const std::lock_guard lock(mutex_);
  ended_.reset();
}

JavaThreadData JavaThreads::take(std::int32_t key) noexcept {
  auto entry = threads_.extract(key);
  if (!entry) return nullptr;
  directory_.erase(key);
  keys_by_java_id_.erase(entry.mapped()->java_id);
  return std::move(entry.mapped());
}

void JavaThreads::remove_current(JNIEnv* jni, jthread thread) {
  const std::int32_t id = os::current_thread_id();
  const std::int32_t stored = key_of(jni, thread);
  std::unique_lock lock(mutex_);
  const std::array taken = {take(id), take(stored)};
  for (const JavaThreadData& ending : taken) {
    if (ending) leave_recording(*ending);
  }
  if (ended_) ended_->insert(id);
  lock.unlock();
  for (const JavaThreadData& ending : taken) {
    if (!ending) continue;
    const std::lock_guard no_walk(ending->walk_or_end);
    ending->ended = true;
  }
}

void JavaThreads::remove_all() noexcept {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  while (!threads_.empty()) {
    const JavaThreadData thread = take(threads_.begin()->first);
    thread->jni = nullptr;
    // The thread may have just got its handle from jfr_jvm_thread.
    recorder_.detach_at_close(thread->handle);
  }
}

void JavaThreads::set_own(bool own) {
  const std::lock_guard lock(mutex_);
  if (own)
    own_.insert(os::current_thread_id());
  else
    own_.erase(os::current_thread_id());
}

// Through the directory, since the recorder holds a lock here that add() takes after ours.
JavaThreadData* JavaThreads::share_current() noexcept {
  JavaThreadData* data = nullptr;
  directory_.visit(os::current_thread_id(), [&](JavaThread& thread) {
    data = new (std::nothrow) JavaThreadData(thread.weak_from_this().lock());
  });
  return data;
}

std::int32_t JavaThreads::key_of(JNIEnv* jni, jthread thread) {
  const std::int64_t java_id = thread == nullptr ? 0 : java_id_of(jni, thread);
  const std::lock_guard lock(mutex_);
  const auto found = keys_by_java_id_.find(java_id);
  return found == keys_by_java_id_.end() ? 0 : found->second;
}

}  // namespace jfr::detail::jvm
