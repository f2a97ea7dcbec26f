// Files that are written under a temporary name and then renamed.
#include "base/whole_file.hpp"

#include "support/checks.hpp"

namespace test {
namespace {

namespace base = jfr::detail::base;

TEST(WholeFile, TheOldFileStaysUntilTheCommit) {
  const Scratch scratch;
  const std::string path = scratch.write("out", "old");
  base::WholeFile file;
  must(file.open(path));
  must(file.write(base::as_bytes("new")));
  EXPECT_EQ(read_file(path), "old");
  must(file.commit());
  EXPECT_EQ(read_file(path), "new");
}

TEST(WholeFile, WithoutACommitNothingIsLeft) {
  const Scratch scratch;
  std::filesystem::create_directory(scratch.path("folder"));
  {
    base::WholeFile first;
    base::WholeFile second;
    must(first.open(scratch.path("folder/out")));
    must(second.open(scratch.path("folder/out")));
    EXPECT_EQ(scratch.run("ls -A folder | wc -l; ls folder").out, "2\n");
  }
  EXPECT_TRUE(std::filesystem::is_empty(scratch.path("folder")));
}

TEST(WholeFile, ItReplacesTheTargetOfALinkAndIsNoMoreReadable) {
  const Scratch scratch;
  ASSERT_EQ(scratch.run("echo old >real && chmod 600 real && ln -s real link").exit_code, 0);
  base::WholeFile file;
  must(file.open(scratch.path("link")));
  must(file.write(base::as_bytes("new")));
  must(file.commit());
  EXPECT_EQ(scratch.run("readlink link; stat -c %a real; cat real").out, "real\n600\nnew");
}

TEST(WholeFile, AFailureNamesThePathThatWasGiven) {
  const Scratch scratch;
  const std::string path = scratch.path("missing/out");
  EXPECT_EQ(error_of(base::WholeFile().open(path)),
            path + ": cannot create: No such file or directory");
}

TEST(TemporaryName, TheFileCanGrowAfterItIsPublished) {
  const Scratch scratch;
  const std::string path = scratch.path("live");
  {
    base::TemporaryName name;
    const base::File file = must(name.create(path));
    EXPECT_FALSE(std::filesystem::exists(path));
    must(name.publish());
    ASSERT_TRUE(base::write_all(file.descriptor(), base::as_bytes("later")));
  }
  EXPECT_EQ(read_file(path), "later");
}

}  // namespace
}  // namespace test
