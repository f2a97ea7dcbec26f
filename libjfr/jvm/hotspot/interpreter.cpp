#include "jvm/hotspot/interpreter.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "jvm/hotspot/x86.hpp"

namespace jfr::detail::hotspot {
namespace {

using Code = std::span<const std::uint8_t>;

constexpr std::string_view kEntryDescription = "method entry point";
constexpr Address kMaxCodeSize = Address{16} << 20;

// Each of these decodes one instruction at the start of `code`, and removes it if it matches.

std::optional<std::uint8_t> take_pop(Code& code) {
  const std::size_t prefix = !code.empty() && code[0] == 0x41 ? 1 : 0;
  if (code.size() <= prefix || (code[prefix] & 0xF8) != 0x58) return std::nullopt;
  const auto popped = static_cast<std::uint8_t>(8 * prefix + (code[prefix] & 7U));
  code = code.subspan(prefix + 1);
  return popped;
}

// A 64-bit move between registers, in either of its encodings. It gives the source.
std::optional<std::uint8_t> take_move_to(std::uint8_t target, Code& code) {
  if (code.size() < 3 || (code[0] & 0xFA) != 0x48 || (code[1] & 0xFD) != 0x89 || code[2] < 0xC0)
    return std::nullopt;
  auto to = static_cast<std::uint8_t>((code[0] & 4U) << 1 | (code[2] >> 3 & 7U));
  auto from = static_cast<std::uint8_t>((code[0] & 1U) << 3 | (code[2] & 7U));
  if (code[1] == 0x89) std::swap(to, from);
  if (to != target) return std::nullopt;
  code = code.subspan(3);
  return from;
}

// mov byte [r15 + OFFSET], VALUE. JDK 25 has one between the first two instructions of an exit.
void skip_store_to_thread(Code& code) {
  if (code.size() > 8 && code[0] == 0x41 && code[1] == 0xC6 && code[2] == 0x87)
    code = code.subspan(8);
}

// A jump to a register, or to the next bytecode through the dispatch table.
bool is_usual_jump(std::uint8_t first, std::uint8_t second) {
  return first == 0xFF && ((second & 0xF8) == 0xE0 || second == 0x24);
}

bool is_computed_jump(std::uint8_t first, std::uint8_t second) {
  return first == 0xFF && (second & 0x38) == 0x20;
}

// and rsp, -16. It marks the exit for on-stack replacement, which soon jumps through memory.
bool aligns_stack(Code code) {
  return code.size() > 3 && code[0] == 0x48 && code[1] == 0x83 && code[2] == 0xE4;
}

}  // namespace

// The interpreter is a queue of "codelets", each with its size and a description.
Interpreter::Interpreter(const Layout& layout, unwind::Memory& memory) {
  const Address queue = layout.interpreter_code.pointer(memory);
  const Address buffer = layout.queue_buffer.pointer(memory, queue);
  begin_ = buffer + layout.queue_begin.distance(memory, queue);
  end_ = buffer + layout.queue_end.distance(memory, queue);
  std::vector<std::uint8_t> code(std::min(end_ - begin_, kMaxCodeSize));
  if (!memory.copy(code.data(), begin_, code.size())) return;

  for (Address at = 0, size = 0; at < code.size(); at += size) {
    size = layout.codelet_size.distance(memory, begin_ + at);
    if (size == 0 || size > code.size() - at) return;
    std::array<char, kEntryDescription.size()> text{};
    memory.copy(text.data(), layout.codelet_description.pointer(memory, begin_ + at), text.size());
    const Code codelet = Code(code).subspan(at, size);
    if (std::string_view(text.data(), text.size()) == kEntryDescription)
      find_entry(begin_ + at, codelet);
    if (gaps_.empty() || gaps_.back().end < begin_ + at + size) find_exits(begin_ + at, codelet);
  }
}

// A frame starts with: push rax (the return address); push rbp; mov rbp, rsp.
void Interpreter::find_entry(Address start, Code code) {
  for (std::size_t at = 0; at + 2 < code.size(); ++at) {
    Code rest = code.subspan(at + 2);
    if (code[at] == kPushRax && code[at + 1] == kPushRbp && take_move_to(kRbp, rest) == kRsp)
      return gaps_.push_back({start, start + at + 3, Gap::Kind::entering});
  }
  gaps_.push_back({start, start + code.size(), Gap::Kind::frameless});
}

// A frame ends with: leave; pop the return address; mov rsp, the caller's sp; and later a jump.
void Interpreter::find_exits(Address start, Code code) {
  for (std::size_t at = 0; at < code.size(); ++at) {
    if (code[at] != kLeave) continue;
    Code rest = code.subspan(at + 1);
    skip_store_to_thread(rest);
    const Address pop = start + code.size() - rest.size();
    const std::optional<std::uint8_t> returns_by = take_pop(rest);
    const std::optional<std::uint8_t> sp = returns_by ? take_move_to(kRsp, rest) : std::nullopt;
    if (!returns_by || !sp) continue;
    const auto jump =
        std::ranges::adjacent_find(rest, aligns_stack(rest) ? is_computed_jump : is_usual_jump);
    const std::size_t last = code.size() - static_cast<std::size_t>(rest.end() - jump);
    gaps_.push_back({start + at + 1, start + last + 1, Gap::Kind::leaving, pop, *returns_by, *sp});
    at = last;
  }
}

bool Interpreter::is_understood() const {
  const auto has = [&](Gap::Kind kind) { return std::ranges::count(gaps_, kind, &Gap::kind) > 0; };
  return has(Gap::Kind::entering) && has(Gap::Kind::leaving);
}

const Interpreter::Gap* Interpreter::gap_at(Address pc) const noexcept {
  const auto gap = std::ranges::upper_bound(gaps_, pc, {}, &Gap::end);
  return gap != gaps_.end() && gap->begin <= pc ? &*gap : nullptr;
}

}  // namespace jfr::detail::hotspot
