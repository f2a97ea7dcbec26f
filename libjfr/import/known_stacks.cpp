#include "import/known_stacks.hpp"

#include <algorithm>
#include <utility>

#include "model/names.hpp"

namespace jfr::detail::import {

const Datum* KnownStacks::find(const rewrite::Fingerprint& print) const {
  const auto found = constants_.find(print);
  return found != constants_.end() ? &found->second : nullptr;
}

const Datum* KnownStacks::find(base::Bytes text) const {
  return find(rewrite::fingerprint(text, 0));
}

const Datum* KnownStacks::find_or_note(base::Bytes text) {
  const rewrite::Fingerprint print = rewrite::fingerprint(text, 0);
  const Datum* const known = find(print);
  if (known == nullptr) unknown_ = print;
  return known;
}

void KnownStacks::learn(Fields& values, Writer& writer) {
  const std::optional<rewrite::Fingerprint> print = std::exchange(unknown_, std::nullopt);
  const auto stack = std::ranges::find(values, model::kStackTrace, &Fields::value_type::first);
  if (!print || stack == values.end()) return;
  // A bad stack is left as it is, so that its error names the event's type and field.
  if (const Result<Datum> constant =
          writer.intern(Encoding<jdk::StackTrace>::kType.name, stack->second))
    stack->second = constants_[*print] = *constant;
}

}  // namespace jfr::detail::import
