#include "base/suggestions.hpp"

#include "support/checks.hpp"

namespace test {
namespace {

using jfr::detail::base::did_you_mean;
using jfr::detail::base::edit_distance;

TEST(Suggestions, CountEachKindOfEditOnce) {
  EXPECT_EQ(edit_distance("print", "print", 3), 0U);
  for (const char* typed : {"prnt", "priint", "prunt", "pirnt"})
    EXPECT_EQ(edit_distance(typed, "print", 3), 1U) << typed;
  EXPECT_EQ(edit_distance("kitten", "sitting", 3), 3U);
  EXPECT_EQ(edit_distance("kitten", "sitting", 1), 2U);
  EXPECT_EQ(edit_distance("", "abcdefgh", 2), 3U);
}

TEST(Suggestions, AreTheNearestNamesOrElseThoseThatContainTheWord) {
  const std::vector<std::string> known = {"GarbageCollection", "OldGarbageCollection", "top", "tap",
                                          "ThreadPark"};
  EXPECT_EQ(did_you_mean("GarbageColection", known), "; did you mean GarbageCollection?");
  EXPECT_EQ(did_you_mean("THREADPARK", known), "; did you mean ThreadPark?");
  EXPECT_EQ(did_you_mean("tip", known), "; did you mean tap or top?");
  EXPECT_EQ(did_you_mean("garbage", known),
            "; did you mean GarbageCollection or OldGarbageCollection?");
  EXPECT_EQ(did_you_mean("socket", known), "");
  EXPECT_EQ(did_you_mean("", known), "");
}

}  // namespace
}  // namespace test
