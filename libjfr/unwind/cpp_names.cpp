#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "unwind/names.hpp"

namespace jfr::detail::unwind {
namespace {

constexpr std::string_view kAnonymousNamespace = "(anonymous namespace)";

bool is_name_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

// The length of "operator" and its sign at `at`, or 0 if there is none. Its brackets do not nest.
std::size_t operator_length(std::string_view text, std::size_t at) {
  constexpr std::string_view kWord = "operator";
  if (!text.substr(at).starts_with(kWord) || (at > 0 && is_name_character(text[at - 1]))) return 0;
  const std::string_view rest = text.substr(at + kWord.size());
  for (const std::string_view sign :
       {"()", "[]", "<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "<", ">", "\"\" "}) {
    if (rest.starts_with(sign)) return kWord.size() + sign.size();
  }
  return rest.empty() || is_name_character(rest[0]) ? 0 : kWord.size();
}

// Each of these two gives the place after the bracket that closes the one at `at`.
std::size_t after_parentheses(std::string_view text, std::size_t at) {
  for (int open = 0; at < text.size(); ++at) {
    if (text[at] == '(') ++open;
    if (text[at] == ')' && --open == 0) return at + 1;
  }
  return text.size();
}

std::size_t after_template_arguments(std::string_view text, std::size_t at) {
  for (int open = 0; at < text.size();) {
    if (text[at] == '(') {
      at = after_parentheses(text, at);
      // In "(a)<(b)" the sign is a comparison or a shift.
      const std::size_t next = text.find_first_not_of("<>=", at);
      if (next != std::string_view::npos && text[next] == '(' && text[at] == '<') at = next;
    } else if (const std::size_t length = operator_length(text, at); length > 0) {
      at += length;
    } else if (const std::string_view rest = text.substr(at);
               rest.starts_with(" < ") || rest.starts_with(" <= ") || rest.starts_with(" << ")) {
      at += 3;  // LLVM's library writes those signs between spaces instead.
    } else {
      if (text[at] == '<') ++open;
      if (text[at++] == '>' && --open == 0) return at;
    }
  }
  return text.size();
}

/// Reduces a demangled signature to the function's name.
class SignatureShortener {
 public:
  explicit SignatureShortener(std::string_view signature) : text_(signature) {}

  std::string shorten() && {
    // A closing parenthesis that nothing opened ends a name inside "void (*f(int))(char)".
    while (at_ < text_.size() && text_[at_] != ')') step();
    return std::move(name_);
  }

 private:
  void step() {
    const std::string_view rest = text_.substr(at_);
    if (const std::size_t length = operator_length(text_, at_); length > 0) {
      keep(length);
      in_operator_ = true;
    } else if (rest.starts_with(kAnonymousNamespace)) {
      keep(kAnonymousNamespace.size());
    } else if (rest.starts_with("{unnamed type") || rest.starts_with("{default arg")) {
      keep(rest.find('}'));
    } else if (rest.starts_with("[abi:")) {
      at_ += std::min(rest.find(']'), rest.size() - 1) + 1;
    } else if (rest.starts_with(" <")) {
      ++at_;
    } else if (rest[0] == '<') {
      template_arguments();
    } else if (rest.starts_with(" (") && name_.ends_with("decltype")) {
      at_ = after_parentheses(text_, at_);
    } else if (rest[0] == '(' && !name_.empty()) {
      parameters();
    } else if (std::string_view(" *&(").find(rest[0]) != std::string_view::npos && !in_operator_) {
      name_.clear();  // All so far was the return type.
      ++at_;
    } else {
      keep(1);
    }
  }

  void keep(std::size_t length) {
    const std::string_view part = text_.substr(at_, length);
    name_ += part;
    at_ += part.size();
  }

  void template_arguments() {
    const std::size_t end = after_template_arguments(text_, at_);
    if (name_.ends_with('<')) name_ += ' ';
    if (end - at_ <= kMaxArgumentsLength + 2) return keep(end - at_);
    name_ += "<...>";
    at_ = end;
  }

  void parameters() {
    at_ = after_parentheses(text_, at_);
    in_operator_ = false;
    for (const std::string_view qualifier : {" const", " volatile", " restrict", " &&", " &"}) {
      const std::string_view rest = text_.substr(at_);
      if (rest.starts_with(qualifier) &&
          (rest.size() == qualifier.size() || !is_name_character(rest[qualifier.size()]))) {
        at_ += qualifier.size();
      }
    }
  }

  std::string_view text_;
  std::size_t at_ = 0;
  std::string name_;
  bool in_operator_ = false;  ///< As in "operator unsigned long", where a space ends nothing.
};

void skip_through(std::string_view& text, char last) {
  text.remove_prefix(std::min(text.find(last), text.size() - 1) + 1);
}

// Skips one token of mangled template arguments. It gives 1 if that opens a group and -1 if it ends
// one. It knows types and literals, but few expressions.
int skip_mangled_token(std::string_view& rest) {
  if (!take_counted_name(rest).empty()) return 0;
  const char code = rest[0];
  const char next = rest.size() > 1 ? rest[1] : '\0';
  const bool is_lower = next >= 'a' && next <= 'z';
  if (code == 'L' && is_lower) {
    skip_through(rest, 'E');  // a number
    return 0;
  }
  if (code == 'T' || code == 'A' || (code == 'S' && !is_lower) || rest.starts_with("Ut")) {
    skip_through(rest, '_');  // a back-reference, an array's size, or an unnamed type
    return 0;
  }
  rest.remove_prefix(code == 'D' && next != '\0' ? 2 : 1);
  if (code == 'D') return next == 'T' || next == 't' ? 1 : 0;
  if (code != 'E') return std::string_view("IJNFXLZU").find(code) == std::string_view::npos ? 0 : 1;
  // A lambda's number follows its parameters.
  const std::size_t digits = rest.find_first_not_of("0123456789");
  if (digits != std::string_view::npos && rest[digits] == '_') skip_through(rest, '_');
  return -1;
}

// Skips "I...E".
bool skip_mangled_arguments(std::string_view& rest) {
  for (int open = 0; !rest.empty();) {
    open += skip_mangled_token(rest);
    if (open == 0) return true;
  }
  return false;
}

// The C++ library refuses symbols of more than about a thousand characters, which templates reach
// easily. This reads the name alone, as far as it can, and skips all template arguments.
std::optional<std::string> outline_of(std::string_view rest) {
  rest.remove_prefix(2);
  const bool is_nested = rest.starts_with('N');
  rest.remove_prefix(std::min(rest.find_first_not_of("NKVROLZ"), rest.size()));
  std::string name;
  std::string_view last;
  if (rest.starts_with("St")) {
    name = "std";
    rest.remove_prefix(2);
  }
  do {
    const std::string_view part = take_counted_name(rest);
    if (part.empty()) break;
    last = part.starts_with("_GLOBAL__N") ? kAnonymousNamespace : part;
    name.append(name.empty() ? "" : "::").append(last);
    if (!rest.starts_with('I')) continue;
    name += "<...>";
    if (!skip_mangled_arguments(rest)) break;
  } while (is_nested);
  if (last.empty()) return std::nullopt;
  if (!is_nested || rest.starts_with('E')) return name;
  if (rest.starts_with('C')) return name.append("::").append(last);
  if (rest.starts_with('D')) return name.append("::~").append(last);
  return name + (rest.starts_with("cl") ? "::operator()" : "::...");
}

}  // namespace

std::optional<std::string> cpp_name(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return std::nullopt;
  const std::unique_ptr<char, decltype([](char* text) { std::free(text); })> demangled(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr));
  if (!demangled) return outline_of(symbol);
  const std::string_view signature = demangled.get();
  // A special name starts with words, as in "virtual thunk to f()" or "TLS init function for x".
  std::size_t words = 0;
  if (symbol.starts_with("_ZT") || symbol.starts_with("_ZG")) {
    const std::size_t link = std::min(signature.find(" to "), signature.find(" for "));
    if (link != std::string_view::npos) words = signature.find(' ', link + 1) + 1;
  }
  const std::string name = SignatureShortener(signature.substr(words)).shorten();
  return name.empty() ? std::string(signature) : std::string(signature.substr(0, words)) + name;
}

}  // namespace jfr::detail::unwind
