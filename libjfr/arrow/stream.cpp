#include "arrow/stream.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "arrow/batches.hpp"
#include "arrow/parts.hpp"
#include "base/exceptions.hpp"

namespace jfr::detail::arrow {
namespace {

class Stream {
 public:
  explicit Stream(StreamPlan plan) : plan_(std::move(plan)) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  Stream(Stream&&) = delete;
  Stream& operator=(Stream&&) = delete;
  ~Stream() {
    change([&] { released_ = true; });
    if (producer_.joinable()) producer_.join();
  }

  // Runs the body of one of the stream's callbacks, and returns its error number.
  template <class Work>
  static int call(ArrowArrayStream* stream, Work work) noexcept {
    Stream& self = *static_cast<Stream*>(stream->private_data);
    self.last_status_ = base::without_exceptions([&] { return work(self); });
    if (self.last_status_) return 0;
    return self.last_status_.error().code == ErrorCode::no_resources ? ENOMEM : EIO;
  }

  const char* last_error() const {
    return last_status_ ? nullptr : last_status_.error().message.c_str();
  }

  Status get_schema(ArrowSchema& out) const {
    const Request& request = plan_.request;
    export_schema(request.is_for_stacks ? stacks_field()
                                        : table_field(request.columns, request.integer_timespans),
                  out);
    return {};
  }

  Status get_next(ArrowArray& out) {
    if (!producer_.joinable()) producer_ = std::thread([this] { produce(); });
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return waiting_ || ended_; });
    out = waiting_.take();
    changed_.notify_all();
    if (out.release != nullptr) return {};
    lock.unlock();
    plan_.messages->tell(*plan_.recording);
    return result_;
  }

 private:
  template <class Change>
  void change(Change make_change) {
    const std::scoped_lock lock(mutex_);
    make_change();
    changed_.notify_all();
  }

  void produce() {
    Status result = base::without_exceptions([&] { return run_pass(); });
    change([&] {
      result_ = std::move(result);
      ended_ = true;
    });
  }

  bool hand_over(Owned<ArrowArray> batch) {
    std::unique_lock lock(mutex_);
    if (!batch) return !released_;
    changed_.wait(lock, [&] { return !waiting_ || released_; });
    waiting_ = std::move(batch);
    changed_.notify_all();
    return !released_;
  }

  Status run_pass() {
    read::RecordingState& recording = *plan_.recording;
    Result<read::ChunkStream> chunks =
        plan_.part ? chunks_of(*plan_.part, recording) : recording.chunks();
    if (!chunks) return chunks.error();
    Pass pass(recording, plan_.request, plan_.selection,
              [&](Owned<ArrowArray> batch) { return hand_over(std::move(batch)); });
    make_batches(*std::move(chunks), pass);
    if (pass.ended()) return pass.status();
    // A part need not have the filter's fields, nor any event that passes.
    if (Status concluded = plan_.part ? Status() : plan_.selection.conclude(); !concluded)
      return concluded;

    std::vector<Error> problems = plan_.known_problems;
    for (const Error& problem : recording.problems()) {
      if (std::ranges::count(problems, problem.message, &Error::message) == 0)
        problems.push_back(problem);
    }
    return problems.empty() || plan_.skip_damage ? Status() : damage_error(problems);
  }

  StreamPlan plan_;
  Status last_status_;
  std::thread producer_;

  std::mutex mutex_;  // guards the rest
  std::condition_variable changed_;
  Owned<ArrowArray> waiting_;
  bool released_ = false;
  bool ended_ = false;
  Status result_;
};

}  // namespace

Error damage_error(const std::vector<Error>& problems) {
  Error error = problems.front();
  if (problems.size() > 1) error.message += fmt::format(" (and {} more)", problems.size() - 1);
  return error;
}

void export_stream(StreamPlan plan, ArrowArrayStream& out) {
  out = {.get_schema =
             [](ArrowArrayStream* stream, ArrowSchema* schema) {
               return Stream::call(stream, [&](Stream& self) { return self.get_schema(*schema); });
             },
         .get_next =
             [](ArrowArrayStream* stream, ArrowArray* batch) {
               return Stream::call(stream, [&](Stream& self) { return self.get_next(*batch); });
             },
         .get_last_error =
             [](ArrowArrayStream* stream) {
               return static_cast<Stream*>(stream->private_data)->last_error();
             },
         .release = release_data<ArrowArrayStream, Stream>,
         .private_data = new Stream(std::move(plan))};
}

}  // namespace jfr::detail::arrow
