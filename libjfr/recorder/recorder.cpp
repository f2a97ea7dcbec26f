// The functions of <jfr/recorder.hpp> that are not inline.
#include <utility>

#include <jfr/recorder.hpp>

#include "recorder/c_recorder.hpp"
#include "recorder/failure.hpp"

namespace jfr {
namespace {

template <class Key>
Result<jfr_type> event_type_of(jfr_recorder* recorder, const Key& key) {
  if (recorder == nullptr) return detail::recorder::null_argument();
  return recorder->state->event_type(
      [&](detail::recorder::Journal& journal) { return journal.event_type(key); });
}

}  // namespace

Result<jfr_type> wire::declare_event(jfr_recorder* recorder, const GeneratedType& type) {
  return event_type_of(recorder, type);
}

Result<Recorder> Recorder::open(const std::string& options) { return open(options, {}); }

Result<Recorder> Recorder::open(const std::string& options, Writer::ChunkCallback callback) {
  jfr_recorder* recorder = nullptr;
  const Status opened = detail::recorder::open_recorder(options, std::move(callback), recorder);
  if (!opened) return opened.error();
  return Recorder(recorder);
}

Status Recorder::declare(const Schema& schema) const {
  return recorder_->state->with_journal(
      [&](detail::recorder::Journal& journal) { return journal.declare(schema); });
}

Result<jfr_type> Recorder::find_type(const std::string& name) const {
  return event_type_of(handle(), std::string_view(name));
}

Result<Producer> Recorder::attach() const {
  const Result<jfr_thread*> thread = recorder_->state->attach();
  if (!thread) return thread.error();
  return Producer(*thread);
}

Status Recorder::configure(const std::string& options) const {
  return recorder_->state->configure(options);
}

Status Recorder::flush() const { return recorder_->state->flush(); }

Status Recorder::stop() const { return recorder_->state->stop(); }

}  // namespace jfr
