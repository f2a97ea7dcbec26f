// Nearly all the text of a recording's JSON is stack traces, and most of those repeat. A stack
// whose text has been seen before is not parsed again.
#pragma once

#include <optional>
#include <unordered_map>

#include <jfr/writer.hpp>

#include "rewrite/fingerprint.hpp"

namespace jfr::detail::import {

class KnownStacks {
 public:
  /// The constant that a stack's text stands for, or null.
  const Datum* find(base::Bytes text) const;
  /// Does the same as find(). If the stack is new, it also notes the text's hash for learn().
  const Datum* find_or_note(base::Bytes text);
  /// If the stack in these values has been noted, interns it and puts its constant there.
  void learn(Fields& values, Writer& writer);
  /// Call it when the writer forgets its constants.
  void forget() { constants_.clear(); }

 private:
  const Datum* find(const rewrite::Fingerprint& print) const;

  std::unordered_map<rewrite::Fingerprint, Datum, rewrite::Fingerprint::Hash> constants_;
  std::optional<rewrite::Fingerprint> unknown_;
};

}  // namespace jfr::detail::import
