#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cstdint>
#include <string>
#include <vector>

#include "format/chunk_header.hpp"
#include "format/record.hpp"
#include "format/strings.hpp"
#include "format/tick_clock.hpp"
#include "print/times.hpp"
#include "read/time.hpp"
#include "read/varint_skip.hpp"

namespace {

using namespace jfr::detail;
using namespace std::string_literals;

template <class T>
std::string encoded(const T& value) {
  base::Buffer out;
  out.encode(value);
  return std::string(out.text());
}

std::string decoded(const std::string& bytes) {
  format::Cursor cursor(base::as_bytes(bytes));
  std::string scratch;
  return std::string(format::read_string(cursor, scratch));
}

// Of every length in bytes.
rc::Gen<std::uint64_t> any_varint() {
  return rc::gen::resize(
      100, rc::gen::apply([](std::uint64_t bits, int shift) { return bits >> shift; },
                          rc::gen::arbitrary<std::uint64_t>(), rc::gen::inRange(0, 64)));
}

TEST(Varint, HasTheFormatsBytes) {
  EXPECT_EQ(encoded(0), "\0"s);
  EXPECT_EQ(encoded(300), "\xAC\x02");
  EXPECT_EQ(encoded(-1), "\xFF\xFF\xFF\xFF\x0F");
  EXPECT_EQ(encoded(std::int64_t{-1}), std::string(9, '\xFF'));
  EXPECT_EQ(encoded(std::int64_t{1} << 56), std::string(8, '\x80') + "\x01");
  EXPECT_EQ(encoded(1.5F), "\x3F\xC0\0\0"s);
}

RC_GTEST_PROP(Varint, ReadsBackAndNoPrefixDoes, ()) {
  const std::uint64_t value = *any_varint();
  const std::string bytes = encoded(value);
  RC_ASSERT(bytes.size() == format::varint_size(value));
  RC_ASSERT(format::Cursor(base::as_bytes(bytes)).varint() == value);
  RC_ASSERT(format::Cursor(base::as_bytes(bytes + "123456789")).varint() == value);
  format::Cursor cut(base::as_bytes(bytes).first(bytes.size() - 1));
  RC_ASSERT(cut.varint() == 0U);
  RC_ASSERT(!cut.ok());
}

RC_GTEST_PROP(Varint, EveryWayOfSkippingAgreesWithDecoding, ()) {
  base::Buffer bytes;
  const auto values =
      *rc::gen::scale(3, rc::gen::container<std::vector<std::uint64_t>>(any_varint()));
  for (const std::uint64_t value : values) bytes.encode(value);
  const auto count = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, values.size() + 3));
  format::Cursor expected(bytes.bytes());
  for (std::size_t i = 0; i < count; ++i) expected.varint();
  for (const read::SkipVarints skip :
       {&read::skip_varints_portable, &read::skip_varints, read::vector_skip_varints()}) {
    if (skip == nullptr) continue;
    format::Cursor cursor(bytes.bytes());
    skip(cursor, count);
    RC_ASSERT(cursor.remaining() == expected.remaining());
    RC_ASSERT(cursor.ok() == expected.ok());
  }
}

// The vector path takes long steps over short varints, so a long one is tried at every place.
TEST(Varint, EveryWayOfSkippingFindsALongOneAnywhere) {
  for (const std::uint64_t odd : {std::uint64_t{1} << 49, std::uint64_t{1} << 56, UINT64_MAX}) {
    for (std::size_t place = 0; place < 130; ++place) {
      base::Buffer bytes;
      std::vector<std::size_t> ends;
      for (std::size_t i = 0; i < 260; ++i) {
        bytes.encode(i == place ? odd : std::uint64_t{i > 130 && i % 3 == 0 ? 70'000U : 1U});
        ends.push_back(bytes.size());
      }
      for (const read::SkipVarints skip :
           {&read::skip_varints_portable, read::vector_skip_varints()}) {
        for (std::size_t count = 1; skip != nullptr && count <= ends.size();
             count += 1 + place % 4) {
          format::Cursor cursor(bytes.bytes());
          skip(cursor, count);
          ASSERT_EQ(bytes.size() - cursor.remaining(), ends[count - 1]) << place << " " << count;
        }
      }
    }
  }
}

TEST(Record, CountsItsOwnSizeAtEveryBoundary) {
  for (const std::size_t around : {126U, 16'381U, 2'097'148U}) {
    for (std::size_t size = around - 3; size <= around + 3; ++size) {
      base::Buffer out;
      format::append_record(out, 7, base::as_bytes(std::string(size, 'x')));
      const format::Record record =
          format::read_record(out.data(), out.data() + out.size()).value_or(format::Record{});
      EXPECT_EQ(record.size(), out.size());
      EXPECT_EQ(record.cursor().remaining(), size);
      EXPECT_FALSE(format::read_record(out.data(), out.data() + out.size() - 1));
    }
  }
}

TEST(Strings, EachEncodingGivesUtf8) {
  EXPECT_EQ(decoded("\x03\x02\xC3\xA9"), "é");
  EXPECT_EQ(decoded("\x05\x01\xE9"), "é");
  EXPECT_EQ(decoded("\x04\x02" + encoded(u'\xD83D') + encoded(u'\xDE00')), "😀");
  EXPECT_EQ(decoded("\x04\x02" + encoded(u'\xD83D') + "a"), "\xED\xA0\xBD"s + "a");
}

TEST(Strings, MalformedUtf8BecomesReplacementCharacters) {
  EXPECT_EQ(decoded("\x03\x02\xC0\x80"), "��");
  EXPECT_EQ(decoded("\x03\x03\xED\xA0\xBD"), "�");
  EXPECT_EQ(decoded("\x03\x03\xE6\x97z"), "�z");
  EXPECT_EQ(decoded("\x03\x04\xF4\x90\x80\x80"), "����");
}

RC_GTEST_PROP(Strings, AnyBytesDecodeToValidText, (const std::string& bytes)) {
  RC_ASSERT(format::is_valid_utf8(decoded(encoded(jfr::Text(bytes)))));
}

TEST(ChunkHeader, HasTheFormatsLayout) {
  const format::ChunkHeader header{
      .size = 0x0102, .metadata_offset = 68, .start_nanos = -2, .state = 3, .flags = 2};
  const auto bytes = header.encode();
  EXPECT_EQ(base::as_text(bytes).substr(0, 16), "FLR\0\0\2\0\1\0\0\0\0\0\0\1\2"s);
  EXPECT_EQ(base::as_text(bytes).substr(64), "\3\0\0\2"s);
  EXPECT_EQ(format::ChunkHeader::decode(bytes).encode(), bytes);
}

TEST(TickClock, IsExactOnlyWhereTheJdkIsNotImitated) {
  const format::TickClock nanos(100, 10, 1'000'000'000);
  const std::int64_t far = (std::int64_t{1} << 60) + 1;
  EXPECT_EQ(nanos.time(15), 105);
  EXPECT_EQ(nanos.span(far), far);
  EXPECT_EQ(nanos.as_the_jdk_rounds().span(far), far - 1);
  EXPECT_EQ(format::TickClock(0, 0, 2'400'000'000).span(2'400), 1'000);
  EXPECT_EQ(format::TickClock(0, 0, 1).span(far), format::kMaxLong);
}

RC_GTEST_PROP(Time, AnInstantsTextReadsBack, ()) {
  const auto amount = static_cast<std::int64_t>(*any_varint()) ^ -*rc::gen::element(0L, 1L);
  const std::int64_t per_second = *rc::gen::element<std::int64_t>(1'000, 1'000'000'000);
  const read::Time time = read::Time::of(amount, per_second);
  RC_ASSERT(time.exactly(per_second) == amount);
  base::Buffer utc;
  base::Buffer local;
  print::InstantFormatter().utc(utc, time);
  print::InstantFormatter().with_offset(local, time, *rc::gen::element(0, 19'800, -3'723));
  RC_ASSERT(read::parse_instant(utc.text()) == time);
  RC_ASSERT(read::parse_instant(local.text()) == time);
}

TEST(Time, IsReadAsPeopleTypeIt) {
  const read::Time noon{1'767'268'800, 0};
  for (const char* text : {"2026-01-01T12:00:00Z", " 2026-01-01 12:00z ", "2026-01-01T13:00:00+01",
                           "2026-01-01T06:30:00,000-0530"}) {
    EXPECT_EQ(read::parse_instant(text), noon) << text;
  }
  for (const char* text :
       {"", "2026-01-01T12:00:00", "2026-02-30T12:00Z", "2026-01-01T24:00Z", "01/02/2026"}) {
    EXPECT_FALSE(read::parse_instant(text)) << text;
  }
}

}  // namespace
