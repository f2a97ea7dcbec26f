#include "render/renderer.hpp"

namespace jfr::detail {
namespace {

// When either is full, everything is forgotten and drawn again as it is needed.
constexpr std::size_t kMaxRememberedBytes = std::size_t{16} << 20;
constexpr std::size_t kMaxRememberedConstants = std::size_t{1} << 17;
// A longer text is as quickly put together again from its remembered parts.
constexpr std::size_t kMaxRememberedText = std::size_t{64} << 10;

}  // namespace

bool Renderer::render(const Node& event, std::span<const Node> contexts) {
  event_start_ = out_.size();
  exceeded_ = false;
  draw_event(event, contexts);
  if (exceeded_) out_.truncate(event_start_);
  return !exceeded_;
}

void Renderer::remember(std::uint64_t key, std::size_t start) {
  const Bytes text = out_.bytes().subspan(start);
  if (text.size() > kMaxRememberedText) return;
  if (memory_.size() + text.size() >= kMaxRememberedBytes ||
      remembered_.size() == kMaxRememberedConstants) {
    memory_.clear();
    remembered_.clear();
  }
  remembered_.emplace(key, Remembered{static_cast<std::uint32_t>(memory_.size()),
                                      static_cast<std::uint32_t>(text.size())});
  memory_.append(text);
}

}  // namespace jfr::detail
