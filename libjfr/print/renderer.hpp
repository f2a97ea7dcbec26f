#pragma once

#include <tsl/robin_map.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <jfr/print.hpp>

#include "base/buffer.hpp"
#include "print/times.hpp"
#include "read/node.hpp"

namespace jfr::detail::print {

/// Turns events into one format. It draws each constant once and copies the text after that.
/// One thread uses it.
class Renderer {
 public:
  explicit Renderer(std::size_t stack_depth) : stack_depth_(stack_depth) {}
  Renderer(const Renderer&) = delete;
  Renderer& operator=(const Renderer&) = delete;
  Renderer(Renderer&&) = delete;
  Renderer& operator=(Renderer&&) = delete;
  virtual ~Renderer() = default;

  /// Appends an event to out(); or nothing, with the result false, if it is past a limit.
  /// `contexts` are the contextual events that were going on in its thread.
  bool render(const read::Node& event, std::span<const read::Node> contexts);
  base::Buffer& out() { return out_; }

 protected:
  virtual void draw_event(const read::Node& event, std::span<const read::Node> contexts) = 0;

  /// Calls draw() for a structure or an array, unless it is a constant that has been drawn with the
  /// same `variant` (below 65536). Calls draw_null() instead for a constant met inside itself.
  template <class Draw, class DrawNull>
  void nested(const read::Node& node, std::size_t variant, Draw draw, DrawNull draw_null) {
    if (open_.size() >= node.chunk->limits().depth) exceeded_ = true;
    if (!has_room(node)) return;
    const bool constant = node.pooled && !node.array;
    const std::uint64_t key = node.chunk->position_of(node.at) << 16 | variant;
    if (constant && recall(key)) return;
    if (constant && std::ranges::find(open_, node.at) != open_.end()) {
      ++cycles_;
      draw_null();
      return;
    }
    const std::size_t start = out_.size();
    const std::size_t cycles = cycles_;
    open_.push_back(constant ? node.at : nullptr);
    draw();
    open_.pop_back();
    // Where a cycle is cut depends on where it was entered.
    if (constant && cycles == cycles_ && !exceeded_) remember(key, start);
  }

  void put(std::string_view text) { out_.append(text); }
  void put(char character) { out_.append(character); }
  void indent(std::size_t levels) { out_.fill(2 * levels, ' '); }
  // An array of references to one long string would not pass through nested() again.
  std::string_view text(const read::Node& node) {
    return has_room(node) ? read::text_of(node, scratch_) : "";
  }
  std::string dotted_name(const read::Node& type) {
    return has_room(type) ? read::class_name_of(type) : "";
  }
  InstantFormatter& instants() { return instants_; }
  std::size_t stack_depth() const { return stack_depth_; }
  /// How many of an array's elements are shown.
  std::size_t shown(const read::Node& array) const {
    return array.type->role == model::Role::stack_frame ? stack_depth_ : SIZE_MAX;
  }

 private:
  struct Piece {  // of memory_
    std::uint32_t offset;
    std::uint32_t size;
  };
  // A long text is kept as pieces, most of which it shares: a stack has those of its methods.
  struct Remembered {
    Piece range;
    bool of_pieces;  // the range is one of pieces_
  };
  struct Copy {
    std::size_t position;  // in out_
    Piece piece;
  };

  // Constants can share and nest, so a small event can stand for any amount of text.
  bool has_room(const read::Node& node) {
    if (!read::is_null(node) && out_.size() - event_start_ > node.chunk->limits().event_size)
      exceeded_ = true;
    return !exceeded_;
  }
  bool recall(std::uint64_t key);
  void put_piece(Piece piece);
  void remember(std::uint64_t key, std::size_t start);
  Piece store(std::size_t from, std::size_t to);
  Piece store_once(std::size_t from, std::size_t to);

  std::size_t stack_depth_;
  base::Buffer out_;
  std::string scratch_;
  InstantFormatter instants_;

  tsl::robin_map<std::uint64_t, Remembered, read::KeyHash> remembered_;
  base::Buffer memory_;
  std::vector<Piece> pieces_;
  tsl::robin_map<std::uint64_t, Piece, read::KeyHash> by_hash_;  // the text between shared pieces
  std::vector<Copy> copies_;  // the parts of this event that are in memory_ and worth sharing
  std::vector<const std::uint8_t*> open_;  // what is being drawn: a constant, or null
  std::size_t cycles_ = 0;
  std::size_t event_start_ = 0;
  bool exceeded_ = false;
};

std::unique_ptr<Renderer> make_text_renderer(std::size_t stack_depth, bool exact);
std::unique_ptr<Renderer> make_jdk_json_renderer(std::size_t stack_depth);
std::unique_ptr<Renderer> make_xml_renderer(std::size_t stack_depth);
/// It draws any value that it is given as an event, for print_structure().
std::unique_ptr<Renderer> make_json_renderer(std::size_t stack_depth, bool int64_as_string);

}  // namespace jfr::detail::print
