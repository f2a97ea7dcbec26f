// Annotations are read in their class-file form. Method.getAnnotations() would load a hundred
// classes into the host and make proxies.
#include "jvm/hidden_methods.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "format/cursor.hpp"
#include "jvm/jvm_handles.hpp"

namespace jfr::detail::jvm {
namespace {

constexpr auto kHidingAnnotations = std::to_array<std::string_view>(
    {"/Hidden;", "/LambdaForm$Hidden;", "/JvmtiMountTransition;", "/JvmtiHideEvents;"});

std::uint16_t take_u2(format::Cursor& in) {
  const unsigned high = in.byte();
  return static_cast<std::uint16_t>(high << 8 | in.byte());
}

void skip_element_value(format::Cursor& in);

// Returns its type's index. The layout is in the JVM specification, 4.7.16.
std::uint16_t take_annotation(format::Cursor& in) {
  const std::uint16_t type = take_u2(in);
  for (unsigned pairs = take_u2(in); pairs > 0 && in.ok(); --pairs) {
    take_u2(in);
    skip_element_value(in);
  }
  return type;
}

void skip_element_value(format::Cursor& in) {
  const std::uint8_t tag = in.byte();
  if (tag == '@') {
    take_annotation(in);
  } else if (tag == '[') {
    for (unsigned left = take_u2(in); left > 0 && in.ok(); --left) skip_element_value(in);
  } else {
    in.take(tag == 'e' ? 4 : 2);
  }
}

bool hides(JNIEnv* jni, jstring annotation) {
  const char* const name =
      annotation == nullptr ? nullptr : jni->GetStringUTFChars(annotation, nullptr);
  if (name == nullptr) return false;
  const bool found = std::ranges::any_of(kHidingAnnotations, [&](std::string_view end) {
    return std::string_view(name).ends_with(end);
  });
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
  for (unsigned left = take_u2(in); left > 0 && in.ok(); --left) {
    const LocalFrame each(jni);
    jobject name =
        unless_thrown(jni, jni->CallObjectMethod(pool, text_at_, jint{take_annotation(in)}));
    if (hides(jni, static_cast<jstring>(name))) return true;
  }
  return false;
}

}  // namespace jfr::detail::jvm
