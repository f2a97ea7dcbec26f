#include "jvm/jvm_handles.hpp"

#include <new>
#include <string_view>
#include <utility>

#include "format/strings.hpp"

namespace jfr::detail::jvm {

struct GlobalRef::Node {
  jobject object = nullptr;
  Node* next = nullptr;
};

std::atomic<GlobalRef::Node*> GlobalRef::retired = nullptr;

GlobalRef::~GlobalRef() {
  Node* const node = node_.load();
  if (node == nullptr) return;
  while (!retired.compare_exchange_weak(node->next, node)) {
  }
}

void GlobalRef::set(JNIEnv* jni, jobject object) noexcept {
  if (object == nullptr || node_.load() != nullptr) return;
  auto* const node = new (std::nothrow) Node;
  if (node == nullptr) return;
  node->object = jni->NewGlobalRef(object);
  if (Node* unset = nullptr; node_.compare_exchange_strong(unset, node)) return;
  jni->DeleteGlobalRef(node->object);
  delete node;
}

jobject GlobalRef::get() const noexcept {
  const Node* const node = node_.load();
  return node == nullptr ? nullptr : node->object;
}

void GlobalRef::free_retired(JNIEnv* jni) noexcept {
  for (Node* node = retired.load() == nullptr ? nullptr : retired.exchange(nullptr);
       node != nullptr;) {
    jni->DeleteGlobalRef(node->object);
    delete std::exchange(node, node->next);
  }
}

JNIEnv* jni_of(JavaVM* vm) noexcept {
  void* jni = nullptr;
  return vm->GetEnv(&jni, JNI_VERSION_1_6) == JNI_OK ? static_cast<JNIEnv*>(jni) : nullptr;
}

JNIEnv* attach_as_daemon(JavaVM* vm, const char* name) noexcept {
  JavaVMAttachArgs arguments{JNI_VERSION_1_6, const_cast<char*>(name), nullptr};
  void* jni = nullptr;
  return vm->AttachCurrentThreadAsDaemon(&jni, &arguments) == JNI_OK ? static_cast<JNIEnv*>(jni)
                                                                     : nullptr;
}

std::string real_text(const char* modified) {
  constexpr std::string_view kZero = "\xC0\x80";
  std::string_view rest = modified == nullptr ? "" : modified;
  if (format::is_ascii(rest)) return std::string(rest);
  std::string text;
  while (!rest.empty()) {
    if (rest.starts_with(kZero)) rest.remove_prefix(1);  // what is left is one malformed byte
    char32_t point = format::take_code_point(rest);
    if (std::string_view after = rest; point >= 0xD800 && point <= 0xDBFF && !after.empty()) {
      if (const char32_t low = format::take_code_point(after); low >= 0xDC00 && low <= 0xDFFF) {
        point = 0x10000 + ((point - 0xD800) << 10) + (low - 0xDC00);
        rest = after;
      }
    }
    format::append_code_point(text,
                              format::is_surrogate(point) ? format::kReplacementCharacter : point);
  }
  return text;
}

}  // namespace jfr::detail::jvm
