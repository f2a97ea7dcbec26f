#include "print/renderer.hpp"

namespace jfr::detail::print {
namespace {

// When either is full, everything is forgotten and drawn again as it is needed.
constexpr std::size_t kMaxRememberedBytes = std::size_t{12} << 20;
constexpr std::size_t kMaxRememberedConstants = std::size_t{1} << 16;
// A longer text is as quickly put together again from its remembered parts.
constexpr std::size_t kMaxRememberedText = std::size_t{64} << 10;
// Shorter texts are quicker to copy in one go, and shorter parts are not worth a piece.
constexpr std::size_t kMaxWholeText = std::size_t{6} << 10;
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
  out_.append(memory_.bytes().subspan(piece.offset, piece.size));
}

bool Renderer::recall(std::uint64_t key) {
  const auto found = remembered_.find(key);
  if (found == remembered_.end()) return false;
  const auto [range, of_pieces] = found->second;
  if (!of_pieces) {
    put_piece(range);
    return true;
  }
  for (const Piece piece : std::span(pieces_).subspan(range.offset, range.size)) put_piece(piece);
  return true;
}

Renderer::Piece Renderer::store(std::size_t from, std::size_t to) {
  const Piece piece{static_cast<std::uint32_t>(memory_.size()),
                    static_cast<std::uint32_t>(to - from)};
  memory_.append(out_.bytes().subspan(from, to - from));
  return piece;
}

// Stacks that share a frame also share its line, its index and its type.
Renderer::Piece Renderer::store_once(std::size_t from, std::size_t to) {
  const std::string_view text = out_.text().substr(from, to - from);
  Piece& piece = by_hash_[std::hash<std::string_view>()(text)];
  if (memory_.text().substr(piece.offset, piece.size) != text) piece = store(from, to);
  return piece;
}

void Renderer::remember(std::uint64_t key, std::size_t start) {
  const std::size_t size = out_.size() - start;
  if (size > kMaxRememberedText) return;
  if (memory_.size() + pieces_.size() * sizeof(Piece) + size >= kMaxRememberedBytes ||
      remembered_.size() + by_hash_.size() >= kMaxRememberedConstants) {
    memory_.clear();
    remembered_.clear();
    pieces_.clear();
    by_hash_.clear();
    copies_.clear();
  }
  const auto inside = std::ranges::lower_bound(copies_, start, {}, &Copy::position);
  if (size <= kMaxWholeText || inside == copies_.end()) {
    const Piece whole = store(start, out_.size());
    remembered_.emplace(key, Remembered{whole, false});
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
  remembered_.emplace(key, Remembered{{static_cast<std::uint32_t>(first),
                                       static_cast<std::uint32_t>(pieces_.size() - first)},
                                      true});
}

}  // namespace jfr::detail::print
