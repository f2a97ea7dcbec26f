// Maps the types of an input chunk to the types of the output, field by field.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include <jfr/datum.hpp>

#include "read/plans.hpp"
#include "rewrite/redaction.hpp"

namespace jfr::detail::rewrite {

/// The changes that a copy makes besides mending the types.
struct Edits {
  Redaction* redaction = nullptr;
  /// Events that have this field get a stackTrace, if they lack one.
  std::string stack_beside = {};
  /// Fills in a frame's missing method or name, on which the JDK's printer crashes.
  bool stand_ins = false;
  bool keep_empty_chunks = false;
};

/// Assigns the ids of the output's types. An id never changes its meaning, because the JDK keeps
/// each pool by its type's id from one chunk to the next.
class TypeIds {
 public:
  /// Returns the same id for the same signature. A new signature gets `preferred` if that is still
  /// free.
  format::TypeId id_for(std::uint64_t signature, format::TypeId preferred);
  /// Returns the same metadata id for the same bytes.
  std::uint64_t metadata_id_for(base::Bytes body);

 private:
  std::map<std::uint64_t, format::TypeId> by_signature_;
  std::set<format::TypeId> taken_;
  format::TypeId next_ = format::kFirstTypeId;
  std::map<std::uint64_t, std::uint64_t> metadata_ids_;
};

/// The output's types for one input metadata record, with the action that produces each field.
class Translation {
 public:
  enum class Action : std::uint8_t {
    varint,     ///< A number that is copied.
    reference,  ///< A single key of a constant.
    general,    ///< Any other value that is copied.
    widen,
    timestamp,
    timespan,
    type_id,  ///< The id of an event type, which is translated.
    descriptor,
    blank,
    redact,
  };
  struct Step {
    Action action = Action::blank;
    const model::Slot* from = nullptr;  ///< Null for a field that was added.
    const model::Slot* to = nullptr;
    const Datum* stand_in = nullptr;  ///< The value to use if the reference is dangling.
    bool may_be_null = false;         ///< Whether key 0 stays null instead of getting the stand-in.
    bool is_stack = false;            ///< Whether the field is an event's stackTrace.
    bool is_descriptor = false;       ///< Whether the field is a method's descriptor.
    bool keeps_harmless = false;  ///< For `redact`: the harmless JVM arguments in the text stay.
  };
  struct Target {
    const model::Layout* type = nullptr;  ///< Null if the type is left out.
    std::vector<Step> steps;
    bool reordered = false;
    bool only_varints = false;  ///< Each step is a varint or a reference, in order.
  };

  Translation(std::shared_ptr<const read::Plans> source, const Edits& edits, TypeIds& ids);

  const std::shared_ptr<const read::Plans>& source() const { return source_; }
  const Target& target(const model::Layout& source) const { return targets_[source.index]; }
  /// The output's metadata record, from after its start and duration.
  base::Bytes metadata() const { return encoded_.bytes(); }

 private:
  std::shared_ptr<const read::Plans> source_;
  model::Metadata metadata_;
  base::Buffer encoded_;
  std::vector<Target> targets_;  // by the source's Layout::index
};

}  // namespace jfr::detail::rewrite
