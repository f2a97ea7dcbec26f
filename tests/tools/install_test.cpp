// The installed libraries, as another project sees them.
#include "support/checks.hpp"

namespace test {
namespace {

TEST(Install, ExamplesBuildAgainstItWithPkgConfig) {
  const Scratch scratch;
  scratch.write("try.sh", R"sh(set -ex
    meson install -C "$1" --no-rebuild --quiet --destdir "$PWD/root"
    cp "$2"/docs/examples/*.{cpp,json} .
    PKG_CONFIG_PATH=$(dirname "$(find "$PWD/root" -name jfr.pc)")
    export PKG_CONFIG_PATH LD_LIBRARY_PATH=$PKG_CONFIG_PATH/..
    prefix=$PWD/root$(pkg-config --variable=prefix jfr)
    flags() { pkg-config --define-variable=prefix="$prefix" --cflags --libs "$@"; }
    "$prefix/bin/jfrgen" --namespace shop shop.json -o shop.hpp
    $3 -std=c++20 write_orders.cpp $(flags jfr) -o orders
    $3 -std=c++20 top_methods.cpp $(flags jfr-read) -o top
    ./orders orders.jfr
    "$prefix/bin/jfr2json" --lines orders.jfr | wc -l
    ./top "$2/testdata/cases/ok-two-chunks.jfr"
    nm -DC --defined-only "$LD_LIBRARY_PATH"/libjfr*.so | grep ' [A-Za-z] ' | grep -cv ' jfr::\| JFR_' || true
  )sh");
  const Outcome outcome = scratch.run("bash try.sh " + shell_word(JFR_BUILD_DIR) + " " +
                                      shell_word(JFR_SOURCE_DIR) + " " + shell_word(JFR_CXX));
  EXPECT_EQ(outcome.out, "2\n6 work\n0\n") << outcome.err;
}

}  // namespace
}  // namespace test
