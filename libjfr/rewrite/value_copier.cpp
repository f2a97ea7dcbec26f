#include "rewrite/value_copier.hpp"

#include <algorithm>
#include <utility>

#include "format/strings.hpp"
#include "rewrite/jvm_arguments.hpp"

namespace jfr::detail::rewrite {
namespace {

// The output can be larger than the input: a string that constants shared is written out in each of
// them, and a redaction can be longer than the text that it replaces.
constexpr std::size_t kMaxGrowth = 16;

std::size_t size_of(const read::Chunk* chunk) {
  return chunk != nullptr ? static_cast<std::size_t>(chunk->end() - chunk->begin()) : 0;
}

}  // namespace

ValueCopier::Origin::Origin(const read::Chunk* from)
    : chunk(from),
      index(from != nullptr ? &from->pools() : nullptr),
      copied(from != nullptr ? index->size() : 0) {}

ValueCopier::ValueCopier(const read::Chunk& chunk, const read::Chunk* earlier,
                         const Translation& translation, const Redaction* redaction,
                         std::int64_t origin_nanos, OutputPools& pools)
    : own_(&chunk),
      earlier_(earlier),
      translation_(translation),
      redaction_(redaction != nullptr && redaction->has_patterns() ? redaction : nullptr),
      origin_nanos_(origin_nanos),
      pools_(pools),
      max_depth_(chunk.limits().depth),
      max_size_(kMaxGrowth * (size_of(&chunk) + size_of(earlier)) +
                std::min<std::size_t>(chunk.limits().event_size, SIZE_MAX / 2)),
      frames_(size_of(&chunk)),
      flat_(chunk, translation, origin_nanos, redaction_ == nullptr) {}

base::Bytes ValueCopier::copy_event(const read::Node& event, std::uint64_t stack) {
  out_.clear();
  stack_ = stack;
  format::Cursor cursor = read::cursor_at(event);
  structure(translation_.target(*event.type), *event.type, cursor, model::Unit::none);
  return out_.bytes();
}

std::uint64_t ValueCopier::new_reference(const model::Layout& type, std::uint64_t key,
                                         std::uint32_t number, const Step* step) {
  ++new_references_;
  Origin* origin = origin_;
  // A producer may number its strings anew in each chunk, so those are never borrowed.
  if (number == read::PoolIndex::kNone && origin == &own_ && earlier_.chunk != nullptr &&
      type.kind != model::Kind::string && type.role != model::Role::symbol) {
    origin = &earlier_;
    number = earlier_.index->number_of(type, key);
    counts_.borrowed += number != read::PoolIndex::kNone ? 1 : 0;
  }
  if (number == read::PoolIndex::kNone || translation_.target(type).type == nullptr) {
    counts_.missing += key != 0 ? 1 : 0;
    return absent(type, key == 0 && step != nullptr && step->may_be_null ? nullptr : step);
  }
  const Copied& copied = origin->copied[number];
  // A cycle is cut where it closes, as the JDK cuts it.
  if (copied.state == State::open) return OutputPools::null_key(type);
  if (depth_ + copied.height > max_depth_) {
    ++counts_.too_deep;
    return absent(type, step);
  }
  const std::uint64_t result =
      copied.state == State::done ? copied.key : copy_constant(type, key, *origin, number);
  deepest_ = std::max(deepest_, depth_ + copied.height);
  return result;
}

std::uint64_t ValueCopier::copy_constant(const model::Layout& type, std::uint64_t key,
                                         Origin& origin, std::uint32_t number) {
  Copied& copied = origin.copied[number];
  copied.state = State::open;
  Origin* const outer = std::exchange(origin_, &origin);
  const std::size_t outer_deepest = std::exchange(deepest_, depth_);
  const std::size_t start = out_.size();
  format::Cursor cursor(origin.index->value(number), origin.chunk->end());
  ++open_constants_;
  value(type, cursor, model::Unit::none);
  --open_constants_;
  copied = {.key = pools_.intern(*translation_.target(type).type, out_.bytes().subspan(start), key),
            .height = static_cast<std::uint32_t>(deepest_ - depth_),
            .state = State::done};
  if (&origin == &own_ && copied.height < max_depth_) flat_.publish(number, copied.key);
  out_.truncate(start);
  deepest_ = outer_deepest;
  origin_ = outer;
  return copied.key;
}

std::uint64_t ValueCopier::absent(const model::Layout& type, const Step* step) {
  if (step == nullptr || step->stand_in == nullptr) return OutputPools::null_key(type);
  ++counts_.stand_ins;
  const auto [entry, added] = stand_ins_.try_emplace(step);
  if (added) entry->second = pools_.make_constant(*step->to->type, *step->stand_in, out_);
  return entry->second;
}

void ValueCopier::value(const model::Layout& type, format::Cursor& cursor, model::Unit unit) {
  switch (type.kind) {
    case model::Kind::structure:
      structure(translation_.target(type), type, cursor, unit);
      break;
    case model::Kind::string:
      string(type, cursor);
      break;
    case model::Kind::boolean:
    case model::Kind::int8:
      out_.encode(cursor.byte());
      break;
    case model::Kind::float32:
    case model::Kind::float64:
      out_.append(cursor.take(type.kind == model::Kind::float32 ? 4 : 8));
      break;
    default: {
      const auto amount = static_cast<std::int64_t>(cursor.varint());
      const bool in_ticks = unit == model::Unit::ticks || unit == model::Unit::timestamp_ticks;
      out_.encode(in_ticks ? ticks(amount, unit, model::is_timestamp(unit)) : amount);
    }
  }
}

// `unit` is the unit of the field that holds the structure. A simple type passes it on to its own
// field.
void ValueCopier::structure(const Translation::Target& target, const model::Layout& type,
                            format::Cursor& cursor, model::Unit unit) {
  ++depth_;
  const read::Node owner{.chunk = origin_->chunk, .type = &type, .at = cursor.at()};
  const auto copy = [&](const Step& step, format::Cursor& from, model::Unit inherited) {
    if (step.stand_in == nullptr || !needs_stand_in(target, step, owner)) {
      copy_step(step, from, inherited);
      return;
    }
    ++counts_.stand_ins;
    skip(step, from);
    pools_.make(*step.to, *step.stand_in, out_);
  };
  if (!target.reordered) {
    for (const Step& step : target.steps)
      copy(step, cursor, type.declared.simple ? unit : model::Unit::none);
  } else {
    std::vector<const std::uint8_t*> starts;
    starts.reserve(type.slots.size());
    for (const model::Slot& slot : type.slots) {
      starts.push_back(cursor.at());
      origin_->chunk->plans().skip_slot(slot, cursor);
    }
    for (const Step& step : target.steps) {
      format::Cursor own(step.from != nullptr
                             ? starts[static_cast<std::size_t>(step.from - type.slots.data())]
                             : cursor.at(),
                         cursor.end());
      copy(step, own, model::Unit::none);
    }
  }
  --depth_;
}

// Whether the field was written as null and needs a stand-in. reference() handles dangling keys.
bool ValueCopier::needs_stand_in(const Translation::Target& target, const Step& step,
                                 const read::Node& owner) const {
  const auto lacks = [&](const Step& each) {
    if (each.action == Translation::Action::blank || each.from == nullptr) return true;
    const read::Node value =
        read::field_at(owner, static_cast<std::size_t>(each.from - owner.type->slots.data()));
    return read::is_null(value) && (value.key == 0 || value.type->kind == model::Kind::string);
  };
  if (!step.may_be_null) return lacks(step);
  // A loader needs a name or a class.
  return step.to->name == "name" && std::ranges::all_of(target.steps, [&](const Step& each) {
           return each.stand_in == nullptr || lacks(each);
         });
}

void ValueCopier::skip(const Step& step, format::Cursor& cursor) const {
  if (step.from != nullptr) origin_->chunk->plans().skip_slot(*step.from, cursor);
}

void ValueCopier::copy_step(const Step& step, format::Cursor& cursor, model::Unit unit) {
  using Action = Translation::Action;
  if (step.is_stack && stack_ != 0) {
    skip(step, cursor);
    out_.encode_varint(stack_);
    return;
  }
  if (step.from == nullptr) {  // a field that was added
    if (step.action == Action::timestamp)
      out_.encode(format::wrapping_sub(origin_->chunk->header().start_nanos, origin_nanos_));
    else
      pools_.make(*step.to, Datum(), out_);
    return;
  }
  switch (step.action) {
    case Action::varint:
      if (unit == model::Unit::none)
        out_.encode_varint(cursor.varint());
      else
        value(*step.from->type, cursor, unit);
      return;
    case Action::reference:
      out_.encode_varint(reference(*step.from->type, cursor.varint(), &step));
      return;
    case Action::general:
      elements(step, cursor, unit != model::Unit::none ? unit : step.from->unit);
      return;
    case Action::timestamp:
    case Action::timespan:
    case Action::widen:
      time(step, cursor);
      return;
    case Action::type_id: {
      const format::TypeId id = cursor.varint();
      const model::Layout* named = origin_->chunk->plans().types().find(id);
      const model::Layout* renamed = named != nullptr ? translation_.target(*named).type : nullptr;
      out_.encode_varint(renamed != nullptr ? renamed->id : id);
      return;
    }
    case Action::descriptor:
      descriptor(step, cursor);
      return;
    case Action::blank:
    case Action::redact: {
      if (step.keeps_harmless && !step.to->array && step.to->type->kind == model::Kind::string) {
        harmless_arguments(step, cursor);
        return;
      }
      skip(step, cursor);
      const bool is_text =
          step.to->type->kind == model::Kind::string || step.to->type->declared.simple;
      const char* text = step.is_descriptor ? "()V" : kRedacted.data();
      pools_.make(*step.to, step.action == Action::redact && is_text ? Datum(text) : Datum(), out_);
    }
  }
}

void ValueCopier::elements(const Step& step, format::Cursor& cursor, model::Unit unit) {
  const model::Slot& slot = *step.from;
  const std::size_t count = slot.array ? cursor.count() : 1;
  if (slot.array) out_.encode_varint(count);
  const Translation::Target& target = translation_.target(*slot.type);
  if (!slot.pooled && slot.type->role == model::Role::stack_frame && target.only_varints &&
      unit == model::Unit::none && origin_ == &own_ &&
      frames_.serves(&target, target.steps.size())) {
    frames(target, count, cursor);
    return;
  }
  for (std::size_t i = 0; i < count && cursor.ok(); ++i) {
    if (slot.pooled)
      out_.encode_varint(reference(*slot.type, cursor.varint(), nullptr));
    else
      value(*slot.type, cursor, unit);
  }
}

void ValueCopier::frames(const Translation::Target& target, std::size_t count,
                         format::Cursor& cursor) {
  ++depth_;
  const std::size_t varints = target.steps.size();
  while (count > 0 && cursor.ok()) {
    format::Cursor in = cursor;  // copies can stay in registers
    RunCache::Run run;
    std::size_t height = 0;
    const std::size_t max_height = max_depth_ - std::min(depth_, max_depth_);
    std::uint8_t* out = out_.room(count * sizeof(RunCache::Entry::copy));
    for (; count > 0; --count) {
      run = RunCache::Run::peek(in, varints);
      const RunCache::Entry& entry = frames_.entry_for(run);
      if (!entry.holds(run) || entry.height >= max_height) break;
      height = std::max<std::size_t>(height, entry.height);
      std::memcpy(out, entry.copy.data(), entry.copy.size());
      out += entry.copy_size;
      in.take(run.size);
    }
    out_.commit(out);
    deepest_ = std::max(deepest_, depth_ + height);
    cursor = in;
    if (count == 0) break;
    new_frame(target, run, cursor);
    --count;
  }
  --depth_;
}

void ValueCopier::new_frame(const Translation::Target& target, RunCache::Run run,
                            format::Cursor& cursor) {
  const std::uint8_t* const begin = cursor.at();
  const std::size_t start = out_.size();
  const std::uint64_t unusual = new_references_;
  const std::size_t outer = std::exchange(deepest_, depth_);
  for (const Step& step : target.steps) {
    const std::uint64_t number = cursor.varint();
    out_.encode_varint(step.action == Translation::Action::varint
                           ? number
                           : reference(*step.from->type, number, &step));
  }
  const base::Bytes copy = out_.bytes().subspan(start);
  if (unusual == new_references_ && cursor.ok() && cursor.at() == begin + run.size &&
      copy.size() <= sizeof(RunCache::Entry::copy)) {
    RunCache::Entry& entry = frames_.entry_for(run);
    entry = {.low = run.low,
             .high = run.high,
             .copy_size = static_cast<std::uint8_t>(copy.size()),
             .height = static_cast<std::uint16_t>(deepest_ - depth_)};
    std::ranges::copy(copy, entry.copy.begin());
  }
  deepest_ = std::max(deepest_, outer);
}

// Copies integers whose unit or width changes.
void ValueCopier::time(const Step& step, format::Cursor& cursor) {
  const read::Chunk& chunk = *origin_->chunk;
  const model::Slot& slot = *step.from;
  const std::size_t count = slot.array ? cursor.count() : 1;
  if (slot.array) out_.encode_varint(count);
  for (std::size_t i = 0; i < count; ++i) {
    std::int64_t amount = 0;
    if (slot.type->kind == model::Kind::int64) {
      amount = static_cast<std::int64_t>(cursor.varint());
    } else {
      amount = read::integer_of(read::node_at(chunk, slot, cursor.at(), false));
      chunk.plans().skip_value(*slot.type, cursor);
    }
    const bool timestamp = step.action == Translation::Action::timestamp;
    out_.encode(step.action == Translation::Action::widen ? amount
                                                          : ticks(amount, slot.unit, timestamp));
  }
}

std::int64_t ValueCopier::ticks(std::int64_t amount, model::Unit from, bool timestamp) const {
  if (amount == read::kUnset || (amount == read::kForever && !timestamp)) return amount;
  const format::TickClock& clock = origin_->chunk->clock();
  const bool in_ticks = timestamp ? from != model::Unit::timestamp_millis
                                  : from == model::Unit::ticks || !model::is_timespan(from);
  std::int64_t nanos = 0;
  if (in_ticks)
    nanos = timestamp ? clock.time(amount) : clock.span(amount);
  else
    nanos = read::time_of(amount, from, clock).saturated_nanos();
  return timestamp ? format::wrapping_sub(nanos, origin_nanos_) : nanos;
}

void ValueCopier::string(const model::Layout& type, format::Cursor& cursor) {
  const std::uint8_t* begin = cursor.at();
  format::skip_string(cursor);
  if (!cursor.ok() || static_cast<wire::StringForm>(*begin) == wire::StringForm::pooled) {
    // Inside a constant, the JDK can overflow its stack on a pooled string.
    if (cursor.ok() && open_constants_ == 0) {
      const std::uint64_t key =
          reference(type, format::Cursor(begin + 1, cursor.at()).varint(), nullptr);
      out_.encode(
          static_cast<std::uint8_t>(key != 0 ? wire::StringForm::pooled : wire::StringForm::null));
      if (key != 0) out_.encode_varint(key);
      return;
    }
    begin = read::resolve({.chunk = origin_->chunk, .type = &type, .at = begin}).at;
    if (begin == nullptr || too_large()) {
      out_.encode(Text());
      return;
    }
    if (static_cast<wire::StringForm>(*begin) != wire::StringForm::empty)
      unshared_ += format::Cursor(begin + 1, origin_->chunk->end()).count();
  }
  format::Cursor stored(begin, origin_->chunk->end());
  if (redaction_ == nullptr) {
    format::skip_string(stored);
  } else if (redaction_->replace(format::read_string(stored, scratch_), replaced_)) {
    out_.encode(Text(replaced_));
    return;
  }
  out_.append(base::Bytes(begin, stored.at()));
}

void ValueCopier::harmless_arguments(const Step& step, format::Cursor& cursor) {
  const read::Node node = read::node_at(*origin_->chunk, *step.from, cursor.at(), step.from->array);
  skip(step, cursor);
  const std::string_view whole = read::text_of(node, scratch_);
  if (node.pooled) unshared_ += whole.size();
  const std::string kept = keep_harmless_arguments(whole, step.to->name == "jvmFlags");
  // The patterns are tried only on the text between the markers, so that none can match a marker.
  std::string text;
  for (std::string_view rest = kept; !rest.empty();) {
    const std::string_view words = rest.substr(0, rest.find(kRedacted));
    const std::string_view marker = rest.substr(words.size(), kRedacted.size());
    const bool matched = redaction_ != nullptr && redaction_->replace(words, replaced_);
    text.append(matched ? std::string_view(replaced_) : words).append(marker);
    rest.remove_prefix(words.size() + marker.size());
  }
  pools_.make(*step.to, read::is_null(node) ? Datum() : Datum(text), out_);
}

void ValueCopier::descriptor(const Step& step, format::Cursor& cursor) {
  read::Node node = read::node_at(*origin_->chunk, *step.from, cursor.at(), false);
  // A symbol type is simple in the copy even if its producer did not mark it so.
  if (read::is_a(node, model::Kind::structure) && node.type->slots.size() == 1)
    node = read::field_at(node, 0);
  const auto [sound, added] = descriptors_.try_emplace(node.at, true);
  if (added && read::is_a(node, model::Kind::string)) {
    std::string_view text = read::text_of(node, scratch_);
    if (redaction_ != nullptr && redaction_->replace(text, replaced_)) text = replaced_;
    sound->second = model::is_method_descriptor(text);
  }
  if (!sound->second) {
    skip(step, cursor);
    pools_.make(*step.to, "()V", out_);
  } else if (step.from->pooled) {
    out_.encode_varint(reference(*step.from->type, cursor.varint(), &step));
  } else {
    value(*step.from->type, cursor, model::Unit::none);
  }
}

}  // namespace jfr::detail::rewrite
