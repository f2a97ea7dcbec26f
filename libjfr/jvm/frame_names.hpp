// Turns the frames of our own walker into the frames of an event.
#pragma once

#include <span>

#include <jfr/walker.h>

#include "jvm/hotspot/raw_frame.hpp"
#include "jvm/stub_names.hpp"
#include "unwind/symbols.hpp"

namespace jfr::detail::jvm {

/// For the walker thread.
class FrameNames {
 public:
  explicit FrameNames(const StubNames& stubs) : stubs_(stubs) {}

  void show(std::span<const hotspot::RawFrame> frames, jfr_walk* walk);

 private:
  bool show_native(const hotspot::RawFrame& raw, jfr_walk* walk);

  const StubNames& stubs_;
  unwind::Symbols symbols_;
};

}  // namespace jfr::detail::jvm
