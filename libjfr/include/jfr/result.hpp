// Value-or-error results. libjfr reports every failure through these and prints nothing.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include <jfr/api.hpp>

namespace jfr {

/// What kind of thing went wrong. Later releases may add codes.
enum class ErrorCode : std::uint8_t {
  invalid_argument = 1,  ///< An option or a call makes no sense.
  io = 2,                ///< A file could not be opened, read or written.
  invalid_schema = 3,    ///< A type declaration breaks a rule.
  invalid_value = 4,     ///< A value does not fit its field.
  not_a_recording = 5,   ///< The input is something else.
  unsupported = 6,       ///< The recording has another version, or lacks what was asked for.
  damaged = 7,           ///< Part of a recording could not be read.
  limit = 8,             ///< The input is past a stated limit.
  no_resources = 9,      ///< The system refused memory, a thread, a timer or a signal.
};

struct Error {
  ErrorCode code = ErrorCode::invalid_argument;
  /// Names the place and the cause. It can quote the input, so escape it for a terminal.
  std::string message;
  /// Where the damage is, in bytes of the uncompressed recording.
  std::optional<std::uint64_t> offset = std::nullopt;
};

/// A T, or the Error that prevented it. Test it as a bool before you read either.
template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) : state_(std::in_place_index<0>, std::move(value)) {}
  Result(Error error) : state_(std::in_place_index<1>, std::move(error)) {}

  explicit operator bool() const noexcept { return state_.index() == 0; }
  T& operator*() & { return std::get<0>(state_); }
  const T& operator*() const& { return std::get<0>(state_); }
  T&& operator*() && { return std::get<0>(std::move(state_)); }
  T* operator->() { return &std::get<0>(state_); }
  const T* operator->() const { return &std::get<0>(state_); }
  const Error& error() const { return std::get<1>(state_); }

 private:
  std::variant<T, Error> state_;
};

/// Success, or the Error that prevented it.
class [[nodiscard]] Status {
 public:
  Status() noexcept = default;
  Status(Error error) : state_(std::move(error)) {}

  explicit operator bool() const noexcept { return state_.index() == 0; }
  const Error& error() const { return std::get<1>(state_); }

 private:
  std::variant<std::monostate, Error> state_;
};

}  // namespace jfr
