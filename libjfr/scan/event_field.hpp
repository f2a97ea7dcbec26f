// A field as a user names it: a path of the event's own, or one that every event has.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "scan/field_path.hpp"
#include "scan/value_names.hpp"

namespace jfr::detail::scan {

/// A field's name, compiled for one event type. The names "source", "topFrame" and "appFrame" are
/// the event's file and two methods of its stack. With a leading dot, a name is always the event's
/// own field.
class EventField {
 public:
  enum class Origin : std::uint8_t { absent, path, source, top_frame, app_frame };

  /// A field that does not exist.
  EventField() = default;
  EventField(const model::Layout& type, std::string_view name);

  bool exists() const { return origin_ != Origin::absent; }
  Origin origin() const { return origin_; }
  ValueKind kind() const;
  model::Unit unit() const {
    return origin_ == Origin::path ? path_.last().unit : model::Unit::none;
  }

  /// The path to ask the projection for. It is empty if the event holds nothing of the field.
  const std::string& path() const { return path_text_; }
  /// The value at path() in an event.
  read::Node stored_in(const read::Node& event) const { return path_.in(event); }
  /// The field's value, given the one at path(). For a frame it is the method, and for the source
  /// it is null.
  read::Node value(const read::Node& stored) const;

 private:
  Origin origin_ = Origin::absent;
  std::string path_text_;
  FieldPath path_;
};

/// The fields that could stand in the place of a `name` that the type lacks, for suggestions. They
/// keep the part of its path that exists.
std::vector<std::string> fields_in_place_of(const model::Layout& type, std::string_view name);

}  // namespace jfr::detail::scan
