#include "rewrite/translation.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "model/mended_types.hpp"
#include "rewrite/fingerprint.hpp"

namespace jfr::detail::rewrite {
namespace {

// Returns a hash for each type. Two hashes are equal if the types are encoded alike, and so are the
// types of their fields at every level.
std::vector<std::uint64_t> signatures_of(const std::deque<model::MendedType>& types) {
  constexpr int kRounds = 64;
  std::vector<std::uint64_t> own;
  std::unordered_map<std::uint64_t, std::uint64_t> namesakes;
  for (const model::MendedType& each : types) {
    base::Buffer shape;
    shape.encode(Text(each.type.name));
    shape.encode_varint(static_cast<unsigned>(each.type.kind) * 2 + (each.type.simple ? 1 : 0));
    for (const Field& field : each.type.fields) {
      shape.encode(Text(field.name));
      shape.encode(field.array);
      shape.encode(field.pooled);
      shape.encode(find_annotation(field.annotations, model::kUnsigned) != nullptr);
      shape.encode_varint(static_cast<unsigned>(model::unit_of(field.annotations)));
    }
    own.push_back(fingerprint(shape.bytes(), namesakes[fingerprint(shape.bytes(), 0).low]++).low);
  }
  std::vector<std::uint64_t> deep = own;
  base::Buffer fields;
  for (int round = 0; round < kRounds; ++round) {
    std::vector<std::uint64_t> next;
    next.reserve(types.size());
    for (const model::MendedType& each : types) {
      fields.clear();
      for (const model::MendedType::Link& link : each.links) fields.encode(deep[link.type]);
      next.push_back(fingerprint(fields.bytes(), own[next.size()]).low);
    }
    deep = std::move(next);
  }
  return deep;
}

void redact_prose(std::vector<Annotation>& annotations, const Redaction& redaction) {
  for (Annotation& annotation : annotations) {
    if (annotation.type != "jdk.jfr.Label" && annotation.type != "jdk.jfr.Description" &&
        annotation.type != model::kCategory)
      continue;
    for (Annotation::Element& element : annotation.elements) {
      for (std::string& value : element.values) {
        if (std::string changed; redaction.replace(value, changed)) value = changed;
      }
    }
  }
}

const Datum* stand_in_for(model::Role owner, std::string_view field) {
  static const Datum name("unknown");
  static const Datum descriptor("()V");
  static const Datum type(Fields{{"name", name}});
  static const Datum method(Fields{{"type", type}, {"name", name}, {"descriptor", descriptor}});
  if (owner == model::Role::stack_frame) return field == "method" ? &method : nullptr;
  if (owner == model::Role::method && field == "type") return &type;
  if (owner == model::Role::method && field == "descriptor") return &descriptor;
  if (owner == model::Role::class_loader && field == "type") return &type;
  const bool named = owner == model::Role::method || owner == model::Role::java_class ||
                     owner == model::Role::class_loader;
  return named && field == "name" ? &name : nullptr;
}

bool is_descriptor(const model::Layout& owner, const model::Slot& slot) {
  return owner.role == model::Role::method && slot.name == "descriptor";
}

Translation::Action action_for(const model::Layout& owner, const model::Slot* from,
                               const model::Slot& to) {
  using Action = Translation::Action;
  const bool integer = !to.pooled && model::is_integer(to.type->kind);
  if (integer && to.unit == model::Unit::timestamp_ticks) return Action::timestamp;
  if (from == nullptr) return Action::blank;
  if (integer && to.unit == model::Unit::ticks) return Action::timespan;
  if (to.array) return Action::general;
  if (is_descriptor(owner, to)) return Action::descriptor;
  if (to.pooled) return Action::reference;
  if (from->type->kind != to.type->kind) return Action::widen;
  if (to.name == "id" && to.type->kind == model::Kind::int64 &&
      model::simple_name(owner.name()) == "ActiveSetting")
    return Action::type_id;
  return model::is_varint(to.type->kind) ? Action::varint : Action::general;
}

Redaction::Removal removal_of(const Edits& edits, const model::Layout& owner,
                              const model::Slot& from) {
  if (edits.redaction == nullptr) return Redaction::Removal::none;
  const Redaction::Removal own = edits.redaction->removal_of(owner, from);
  // A method's descriptor must stay a valid descriptor, even if all symbols are redacted.
  const bool via_symbol = is_descriptor(owner, from) && from.type->slots.size() == 1;
  return via_symbol ? std::max(own, edits.redaction->removal_of(*from.type, from.type->slots[0]))
                    : own;
}

Translation::Target target_for(const model::MendedType& mended, const model::Layout& type,
                               const Edits& edits) {
  using Action = Translation::Action;
  Translation::Target target{.type = &type, .steps = {}};
  const model::Slot* expected = mended.source->slots.data();
  for (const model::Slot& to : type.slots) {
    const model::MendedType::Link& link = mended.links[target.steps.size()];
    Translation::Step step{.action = link.blank ? Action::blank : action_for(type, link.source, to),
                           .from = link.source,
                           .to = &to};
    if (edits.stand_ins) step.stand_in = stand_in_for(type.role, to.name);
    step.may_be_null = type.role == model::Role::class_loader;
    step.is_stack = type.is_event() && to.name == model::kStackTrace && to.pooled;
    step.is_descriptor = is_descriptor(type, to);
    if (link.source != nullptr) {
      target.reordered |= link.source != expected++;
      const bool is_start = type.is_event() && to.name == model::kStartTime;
      const Redaction::Removal removal =
          is_start ? Redaction::Removal::none : removal_of(edits, *mended.source, *link.source);
      if (removal != Redaction::Removal::none) step.action = Action::redact;
      step.keeps_harmless = removal == Redaction::Removal::unless_harmless;
    }
    target.steps.push_back(step);
  }
  target.only_varints =
      !type.is_event() && std::ranges::all_of(target.steps, [](const Translation::Step& step) {
        return step.action == Action::varint || step.action == Action::reference;
      });
  return target;
}

}  // namespace

format::TypeId TypeIds::id_for(std::uint64_t signature, format::TypeId preferred) {
  const auto [entry, added] = by_signature_.try_emplace(signature, preferred);
  if (!added) return entry->second;
  if (preferred >= format::kFirstTypeId && preferred <= INT32_MAX &&
      taken_.insert(preferred).second)
    return preferred;
  while (!taken_.insert(next_).second) ++next_;
  return entry->second = next_;
}

std::uint64_t TypeIds::metadata_id_for(base::Bytes body) {
  return metadata_ids_.try_emplace(fingerprint(body, 0).low, metadata_ids_.size() + 1)
      .first->second;
}

Translation::Translation(std::shared_ptr<const read::Plans> source, const Edits& edits,
                         TypeIds& ids)
    : source_(std::move(source)), targets_(source_->types().layouts().size()) {
  std::deque<model::MendedType> mended =
      model::mend_types(source_->types(), {}, edits.stack_beside);
  const std::vector<std::uint64_t> signatures = signatures_of(mended);
  std::vector<format::TypeId> type_ids;
  type_ids.reserve(mended.size());
  for (const model::MendedType& each : mended)
    type_ids.push_back(
        ids.id_for(signatures[type_ids.size()], each.source != nullptr ? each.source->id : 0));

  for (std::size_t i = 0; i < mended.size(); ++i) {
    Type& type = mended[i].type;
    if (edits.redaction != nullptr && edits.redaction->has_patterns()) {
      redact_prose(type.annotations, *edits.redaction);
      for (Field& field : type.fields) redact_prose(field.annotations, *edits.redaction);
    }
    std::vector<format::TypeId> field_types;
    field_types.reserve(mended[i].links.size());
    for (const model::MendedType::Link& link : mended[i].links)
      field_types.push_back(type_ids[link.type]);
    metadata_.types.add(std::move(type), type_ids[i], field_types);
  }
  metadata_.types.link();
  metadata_.utc_offset_seconds = source_->utc_offset_seconds();

  for (const model::Layout& type : metadata_.types.layouts()) {
    const model::MendedType& each = mended[type.index];
    if (each.source != nullptr && type.defect.empty())
      targets_[each.source->index] = target_for(each, type, edits);
  }
  base::Buffer body;
  model::encode_metadata(metadata_, body);
  encoded_.encode_varint(ids.metadata_id_for(body.bytes()));
  encoded_.append(body.bytes());
}

}  // namespace jfr::detail::rewrite
