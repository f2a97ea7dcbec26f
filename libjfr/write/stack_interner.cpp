// Builds the JDK's constants for frames, methods, classes, packages, loaders and threads.
#include "write/stack_interner.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

namespace jfr::detail::write {
namespace {

// The names of the frame types, in the order of FrameKind. IntelliJ recognises frames by these
// names.
constexpr std::array kFrameKinds = {"Interpreted", "JIT compiled", "Inlined", "Native", "Unknown"};

// Interns constants and remembers the first failure, so that calls can be nested without a check
// after each.
class Interner {
 public:
  explicit Interner(ChunkWriter& writer) : writer_(writer) {}

  template <class T>
  Ref<T> operator()(const T& value) {
    if (!status_) return {};
    encoded_.clear();
    encoded_.encode(value);
    const Result<const model::Layout*> type = writer_.layout_of(Encoding<T>::kType);
    const Result<Key> key = type ? writer_.pools().intern(**type, encoded_.bytes()) : type.error();
    if (key) return {*key};
    status_ = key.error();
    return {};
  }

  template <class T>
  Result<Ref<T>> finish(const T& value) {
    const Ref<T> ref = (*this)(value);
    return status_ ? Result<Ref<T>>(ref) : status_.error();
  }

 private:
  ChunkWriter& writer_;
  base::Buffer encoded_;
  Status status_;
};

jdk::Class class_of(Interner& intern, const FrameInfo& frame) {
  // The JDK stores class names with slashes. The name of a native library is left as it is.
  std::string name(frame.class_name);
  const bool library = frame.kind == FrameKind::native &&
                       (name.ends_with(".so") || name.find(".so.") != std::string::npos);
  if (!library) std::ranges::replace(name, '.', '/');

  jdk::Class type;
  if (!frame.class_loader.empty()) {
    type.class_loader = intern(jdk::ClassLoader{.name = intern(jdk::Symbol{frame.class_loader})});
  }
  type.name = intern(jdk::Symbol{name});
  if (const std::size_t slash = name.rfind('/'); slash != std::string::npos && !library) {
    // An array is in the package of its elements.
    const std::size_t start = name.starts_with('[') ? std::min(name.find('L') + 1, slash) : 0;
    const std::string_view package = std::string_view(name).substr(start, slash - start);
    type.package = intern(jdk::Package{.name = intern(jdk::Symbol{package})});
  }
  return type;
}

}  // namespace

Result<Ref<jdk::Method>> intern_method(ChunkWriter& writer, const FrameInfo& frame) {
  Interner intern(writer);
  return intern.finish(jdk::Method{.type = intern(class_of(intern, frame)),
                                   .name = intern(jdk::Symbol{frame.method}),
                                   .descriptor = intern(jdk::Symbol{frame.descriptor}),
                                   .modifiers = frame.modifiers});
}

Result<Ref<jdk::Class>> intern_class(ChunkWriter& writer, std::string_view name) {
  if (name.starts_with('L') && name.ends_with(';')) name = name.substr(1, name.size() - 2);
  Interner intern(writer);
  return intern.finish(class_of(intern, {.class_name = name}));
}

Result<Ref<jdk::FrameType>> intern_frame_type(ChunkWriter& writer, FrameKind kind) {
  if (static_cast<std::size_t>(kind) >= kFrameKinds.size()) {
    return Error{ErrorCode::invalid_value, "jdk.types.StackFrame.type: no such kind of frame"};
  }
  return Interner(writer).finish(jdk::FrameType{kFrameKinds[static_cast<std::size_t>(kind)]});
}

Result<Ref<jdk::StackTrace>> intern_stack_trace(ChunkWriter& writer,
                                                std::span<const FrameInfo> frames, bool truncated) {
  std::vector<jdk::StackFrame> encoded;
  encoded.reserve(frames.size());
  for (const FrameInfo& frame : frames) {
    const auto method = intern_method(writer, frame);
    if (!method) return method.error();
    const auto type = intern_frame_type(writer, frame.kind);
    if (!type) return type.error();
    encoded.push_back({.method = *method,
                       .line_number = frame.line,
                       .bytecode_index = frame.bytecode_index,
                       .type = *type});
  }
  return Interner(writer).finish(jdk::StackTrace{.truncated = truncated, .frames = encoded});
}

Result<Ref<jdk::Thread>> intern_thread(ChunkWriter& writer, const ThreadInfo& thread) {
  Interner intern(writer);
  return intern.finish(jdk::Thread{.os_name = thread.os_name,
                                   .os_thread_id = thread.os_id,
                                   .java_name = thread.java_name,
                                   .java_thread_id = thread.java_id,
                                   .group = thread.group
                                                ? intern(jdk::ThreadGroup{.name = thread.group})
                                                : Ref<jdk::ThreadGroup>(),
                                   .virtual_ = thread.is_virtual});
}

}  // namespace jfr::detail::write
