#pragma once

#include <array>
#include <cstdint>

#include "unwind/dwarf_reader.hpp"
#include "unwind/frame_rule.hpp"

namespace jfr::detail::unwind {

/// What a CIE says about the FDEs that refer to it.
struct CommonInformation {
  std::uint64_t code_alignment = 1;
  std::int64_t data_alignment = 1;
  std::uint64_t return_register = 0;
  std::uint8_t address_encoding = 0;
  bool has_augmentation_data = false;
  bool is_signal_frame = false;
};

/// Runs DWARF's call frame instructions from the start of a function up to one address. It tracks
/// the CFA, the frame pointer and the return address. Signal-safe.
class CfiProgram {
 public:
  CfiProgram(const CommonInformation& common, std::uintptr_t start, std::uintptr_t target) noexcept
      : common_(common), location_(start), target_(target) {}

  /// Call it for the CIE's instructions, then for the FDE's. False if they cannot be followed.
  bool run(DwarfReader& code) noexcept;
  const FrameRule& rule() const noexcept { return rule_; }

 private:
  void execute(DwarfReader& code) noexcept;
  void execute_register_rule(std::uint8_t opcode, DwarfReader& code) noexcept;
  std::int64_t scaled(std::uint64_t factor) const noexcept;
  void set_cfa_register(std::uint64_t number) noexcept;
  void set_cfa_offset(std::int64_t offset) noexcept;
  void set_cfa_expression(DwarfReader& code) noexcept;
  void set_saved(std::uint64_t number, FrameRule::Saved how, std::int64_t offset = 0) noexcept;
  void restore(std::uint64_t number) noexcept;

  const CommonInformation& common_;
  std::uintptr_t location_;
  std::uintptr_t target_;
  FrameRule rule_;
  FrameRule initial_;
  std::array<FrameRule, 8> remembered_;
  std::size_t remembered_count_ = 0;
};

}  // namespace jfr::detail::unwind
