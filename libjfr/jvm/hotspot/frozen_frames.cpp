// The parts of a walk that are particular to virtual threads. See continuations.hpp.
#include <utility>

#include "jvm/hotspot/stack_walk.hpp"

namespace jfr::detail::hotspot {
namespace {

// The frame that enters a continuation holds the entry, whose size is in no table.
constexpr Address kSmallestEntryFrame = 8 * kWord;
constexpr Address kLargestEntryFrame = 32 * kWord;

// The invoke instructions of the class file, and those that the interpreter rewrites them to.
constexpr bool may_be_invoke(std::uint8_t opcode) {
  return (opcode >= 0xB6 && opcode <= 0xBA) || opcode >= 0xCA;
}

}  // namespace

// If this fails, the whole walk does: any other way past the return barrier would skip frames.
bool StackWalk::walk_frozen() noexcept {
  const Continuations& continuations = jvm_.continuations;
  met_frozen_frames_ = true;
  const std::optional<std::int64_t> collections = continuations.collection_count(memory_);
  if (!start_.mounted || continuation_entry_ == 0 || !collections) return false;
  return attempt([&] {
    bool youngest = true;
    Address object = continuations.first_chunk(memory_, continuation_entry_);
    while (!is_full() && !state_.at_virtual_root) {
      const std::optional<Continuations::Chunk> chunk =
          object == 0 || !spend() ? std::nullopt : continuations.read_chunk(memory_, object);
      if (!chunk || !walk_chunk(*chunk, youngest)) return false;
      youngest &= chunk->sp >= chunk->end;
      object = chunk->parent;
    }
    return continuations.collection_count(memory_) == collections;
  });
}

// Frames lie in a chunk as on a stack, but it may move. So an interpreted frame's pointers to other
// words of the chunk are stored as distances in words.
bool StackWalk::walk_chunk(const Continuations::Chunk& chunk, bool youngest) noexcept {
  const auto relative = [&](Address base, Address slot) {
    return base + memory_.word(slot) * kWord;
  };
  Address top = chunk.sp;  // just above the return address and the saved frame pointer
  Address sp = top;        // differs from `top` if the callee was interpreted
  while (top < chunk.end && !is_full() && !state_.at_virtual_root) {
    const Address saved_fp = top - 2 * kWord;
    const Frame frame{
        .pc = memory_.word(top - kWord), .sp = sp, .fp = relative(saved_fp, saved_fp)};
    if (!spend() || (std::exchange(youngest, false) && !is_at_java_call(frame))) return false;
    if (jvm_.interpreter.contains(frame.pc)) {
      if (frame.fp < top || frame.fp >= chunk.end || !add_interpreted(frame.fp, 0)) return false;
      if (relative(frame.fp, frame.fp - locals_slot(layout_.jdk)) + kWord >= chunk.end) break;
      top = frame.fp + 2 * kWord;
      sp = relative(frame.fp, frame.fp - kCallersSpSlot);
    } else {
      const Blob blob = jvm_.code.find(memory_, frame.pc);
      if (!blob.is_method || !add_compiled(blob, frame, true)) return false;
      top = sp += blob.frame_size;
    }
  }
  return true;
}

// While the JVM unmounts a thread that blocks on a monitor, the chunk gets a second copy of the
// frames that are still on the stack. The youngest of those is in no Java call.
bool StackWalk::is_at_java_call(const Frame& frame) noexcept {
  if (jvm_.interpreter.contains(frame.pc)) {
    const MethodView method(layout_, memory_, memory_.word(frame.fp - kMethodSlot));
    return (method.modifiers() & kNativeModifier) == 0 &&
           may_be_invoke(
               memory_.read<std::uint8_t>(memory_.word(frame.fp - bytecode_slot(layout_.jdk))));
  }
  const Blob blob = jvm_.code.find(memory_, frame.pc);
  if (!blob.is_method) return false;
  const MethodView method(layout_, memory_, CompiledMethod(layout_, memory_, blob).method());
  return (method.modifiers() & kNativeModifier) == 0;
}

// The carrier's frames start with Continuation.run, right above the frame that holds the entry.
bool StackWalk::walk_carrier() noexcept {
  const std::size_t first = state_.count;
  for (Address size = kSmallestEntryFrame; size <= kLargestEntryFrame; size += 2 * kWord) {
    const bool found = attempt([&] {
      return walk_callers(caller_by_size(continuation_entry_, size), true) &&
             state_.count > first && room_[first].is_java() &&
             room_[first].method().landmark == MethodNames::Landmark::continuation_run;
    });
    if (found) return true;
  }
  return false;
}

}  // namespace jfr::detail::hotspot
