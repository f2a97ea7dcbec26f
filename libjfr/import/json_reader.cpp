#include "import/json_reader.hpp"

#include <nlohmann/json.hpp>

#include <functional>
#include <iterator>
#include <utility>
#include <vector>

#include "model/names.hpp"
#include "schema/json_errors.hpp"

namespace jfr::detail::import {
namespace {

using Json = nlohmann::json;

constexpr std::size_t kBlockSize = std::size_t{256} << 10;
constexpr std::size_t kMaxDepth = 1024;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// What lies between the braces of an object.
struct Members {
  base::Bytes text;
  std::size_t line_ends = 0;
};

// Finds the members of the object whose opening brace comes just before `text`. It returns nothing
// if `text` lacks the closing brace.
std::optional<Members> members_at(base::Bytes text) {
  std::size_t depth = 0;
  std::size_t line_ends = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at) {
        if (text[at] == '\\') [[unlikely]]
          ++at;
      }
    } else if (text[at] == '{') {
      ++depth;
    } else if (text[at] == '}') {
      if (depth == 0) return Members{text.first(at), line_ends};
      --depth;
    } else if (text[at] == '\n') {
      ++line_ends;
    }
  }
  return std::nullopt;
}

// As members_at(), but a quick guess: most stacks are on one line, and end with their first "]".
std::optional<Members> likely_members_at(base::Bytes bytes) {
  const std::string_view text = base::as_text(bytes);
  const std::size_t bracket = text.find(']');
  if (bracket == std::string_view::npos || !text.substr(bracket).starts_with("]}") ||
      text.substr(0, bracket).find('\n') != std::string_view::npos) {
    return std::nullopt;
  }
  return Members{bytes.first(bracket + 1)};
}

// Builds a Datum. Unlike the JSON library's own tree, a Datum keeps a key that is given twice.
class DatumBuilder final : public nlohmann::json_sax<Json> {
 public:
  // Called just after the opening brace of an event's stack trace. If the stack is known, it skips
  // the input up to the closing brace and returns the stack's constant. Otherwise it returns null.
  using SkipStack = std::function<const Datum*()>;

  explicit DatumBuilder(SkipStack skip_stack) : skip_stack_(std::move(skip_stack)) {}

  Fields take() { return std::get<Fields>(std::move(root_.value)); }
  const Error& error() const { return error_; }

  bool null() override { return add({}); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(value); }
  bool number_unsigned(number_unsigned_t value) override { return add(value); }
  bool number_float(number_float_t value, const string_t& /*text*/) override { return add(value); }
  bool string(string_t& value) override { return add(std::string_view(value)); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override {
    const Datum* const known = is_at_stack() ? skip_stack_() : nullptr;
    return open(known != nullptr ? *known : Fields());
  }
  bool start_array(std::size_t /*size*/) override { return open(List()); }
  bool end_array() override { return end_object(); }
  bool end_object() override {
    open_.pop_back();
    return true;
  }
  bool key(string_t& name) override {
    std::get<Fields>(open_.back()->value).emplace_back(name, Datum());
    return true;
  }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    error_ = {ErrorCode::invalid_value, schema::json_cause(error.what())};
    return false;
  }

 private:
  // Whether the next value is an event's stackTrace. The name is enough, since no schema can give
  // that field another type.
  bool is_at_stack() const {
    const auto* values = open_.size() == 2 ? std::get_if<Fields>(&open_.back()->value) : nullptr;
    return values != nullptr && values->back().first == model::kStackTrace;
  }
  Datum& next_place() {
    if (open_.empty()) return root_;
    if (auto* list = std::get_if<List>(&open_.back()->value)) return list->emplace_back();
    return std::get<Fields>(open_.back()->value).back().second;
  }
  bool add(Datum value) {
    next_place() = std::move(value);
    return true;
  }
  bool open(Datum container) {
    if (open_.size() == kMaxDepth) {
      error_ = {ErrorCode::limit,
                "the JSON is nested more than " + std::to_string(kMaxDepth) + " deep"};
      return false;
    }
    Datum& place = next_place();
    place = std::move(container);
    open_.push_back(&place);
    return true;
  }

  SkipStack skip_stack_;
  Datum root_;
  std::vector<Datum*> open_;
  Error error_;
};

}  // namespace

// The JSON library pulls bytes through this, and stops at an object's closing brace.
class JsonReader::Iterator {
 public:
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = char;

  explicit Iterator(JsonReader& reader) : reader_(&reader) {}
  char operator*() const { return static_cast<char>(reader_->peek()); }
  Iterator& operator++() {
    reader_->advance();
    return *this;
  }
  // The JSON library compares it only with the end iterator.
  bool operator==(const Iterator& /*end*/) const { return reader_->peek() < 0; }

 private:
  JsonReader* reader_;
};

JsonReader::JsonReader(read::Input input, std::string name)
    : input_(std::move(input)), name_(std::move(name)) {}

Error JsonReader::at_line(std::size_t line, const Error& cause) const {
  return {cause.code, name_ + ": line " + std::to_string(line) + ": " + cause.message};
}

Error JsonReader::mistake(const std::string& cause) const {
  return input_.status() ? at_line(line_, {ErrorCode::invalid_value, cause})
                         : input_.status().error();
}

// Starts a new block at the first byte that has not been read.
void JsonReader::refill() {
  input_.skip(block_size_ - window_.size());
  window_ = input_.peek(kBlockSize);
  block_size_ = window_.size();
}

// This is kept out of peek(), so that peek() is small enough to be inlined into the JSON library's
// loops.
[[gnu::noinline]] int JsonReader::peek_next_block() {
  if (bytes_read() > limit_) return -1;
  refill();
  return window_.empty() ? -1 : window_.front();
}

void JsonReader::advance() {
  if (peek() == '\n') ++line_;
  if (!window_.empty()) window_ = window_.subspan(1);
}

// Files that were joined can have a byte-order mark between any two objects.
int JsonReader::peek_token() {
  for (;; advance()) {
    // The end of a block must not cut a mark in two.
    if (window_.size() < kByteOrderMark.size()) refill();
    const int next = peek();
    if (base::as_text(window_).starts_with(kByteOrderMark))
      window_ = window_.subspan(kByteOrderMark.size() - 1);
    else if (next != ' ' && next != '\t' && next != '\r' && next != '\n')
      return next;
  }
}

Status JsonReader::move_to_object() {
  for (;; advance()) {
    const int token = peek_token();
    if (token == (in_array_ ? ']' : '[')) {
      in_array_ = !in_array_;
      after_element_ = false;
    } else if (token == ',' && after_element_) {
      after_element_ = false;
    } else if (token < 0) {
      return in_array_ ? mistake("the file ends before the array does") : input_.status();
    } else if (token != '{') {
      return mistake(schema::looks_like_utf16(base::as_text(window_))
                         ? std::string(schema::kUtf16Advice)
                         : "expected an event, which starts with {");
    } else {
      return in_array_ && after_element_ ? mistake("expected a comma before this event") : Status();
    }
  }
}

const Datum* JsonReader::skip_known_stack(KnownStacks& stacks) {
  // Only whole stacks are known, so a wrong guess finds nothing.
  std::optional<Members> members = likely_members_at(window_);
  const Datum* known = members ? stacks.find(members->text) : nullptr;
  if (known == nullptr) {
    members = members_at(window_);
    known = members ? stacks.find_or_note(members->text) : nullptr;
  }
  if (!members || known == nullptr) return nullptr;
  window_ = window_.subspan(members->text.size());
  bytes_skipped_ += members->text.size();
  line_ += members->line_ends;
  return known;
}

Result<std::optional<Fields>> JsonReader::next(KnownStacks& stacks) {
  limit_ = UINT64_MAX;
  if (const Status moved = move_to_object(); !moved) return moved.error();
  if (peek() < 0) return std::optional<Fields>();
  object_line_ = line_;
  limit_ = bytes_read() + kMaxObjectSize;
  after_element_ = true;

  DatumBuilder builder([&] { return skip_known_stack(stacks); });
  if (Json::sax_parse(Iterator(*this), Iterator(*this), &builder, Json::input_format_t::json,
                      false)) {
    return std::optional(builder.take());
  }
  if (!input_.status()) return input_.status().error();
  if (bytes_read() > limit_) return at_object({ErrorCode::limit, "an event may have up to 64 MiB"});
  Error error = builder.error();
  if (line_ != object_line_) error.message += " (seen on line " + std::to_string(line_) + ")";
  return at_object(error);
}

}  // namespace jfr::detail::import
