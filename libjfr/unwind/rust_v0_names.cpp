// Rust's v0 symbols, "_R...". Each member of the parser reads one production of the grammar in the
// "Symbol Mangling" chapter of the rustc book. Lifetimes and the hashes of crates are left out.
#include <array>
#include <cstdint>
#include <utility>

#include "unwind/names.hpp"

namespace jfr::detail::unwind {
namespace {

/// Punycode (RFC 3492), with '_' in place of '-'. Nothing if it is malformed.
std::optional<std::string> decode_punycode(std::string_view text) {
  constexpr std::uint64_t kBase = 36;
  const std::size_t split = text.rfind('_') + 1;
  std::u32string points(text.begin(), text.begin() + (split == 0 ? 0 : split - 1));
  std::uint64_t code = 128;
  std::uint64_t place = 0;
  std::uint64_t bias = 72;
  std::uint64_t damping = 700;
  for (std::size_t at = split; at < text.size();) {
    std::uint64_t delta = 0;
    for (std::uint64_t weight = 1, k = kBase;; k += kBase) {
      const std::size_t digit =
          at < text.size()
              ? std::string_view("abcdefghijklmnopqrstuvwxyz0123456789").find(text[at++])
              : kBase;
      if (digit >= kBase || weight > UINT32_MAX) return std::nullopt;
      delta += digit * weight;
      const std::uint64_t threshold = k <= bias ? 1 : std::min<std::uint64_t>(k - bias, 26);
      if (digit < threshold) break;
      weight *= kBase - threshold;
    }
    const std::size_t count = points.size() + 1;
    code += (place + delta) / count;
    place = (place + delta) % count;
    points.insert(place++, 1, static_cast<char32_t>(code));
    delta /= std::exchange(damping, 2);
    delta += delta / count;
    for (bias = 0; delta > 35 * 26 / 2; bias += kBase) delta /= 35;
    bias += kBase * delta / (delta + 38);
  }
  std::string decoded;
  for (const char32_t point : points) append_code_point(decoded, point);
  return decoded;
}

std::string_view basic_rust_type(char code) {
  static constexpr std::array<std::string_view, 26> kByLetter = {
      "i8",    "bool", "char", "f64", "str",  "f32",  "",    "u8", "isize",
      "usize", "",     "i32",  "u32", "i128", "u128", "_",   "",   "",
      "i16",   "u16",  "()",   "...", "",     "i64",  "u64", "!"};
  return code >= 'a' && code <= 'z' ? kByLetter[static_cast<std::size_t>(code - 'a')] : "";
}

class RustV0Parser {
 public:
  explicit RustV0Parser(std::string_view after_prefix) : text_(after_prefix) {}

  std::optional<std::string> parse() && {
    nested(&RustV0Parser::path);
    return failed_ ? std::nullopt : std::optional(std::move(name_));
  }

 private:
  using Production = void (RustV0Parser::*)();

  // Back-references can form cycles, and can double the name's length at each level.
  static constexpr int kMaxDepth = 200;
  static constexpr int kMaxSteps = 100'000;

  void nested(Production production) {
    if (++depth_ > kMaxDepth || ++steps_ > kMaxSteps) failed_ = true;
    if (!failed_) (this->*production)();
    --depth_;
  }

  char next() {
    if (at_ >= text_.size()) failed_ = true;
    return failed_ ? '\0' : text_[at_++];
  }
  bool take(char code) {
    const bool found = at_ < text_.size() && text_[at_] == code;
    if (found) ++at_;
    return found;
  }

  std::uint64_t base62() {
    if (take('_')) return 0;
    constexpr std::string_view kDigits =
        "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    std::uint64_t value = 0;
    while (!failed_ && !take('_')) value = value * kDigits.size() + kDigits.find(next());
    return value + 1;
  }
  /// A disambiguator, a lifetime or a binder; 0 if it is absent.
  std::uint64_t tagged_number(char tag) { return take(tag) ? base62() + 1 : 0; }

  std::string identifier() {
    const bool is_punycode = take('u');
    const auto at_digit = [&] {
      return at_ < text_.size() && text_[at_] >= '0' && text_[at_] <= '9';
    };
    if (!at_digit()) failed_ = true;
    std::size_t length = 0;
    if (!take('0')) {
      while (at_digit() && length < text_.size())
        length = length * 10 + static_cast<std::size_t>(text_[at_++] - '0');
    }
    take('_');
    if (length > text_.size() - at_) failed_ = true;
    if (failed_) return {};
    const std::string_view bytes = text_.substr(std::exchange(at_, at_ + length), length);
    return (is_punycode ? decode_punycode(bytes) : std::nullopt).value_or(std::string(bytes));
  }

  void back_reference(Production production) {
    const std::uint64_t target = base62();
    if (target >= at_) failed_ = true;
    if (failed_ || name_.size() > discard_after_) return;
    const std::size_t resume = std::exchange(at_, target);
    nested(production);
    at_ = resume;
  }

  /// Reads items up to an 'E', and returns their number.
  std::size_t list(Production item, std::string_view separator) {
    std::size_t count = 0;
    for (; !failed_ && !take('E'); ++count) {
      if (count > 0) name_ += separator;
      nested(item);
    }
    return count;
  }

  void path() {
    switch (const char code = next()) {
      case 'C':
        tagged_number('s');
        name_ += identifier();
        return;
      case 'N':
        return nested_path();
      case 'M':
      case 'X':
      case 'Y':
        if (code != 'Y') skip_place_of_impl();
        name_ += '<';
        nested(&RustV0Parser::type);
        if (code != 'M') {
          name_ += " as ";
          nested(&RustV0Parser::path);
        }
        name_ += '>';
        return;
      case 'I':
        nested(&RustV0Parser::path);
        return generic_arguments();
      case 'B':
        return back_reference(&RustV0Parser::path);
      default:
        failed_ = true;
    }
  }

  void nested_path() {
    const char space = next();
    nested(&RustV0Parser::path);
    const std::uint64_t number = tagged_number('s');
    const std::string part = identifier();
    if (space >= 'a' && space <= 'z') {
      if (!part.empty()) name_ += "::" + part;
      return;
    }
    name_ += space == 'C' ? "::{closure" : space == 'S' ? "::{shim" : std::string("::{") + space;
    if (!part.empty()) name_ += ':' + part;
    name_ += '#' + std::to_string(number) + '}';
  }

  void skip_place_of_impl() {
    tagged_number('s');
    const std::size_t start = name_.size();
    const std::size_t outer = std::exchange(discard_after_, 0);
    nested(&RustV0Parser::path);
    discard_after_ = outer;
    name_.resize(start);
  }

  void generic_arguments() {
    const std::size_t start = name_.size();
    const std::size_t limit = start + 1 + kMaxArgumentsLength;
    const std::size_t outer = std::exchange(discard_after_, std::min(discard_after_, limit));
    name_ += '<';
    list(&RustV0Parser::generic_argument, ", ");
    discard_after_ = outer;
    if (name_.size() > limit) name_.replace(start + 1, std::string::npos, "...");
    name_ += '>';
  }

  void generic_argument() {
    if (tagged_number('L') != 0)
      name_ += "'_";
    else
      nested(take('K') ? &RustV0Parser::constant : &RustV0Parser::type);
  }

  void type() {
    const char code = next();
    if (failed_) return;
    if (const std::string_view basic = basic_rust_type(code); !basic.empty()) {
      name_ += basic;
      return;
    }
    switch (code) {
      case 'A':
      case 'S':
        name_ += '[';
        nested(&RustV0Parser::type);
        if (code == 'A') {
          name_ += "; ";
          nested(&RustV0Parser::constant);
        }
        name_ += ']';
        return;
      case 'T':
        name_ += '(';
        name_ += list(&RustV0Parser::type, ", ") == 1 ? ",)" : ")";
        return;
      case 'R':
      case 'Q':
        tagged_number('L');
        name_ += code == 'R' ? "&" : "&mut ";
        return nested(&RustV0Parser::type);
      case 'P':
      case 'O':
        name_ += code == 'P' ? "*const " : "*mut ";
        return nested(&RustV0Parser::type);
      case 'F':
        return function_type();
      case 'D':
        tagged_number('G');
        name_ += "dyn ";
        list(&RustV0Parser::dynamic_trait, " + ");
        tagged_number('L');
        return;
      case 'B':
        return back_reference(&RustV0Parser::type);
      default:
        --at_;
        nested(&RustV0Parser::path);
    }
  }

  void function_type() {
    tagged_number('G');
    if (take('U')) name_ += "unsafe ";
    if (take('K')) name_ += "extern \"" + (take('C') ? "C" : identifier()) + "\" ";
    name_ += "fn(";
    list(&RustV0Parser::type, ", ");
    name_ += ')';
    if (take('u')) return;
    name_ += " -> ";
    nested(&RustV0Parser::type);
  }

  // Its associated types join the trait's own arguments, as in "Fn<(u8,), Output = u8>".
  void dynamic_trait() {
    nested(&RustV0Parser::path);
    while (!failed_ && take('p')) {
      if (name_.ends_with('>'))
        name_.replace(name_.size() - 1, 1, ", ");
      else
        name_ += '<';
      name_ += identifier() + " = ";
      nested(&RustV0Parser::type);
      name_ += '>';
    }
  }

  void constant() {
    const char code = next();
    if (code == 'B') return back_reference(&RustV0Parser::constant);
    if (code == 'p') {
      name_ += '_';
      return;
    }
    if (basic_rust_type(code).empty()) failed_ = true;
    if (take('n')) name_ += '-';
    std::uint64_t value = 0;
    std::string digits;
    while (!failed_ && !take('_')) {
      digits += next();
      value = value * 16 + std::string_view("0123456789abcdef").find(digits.back());
    }
    if (code == 'b')
      name_ += value == 0 ? "false" : "true";
    else
      name_ += digits.size() > 16 || code == 'c' ? "0x" + digits : std::to_string(value);
  }

  std::string_view text_;
  std::size_t at_ = 0;
  std::string name_;
  /// Once the name is longer, the rest of it is going to be cut, so back-references are skipped.
  std::size_t discard_after_ = kMaxFunctionName;
  int depth_ = 0;
  int steps_ = 0;
  bool failed_ = false;
};

}  // namespace

std::optional<std::string> rust_v0_name(std::string_view symbol) {
  if (!symbol.starts_with("_R")) return std::nullopt;
  return RustV0Parser(symbol.substr(2)).parse();
}

}  // namespace jfr::detail::unwind
