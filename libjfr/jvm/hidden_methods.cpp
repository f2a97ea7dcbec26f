// Annotations are read in their class-file form. Method.getAnnotations() would load a hundred
// classes into the host and make proxies.
#include "jvm/hidden_methods.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "format/cursor.hpp"
#include "jvm/hotspot/annotations.hpp"
#include "jvm/jvm_handles.hpp"

namespace jfr::detail::jvm {
namespace {

bool hides(JNIEnv* jni, jstring annotation) {
  const char* const name =
      annotation == nullptr ? nullptr : jni->GetStringUTFChars(annotation, nullptr);
  if (name == nullptr) return false;
  const bool found = std::ranges::count(hotspot::kHidingAnnotations, std::string_view(name)) > 0;
  jni->ReleaseStringUTFChars(annotation, name);
  return found;
}

}  // namespace

// "LApp$$Lambda.0x1234;" since JDK 15, and "LApp$$Lambda$1/1234;" before.
bool HiddenMethods::is_hidden_class(std::string_view signature) {
  const std::size_t last = signature.find_last_of("./");
  if (last == std::string_view::npos) return false;
  return signature[last] == '.' ||
         signature.find_first_not_of("0123456789;", last + 1) == std::string_view::npos;
}

bool HiddenMethods::find_members(JNIEnv* jni, jclass type, jobject reflected) {
  if (annotations_ == nullptr)
    annotations_ =
        unless_thrown(jni, jni->GetFieldID(jni->GetObjectClass(reflected), "annotations", "[B"));
  for (const char* descriptor :
       {"()Ljdk/internal/reflect/ConstantPool;", "()Lsun/reflect/ConstantPool;"}) {
    if (constant_pool_ == nullptr)
      constant_pool_ = unless_thrown(
          jni, jni->GetMethodID(jni->GetObjectClass(type), "getConstantPool", descriptor));
  }
  return annotations_ != nullptr && constant_pool_ != nullptr;
}

bool HiddenMethods::is_annotated(JNIEnv* jni, jclass type, jmethodID method, bool is_static) {
  const LocalFrame frame(jni);
  jobject reflected =
      unless_thrown(jni, jni->ToReflectedMethod(type, method, is_static ? JNI_TRUE : JNI_FALSE));
  if (reflected == nullptr || !find_members(jni, type, reflected)) return false;
  auto* const array = static_cast<jbyteArray>(jni->GetObjectField(reflected, annotations_));
  jobject pool =
      array == nullptr ? nullptr : unless_thrown(jni, jni->CallObjectMethod(type, constant_pool_));
  if (pool == nullptr) return false;
  if (text_at_ == nullptr)
    text_at_ = unless_thrown(
        jni, jni->GetMethodID(jni->GetObjectClass(pool), "getUTF8At", "(I)Ljava/lang/String;"));
  if (text_at_ == nullptr) return false;

  const jsize size = jni->GetArrayLength(array);
  std::vector<std::uint8_t> bytes(static_cast<std::size_t>(size));
  jni->GetByteArrayRegion(array, 0, size, reinterpret_cast<jbyte*>(bytes.data()));
  format::Cursor in(bytes);
  return hotspot::AnnotationReader([&] { return in.byte(); }).any_of([&](jint annotation_type) {
    const LocalFrame each(jni);
    return hides(jni, static_cast<jstring>(unless_thrown(
                          jni, jni->CallObjectMethod(pool, text_at_, annotation_type))));
  });
}

}  // namespace jfr::detail::jvm
