// Interns stack traces and threads, with the chain of JDK constants that each one needs.
#pragma once

#include <span>
#include <string_view>

#include <jfr/jdk.hpp>
#include <jfr/result.hpp>
#include <jfr/stack.hpp>

#include "write/chunk_writer.hpp"

namespace jfr::detail::write {

Result<Ref<jdk::Method>> intern_method(ChunkWriter& writer, const FrameInfo& frame);
/// `name` has dots or slashes, or is a JVM type signature.
Result<Ref<jdk::Class>> intern_class(ChunkWriter& writer, std::string_view name);
Result<Ref<jdk::FrameType>> intern_frame_type(ChunkWriter& writer, FrameKind kind);
Result<Ref<jdk::StackTrace>> intern_stack_trace(ChunkWriter& writer,
                                                std::span<const FrameInfo> frames, bool truncated);
Result<Ref<jdk::Thread>> intern_thread(ChunkWriter& writer, const ThreadInfo& thread);

}  // namespace jfr::detail::write
