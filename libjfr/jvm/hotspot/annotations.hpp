// The annotations by which the JDK keeps its own methods out of stack traces.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace jfr::detail::hotspot {

inline constexpr auto kHidingAnnotations = std::to_array<std::string_view>({
    "Ljava/lang/invoke/LambdaForm$Hidden;",
    "Ljdk/internal/vm/annotation/Hidden;",
    "Ljdk/internal/vm/annotation/JvmtiMountTransition;",
    "Ljdk/internal/vm/annotation/JvmtiHideEvents;",
});

/// Reads a method's annotations in their class-file form (JVM specification, 4.7.16). `NextByte`
/// gives the bytes in order, and zeros after the last. It is signal-safe if `NextByte` is.
template <class NextByte>
class AnnotationReader {
 public:
  explicit AnnotationReader(NextByte next) : next_(next) {}

  /// Whether `wanted` accepts the constant-pool index of one annotation's type.
  template <class Wanted>
  bool any_of(Wanted wanted) {
    for (unsigned left = take_u2(); left > 0 && budget_ > 0; --left) {
      if (wanted(take_annotation())) return true;
    }
    return false;
  }

 private:
  std::uint16_t take_u2() {
    const unsigned high = next_();
    return static_cast<std::uint16_t>(high << 8 | next_());
  }

  std::uint16_t take_annotation() {
    --budget_;
    const std::uint16_t type = take_u2();
    for (unsigned pairs = take_u2(); pairs > 0 && budget_ > 0; --pairs) {
      take_u2();
      skip_value();
    }
    return type;
  }

  void skip_value() {
    --budget_;
    const std::uint8_t tag = next_();
    if (tag == '@') {
      take_annotation();
    } else if (tag == '[') {
      for (unsigned left = take_u2(); left > 0 && budget_ > 0; --left) skip_value();
    } else {
      take_u2();
      if (tag == 'e') take_u2();
    }
  }

  NextByte next_;
  // It bounds the time and the recursion. The JDK's hidden methods have only a few annotations.
  int budget_ = 32;
};

}  // namespace jfr::detail::hotspot
