// Walks one thread's stack by reading the JVM's memory. It never calls the JVM or writes to it.
//
// A frame that has made a Java call has a known shape, and callers.cpp steps through those. The
// innermost frame may be half built or half removed, so top_frame.cpp lists the places where its
// caller can be, best first. A place is accepted only if the walk from there reaches the thread's
// root, with every return address into compiled code at a recorded call.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "jvm/hotspot/code_cache.hpp"
#include "jvm/hotspot/continuations.hpp"
#include "jvm/hotspot/frame_cache.hpp"
#include "jvm/hotspot/interpreter.hpp"
#include "os/registers.hpp"
#include "os/stack_range.hpp"
#include "unwind/libraries.hpp"
#include "unwind/unwinder.hpp"

namespace jfr::detail::hotspot {

/// What all walks of one JVM share. It does not change.
struct Jvm {
  Jvm(const Layout& known, const VmStructs& structs, const ContinuationFacts& facts,
      const unwind::Libraries& loaded, unwind::Memory& memory)
      : layout(known),
        code(layout, memory),
        interpreter(layout, memory),
        continuations(layout, structs, facts, memory),
        libraries(loaded),
        call_stub_return(layout.call_stub_return.pointer(memory)) {}

  Layout layout;
  CodeCache code;
  Interpreter interpreter;
  Continuations continuations;
  const unwind::Libraries& libraries;
  /// Where a Java method returns to if native code has called it.
  Address call_stub_return;
};

/// The thread to walk. It is the caller, or it stands still meanwhile.
struct WalkStart {
  unwind::NativeFrame frame;
  const void* ucontext = nullptr;  ///< Where `frame` comes from, if from a signal.
  Address java_thread = 0;         ///< Its JavaThread, or 0.
  os::StackRange stack;            ///< Empty if it is not known.
  bool mounted = false;            ///< It is a carrier that runs a virtual thread.
  bool native_frames = false;      ///< Frames of libraries and stubs are wanted.
  /// If not 0, native frames are left out up to this return address. They are the profiler's own.
  Address first_native_pc = 0;
};

struct WalkResult {
  std::size_t count = 0;
  bool whole = false;       ///< The frames reach the root.
  bool is_virtual = false;  ///< They are those of the mounted virtual thread, not its carrier's.
};

/// One walk. Signal-safe.
class StackWalk {
 public:
  StackWalk(const Jvm& jvm, CacheGeneration& cache, unwind::Memory& memory, const WalkStart& start,
            std::span<RawFrame> room) noexcept;

  WalkResult run() noexcept;

 private:
  using Frame = os::Registers;
  /// The result of one step: go on with the caller, or stop because all is done, or stop and fail.
  enum class Next : std::uint8_t { caller, done, failed };

  // stack_walk.cpp: native code, and the way from there into Java frames. These and the other
  // walk_ functions return whether the root was reached or the room is used up.
  bool walk_from_native(unwind::NativeFrame frame) noexcept;
  Next add_native_frames(unwind::NativeFrame& frame) noexcept;
  Frame read_anchor(Address anchor) noexcept;
  Frame thread_anchor(Address sp) noexcept;
  void add(const RawFrame& frame) noexcept;
  void add_stub(Address pc) noexcept;
  bool add_java(RawFrame::Kind kind, const MethodView& method,
                std::int32_t bytecode_index) noexcept;
  void note_landmark(const MethodNames& method) noexcept;
  bool is_full() const noexcept { return state_.count == room_.size(); }
  bool on_stack(Address address) const noexcept {
    return address % kWord == 0 && stack_.contains(address);
  }

  // callers.cpp: frames that are complete.
  bool walk_callers(Frame frame, bool at_java_call) noexcept;
  Next step(Frame& frame, bool at_java_call) noexcept;
  Next step_entry_frame(Frame& frame) noexcept;
  Next step_stub(Frame& frame, const Blob& blob) noexcept;
  Next step_unpacked_frames(Frame& frame) noexcept;
  bool add_interpreted(Address fp, Address bytecode) noexcept;
  bool read_interpreted(Address fp, Address bytecode) noexcept;
  bool add_compiled(const Blob& blob, const Frame& frame, bool at_java_call) noexcept;
  bool add_scopes(const CompiledMethod& code, std::uint32_t scope) noexcept;
  Frame caller_by_size(Address sp, Address frame_size) noexcept;
  Frame caller_by_frame_pointer(Address fp) noexcept;
  Frame caller_of_interpreted(Address fp) noexcept;

  // frozen_frames.cpp: virtual threads.
  bool walk_frozen() noexcept;
  bool walk_chunk(const Continuations::Chunk& chunk, bool youngest) noexcept;
  bool is_at_java_call(const Frame& frame) noexcept;
  bool walk_carrier() noexcept;

  // top_frame.cpp: a frame in generated code that may be incomplete.
  bool walk_from_top(const Frame& frame, bool interrupted) noexcept;
  bool walk_from_interpreter(const Frame& frame, bool interrupted) noexcept;
  bool walk_from_gap(const Frame& frame, const Interpreter::Gap& gap) noexcept;
  bool walk_from_intrinsic(const Frame& frame, Address saved_sp) noexcept;
  bool walk_from_compiled(const Frame& frame, const Blob& blob, bool interrupted) noexcept;
  /// The bytecode index to show, if the frame is in or just before an epilogue.
  std::optional<std::int32_t> index_if_returning(const Frame& frame, const Blob& blob) noexcept;
  bool search_above_pushes(const Frame& frame, const Blob& blob) noexcept;
  bool walk_from_stub(const Frame& frame, const Blob& blob) noexcept;
  bool walk_from_sized_stub(const Frame& frame, const Blob& blob) noexcept;
  bool walk_from_unsized_stub(const Frame& frame) noexcept;
  bool try_safepoint_poll(const Frame& stub, const Blob& blob) noexcept;
  bool try_exception_handler(const Frame& stub, const Blob& blob) noexcept;
  bool try_unpacked_frames(const Frame& stub, const Blob& blob) noexcept;
  bool try_first_slots(const Frame& frame) noexcept;
  bool try_caller(const Frame& caller) noexcept;
  bool try_caller_of(const Blob& callee, const Frame& caller) noexcept;
  bool calls_another_method(Address return_address, const Blob& callee) noexcept;
  bool next_calls_agree(Frame caller) noexcept;
  bool try_slot(Address slot, Address fp) noexcept;
  bool try_anchor(Address sp) noexcept;
  bool try_native_caller(const Frame& caller) noexcept;
  bool calls_into(Address return_address, const Blob& blob) noexcept;
  Address live_register(const Frame& frame, std::uint8_t number) const noexcept;

  /// Runs `walk`, and takes its frames back if it fails.
  template <class Walk>
  bool attempt(Walk walk) noexcept {
    const State before = state_;
    if (walk()) return true;
    state_ = before;
    return false;
  }
  /// Counts one step against the budget, which bounds the time of a walk whatever it reads.
  bool spend() noexcept { return --budget_ > 0; }

  /// What a failed attempt has to put back.
  struct State {
    std::size_t count = 0;
    bool in_virtual_thread = false;  // a frame of java.lang.VirtualThread has been seen
    bool at_virtual_root = false;
  };

  const Jvm& jvm_;
  const Layout& layout_;
  CacheGeneration& cache_;
  unwind::Memory& memory_;
  const WalkStart& start_;
  std::span<RawFrame> room_;
  os::StackRange stack_;
  Address continuation_entry_;
  Address first_native_pc_;
  std::int64_t budget_;
  std::uint64_t epoch_;  // for the keys of CacheGeneration::recent_frames()
  int nested_tops_ = 0;
  bool met_frozen_frames_ = false;
  State state_;
};

}  // namespace jfr::detail::hotspot
