#include "jvm/own_walker.hpp"

#include <bit>
#include <span>
#include <string_view>

#include "jvm/jvm_handles.hpp"

namespace jfr::detail::jvm {
namespace {

using hotspot::Address;
using hotspot::RawFrame;

constexpr int kFirstJdkWithContinuations = 19;

// Asks the JDK's own Unsafe for the offsets of fields. It initialises none of their classes.
class FieldOffsets {
 public:
  explicit FieldOffsets(JNIEnv* jni)
      : jni_(jni),
        class_class_(unless_thrown(jni, jni->FindClass("java/lang/Class"))),
        unsafe_class_(unless_thrown(jni, jni->FindClass("jdk/internal/misc/Unsafe"))) {
    if (class_class_ == nullptr || unsafe_class_ == nullptr) return;
    for_name_ = unless_thrown(
        jni,
        jni->GetStaticMethodID(class_class_, "forName",
                               "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;"));
    offset_ = unless_thrown(jni, jni->GetMethodID(unsafe_class_, "objectFieldOffset",
                                                  "(Ljava/lang/Class;Ljava/lang/String;)J"));
    jfieldID instance = unless_thrown(
        jni, jni->GetStaticFieldID(unsafe_class_, "theUnsafe", "Ljdk/internal/misc/Unsafe;"));
    if (instance != nullptr) unsafe_ = jni->GetStaticObjectField(unsafe_class_, instance);
  }

  /// 0 if there is no such field.
  Address operator()(const char* class_name, const char* field) const {
    if (for_name_ == nullptr || offset_ == nullptr || unsafe_ == nullptr) return 0;
    const LocalFrame frame(jni_);
    jstring type_text = unless_thrown(jni_, jni_->NewStringUTF(class_name));
    jstring field_text = unless_thrown(jni_, jni_->NewStringUTF(field));
    jobject type = unless_thrown(
        jni_, jni_->CallStaticObjectMethod(class_class_, for_name_, type_text, JNI_FALSE, nullptr));
    return static_cast<Address>(
        unless_thrown(jni_, jni_->CallLongMethod(unsafe_, offset_, type, field_text)));
  }

 private:
  JNIEnv* jni_;
  jclass class_class_;
  jclass unsafe_class_;
  jmethodID for_name_ = nullptr;
  jmethodID offset_ = nullptr;
  jobject unsafe_ = nullptr;
};

hotspot::ContinuationFacts find_continuation_facts(JNIEnv* jni, const StubNames& stubs) {
  hotspot::ContinuationFacts facts;
  facts.return_barrier = stubs.find({"Cont thaw return barrier", "cont_returnBarrier"});
  facts.other_stubs = {stubs.find({"Cont thaw", "cont_thaw"}),
                       stubs.find({"Cont thaw return barrier exception", "cont_returnBarrierExc"})};
  if (facts.return_barrier.begin == 0) return {};
  constexpr const char* kChunk = "jdk.internal.vm.StackChunk";
  const FieldOffsets offset_of(jni);
  facts.parent = offset_of(kChunk, "parent");
  facts.size = offset_of(kChunk, "size");
  facts.sp = offset_of(kChunk, "sp");
  facts.bottom = offset_of(kChunk, "bottom");
  if (facts.bottom == 0) facts.argument_size = offset_of(kChunk, "argsize");
  // Without the tail no chunk is read, and such stacks are flagged.
  if (facts.parent != 0 && facts.size != 0 && facts.sp != 0 &&
      facts.bottom + facts.argument_size != 0)
    facts.tail = offset_of("jdk.internal.vm.Continuation", "tail");
  return facts;
}

Error mismatch(const char* what) {
  return {ErrorCode::unsupported, std::string("this JVM's ") + what + " failed the self-check"};
}

}  // namespace

Result<std::unique_ptr<OwnWalker>> OwnWalker::start(jvmtiEnv* jvmti, JNIEnv* jni,
                                                    const hotspot::VmStructs& structs,
                                                    const hotspot::Layout& layout,
                                                    const StubNames& stubs) {
  const LocalFrame frame(jni);
  auto walker = std::make_unique<OwnWalker>();
  // With -Xcheck:jni, the JVM complains of any handler that is not its own.
  Result<unwind::FaultGuard> guard = unwind::FaultGuard::install(
      structs.flag("CheckJNICalls") ? unwind::GuardMode::system_call : unwind::GuardMode::handler);
  if (!guard) return guard.error();
  walker->guard_ = *std::move(guard);
  walker->libraries_.refresh();

  const hotspot::ContinuationFacts facts = layout.jdk >= kFirstJdkWithContinuations
                                               ? find_continuation_facts(jni, stubs)
                                               : hotspot::ContinuationFacts();
  unwind::Memory memory;
  walker->jvm_ = std::make_unique<hotspot::Jvm>(layout, structs, facts, walker->libraries_, memory);
  Status checked = walker->check_code(memory);
  if (checked) checked = walker->check_methods(jvmti, jni, memory);
  if (!checked) return checked.error();
  return walker;
}

Status OwnWalker::check_code(unwind::Memory& memory) const {
  if (!jvm_->interpreter.is_understood()) return mismatch("interpreter");
  for (const Address pc : {jvm_->interpreter.begin(), jvm_->call_stub_return}) {
    const hotspot::Blob blob = jvm_->code.find(memory, pc);
    if (!blob || blob.is_method) return mismatch("code cache");
  }
  return {};
}

// What the walker reads about each method of java.lang.Thread must be what JVMTI says.
Status OwnWalker::check_methods(jvmtiEnv* jvmti, JNIEnv* jni, unwind::Memory& memory) {
  jint count = 0;
  Allocated<jmethodID> methods(jvmti);
  jclass type = unless_thrown(jni, jni->FindClass("java/lang/Thread"));
  if (type == nullptr || jvmti->GetClassMethods(type, &count, methods.out()) != JVMTI_ERROR_NONE)
    return mismatch("methods");
  for (jmethodID id : std::span(methods.get(), static_cast<std::size_t>(count))) {
    Allocated<char> name(jvmti);
    Allocated<char> descriptor(jvmti);
    Allocated<jvmtiLineNumberEntry> lines(jvmti);
    jint line_count = 0;
    jint modifiers = 0;
    if (jvmti->GetMethodName(id, name.out(), descriptor.out(), nullptr) != JVMTI_ERROR_NONE)
      continue;
    jvmti->GetMethodModifiers(id, &modifiers);
    const bool has_lines =
        jvmti->GetLineNumberTable(id, &line_count, lines.out()) == JVMTI_ERROR_NONE &&
        line_count == 1;
    const RawFrame frame = frame_of({id, has_lines ? lines.get()->start_location : 0}, 0, memory);
    if (!frame.is_java() || std::string_view(frame.method().class_name()) != "java/lang/Thread" ||
        std::string_view(frame.method().name()) != name.get() ||
        std::string_view(frame.method().descriptor()) != descriptor.get() ||
        frame.method().modifiers != modifiers ||
        (has_lines && frame.line != lines.get()->line_number)) {
      return mismatch("methods");
    }
  }
  return {};
}

hotspot::WalkResult OwnWalker::walk(const hotspot::WalkStart& start, const os::StackRange& mapped,
                                    unsigned generation, std::span<RawFrame> room) noexcept {
  unwind::Memory memory(mapped);
  return hotspot::StackWalk(*jvm_, cache_.generation(generation), memory, start, room).run();
}

// In the JDKs that this walker knows, an id is the address of a word that points to the method.
RawFrame OwnWalker::frame_of(const jvmtiFrameInfo& frame, unsigned generation,
                             unwind::Memory& memory) noexcept {
  const hotspot::MethodView method(jvm_->layout, memory,
                                   memory.word(std::bit_cast<Address>(frame.method)));
  return cache_.generation(generation)
      .frame_in(memory, method, RawFrame::Kind::java, static_cast<std::int32_t>(frame.location));
}

}  // namespace jfr::detail::jvm
