#include "check/value_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "format/strings.hpp"

namespace jfr::detail::check {

void ValueChecks::value(const model::Layout& type, format::Cursor& cursor) {
  if (type.kind == model::Kind::structure) {
    const std::uint8_t* const begin = cursor.at();
    structures(type, 1, cursor);
    if (type.role == model::Role::none || !cursor.ok()) return;
    if (type.role == model::Role::method) method(type, begin);
    has_its_parts(type, begin);
  } else if (type.kind == model::Kind::string) {
    string(type, cursor);
  } else {
    chunk_.plans().skip_value(type, cursor);
  }
}

void ValueChecks::structures(const model::Layout& type, std::size_t count, format::Cursor& cursor) {
  ++depth_;
  format::Cursor in = cursor;  // a copy can stay in registers
  for (; count > 0 && in.ok(); --count) {
    for (const model::Slot& each : type.slots) {
      if (!in.ok()) break;
      if (scan::is_one_varint(each)) {
        const std::uint8_t* const at = in.at();
        const std::uint64_t key = in.varint();
        if (each.pooled) reference(*each.type, key, at);
      } else {
        cursor = in;
        slot(each, cursor);
        in = cursor;
      }
    }
  }
  cursor = in;
  --depth_;
}

void ValueChecks::frames(const model::Layout& type, std::size_t count, format::Cursor& cursor) {
  const std::size_t varints = type.slots.size();
  const std::size_t max_height = max_depth_ - std::min(depth_, max_depth_);
  std::size_t height = 0;
  format::Cursor in = cursor;
  for (; count > 0; --count) {
    const rewrite::RunCache::Run run = rewrite::RunCache::Run::peek(in, varints);
    const rewrite::RunCache::Entry& entry = frames_.entry_for(run);
    if (entry.holds(run) && entry.height <= max_height) {
      height = std::max<std::size_t>(height, entry.height);
      in.take(run.size);
      continue;
    }
    cursor = in;
    new_frame(type, run, cursor);
    in = cursor;
    if (!in.ok()) break;
  }
  cursor = in;
  deepest_ = std::max(deepest_, depth_ + height);
}

void ValueChecks::new_frame(const model::Layout& type, rewrite::RunCache::Run run,
                            format::Cursor& cursor) {
  const std::uint8_t* const begin = cursor.at();
  const std::uint64_t followed = followed_;
  const std::size_t outer = std::exchange(deepest_, depth_);
  structures(type, 1, cursor);
  // A frame that led to a finding is not cached, so that the finding is counted each time.
  if (cursor.ok() && has_its_parts(type, begin) && followed == followed_ &&
      cursor.at() == begin + run.size) {
    frames_.entry_for(run) = {
        .low = run.low, .high = run.high, .height = static_cast<std::uint16_t>(deepest_ - depth_)};
  }
  deepest_ = std::max(deepest_, outer);
}

void ValueChecks::slot(const model::Slot& slot, format::Cursor& cursor) {
  const std::size_t count = slot.array ? cursor.count() : 1;
  if (!slot.pooled && slot.type->role == model::Role::stack_frame &&
      std::ranges::all_of(slot.type->slots, scan::is_one_varint) &&
      frames_.serves(slot.type, slot.type->slots.size())) {
    frames(*slot.type, count, cursor);
    return;
  }
  if (!slot.pooled && slot.type->kind == model::Kind::structure &&
      slot.type->role == model::Role::none) {
    structures(*slot.type, count, cursor);
    return;
  }
  for (std::size_t i = 0; i < count && cursor.ok(); ++i) {
    const std::uint8_t* const at = cursor.at();
    if (slot.pooled)
      reference(*slot.type, cursor.varint(), at);
    else
      value(*slot.type, cursor);
  }
}

void ValueChecks::string(const model::Layout& type, format::Cursor& cursor) {
  const std::uint8_t* const at = cursor.at();
  format::skip_string(cursor);
  if (!cursor.ok()) return;
  format::Cursor rest(at + 1, cursor.at());
  if (static_cast<wire::StringForm>(*at) == wire::StringForm::pooled) {
    // A pooled string that refers to another counts as a level too. Otherwise a chain of them would
    // have no limit.
    const std::size_t level = open_strings_++ > 0 ? 1 : 0;
    depth_ += level;
    reference(type, rest.varint(), at);
    depth_ -= level;
    --open_strings_;
  } else if (static_cast<wire::StringForm>(*at) == wire::StringForm::utf8 &&
             !format::is_valid_utf8(base::as_text(rest.take(rest.count())))) {
    findings_.add({"invalid-utf8"}, where(at), "a string is not UTF-8");
  }
}

bool ValueChecks::has_its_parts(const model::Layout& type, const std::uint8_t* at) {
  const read::Node owner{.chunk = &chunk_, .type = &type, .at = at};
  // A dangling key does not count as missing here, since it has a rule of its own.
  const auto lacks = [&](const char* name) {
    const read::Node part = read::field(owner, name);
    return part.type != nullptr && read::is_null(part) &&
           (part.key == 0 ||
            index_.number_of(*part.slot->type, part.key) != read::PoolIndex::kNone);
  };
  const char* part = nullptr;
  if (type.role == model::Role::stack_frame && lacks("method"))
    part = "method";
  else if (type.role == model::Role::method && (lacks("type") || lacks("descriptor")))
    part = "class or no descriptor";
  else if (type.role == model::Role::java_class && lacks("name"))
    part = "name";
  else if (type.role == model::Role::class_loader && lacks("name") && lacks("type"))
    part = "name and no class";
  if (part != nullptr)
    findings_.add({"null-in-frame", type.name()}, where(at), "a {} has no {}", type.name(), part);
  return part == nullptr;
}

void ValueChecks::method(const model::Layout& type, const std::uint8_t* at) {
  const read::Node owner{.chunk = &chunk_, .type = &type, .at = at};
  const read::Node descriptor = read::field(owner, "descriptor");
  if (!read::is_a(descriptor, model::Kind::string)) return;
  // Any number of methods can share a long descriptor, so each descriptor is read only once.
  std::string scratch;
  const auto [sound, added] = descriptors_.try_emplace(descriptor.at);
  const std::string_view text = added ? read::text_of(descriptor, scratch) : "";
  if (added) sound->second = model::is_method_descriptor(text);
  if (!sound->second)
    findings_.add({"method-descriptor"}, where(at), "a method has the descriptor \"{}\"", text);
}

void ValueChecks::constant(const model::Layout& type, std::uint32_t number,
                           format::Cursor& cursor) {
  if (heights_[number] != kUnseen) {
    chunk_.plans().skip_value(type, cursor);
    return;
  }
  heights_[number] = kOpen;
  const std::size_t outer = std::exchange(deepest_, depth_);
  value(type, cursor);
  heights_[number] = kDone + static_cast<std::uint32_t>(deepest_ - depth_);
  deepest_ = outer;
}

void ValueChecks::follow(const model::Layout& type, std::uint64_t key, std::uint32_t number,
                         const std::uint8_t* at) {
  ++followed_;
  if (number == read::PoolIndex::kNone) {
    if (!index_.overflowed())
      findings_.add({"dangling-reference", type.name()}, where(at),
                    "no pool has the {} with the key {}", type.name(), key);
  } else if (heights_[number] == kOpen) {
    findings_.add({"constant-cycle", type.name()}, where(at),
                  "the {} with the key {} leads back to itself", type.name(), key);
  } else if (heights_[number] != kUnseen || depth_ > max_depth_) {
    findings_.add({"limit", "depth"}, where(at),
                  "constants nest more than {} deep (the limit \"depth\")", max_depth_);
  } else {
    format::Cursor cursor(index_.value(number), chunk_.end());
    constant(type, number, cursor);
    reference(type, key, at);
  }
}

}  // namespace jfr::detail::check
