// The output of disk=false: the newest chunks stay in memory, and are written at the end.
#include <string>
#include <utility>

#include "base/file.hpp"
#include "recorder/output/destination.hpp"
#include "recorder/output/kept_chunks.hpp"

namespace jfr::detail::output {
namespace {

class MemorySink final : public write::Sink {
 public:
  MemorySink(const config::RecorderOptions& options, std::string joined)
      : joined_(std::move(joined)), kept_(options) {}

  Status write(const format::ChunkHeader& header, base::Bytes records, bool sealed) override {
    newest_.size = header.size;
    newest_.end_nanos = header.start_nanos + header.duration_nanos;
    return assembler_.write(header, records, sealed);
  }
  void abandon() override { assembler_.abandon(); }

  Status finish() override {
    Status left_out;  // only a file can go missing
    return joined_.empty() ? Status() : kept_.join(joined_, left_out);
  }

 private:
  Status keep(base::Bytes chunk) {
    newest_.bytes.append(chunk);
    kept_.list().push_back(std::exchange(newest_, {}));
    kept_.delete_old();
    return {};
  }

  std::string joined_;
  KeptChunks kept_;
  KeptChunks::Chunk newest_;
  write::WholeChunkSink assembler_{[this](base::Bytes chunk) { return keep(chunk); }};
};

}  // namespace

Result<Destination> open_memory_output(const config::RecorderOptions& options) {
  const std::string joined = options.dump_on_exit ? base::absolute_path(options.filename) : "";
  if (const Status writable = joined.empty() ? Status() : KeptChunks::check_target(joined);
      !writable)
    return writable.error();
  return Destination{.sink = std::make_unique<MemorySink>(options, joined)};
}

}  // namespace jfr::detail::output
