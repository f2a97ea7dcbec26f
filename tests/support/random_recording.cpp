#include "support/random_recording.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <array>
#include <bit>
#include <cmath>
#include <random>
#include <utility>

#include "model/declare.hpp"
#include "support/checks.hpp"

namespace test {
namespace {

using JsonValue = nlohmann::json;
using Sample = std::pair<jfr::Datum, JsonValue>;

class Generator {
 public:
  Generator(std::uint64_t seed, bool for_the_jdk) : random_(seed), for_the_jdk_(for_the_jdk) {}

  const jfr::Schema& make_schema() {
    for (int i = 0; i < 4; ++i) add_type(fmt::format("random.Value{}", i), jfr::TypeKind::value);
    for (int i = 0; i < 4; ++i) add_type(fmt::format("random.Event{}", i), jfr::TypeKind::event);
    return schema_;
  }

  const jfr::Type& any_event() { return schema_[4 + below(4)]; }

  std::pair<jfr::Fields, JsonValue> fields(const jfr::Type& type) {
    std::pair<jfr::Fields, JsonValue> result({}, JsonValue::object());
    for (const jfr::Field& field : type.fields) {
      auto [datum, json] = field.array ? array(field) : single(field);
      result.first.emplace_back(field.name, std::move(datum));
      result.second[field.name] = std::move(json);
    }
    std::ranges::shuffle(result.first, random_);
    return result;
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  void add_type(const std::string& name, jfr::TypeKind kind) {
    jfr::Type type{name, kind};
    const auto primitives = jfr::detail::model::primitive_names();
    const std::size_t values = std::min<std::size_t>(schema_.size(), 4);
    for (const std::size_t count = 1 + below(7); type.fields.size() < count;) {
      const std::size_t pick = below(primitives.size() + 2 * values);
      jfr::Field field{
          .name = fmt::format("f{}", type.fields.size()), .type = {}, .array = below(4) == 0};
      field.type =
          pick < primitives.size() ? std::string(primitives[pick]) : schema_[pick % values].name;
      field.pooled =
          pick + 1 >= primitives.size() && below(2) == 0 && !(for_the_jdk_ && field.array);
      type.fields.push_back(field);
    }
    schema_.push_back(type);
  }

  Sample array(const jfr::Field& field) {
    jfr::List list;
    JsonValue json = JsonValue::array();
    for (const std::size_t count = below(4); list.size() < count;) {
      auto [datum, element] = single(field);
      list.push_back(std::move(datum));
      json.push_back(std::move(element));
    }
    return {std::move(list), std::move(json)};
  }

  // Of every length, and often at an end of the range.
  template <class Integer>
  Sample integer() {
    using Limits = std::numeric_limits<Integer>;
    const std::array<Integer, 5> picks = {0, -1, Limits::min(), Limits::max(),
                                          static_cast<Integer>(random_() >> below(64))};
    const Integer value = picks[std::min<std::size_t>(below(10), 4)];
    return {value, value};
  }

  template <class Floating, class Bits>
  Sample floating() {
    auto value = below(2) == 0 ? std::bit_cast<Floating>(static_cast<Bits>(random_()))
                               : static_cast<Floating>(below(100'000)) / 64;
    if (for_the_jdk_ && !std::isfinite(value)) value = 0;
    if (!std::isfinite(value)) return {value, nullptr};
    return {value,
            std::is_same_v<Floating, float> ? JsonValue{{"float", value}} : JsonValue(value)};
  }

  std::string text(std::size_t length, std::size_t alphabet) {
    static constexpr std::array kLetters = {"a",  "Z",    " ", "\"", "\\", "/",
                                            "\n", "\x01", "<", "é",  "日", "😀"};
    std::string result;
    for (; length > 0; --length) result += kLetters[below(alphabet)];
    return result;
  }

  Sample single(const jfr::Field& field) {
    using jfr::detail::model::Kind;
    const Kind kind = jfr::detail::model::kind_of(field.type);
    if ((field.pooled || kind == Kind::string) && below(6) == 0) return {nullptr, nullptr};
    switch (kind) {
      case Kind::int8:
        return integer<std::int8_t>();
      case Kind::int16:
        return integer<std::int16_t>();
      case Kind::int32:
        return integer<std::int32_t>();
      case Kind::int64:
        return integer<std::int64_t>();
      case Kind::float32:
        return floating<float, std::uint32_t>();
      case Kind::float64:
        return floating<double, std::uint64_t>();
      case Kind::boolean:
        return below(2) == 0 ? Sample(true, true) : Sample(false, false);
      case Kind::structure: {
        auto [datum, json] = fields(*jfr::detail::model::find_type(schema_, field.type));
        return {std::move(datum), std::move(json)};
      }
      default: {
        const std::string value =
            kind == Kind::character ? text(1, 11) : text(below(8) == 0 ? 200 : below(3), 12);
        return {value, value};
      }
    }
  }

  std::mt19937_64 random_;
  bool for_the_jdk_;
  jfr::Schema schema_;
};

// A float is printed with a float's digits, so {"float": x} is compared as one.
std::string difference(const JsonValue& expected, const JsonValue& actual,
                       const std::string& path) {
  if (expected.is_object() && expected.contains("float")) {
    if (actual.is_number() && actual.get<float>() == expected["float"].get<float>()) return {};
  } else if (!expected.is_structured()) {
    if (expected.dump() == actual.dump()) return {};
  } else if (expected.type() == actual.type() && expected.size() == actual.size()) {
    auto other = actual.items().begin();
    for (const auto& item : expected.items()) {
      if (item.key() != other.key()) return path + ": has " + other.key() + " for " + item.key();
      if (std::string found = difference(item.value(), other.value(), path + "/" + item.key());
          !found.empty())
        return found;
      ++other;
    }
    return {};
  }
  return path + ": expected " + expected.dump().substr(0, 300) + ", got " +
         actual.dump().substr(0, 300);
}

}  // namespace

RandomRecording::RandomRecording(std::uint64_t seed, bool for_the_jdk) {
  Generator generator(seed, for_the_jdk);
  schema = generator.make_schema();
  MemoryWriter writer;
  must(writer->declare(schema));
  JsonValue events = JsonValue::array();
  for (int i = 1; i <= 60; ++i) {
    const jfr::Type& type = generator.any_event();
    auto [fields, json] = generator.fields(type);
    const int nanos = i * 1000 + 1;
    fields.emplace_back("startTime", nanos);
    json["startTime"] = fmt::format("2026-01-01T00:00:00.{:09}Z", nanos);
    must(writer->write(type.name, fields));
    events.push_back({{"type", type.name}, {"values", json}});
    if (i % 16 == 0) must(writer->rotate());
    if (i % 25 == 0) writer->forget_constants();
  }
  bytes = writer.finish();
  expected_json = events.dump();
}

std::string json_difference(const std::string& expected_events, const std::string& document) {
  return difference(JsonValue::parse(expected_events),
                    JsonValue::parse(document).at("recording").at("events"), "");
}

}  // namespace test
