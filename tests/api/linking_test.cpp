// What the public headers and the shared libraries offer to a compiler and a linker.
#include <jfr/version.h>

#include "support/checks.hpp"
#include "support/read_back.hpp"

namespace test {
namespace {

// Runs a script with $source, $cc, $cxx, the compiler flags $include, and the folder $lib of the
// shared libraries.
std::string run_against_build(const std::string& script) {
  const Scratch scratch;
  scratch.write("try.sh", R"sh(set -eo pipefail
    lib=$build/libjfr
    include=(-I"$source/libjfr/include" -I"$lib/include")
    export LC_ALL=C
  )sh" + script);
  return output_of(
      scratch, "source=" + shell_word(JFR_SOURCE_DIR) + " build=" + shell_word(JFR_BUILD_DIR) +
                   " cc=" + shell_word(JFR_CC) + " cxx=" + shell_word(JFR_CXX) + " bash try.sh");
}

bool has_library(const std::string& name) {
  return std::filesystem::exists(JFR_BUILD_DIR "/libjfr/lib" + name + ".so");
}

TEST(Exports, EveryFunctionInThePublicHeadersLinksAgainstTheSharedLibraries) {
  const std::string clang = Scratch().run("command -v clang++-19 || command -v clang++").out;
  JFR_NEEDS(!clang.empty(), "Clang, to list the declarations");
  JFR_NEEDS_JDK(jdk, 21);
  JFR_NEEDS(has_library("jfr-native"), "jfr-native");
  if (!has_library("jfr-jvm")) GTEST_SKIP() << "this build has no jfr-jvm";
  const std::string names = run_against_build("jdk=" + shell_word(jdk.home) + " clang=" + clang +
                                              R"sh(
    printf '#include "%s"\n' "$source"/libjfr/include/jfr/*.h{,pp} >all.cpp
    python3 "$source/tests/api/declared_functions.py" "$clang" -std=c++20 "${include[@]}" \
      -I"$jdk"/include{,/linux} all.cpp >all.c
    $cc all.c "$lib"/libjfr*.so -Wl,-rpath,"$lib" -o all && ./all
    c++filt <all.c
  )sh");
  // The list has every kind of function.
  for (const char* name : {"jfr_emit", "jfr_jvm_open", "jfr::describe_profile", "jfr::disassemble",
                           "jfr::Writer::~Writer(", "jfr::Value::Iterator::operator*("})
    EXPECT_THAT(names, HasSubstr(name));
}

TEST(Exports, AnInternalFunctionIsExportedOnlyIfAnotherOfOurLibrariesCallsIt) {
  if (!has_library("jfr-jvm") || !has_library("jfr-native"))
    GTEST_SKIP() << "this build lacks some of the libraries";
  EXPECT_EQ(run_against_build(R"sh(
    internal() { nm -DCj --without-symbol-versions "$@" "$lib"/libjfr*.so | grep '^jfr::detail::' | sort -u; }
    internal --defined-only >exported
    internal --undefined-only >imported
    comm -23 exported imported
  )sh"),
            "");
}

TEST(Version, TheMacrosTheFunctionAndTheBuildAgree) {
  EXPECT_STREQ(JFR_VERSION_STRING, JFR_VERSION);
  EXPECT_STREQ(jfr_version(), JFR_VERSION);
  EXPECT_EQ(std::to_string(JFR_VERSION_NUMBER / 10000) + "." +
                std::to_string(JFR_VERSION_NUMBER / 100 % 100) + "." +
                std::to_string(JFR_VERSION_NUMBER % 100),
            JFR_VERSION);
}

// The other release is this library, linked again with another version in its symbol map.
TEST(Version, AnotherReleaseLoadsACProgramButNotACxxProgram) {
  EXPECT_EQ(run_against_build(R"sh(
    echo '#include <jfr/version.h>
      int main(void) { return jfr_version() == 0; }' >app.c
    echo '#include <jfr/model.hpp>
      int main() { return jfr::builtin_schema().empty(); }' >app.cpp
    $cc "${include[@]}" -c app.c
    $cxx app.o -L"$lib" -ljfr -o c-app # a sanitized library needs the C++ part of the runtime
    $cxx -std=c++20 "${include[@]}" app.cpp -L"$lib" -ljfr -o cxx-app
    LD_LIBRARY_PATH=$lib ./cxx-app

    mkdir other
    sed s/@VERSION@/99.0.0/ "$source/libjfr/exports.map.in" >other.map
    $cxx -shared -Wl,--whole-archive "$lib/libjfr.a" -Wl,--no-whole-archive \
      $(pkg-config --libs libzstd pugixml) -Wl,--version-script=other.map -o other/libjfr.so.0
    LD_LIBRARY_PATH=other ./c-app
    { LD_LIBRARY_PATH=other ./cxx-app 2>&1 || true; } | grep -o 'JFR_CXX_.* not found'
    objdump -T c-app | grep -o 'JFR_[0-9A-Z_.]*'
  )sh"),
            "JFR_CXX_" JFR_VERSION "' not found\nJFR_0\n");
}

TEST(Headers, ACxx17CompilerGetsOneErrorThatAsksForCxx20) {
  EXPECT_EQ(run_against_build(R"sh(
    for header in "$source"/libjfr/include/jfr/*.hpp "$lib/include/jfr/jdk.hpp"; do
      printf '#include "%s"\njfr::Status use();\n' "$header" >app.cpp
      { $cxx -std=c++17 -fsyntax-only "${include[@]}" app.cpp 2>&1 || true; } | grep 'error:' >errors
      [[ $(wc -l <errors) == 1 ]] && grep -q 'libjfr needs C++20' errors || cat errors
    done
    echo '#include <jfr/walker.h>' | $cxx -std=c++17 -fsyntax-only "${include[@]}" -x c++ -
  )sh"),
            "");
}

}  // namespace
}  // namespace test
