// Renders batches of events on several threads, and writes their text in order.
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <optional>
#include <utility>

#include <jfr/print.hpp>

#include "print/batches.hpp"
#include "print/renderer.hpp"
#include "read/output_limit.hpp"
#include "read/recording_state.hpp"
#include "scan/ordered_work.hpp"

namespace jfr::detail::print {
namespace {

constexpr std::size_t kJdkStackDepth = 5;
// A batch is sized so that its text fits the processor's cache. Text that grows far larger is
// written out before the batch ends.
constexpr std::size_t kBatchText = std::size_t{512} << 10;
constexpr std::size_t kMaxBatchText = 8 * kBatchText;
constexpr std::size_t kMaxBatchEvents = 4096;

// The text that surrounds the events. The first event is preceded by `first` instead of
// `separator`.
struct Document {
  std::string_view opening = {}, first = {}, separator = {}, terminator = {}, closing = {};
};

Document document_of(PrintFormat format) {
  switch (format) {
    case PrintFormat::jdk_json:
      return {.opening = "{\n  \"recording\": {\n    \"events\": [",
              .separator = ", ",
              .closing = "]\n  }\n}"};
    case PrintFormat::xml:
      return {
          .opening =
              "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
              "<recording xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\">\n  <events>\n",
          .closing = "  </events>\n</recording>\n"};
    case PrintFormat::json:
      return {.opening = "[", .first = "\n", .separator = ",\n", .closing = "\n]\n"};
    case PrintFormat::json_lines:
      return {.terminator = "\n"};
    default:
      return {};
  }
}

std::unique_ptr<Renderer> renderer_for(const PrintOptions& options) {
  const std::size_t depth = options.stack_depth.value_or(kJdkStackDepth);
  switch (options.format) {
    case PrintFormat::text:
      return make_text_renderer(depth, false);
    case PrintFormat::exact_text:
      return make_text_renderer(depth, true);
    case PrintFormat::jdk_json:
      return make_jdk_json_renderer(depth);
    case PrintFormat::xml:
      return make_xml_renderer(depth);
    default:
      return make_json_renderer(options.stack_depth.value_or(SIZE_MAX), options.int64_as_string);
  }
}

std::unique_ptr<BatchSource> order_for(PrintFormat format, read::ChunkStream& chunks,
                                       const scan::Selection& selection) {
  const auto next = [&chunks] { return read::ChunkRest{chunks.next()}; };
  switch (format) {
    case PrintFormat::text:
    case PrintFormat::exact_text:
      return along_timeline(std::move(chunks), selection);
    case PrintFormat::jdk_json:
    case PrintFormat::xml:
      return sorted_by_chunk(next, selection);
    default:
      return in_file_order(next, selection);
  }
}

class Printer {
 public:
  Printer(const PrintOptions& options, const Output& output)
      : options_(options), output_(output), document_(document_of(options.format)) {}

  Status run(BatchSource& source, unsigned threads) {
    if (!write(document_.opening)) return status_;
    const auto next = [&]() -> std::optional<Batch> {
      Batch batch;
      source.fill(batch, batch_events_.load(std::memory_order_relaxed));
      return batch.items.empty() ? std::nullopt : std::optional(std::move(batch));
    };
    scan::OrderedWork::run(threads, next, [&] {
      return [this, renderer = std::shared_ptr(renderer_for(options_))](
                 const Batch& batch, const scan::OrderedWork::Turn& turn) {
        return print(batch, *renderer, turn);
      };
    });
    write(document_.closing);
    return status_;
  }

 private:
  bool write(std::string_view text) {
    if (status_ && !text.empty()) status_ = output_(text);
    return static_cast<bool>(status_);
  }

  bool flush(base::Buffer& out, const read::Chunk& chunk, const scan::OrderedWork::Turn& turn) {
    if (!turn.wait()) return false;
    std::string_view text = out.text();
    read_ = std::max(read_, chunk.position_of(chunk.end()));
    if (const Status within = limit_.add(text.size(), read_, chunk.limits()); !within) {
      chunk.report("chunk", chunk.begin(), "cannot be printed whole: " + within.error().message,
                   ErrorCode::limit);
      return false;
    }
    if (!text.empty() && !std::exchange(started_, true)) {
      text.remove_prefix(document_.separator.size());
      write(document_.first);
    }
    out.clear();
    return write(text);
  }

  bool print(const Batch& batch, Renderer& renderer, const scan::OrderedWork::Turn& turn) {
    base::Buffer& out = renderer.out();
    std::size_t written = 1;
    for (const Batch::Item& item : batch.items) {
      const std::size_t start = out.size();
      out.append(document_.separator);
      if (!renderer.render(
              item.event(),
              std::span(batch.contexts).subspan(item.first_context, item.context_count))) {
        out.truncate(start);
        if (flush(out, *item.chunk, turn)) report_limit(item);
        return false;
      }
      out.append(document_.terminator);
      written += out.size() - start;
      if (out.size() > kMaxBatchText && !flush(out, *item.chunk, turn)) return false;
    }
    batch_events_.store(
        std::clamp<std::size_t>(batch.items.size() * kBatchText / written, 1, kMaxBatchEvents),
        std::memory_order_relaxed);
    return flush(out, *batch.items.back().chunk, turn);
  }

  static void report_limit(const Batch::Item& item) {
    item.chunk->report(
        "event", item.payload,
        fmt::format("nests more than {} deep (the limit \"depth\") or needs more than {} bytes of "
                    "text (the limit \"event-size\"); printing stops here",
                    item.chunk->limits().depth, item.chunk->limits().event_size),
        ErrorCode::limit);
  }

  const PrintOptions& options_;
  const Output& output_;
  Document document_;
  std::atomic<std::size_t> batch_events_ = 64;
  // Only the thread that has the turn in OrderedWork uses these.
  Status status_;
  bool started_ = false;
  read::OutputLimit limit_;
  std::uint64_t read_ = 0;
};

Status print_selected(Recording& recording, const PrintOptions& options, const Output& output) {
  read::RecordingState& state = read::RecordingState::of(recording);
  const Result<scan::Selection> selection = scan::Selection::make(options.filter, state);
  if (!selection) return selection.error();
  read::ChunkStream chunks = state.chunks();
  const Status printed = print_batches(*order_for(options.format, chunks, *selection), options,
                                       state.threads(), output);
  return printed ? selection->conclude() : printed;
}

}  // namespace

Status print_batches(BatchSource& source, const PrintOptions& options, unsigned threads,
                     const Output& output) {
  return Printer(options, output).run(source, threads);
}

}  // namespace jfr::detail::print

namespace jfr {

Status print_events(Recording& recording, const PrintOptions& options, const Output& output) {
  return detail::print::print_selected(recording, options, output);
}

}  // namespace jfr
