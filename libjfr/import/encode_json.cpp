// Turns JSON events into a recording.
#include <optional>
#include <utility>

#include <jfr/rewrite.hpp>
#include <jfr/writer.hpp>

#include "import/json_reader.hpp"
#include "import/json_values.hpp"
#include "import/known_stacks.hpp"
#include "model/declare.hpp"
#include "read/decompress.hpp"
#include "write/datum_encoder.hpp"

namespace jfr::detail::import {
namespace {

// Constants are dropped after this much parsed input, so that memory does not grow with the file.
constexpr std::uint64_t kInputPerChunk = std::uint64_t{256} << 20;

Error bad_event(std::string cause) { return {ErrorCode::invalid_value, std::move(cause)}; }

class Encoder {
 public:
  Encoder(const Schema& schema, const std::string& output_path)
      : schema_(schema), output_path_(output_path) {}

  Status run(JsonReader& reader) {
    if (Status declared = model::declare(types_, schema_, builtin_schema()); !declared)
      return declared;
    std::uint64_t chunk_start = 0;
    for (;;) {
      Result<std::optional<Fields>> next = reader.next(stacks_);
      if (!next) return next.error();
      std::optional<Fields>& event = *next;
      if (!event) break;
      if (const Status written = write(*event); !written) {
        return written.error().code == ErrorCode::io ? written : reader.at_object(written.error());
      }
      if (writer_ && reader.bytes_parsed() - chunk_start > kInputPerChunk) {
        chunk_start = reader.bytes_parsed();
        if (Status rotated = writer_->rotate(); !rotated) return rotated;
        writer_->forget_constants();
        stacks_.forget();
      }
    }
    const Result<Writer*> out = writer();
    return out ? (*out)->close() : out.error();
  }

 private:
  // The writer is opened on first use, since its clock starts at the first event.
  Result<Writer*> writer() {
    if (!writer_) {
      Result<Writer> opened =
          Writer::open(output_path_, {.clock = {.origin_nanos = origin_nanos_.value_or(0)}});
      if (!opened) return opened.error();
      if (const Status declared = opened->declare(schema_); !declared) return declared.error();
      writer_ = *std::move(opened);
    }
    return &*writer_;
  }

  Result<const model::Layout*> event_type(const std::string& name) {
    if (const Type* builtin =
            types_.find(name) == nullptr ? model::find_type(builtin_schema(), name) : nullptr) {
      if (const Status declared = model::declare(types_, {*builtin}, builtin_schema()); !declared)
        return declared.error();
    }
    const model::Layout* type = types_.find(name);
    if (type != nullptr && type->is_event()) return type;
    return bad_event(name +
                     ": no schema declares this event type; `jfrdump metadata --schema FILE` "
                     "prints a recording's");
  }

  Status write(Fields& event) {
    const std::string* name = nullptr;
    Fields* values = nullptr;
    for (auto& [key, member] : event) {
      if (key == "type" && name == nullptr)
        name = std::get_if<std::string>(&member.value);
      else if (key == "values" && values == nullptr)
        values = std::get_if<Fields>(&member.value);
      else if (key == "recording")
        return bad_event("this is the JDK's JSON; the input is what jfr2json prints without --jdk");
      else
        return bad_event("\"" + key +
                         R"(" is unknown or given twice; an event has "type" and "values")");
    }
    if (name == nullptr || values == nullptr || event.size() != 2) {
      return bad_event(R"(an event has "type", a string, and "values", an object)");
    }
    const Result<const model::Layout*> type = event_type(*name);
    if (!type) return type.error();
    if (Status converted =
            from_json_values(write::shape_for(**type, *values), *values, origin_nanos_);
        !converted)
      return converted;
    const Result<Writer*> out = writer();
    if (!out) return out.error();
    stacks_.learn(*values, **out);
    return (*out)->write(*name, *values);
  }

  const Schema& schema_;
  const std::string& output_path_;
  model::TypeTable types_;
  KnownStacks stacks_;
  std::optional<std::int64_t> origin_nanos_;
  std::optional<Writer> writer_;
};

Status encode_file(const std::string& events_path, const Schema& schema,
                   const std::string& output_path) {
  const Result<read::InputFile> file = read::InputFile::open(events_path);
  if (!file) return file.error();
  JsonReader reader(read::decompress(file->input(), file->name(), "", Limits().expansion),
                    file->name());
  return Encoder(schema, output_path).run(reader);
}

}  // namespace
}  // namespace jfr::detail::import

namespace jfr {

Status encode_json(const std::string& events_path, const Schema& schema,
                   const std::string& output_path) {
  return detail::import::encode_file(events_path, schema, output_path);
}

}  // namespace jfr
