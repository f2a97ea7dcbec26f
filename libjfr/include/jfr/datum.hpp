// Values for types that are known only at run time.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <jfr/encoding.hpp>

namespace jfr {

struct Datum;

/// An array's elements.
using List = std::vector<Datum>;
/// A structure's fields by name, in any order. One that is left out is zero, false, null or empty.
using Fields = std::vector<std::pair<std::string, Datum>>;

/// One field's value. A pooled field takes a constant, or a value that the writer then interns. A
/// field whose type is `simple` takes the value of that type's only field. A char takes a string of
/// one UTF-16 unit.
struct Datum {
  struct Constant {
    std::string type;
    std::uint64_t key = 0;
  };

  Datum() = default;
  Datum(std::nullptr_t) {}
  Datum(bool truth) : value(truth) {}
  template <std::signed_integral Integer>
  Datum(Integer number) : value(std::in_place_type<std::int64_t>, number) {}
  template <std::unsigned_integral Integer>
  Datum(Integer number) : value(std::in_place_type<std::uint64_t>, number) {}
  Datum(double number) : value(number) {}
  Datum(const char* text) {
    if (text != nullptr) value = std::string(text);
  }
  Datum(std::string_view text) : value(std::string(text)) {}
  Datum(std::string text) : value(std::move(text)) {}
  Datum(List elements) : value(std::move(elements)) {}
  Datum(Fields fields) : value(std::move(fields)) {}
  Datum(Constant constant) : value(std::move(constant)) {}
  template <class T>
  Datum(Ref<T> ref) : value(Constant{std::string(Encoding<T>::kType.name), ref.key}) {}

  std::variant<std::monostate, bool, std::int64_t, std::uint64_t, double, std::string, List, Fields,
               Constant>
      value;
};

}  // namespace jfr
