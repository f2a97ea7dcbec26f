#include "arrow/batches.hpp"

#include <fmt/core.h>

namespace jfr::detail::arrow {

void Pass::deliver(ArrayBuilder& table, const read::Chunk& chunk) {
  if (ended_) return;
  const Status in_proportion =
      output_limit_.add(table.bytes(), chunk.position_of(chunk.end()), chunk.limits());
  if (!in_proportion)
    fail(in_proportion.error());
  else if (!deliver_(table.size() > 0 ? table.finish() : Owned<ArrowArray>()))
    ended_ = true;
}

Error Pass::size_error(const read::Chunk& chunk) const {
  return {ErrorCode::limit,
          fmt::format("{}: chunk {}: one batch of rows needs more than {} bytes (the limit "
                      "\"table-size\"); ask for fewer columns",
                      chunk.place().file, chunk.place().number, max_bytes())};
}

void make_batches(read::ChunkStream chunks, Pass& pass) {
  if (pass.request.is_for_stacks)
    make_stack_batches(std::move(chunks), pass);
  else
    make_event_batches(std::move(chunks), pass);
}

}  // namespace jfr::detail::arrow
