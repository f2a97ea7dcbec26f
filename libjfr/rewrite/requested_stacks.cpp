#include "rewrite/requested_stacks.hpp"

#include <algorithm>
#include <iterator>
#include <unordered_map>

#include "scan/event_cursor.hpp"

namespace jfr::detail::rewrite {

// Takes each of one chunk's constants apart once.
class RequestedStacks::ChunkStacks {
 public:
  explicit ChunkStacks(RequestedStacks& all) : all_(all) {}

  std::uint32_t stack(const read::Node& node) {
    return once(stacks_, node, [&] {
      StackParts parts{.frames = {}, .truncated = read::truth_of(read::field(node, "truncated"))};
      read::for_each_element(read::field(node, "frames"), [&](std::size_t /*index*/,
                                                              const read::Node& frame) {
        parts.frames.push_back(all_.frames_.number_of(
            {method(read::field(frame, "method")), text(read::field(frame, "type")),
             static_cast<std::int32_t>(read::integer_of(read::field(frame, "lineNumber"))),
             static_cast<std::int32_t>(read::integer_of(read::field(frame, "bytecodeIndex")))}));
        return true;
      });
      return all_.stacks_.number_of(std::move(parts));
    });
  }

 private:
  using Seen = std::unordered_map<const std::uint8_t*, std::uint32_t>;

  template <class Make>
  static std::uint32_t once(Seen& seen, const read::Node& node, Make make) {
    const auto found = seen.find(node.at);
    return found != seen.end() ? found->second : seen[node.at] = make();
  }

  std::uint32_t text(const read::Node& node) {
    return once(texts_, node, [&] { return all_.texts_.number_of(Value(node).as_string()); });
  }

  std::uint32_t method(const read::Node& node) {
    return once(methods_, node, [&] {
      return all_.methods_.number_of(
          {text(read::field(read::field(node, "type"), "name")), text(read::field(node, "name")),
           text(read::field(node, "descriptor")), read::integer_of(read::field(node, "modifiers")),
           read::truth_of(read::field(node, "hidden"))});
    });
  }

  RequestedStacks& all_;
  Seen texts_, methods_, stacks_;
};

void RequestedStacks::add(read::RecordingState& recording) {
  const Result<scan::Selection> requests =
      scan::Selection::make({.events = {std::string(model::kRequestType)}}, recording);
  read::ChunkStream chunks = recording.chunks();
  while (const read::ChunkPtr chunk = chunks.next()) {
    ChunkStacks stacks(*this);
    scan::EventCursor cursor(*chunk, *requests);
    while (const std::optional<read::Node> event = cursor.next()) {
      const read::Node stack = read::field(*event, model::kStackTrace);
      if (read::is_null(stack)) continue;
      requests_.push_back({read::integer_of(read::field(*event, "userData")),
                           chunk->clock().time(read::ticks_of(*event).start), stacks.stack(stack)});
    }
  }
}

void RequestedStacks::sort() { std::ranges::sort(requests_); }

std::optional<std::uint32_t> RequestedStacks::find(std::int64_t user_data,
                                                   std::int64_t nanos) const {
  const auto same = std::ranges::equal_range(requests_, user_data, {}, &Request::user_data);
  if (same.empty()) return std::nullopt;
  const auto after = std::ranges::lower_bound(same, nanos, {}, &Request::nanos);
  if (after == same.begin()) return after->stack;
  const auto before = std::prev(after);
  const bool earlier = after == same.end() || format::wrapping_sub(nanos, before->nanos) <
                                                  format::wrapping_sub(after->nanos, nanos);
  return (earlier ? before : after)->stack;
}

std::uint64_t RequestedStacks::text_size(std::uint32_t number) const {
  std::uint64_t size = 0;
  for (const std::uint32_t each : stacks_[number].frames) {
    const MethodParts& parts = methods_[frames_[each].method];
    for (const std::uint32_t text : {parts.type, parts.name, parts.descriptor, frames_[each].type})
      size += texts_[text].size();
  }
  return size;
}

Datum RequestedStacks::stack(std::uint32_t number) const {
  List frames;
  for (const std::uint32_t each : stacks_[number].frames) {
    const FrameParts& frame = frames_[each];
    const MethodParts& parts = methods_[frame.method];
    const std::string& descriptor = texts_[parts.descriptor];
    const Fields method = {
        {"type", Fields{{"name", texts_[parts.type]}}},
        {"name", texts_[parts.name]},
        {"descriptor", model::is_method_descriptor(descriptor) ? descriptor : "()V"},
        {"modifiers", parts.modifiers},
        {"hidden", parts.hidden}};
    frames.emplace_back(Fields{{"method", method},
                               {"lineNumber", frame.line},
                               {"bytecodeIndex", frame.bytecode_index},
                               {"type", texts_[frame.type]}});
  }
  return Fields{{"truncated", stacks_[number].truncated}, {"frames", std::move(frames)}};
}

}  // namespace jfr::detail::rewrite
