// Lists each distinct stack of the selected events once, with its id and its frames.
#include <tsl/robin_set.h>

#include <algorithm>
#include <map>
#include <memory>

#include "arrow/batches.hpp"
#include "arrow/stack_ids.hpp"
#include "scan/projection.hpp"

namespace jfr::detail::arrow {
namespace {

constexpr std::uint64_t kStackBatchBytes = std::uint64_t{4} << 20;

using IdSet = tsl::robin_set<std::uint64_t, read::KeyHash>;

class StackBatches final : public scan::BatchConsumer {
 public:
  StackBatches(Pass& pass, IdSet& delivered)
      : pass_(pass), delivered_(delivered), ids_(pass.stack_ids) {}

  void start(const read::Chunk& chunk) override {
    ids_.start(chunk);
    filter_ = std::make_unique<scan::ChunkSelection>(pass_.selection, chunk.plans());
    paths_.clear();
    listed_.clear();
    read::clear_and_shrink(listed_ids_);
  }

  std::optional<scan::FieldPaths> paths_of(const model::Layout& type) override {
    if (!filter_->accepts_type(type)) return std::nullopt;
    std::vector<std::string>& paths = paths_[&type];
    for (const std::string& field : fields_of(type)) {
      if (shape_of(type, field).value_or(Shape()).form == Form::stack)
        paths.push_back(field.substr(1));
    }
    if (paths.empty()) return std::nullopt;
    return scan::FieldPaths(paths.begin(), paths.end());
  }

  void consume(const scan::Batch& batch) override {
    const std::size_t columns = paths_[&batch.type()].size();
    for (std::size_t row = 0; row < batch.size(); ++row) {
      if (filter_->tests_values() && !filter_->accepts_values(batch.event(row))) continue;
      for (std::size_t i = 0; i < columns; ++i) list(batch.column(i).value(row));
    }
  }

  void commit(const scan::Slice& slice, std::span<const scan::TypeTally> types,
              scan::LostEvents& lost) override {
    for (const scan::TypeTally& type : types) lost.add(type.unsound);
    const auto check_limit = [&] {
      if (ids_.over_limit()) pass_.fail(scan::StackTable::size_error(slice.chunk->place().file));
    };
    check_limit();
    for (const read::Node& trace : listed_) {
      if (pass_.ended()) break;
      if (!delivered_.insert(ids_.id_of(trace)).second) continue;
      if (!add_row(trace)) pass_.fail(pass_.size_error(*slice.chunk));
      check_limit();
      if (table_.bytes() >= kStackBatchBytes) pass_.deliver(table_, *slice.chunk);
    }
    pass_.deliver(table_, *slice.chunk);
  }

  bool finish() override { return !pass_.ended(); }

 private:
  void list(const read::Node& trace) {
    if (!read::is_null(trace) && listed_ids_.insert(ids_.id_of(trace)).second)
      listed_.push_back(trace);
  }

  // Returns false if the batch has become too large.
  bool add_row(const read::Node& trace) {
    table_.child(0).add_bits(ids_.id_of(trace));
    const scan::NamedStack& stack = ids_.frames_of(trace);
    const scan::NamedStacks& named = ids_.names();
    table_.child(1).add_bits(stack.truncated ? 1 : 0);
    ArrayBuilder& frames = table_.child(2).child(0);
    for (const std::uint32_t position : stack.frames) {
      const scan::NamedFrame& frame = named.frames[position];
      class_name_ = named.texts[frame.class_name];
      std::ranges::replace(class_name_, '/', '.');
      frames.child(0).add_text(class_name_);
      frames.child(1).add_text(named.texts[frame.method_name]);
      frames.child(2).add_text(named.texts[frame.descriptor]);
      frames.child(3).add_bits(static_cast<std::uint64_t>(frame.line));
      frames.child(4).add_bits(static_cast<std::uint64_t>(frame.bytecode_index));
      frames.child(5).add_text(named.texts[frame.frame_type]);
      frames.add_structures(1);
      if (frames.bytes() > pass_.max_bytes()) return false;
    }
    table_.child(2).add_list();
    table_.add_structures(1);
    return true;
  }

  Pass& pass_;
  IdSet& delivered_;
  StackIds ids_;
  ArrayBuilder table_{stacks_field()};
  std::unique_ptr<scan::ChunkSelection> filter_;
  std::map<const model::Layout*, std::vector<std::string>> paths_;
  std::vector<read::Node> listed_;  // the slice's stacks, in the order of their first events
  IdSet listed_ids_;
  std::string class_name_;
};

}  // namespace

Field stacks_field() {
  const Field frame{"item",
                    kStructFormat,
                    false,
                    {{"class", kTextFormat},
                     {"method", kTextFormat},
                     {"descriptor", kTextFormat},
                     {"line", kInt64Format},
                     {"bci", kInt64Format},
                     {"type", kTextFormat}}};
  return {"",
          kStructFormat,
          false,
          {{"id", kInt64Format},
           {"truncated", kBooleanFormat},
           {"frames", kListFormat, false, {frame}}}};
}

void make_stack_batches(read::ChunkStream chunks, Pass& pass) {
  IdSet delivered;
  scan::project(std::move(chunks), pass.recording.threads(),
                [&] { return std::make_unique<StackBatches>(pass, delivered); });
}

}  // namespace jfr::detail::arrow
