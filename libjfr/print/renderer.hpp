// The base class of the output formats, with their cache of rendered constants.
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

/// Turns events into the text of one format. It renders each constant once, and copies the cached
/// text after that. Not thread-safe.
class Renderer {
 public:
  explicit Renderer(std::size_t stack_depth) : stack_depth_(stack_depth) {}
  Renderer(const Renderer&) = delete;
  Renderer& operator=(const Renderer&) = delete;
  Renderer(Renderer&&) = delete;
  Renderer& operator=(Renderer&&) = delete;
  virtual ~Renderer() = default;

  /// Appends an event to out(). If the event exceeds a limit, this appends nothing and returns
  /// false. `contexts` are the contextual events that were in progress on its thread.
  bool render(const read::Node& event, std::span<const read::Node> contexts);
  base::Buffer& out() { return out_; }

 protected:
  virtual void draw_event(const read::Node& event, std::span<const read::Node> contexts) = 0;

  /// Calls draw() to render a structure or an array. A constant that was already rendered with the
  /// same `variant`, which must be below 65536, is copied from the cache instead. For a constant
  /// that contains itself, it calls draw_null() where the cycle closes.
  template <class Draw, class DrawNull>
  void nested(const read::Node& node, std::size_t variant, Draw draw, DrawNull draw_null) {
    if (open_.size() >= node.chunk->limits().depth) exceeded_ = true;
    if (!has_room(node)) return;
    const bool constant = node.pooled && !node.array;
    const std::uint64_t key = node.chunk->position_of(node.at) << 16 | variant;
    if (constant && copy_from_cache(key)) return;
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
    // Text with a cycle in it is not cached, since it depends on where the cycle was entered.
    if (constant && cycles == cycles_ && !exceeded_) add_to_cache(key, start);
  }

  void put(std::string_view text) { out_.append(text); }
  void put(char character) { out_.append(character); }
  void indent(std::size_t levels) { out_.fill(2 * levels, ' '); }
  // This checks the size limit too, since an array of references to one long string never calls
  // nested().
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
  struct Piece {  // a range of bytes in cache_
    std::uint32_t offset;
    std::uint32_t size;
  };
  // A long text is cached as a list of pieces, most of which it shares. A stack, for example,
  // shares the texts of its methods.
  struct CachedText {
    Piece range;
    bool of_pieces;  // whether `range` is a range of pieces_ instead of cache_
  };
  struct Copy {
    std::size_t position;  // in out_
    Piece piece;
  };

  // Constants can be shared and nested, so a small event can expand to any amount of text.
  bool has_room(const read::Node& node) {
    if (!read::is_null(node) && out_.size() - event_start_ > node.chunk->limits().event_size)
      exceeded_ = true;
    return !exceeded_;
  }
  bool copy_from_cache(std::uint64_t key);
  void put_piece(Piece piece);
  void add_to_cache(std::uint64_t key, std::size_t start);
  Piece store(std::size_t from, std::size_t to);
  Piece store_once(std::size_t from, std::size_t to);

  std::size_t stack_depth_;
  base::Buffer out_;
  std::string scratch_;
  InstantFormatter instants_;

  tsl::robin_map<std::uint64_t, CachedText, read::KeyHash> cached_;
  base::Buffer cache_;
  std::vector<Piece> pieces_;
  // Finds repeats of the text between shared pieces.
  tsl::robin_map<std::uint64_t, Piece, read::KeyHash> by_hash_;
  // The parts of the current event that are in cache_ and are long enough to share.
  std::vector<Copy> copies_;
  // The values being rendered: a constant's address, or null for an inline value.
  std::vector<const std::uint8_t*> open_;
  std::size_t cycles_ = 0;
  std::size_t event_start_ = 0;
  bool exceeded_ = false;
};

std::unique_ptr<Renderer> make_text_renderer(std::size_t stack_depth, bool exact);
std::unique_ptr<Renderer> make_jdk_json_renderer(std::size_t stack_depth);
std::unique_ptr<Renderer> make_xml_renderer(std::size_t stack_depth);
/// This renderer accepts any value in place of an event, which print_structure() relies on.
std::unique_ptr<Renderer> make_json_renderer(std::size_t stack_depth, bool int64_as_string);

}  // namespace jfr::detail::print
