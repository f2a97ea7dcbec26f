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

/// What a copy does beyond mending.
struct Edits {
  Redaction* redaction = nullptr;
  /// Events that have this field get a stackTrace, if they lack one.
  std::string stack_beside = {};
  /// Fills in a frame's missing method or name, on which the JDK's printer crashes.
  bool stand_ins = false;
  bool keep_empty_chunks = false;
};

/// Gives the output's types their ids. The JDK keeps a pool by its type's id from chunk to chunk,
/// so an id never changes its meaning.
class TypeIds {
 public:
  /// The same id for the same signature; `wish`, if that is still free.
  format::TypeId id_for(std::uint64_t signature, format::TypeId wish);
  /// Likewise for metadata, by its bytes.
  std::uint64_t metadata_id_for(base::Bytes body);

 private:
  std::map<std::uint64_t, format::TypeId> by_signature_;
  std::set<format::TypeId> taken_;
  format::TypeId next_ = format::kFirstTypeId;
  std::map<std::uint64_t, std::uint64_t> metadata_ids_;
};

/// One input metadata's counterpart in the output, and how each field gets there.
class Translation {
 public:
  enum class Action : std::uint8_t {
    varint,     ///< Copied.
    reference,  ///< One key.
    general,    ///< Anything else that is copied.
    widen,
    timestamp,
    timespan,
    type_id,  ///< It names an event type.
    descriptor,
    blank,
    redact,
  };
  struct Step {
    Action action = Action::blank;
    const model::Slot* from = nullptr;  ///< Null for a field that was added.
    const model::Slot* to = nullptr;
    const Datum* stand_in = nullptr;  ///< For a reference that leads nowhere.
    bool may_be_null = false;         ///< Key 0 gets no stand-in.
    bool is_stack = false;            ///< An event's stackTrace.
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
  const model::TypeTable& types() const { return metadata_.types; }
  /// What follows a metadata record's start and duration.
  base::Bytes metadata() const { return encoded_.bytes(); }

 private:
  std::shared_ptr<const read::Plans> source_;
  model::Metadata metadata_;
  base::Buffer encoded_;
  std::vector<Target> targets_;  // by the source's Layout::index
};

}  // namespace jfr::detail::rewrite
