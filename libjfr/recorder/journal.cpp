// Turns emitted records into chunks, and decides when to write them.
#include "recorder/journal.hpp"

#include <algorithm>
#include <ctime>
#include <limits>
#include <utility>

#include "base/exceptions.hpp"
#include "format/tick_clock.hpp"
#include "recorder/active_recording.hpp"

namespace jfr::detail::recorder {
namespace {

// Pending records are written at this size, so they are still in the CPU cache from their copy.
constexpr std::size_t kFlushSize = std::size_t{256} << 10;

// The causes that libjfr.EventsLost reports. Requests and samples that are lost on their way to the
// walker thread are reported by their consumers instead.
constexpr auto kRecordedCauses = std::to_array<std::pair<jfr_loss, std::string_view>>({
    {JFR_LOSS_BUFFER_FULL, "buffer full"},
    {JFR_LOSS_TOO_LARGE, "too large"},
    {JFR_LOSS_NESTED, "nested too deeply"},
    {JFR_LOSS_INVALID_VALUE, "invalid value"},
    {JFR_LOSS_WRITE_FAILED, "write failed"},
    {JFR_LOSS_THROTTLED, "throttled"},
    {JFR_LOSS_THREAD_REFUSED, "thread refused"},
});

WriterOptions writer_options(const os::FastClock& clock, bool in_local_zone) {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  if (in_local_zone) static_cast<void>(::localtime_r(&now, &local));
  return {.clock = {.origin_nanos = clock.epoch_nanos(), .now = [&clock] { return clock.now(); }},
          .max_chunk_size = std::numeric_limits<std::size_t>::max(),
          .utc_offset_seconds = static_cast<std::int32_t>(std::clamp<std::int64_t>(
              local.tm_gmtoff, -model::kMaxUtcOffsetSeconds, model::kMaxUtcOffsetSeconds))};
}

}  // namespace

Journal::Journal(output::Destination destination, const config::RecorderOptions& options,
                 const os::FastClock& clock, threads::SharedState& shared)
    : clock_(clock),
      options_(options),
      shared_(shared),
      sink_(*destination.sink),
      publish_(std::move(destination.publish)),
      takes_flushes_(destination.takes_flushes),
      max_chunk_size_(options.max_chunk_size),
      max_chunk_age_(options.max_chunk_age),
      flush_interval_(takes_flushes_ ? options.flush_interval : 0),
      constants_memory_(options.constants_memory),
      expires_chunks_(options.max_age != 0),
      writer_(std::move(destination.sink), writer_options(clock, !options.clock)),
      types_(writer_, shared),
      resolver_(writer_) {
  // If the destination takes only whole chunks, a killed process loses its current chunk, so chunks
  // are kept short there.
  if (max_chunk_age_ < 0) max_chunk_age_ = (takes_flushes_ ? 3600 : 60) * base::kNanosPerSecond;
  // A repository deletes whole chunks, so a chunk must be small compared with maxsize and maxage.
  if (options.max_size != 0)
    max_chunk_size_ =
        std::min(max_chunk_size_, std::max<std::uint64_t>(options.max_size / 4, 16384));
  if (expires_chunks_) {
    const std::int64_t quarter = std::max<std::int64_t>(options.max_age / 4, 10'000'000);
    max_chunk_age_ = max_chunk_age_ == 0 ? quarter : std::min(max_chunk_age_, quarter);
  }
}

Result<jfr_type> Journal::register_type(const Result<const model::Layout*>& type) {
  if (!type) return type.error();
  const model::Layout& layout = **type;
  if (!layout.is_event())
    return Error{ErrorCode::invalid_argument, layout.name() + ": it is not an event type"};
  if (layout.id >= threads::kMaxRecorderTypes)
    return Error{ErrorCode::limit, layout.name() + ": a recorder has up to 4096 types"};
  if (!types_.is_published(layout)) {
    types_.publish(layout);
    update_enabled(layout);
  }
  return types_.handle_of(layout);
}

void Journal::update_enabled(const model::Layout& type) {
  types_.apply(settings_, type);
  if (!chunk_lacks_settings_) attempt([&] { return record_settings(type), Status(); });
}

void Journal::apply(config::Settings settings) {
  settings_ = std::move(settings);
  for (const auto& layout : shared_.layouts) {
    if (const model::Layout* type = layout.load()) update_enabled(*type);
  }
}

template <class Event>
void Journal::record(const Event& event) {
  scratch_.clear();
  scratch_.encode(event);
  // This cannot be refused: the type is built in, and its text is our own or has been validated.
  if (const Result<const model::Layout*> type = writer_.layout_of(Encoding<Event>::kType))
    static_cast<void>(writer_.write_event(**type, kNow, scratch_.bytes()));
}

void Journal::record_settings(const model::Layout& type) {
  if (!settings_.enabled(Encoding<jdk::ActiveSetting>::kType.name)) return;
  const auto id = static_cast<std::int64_t>(type.id);
  record(jdk::ActiveSetting{
      .id = id, .name = "enabled", .value = settings_.enabled(type.declared) ? "true" : "false"});
  if (type.name() == config::kRequestEvent || type.name() == config::kCpuTimeEvent)
    record(
        jdk::ActiveSetting{.id = id, .name = "throttle", .value = settings_.throttle(type.name())});
  for (const auto& [name, value] : settings_.emit_settings(type.name()).written)
    record(jdk::ActiveSetting{.id = id, .name = name, .value = value});
}

void Journal::record_losses() {
  for (const auto& [cause, name] : kRecordedCauses) {
    const std::uint64_t total = shared_.lost[cause].load();
    if (const std::uint64_t count = total - std::exchange(losses_recorded_[cause], total)) {
      record(jdk::EventsLost{.cause = name, .lost_events = static_cast<std::int64_t>(count)});
    }
  }
}

bool Journal::has_pending_data() const {
  for (const auto& [cause, name] : kRecordedCauses) {
    if (shared_.lost[cause].load() != losses_written_[cause]) return true;
  }
  return writer_.unflushed() > 0 || unwritten_events_ > 0;
}

template <class Step>
bool Journal::attempt(Step step) noexcept {
  Status status = base::without_exceptions(step);
  if (status) return true;
  shared_.count_lost(JFR_LOSS_WRITE_FAILED, std::exchange(unwritten_events_, 0));
  losses_recorded_ = losses_written_;
  last_failure_ = std::move(status);
  failed_since_flush_ = true;
  base::ignoring_exceptions([&] {
    resolver_.forget();  // an exception may have left the pools half changed
    writer_.start_over();
  });
  start_chunk();
  return false;
}

void Journal::start_chunk() noexcept {
  chunk_start_ = clock_.now();
  chunk_has_events_ = false;
  chunk_lacks_settings_ = true;
}

std::size_t Journal::take(base::Bytes records,
                          const std::shared_ptr<const threads::ThreadIdentity>& emitter) noexcept {
  chunk_has_events_ = true;
  const std::uint8_t* const begin = records.data();
  const std::uint8_t* const limit =
      begin + std::min<std::size_t>({records.size(), kFlushSize, max_chunk_size_ / 4});
  const std::uint8_t* end = begin;
  std::uint64_t count = 0;
  for (; end < limit && types_.is_verbatim(id_of_short_record(end)); end += end[0]) ++count;
  if (count > 0) {
    unwritten_events_ += count;
    attempt([&] { return writer_.append_records({begin, end}), Status(); });
    return static_cast<std::size_t>(end - begin);
  }
  const base::Bytes record = records.first(format::Cursor(records).varint());
  ++unwritten_events_;
  std::size_t taken = record.size();
  attempt([&] {
    if (take_one(record, emitter) && types_.thread_fields().find_in(begin) != nullptr)
      taken += take_run_with_thread(begin + taken, limit);
    return Status();
  });
  return taken;
}

std::size_t Journal::take_run_with_thread(const std::uint8_t* begin, const std::uint8_t* limit) {
  scratch_.clear();
  const ThreadFields::Run run =
      types_.thread_fields().copy(begin, limit, resolver_.last_emitter_key(), scratch_);
  writer_.append_records(scratch_.bytes());
  unwritten_events_ += run.events;
  return run.bytes;
}

bool Journal::take_one(base::Bytes record,
                       const std::shared_ptr<const threads::ThreadIdentity>& emitter) {
  if (resolver_.memory() > constants_memory_) resolver_.forget();
  format::Cursor cursor(record);
  cursor.varint();
  std::size_t id = cursor.varint();
  ConstantResolver::Extras extras;
  if (id == threads::id_of(threads::kNamedEventType)) {
    cursor.varint();  // its start time
    extras = resolver_.take_names(cursor);
    cursor.varint();  // the size of the emitted record
    id = cursor.varint();
  }
  if (cursor.ok()) {
    const model::Layout& type = *shared_.layouts[id].load(std::memory_order_relaxed);
    extras.drops_stack = !shared_.rules[id].load(std::memory_order_relaxed)->wants_stack;
    extras.pads = &type == shared_.cpu_sample;
    const auto start_time = static_cast<std::int64_t>(cursor.varint());
    const std::optional<base::Bytes> fields = resolver_.resolve(type, cursor, emitter, extras);
    if (fields && writer_.write_event(type, start_time, *fields)) return true;
  }
  --unwritten_events_;
  shared_.count_lost(JFR_LOSS_INVALID_VALUE);
  return false;
}

void Journal::write(Write kind) noexcept {
  last_flush_ = clock_.now();
  const bool written = attempt([&] {
    if (std::exchange(chunk_lacks_settings_, false)) {
      for (const auto& layout : shared_.layouts) {
        if (const model::Layout* type = layout.load()) record_settings(*type);
      }
      static_cast<void>(write_active_recording(writer_, options_, clock_.epoch_nanos()));
    }
    record_losses();
    return kind == Write::flush  ? writer_.flush()
           : kind == Write::seal ? writer_.seal()
                                 : writer_.close();
  });
  if (!written || (kind == Write::flush && !takes_flushes_)) return;
  unwritten_events_ = 0;
  losses_written_ = losses_recorded_;
  if (kind == Write::seal) start_chunk();
}

void Journal::write_if_large() noexcept {
  if (!published_) return;
  if (writer_.size() >= max_chunk_size_)
    write(Write::seal);
  else if (writer_.unflushed() >= kFlushSize)
    write(Write::flush);
}

void Journal::write_if_due() noexcept {
  if (!published_) return;
  const std::int64_t now = clock_.now();
  if (max_chunk_age_ != 0 && now - chunk_start_ >= max_chunk_age_) {
    if (chunk_has_events_ || expires_chunks_ || has_pending_data())
      write(Write::seal);
    else
      chunk_start_ = now;
  }
  if (flush_interval_ == 0 || now - last_flush_ < flush_interval_) return;
  last_flush_ = now;
  if (has_pending_data()) write(Write::flush);
}

std::int64_t Journal::time_until_due() const {
  if (!published_) return os::kForever;
  std::int64_t due = format::kMaxLong;
  if (max_chunk_age_ != 0) due = chunk_start_ + max_chunk_age_;
  if (flush_interval_ != 0) due = std::min(due, last_flush_ + flush_interval_);
  return due == format::kMaxLong ? os::kForever : std::max<std::int64_t>(0, due - clock_.now());
}

Status Journal::publish() {
  published_ = true;
  write(Write::flush);
  return last_failure_ ? publish_() : last_failure_;
}

Status Journal::flush() {
  if (has_pending_data()) write(takes_flushes_ ? Write::flush : Write::seal);
  return std::exchange(failed_since_flush_, false) ? last_failure_ : Status();
}

Status Journal::close() {
  write(Write::close);
  const Status finished = sink_.finish();
  return last_failure_ ? finished : last_failure_;
}

}  // namespace jfr::detail::recorder
