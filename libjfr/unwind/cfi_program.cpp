#include "unwind/cfi_program.hpp"

#include <utility>

#include "os/registers.hpp"

namespace jfr::detail::unwind {
namespace {

// DWARF's DW_CFA constants. The last three carry an operand in their low six bits.
enum CfiOpcode : std::uint8_t {
  kNop = 0x00,
  kSetLocation = 0x01,
  kAdvance1 = 0x02,
  kAdvance2 = 0x03,
  kAdvance4 = 0x04,
  kOffsetExtended = 0x05,
  kRestoreExtended = 0x06,
  kUndefined = 0x07,
  kSameValue = 0x08,
  kInRegister = 0x09,
  kRememberState = 0x0a,
  kRestoreState = 0x0b,
  kDefineCfa = 0x0c,
  kDefineCfaRegister = 0x0d,
  kDefineCfaOffset = 0x0e,
  kDefineCfaExpression = 0x0f,
  kExpression = 0x10,
  kOffsetExtendedSigned = 0x11,
  kDefineCfaSigned = 0x12,
  kDefineCfaOffsetSigned = 0x13,
  kValueOffset = 0x14,
  kValueOffsetSigned = 0x15,
  kValueExpression = 0x16,
  kToggleReturnAddressSigning = 0x2d,
  kArgumentsSize = 0x2e,
  kAdvance = 0x40,
  kOffset = 0x80,
  kRestore = 0xc0,
};

// DWARF's DW_OP constants. The literals and the registers are runs of 32.
enum ExpressionOpcode : std::uint8_t {
  kDereference = 0x06,
  kAnd = 0x1a,
  kPlus = 0x22,
  kPlusConstant = 0x23,
  kShiftLeft = 0x24,
  kGreaterOrEqual = 0x2a,
  kFirstLiteral = 0x30,
  kFirstRegister = 0x70,
};

/// A value in an expression, in terms of registers whose contents are not known yet.
struct Term {
  FrameRule::Cfa form = FrameRule::Cfa::unknown;  ///< Unknown for a plain number.
  std::uint64_t offset = 0;
  std::uint64_t addend = 0;

  bool is_number() const noexcept { return form == FrameRule::Cfa::unknown; }
  bool is_loaded() const noexcept {
    return form == FrameRule::Cfa::stored_at_sp || form == FrameRule::Cfa::stored_at_fp;
  }
  void add(std::uint64_t number) noexcept { (is_loaded() ? addend : offset) += number; }
};

FrameRule::Cfa relative_to(std::uint64_t number) noexcept {
  if (number == os::kDwarfStackPointer) return FrameRule::Cfa::from_sp;
  return number == os::kDwarfFramePointer ? FrameRule::Cfa::from_fp : FrameRule::Cfa::unknown;
}

/// Reduces an expression to one Term. That is enough for realigned stacks, and for the procedure
/// linkage table, whose expression does arithmetic on the pc.
class Expression {
 public:
  explicit Expression(std::uintptr_t pc) noexcept : pc_(pc) {}

  /// Consumes the expression and its length. The result is a plain number if it is beyond us.
  Term reduce(DwarfReader& code) noexcept {
    const std::uint64_t size = code.unsigned_leb();
    const std::uintptr_t end = code.position() + size;
    bool understood = true;
    while (understood && code.has_more() && code.position() < end) understood = execute(code);
    code.set_position(end);
    return understood && depth_ == 1 ? stack_[0] : Term{};
  }

 private:
  bool execute(DwarfReader& code) noexcept {
    const std::uint8_t opcode = code.byte();
    if (opcode >= kFirstLiteral && opcode < kFirstLiteral + 32)
      return push({.offset = std::uint64_t{opcode} - kFirstLiteral});
    if (opcode >= kFirstRegister && opcode < kFirstRegister + 32) {
      const std::uint64_t number = std::uint64_t{opcode} - kFirstRegister;
      const Term term{relative_to(number), static_cast<std::uint64_t>(code.signed_leb())};
      if (number == os::kDwarfProgramCounter) return push({.offset = pc_ + term.offset});
      return !term.is_number() && push(term);
    }
    if (depth_ == 0) return false;
    Term& top = stack_[depth_ - 1];
    if (opcode == kPlusConstant) {
      top.add(code.unsigned_leb());
      return true;
    }
    if (opcode == kDereference) {
      if (top.is_number() || top.is_loaded()) return false;
      top.form = top.form == FrameRule::Cfa::from_sp ? FrameRule::Cfa::stored_at_sp
                                                     : FrameRule::Cfa::stored_at_fp;
      return true;
    }
    if (depth_ < 2 || !top.is_number()) return false;
    --depth_;
    return combine(opcode, stack_[depth_ - 1], top.offset);
  }

  static bool combine(std::uint8_t opcode, Term& left, std::uint64_t right) noexcept {
    switch (opcode) {
      case kPlus:
        left.add(right);
        return true;
      case kAnd:
        left.offset &= right;
        return left.is_number();
      case kShiftLeft:
        left.offset <<= right % 64;
        return left.is_number();
      case kGreaterOrEqual:
        left.offset = left.offset >= right ? 1 : 0;
        return left.is_number();
      default:
        return false;
    }
  }

  bool push(const Term& term) noexcept {
    if (depth_ == stack_.size()) return false;
    stack_[depth_++] = term;
    return true;
  }

  std::uintptr_t pc_;
  std::array<Term, 4> stack_;
  std::size_t depth_ = 0;
};

}  // namespace

bool CfiProgram::run(DwarfReader& code) noexcept {
  while (code.has_more() && location_ <= target_) execute(code);
  initial_ = rule_;
  return !code.failed();
}

void CfiProgram::execute(DwarfReader& code) noexcept {
  const std::uint8_t first = code.byte();
  const std::uint8_t operand = first & 0x3f;
  const std::uint8_t opcode = first < kAdvance ? first : first & 0xc0;
  switch (opcode) {
    case kNop:
    case kToggleReturnAddressSigning:  // Signatures are always stripped.
      break;
    case kArgumentsSize:
      code.unsigned_leb();
      break;
    case kSetLocation:
      location_ = code.address(common_.address_encoding);
      break;
    case kAdvance:
      location_ += operand * common_.code_alignment;
      break;
    case kAdvance1:
    case kAdvance2:
    case kAdvance4:
      location_ += code.unsigned_fixed(1 << (opcode - kAdvance1)) * common_.code_alignment;
      break;
    case kOffset:
      set_saved(operand, FrameRule::Saved::at_cfa, scaled(code.unsigned_leb()));
      break;
    case kRestore:
      restore(operand);
      break;
    case kRememberState:
      if (remembered_count_ == remembered_.size()) return code.fail();
      remembered_[remembered_count_++] = rule_;
      break;
    case kRestoreState:
      if (remembered_count_ == 0) return code.fail();
      rule_ = remembered_[--remembered_count_];
      break;
    case kDefineCfa:
      set_cfa_register(code.unsigned_leb());
      [[fallthrough]];
    case kDefineCfaOffset:
      set_cfa_offset(static_cast<std::int64_t>(code.unsigned_leb()));
      break;
    case kDefineCfaSigned:
      set_cfa_register(code.unsigned_leb());
      [[fallthrough]];
    case kDefineCfaOffsetSigned:
      set_cfa_offset(scaled(static_cast<std::uint64_t>(code.signed_leb())));
      break;
    case kDefineCfaRegister:
      set_cfa_register(code.unsigned_leb());
      break;
    case kDefineCfaExpression:
      set_cfa_expression(code);
      break;
    default:
      execute_register_rule(opcode, code);
  }
}

// The instructions whose first operand is the register that they describe.
void CfiProgram::execute_register_rule(std::uint8_t opcode, DwarfReader& code) noexcept {
  using Saved = FrameRule::Saved;
  const std::uint64_t number = code.unsigned_leb();
  switch (opcode) {
    case kOffsetExtended:
      return set_saved(number, Saved::at_cfa, scaled(code.unsigned_leb()));
    case kOffsetExtendedSigned:
      return set_saved(number, Saved::at_cfa,
                       scaled(static_cast<std::uint64_t>(code.signed_leb())));
    case kRestoreExtended:
      return restore(number);
    case kUndefined:
      return set_saved(number, Saved::undefined);
    case kSameValue:
      return set_saved(number, Saved::unchanged);
    case kInRegister:
    case kValueOffset:
    case kValueOffsetSigned:
      code.unsigned_leb();
      return set_saved(number, Saved::unknown);
    case kValueExpression:
      code.skip_block();
      return set_saved(number, Saved::unknown);
    case kExpression: {
      const Term place = Expression(target_).reduce(code);
      return set_saved(number,
                       place.form == FrameRule::Cfa::from_fp ? Saved::at_fp : Saved::unknown,
                       static_cast<std::int64_t>(place.offset));
    }
    default:
      code.fail();
  }
}

std::int64_t CfiProgram::scaled(std::uint64_t factor) const noexcept {
  return static_cast<std::int64_t>(factor * static_cast<std::uint64_t>(common_.data_alignment));
}

void CfiProgram::set_cfa_register(std::uint64_t number) noexcept {
  rule_.cfa = relative_to(number);
}

void CfiProgram::set_cfa_offset(std::int64_t offset) noexcept {
  rule_.cfa_offset = static_cast<std::int32_t>(offset);
  if (!std::in_range<std::int32_t>(offset)) rule_.cfa = FrameRule::Cfa::unknown;
}

void CfiProgram::set_cfa_expression(DwarfReader& code) noexcept {
  const Term cfa = Expression(target_).reduce(code);
  rule_.cfa = std::in_range<std::uint8_t>(cfa.addend) ? cfa.form : FrameRule::Cfa::unknown;
  rule_.cfa_addend = static_cast<std::uint8_t>(cfa.addend);
  set_cfa_offset(static_cast<std::int64_t>(cfa.offset));
}

void CfiProgram::set_saved(std::uint64_t number, FrameRule::Saved how,
                           std::int64_t offset) noexcept {
  if (!std::in_range<std::int32_t>(offset)) how = FrameRule::Saved::unknown;
  if (number == os::kDwarfFramePointer) {
    rule_.fp = how;
    rule_.fp_offset = static_cast<std::int32_t>(offset);
  } else if (number == common_.return_register) {
    rule_.return_address = how;
    rule_.return_offset = static_cast<std::int32_t>(offset);
  }
}

void CfiProgram::restore(std::uint64_t number) noexcept {
  if (number == os::kDwarfFramePointer)
    set_saved(number, initial_.fp, initial_.fp_offset);
  else
    set_saved(number, initial_.return_address, initial_.return_offset);
}

}  // namespace jfr::detail::unwind
