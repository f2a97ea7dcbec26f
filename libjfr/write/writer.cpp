// The functions of <jfr/writer.hpp>, on top of ChunkWriter.
#include <chrono>
#include <utility>

#include <jfr/carry.hpp>
#include <jfr/writer.hpp>

#include "base/whole_file.hpp"
#include "base/zstd_frame.hpp"
#include "write/chunk_writer.hpp"
#include "write/datum_encoder.hpp"
#include "write/stack_interner.hpp"

namespace jfr {

namespace base = detail::base;
namespace format = detail::format;
namespace model = detail::model;

namespace {

template <class SystemClock>
std::int64_t nanos_of() {
  using std::chrono::nanoseconds;
  return std::chrono::duration_cast<nanoseconds>(SystemClock::now().time_since_epoch()).count();
}

}  // namespace

Clock Clock::system() {
  const std::int64_t start = nanos_of<std::chrono::steady_clock>();
  return {.origin_nanos = nanos_of<std::chrono::system_clock>(),
          .now = [start] { return nanos_of<std::chrono::steady_clock>() - start; }};
}

struct Writer::State {
  State(ChunkCallback callback, WriterOptions options)
      : chunks(std::make_unique<detail::write::WholeChunkSink>(std::move(callback)),
               std::move(options)) {}

  std::unique_ptr<base::WholeFile> file;
  detail::write::ChunkWriter chunks;
  base::Buffer scratch;
};

Result<Writer> Writer::open(ChunkCallback callback, WriterOptions options) {
  if (!callback) return Error{ErrorCode::invalid_argument, "the chunk callback is empty"};
  if (const Status checked = detail::write::check_options(options); !checked)
    return checked.error();
  return Writer(std::make_unique<State>(std::move(callback), std::move(options)));
}

Result<Writer> Writer::open(const std::string& path, WriterOptions options) {
  auto file = std::make_unique<base::WholeFile>();
  ChunkCallback write_chunk = [out = file.get()](base::Bytes chunk) { return out->write(chunk); };
  if (base::names_zstd_file(path)) write_chunk = detail::write::compressing(std::move(write_chunk));
  Result<Writer> writer = open(std::move(write_chunk), std::move(options));
  if (!writer) return writer;
  if (const Status opened = file->open(path); !opened) return opened.error();
  writer->state_->file = std::move(file);
  return writer;
}

Writer::Writer(std::unique_ptr<State> state) : state_(std::move(state)) {}
Writer::Writer(Writer&& other) noexcept = default;
Writer& Writer::operator=(Writer&& other) noexcept = default;
Writer::~Writer() = default;

Status Writer::declare(const Schema& schema) {
  return state_->chunks.status() ? state_->chunks.declare(schema) : state_->chunks.status();
}

Status Writer::write(std::string_view type, const Fields& fields) {
  const auto layout = state_->chunks.layout_of(type);
  if (!layout) return layout.error();
  if (!(*layout)->is_event()) {
    return Error{ErrorCode::invalid_value, std::string(type) + ": it is not an event type"};
  }
  const model::Layout& shape = detail::write::shape_for(**layout, fields);
  base::Buffer& encoded = state_->scratch;
  encoded.clear();
  if (Status valid = encode_fields(shape, fields, state_->chunks.pools(), encoded); !valid) {
    return valid;
  }
  format::Cursor cursor(encoded.bytes());
  const auto start_time = static_cast<std::int64_t>(cursor.varint());
  return state_->chunks.write_event(shape, start_time, cursor.take(cursor.remaining()));
}

Result<Datum> Writer::intern(std::string_view type, const Datum& value) {
  const auto layout = state_->chunks.layout_of(type);
  if (!layout) return layout.error();
  if ((*layout)->declared.kind != TypeKind::value || (*layout)->kind != model::Kind::structure) {
    return Error{ErrorCode::invalid_value, std::string(type) + ": it cannot be a constant"};
  }
  const auto key = intern_datum(**layout, value, state_->chunks.pools());
  if (!key) return key.error();
  return Datum(Datum::Constant{std::string(type), *key});
}

Result<Ref<jdk::StackTrace>> Writer::stack_trace(std::span<const FrameInfo> frames,
                                                 bool truncated) {
  return intern_stack_trace(state_->chunks, frames, truncated);
}

Result<Ref<jdk::Thread>> Writer::thread(const ThreadInfo& thread) {
  return intern_thread(state_->chunks, thread);
}

void Writer::forget_constants() { state_->chunks.pools().forget(); }

Status Writer::rotate() { return state_->chunks.rotate(); }

Status Writer::close() {
  Status closed = state_->chunks.close();
  if (closed && state_->file) closed = state_->file->commit();
  state_->file.reset();
  return closed;
}

std::uint8_t* Writer::scratch(std::size_t size) {
  state_->scratch.clear();
  // jfr::kCurrentStack adds wire::kWalkMark to the size, so the mark is removed here. Such an event
  // is refused later, like any other that has a constant which only a recorder can resolve.
  return state_->scratch.room(size % wire::kWalkMark);
}

Status Writer::write_encoded(const wire::GeneratedType& type, std::int64_t start_time,
                             std::span<const std::uint8_t> other_fields) {
  const auto layout = state_->chunks.layout_of(type);
  return layout ? state_->chunks.write_event(**layout, start_time, other_fields) : layout.error();
}

Result<std::uint64_t> Writer::intern_encoded(const wire::GeneratedType& type,
                                             std::span<const std::uint8_t> value) {
  const auto layout = state_->chunks.layout_of(type);
  return layout ? state_->chunks.pools().intern(**layout, value) : layout.error();
}

}  // namespace jfr
