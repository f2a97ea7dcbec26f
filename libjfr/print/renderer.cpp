#include "print/renderer.hpp"

namespace jfr::detail::print {
namespace {

// When the cache reaches either limit, it is emptied, and constants are rendered again as needed.
constexpr std::size_t kMaxCachedBytes = std::size_t{12} << 20;
constexpr std::size_t kMaxCachedConstants = std::size_t{1} << 16;
// A longer text is not cached, since building it from its cached parts is just as fast.
constexpr std::size_t kMaxCachedText = std::size_t{64} << 10;
// A text up to this size is cached in one piece, which is faster to copy.
constexpr std::size_t kMaxWholeText = std::size_t{6} << 10;
// A part below this size is too short to be worth sharing.
constexpr std::size_t kMinSharedText = 512;

}  // namespace

bool Renderer::render(const read::Node& event, std::span<const read::Node> contexts) {
  event_start_ = out_.size();
  exceeded_ = false;
  copies_.clear();
  draw_event(event, contexts);
  if (exceeded_) out_.truncate(event_start_);
  return !exceeded_;
}

void Renderer::put_piece(Piece piece) {
  if (piece.size >= kMinSharedText) copies_.push_back({out_.size(), piece});
  out_.append(cache_.bytes().subspan(piece.offset, piece.size));
}

bool Renderer::copy_from_cache(std::uint64_t key) {
  const auto found = cached_.find(key);
  if (found == cached_.end()) return false;
  const auto [range, of_pieces] = found->second;
  if (!of_pieces) {
    put_piece(range);
    return true;
  }
  for (const Piece piece : std::span(pieces_).subspan(range.offset, range.size)) put_piece(piece);
  return true;
}

Renderer::Piece Renderer::store(std::size_t from, std::size_t to) {
  const Piece piece{static_cast<std::uint32_t>(cache_.size()),
                    static_cast<std::uint32_t>(to - from)};
  cache_.append(out_.bytes().subspan(from, to - from));
  return piece;
}

// Stores text unless equal text is stored already. Stacks that share a frame also share the text of
// its line number, bytecode index and type.
Renderer::Piece Renderer::store_once(std::size_t from, std::size_t to) {
  const std::string_view text = out_.text().substr(from, to - from);
  Piece& piece = by_hash_[std::hash<std::string_view>()(text)];
  if (cache_.text().substr(piece.offset, piece.size) != text) piece = store(from, to);
  return piece;
}

void Renderer::add_to_cache(std::uint64_t key, std::size_t start) {
  const std::size_t size = out_.size() - start;
  if (size > kMaxCachedText) return;
  if (cache_.size() + pieces_.size() * sizeof(Piece) + size >= kMaxCachedBytes ||
      cached_.size() + by_hash_.size() >= kMaxCachedConstants) {
    cache_.clear();
    cached_.clear();
    pieces_.clear();
    by_hash_.clear();
    copies_.clear();
  }
  const auto inside = std::ranges::lower_bound(copies_, start, {}, &Copy::position);
  if (size <= kMaxWholeText || inside == copies_.end()) {
    const Piece whole = store(start, out_.size());
    cached_.emplace(key, CachedText{whole, false});
    copies_.erase(inside, copies_.end());
    if (size >= kMinSharedText) copies_.push_back({start, whole});
    return;
  }
  const std::size_t first = pieces_.size();
  for (const Copy& copy : std::span(inside, copies_.end())) {
    pieces_.push_back(store_once(start, copy.position));
    pieces_.push_back(copy.piece);
    start = copy.position + copy.piece.size;
  }
  pieces_.push_back(store_once(start, out_.size()));
  cached_.emplace(key, CachedText{{static_cast<std::uint32_t>(first),
                                   static_cast<std::uint32_t>(pieces_.size() - first)},
                                  true});
}

}  // namespace jfr::detail::print
