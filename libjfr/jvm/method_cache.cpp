#include "jvm/method_cache.hpp"

#include <algorithm>

#include "base/quantities.hpp"
#include "jvm/jvm_handles.hpp"

namespace jfr::detail::jvm {
namespace {

// A redefined method keeps its id and gets new lines, of which no cheap event tells.
constexpr std::int64_t kLinesLifetime = 2 * base::kNanosPerSecond;
constexpr std::int64_t kUnusedLifetime = 30 * base::kNanosPerSecond;
constexpr std::size_t kMaxMethods = 32768;

constexpr jint kStaticMethod = 0x8;
constexpr jint kNativeMethod = 0x100;

JavaMethod::Landmark landmark_of(const JavaMethod& method) {
  using enum JavaMethod::Landmark;
  if (method.class_name == "java/lang/VirtualThread" && method.name == "runContinuation")
    return run_continuation;
  if (method.class_name != "jdk/internal/vm/Continuation") return none;
  return method.name == "enter" ? enter : method.name == "enterSpecial" ? enter_special : none;
}

// Constructors have no Method, and the JVM makes up the natives of method handles as it goes.
bool can_be_reflected(const JavaMethod& method) {
  return !method.name.starts_with('<') && ((method.modifiers & kNativeMethod) == 0 ||
                                           !method.class_name.starts_with("java/lang/invoke/"));
}

}  // namespace

jfr_frame JavaMethod::frame(std::int32_t bytecode_index) const {
  bytecode_index = std::max(bytecode_index, 0);
  const auto after =
      std::ranges::upper_bound(lines, bytecode_index, {}, &jvmtiLineNumberEntry::start_location);
  return {.class_name = class_name.c_str(),
          .method = name.c_str(),
          .descriptor = descriptor.c_str(),
          .class_loader = nullptr,
          .line = after == lines.begin() ? -1 : std::prev(after)->line_number,
          .bytecode_index = bytecode_index,
          .modifiers = modifiers,
          .kind = (modifiers & kNativeMethod) != 0 ? JFR_FRAME_NATIVE : JFR_FRAME_UNKNOWN};
}

void MethodCache::set_time(std::int64_t now) {
  now_ = now;
  if (methods_.size() > kMaxMethods) methods_.clear();
  if (now - swept_at_ < kUnusedLifetime) return;
  swept_at_ = now;
  std::erase_if(methods_,
                [&](const auto& entry) { return now - entry.second.read_at > kUnusedLifetime; });
}

const JavaMethod& MethodCache::find(JNIEnv* jni, jmethodID id) {
  const auto [entry, added] = methods_.try_emplace(id);
  JavaMethod& method = entry->second;
  if (id == nullptr || (!added && now_ - method.read_at < kLinesLifetime)) return method;
  method.read_at = now_;
  // The local reference keeps the class from being unloaded meanwhile.
  const LocalFrame frame(jni);
  if (jclass type = nullptr;
      jvmti_->GetMethodDeclaringClass(id, &type) == JVMTI_ERROR_NONE && type != nullptr) {
    if (added) read_names(jni, type, id, method);
    read_lines(id, method);
  }
  return method;
}

void MethodCache::read_names(JNIEnv* jni, jclass type, jmethodID id, JavaMethod& method) {
  Allocated<char> signature(jvmti_);
  Allocated<char> name(jvmti_);
  Allocated<char> descriptor(jvmti_);
  if (jvmti_->GetClassSignature(type, signature.out(), nullptr) != JVMTI_ERROR_NONE ||
      jvmti_->GetMethodName(id, name.out(), descriptor.out(), nullptr) != JVMTI_ERROR_NONE) {
    return;
  }
  const std::string class_signature = real_text(signature.get());  // "Ljava/lang/String;"
  method.class_name = class_signature.substr(1, class_signature.size() - 2);
  method.name = real_text(name.get());
  method.descriptor = real_text(descriptor.get());
  jvmti_->GetMethodModifiers(id, &method.modifiers);
  method.hidden = HiddenMethods::is_hidden_class(class_signature);

  jobject loader = nullptr;
  if (jvmti_->GetClassLoader(type, &loader) != JVMTI_ERROR_NONE || loader != nullptr) return;
  method.landmark = landmark_of(method);
  if (!method.hidden && can_be_reflected(method))
    method.hidden = hidden_.is_annotated(jni, type, id, (method.modifiers & kStaticMethod) != 0);
}

void MethodCache::read_lines(jmethodID id, JavaMethod& method) {
  jint count = 0;
  Allocated<jvmtiLineNumberEntry> lines(jvmti_);
  if (jvmti_->GetLineNumberTable(id, &count, lines.out()) != JVMTI_ERROR_NONE) return;
  method.lines.assign(lines.get(), lines.get() + count);
  std::ranges::sort(method.lines, {}, &jvmtiLineNumberEntry::start_location);
}

}  // namespace jfr::detail::jvm
