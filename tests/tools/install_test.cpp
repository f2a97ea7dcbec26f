// The libraries, as another project gets them.
#include "support/checks.hpp"
#include "support/read_back.hpp"

namespace test {
namespace {

// A sanitized libjfr needs the sanitizers' support for C++, which Clang leaves out of a C program.
#if defined(JFR_SANITIZED) && defined(__clang__)
constexpr const char* kCCompiler = JFR_CC " -fsanitize-link-c++-runtime -lstdc++";
#else
constexpr const char* kCCompiler = JFR_CC;
#endif

// Runs a script with $source, $build, $cc and $cxx.
std::string run_script(const Scratch& scratch, const std::string& script) {
  scratch.write("try.sh", "set -exo pipefail\n" + script);
  return output_of(scratch, "source=" + shell_word(JFR_SOURCE_DIR) + " build=" +
                                shell_word(JFR_BUILD_DIR) + " cc=" + shell_word(kCCompiler) +
                                " cxx=" + shell_word(JFR_CXX) + " bash try.sh");
}

// The pkg-config files are changed to say where it has really gone.
constexpr const char* kInstall = R"sh(
  meson install -C "$build" --no-rebuild --quiet --destdir "$PWD/root"
  cp "$source"/docs/examples/*.{c,cpp,json,java} .
  PKG_CONFIG_PATH=$(dirname "$(find "$PWD/root" -name jfr.pc)")
  sed -i "s|^prefix=|&$PWD/root|" "$PKG_CONFIG_PATH"/*.pc
  export PKG_CONFIG_PATH LD_LIBRARY_PATH=$PKG_CONFIG_PATH/..
  PATH=$(pkg-config --variable=prefix jfr)/bin:$PATH
  count() { jfr2json --lines --events "$1" "$2" | wc -l; }
)sh";

TEST(Install, ExamplesBuildAgainstItWithPkgConfig) {
  EXPECT_EQ(run_script(Scratch(), std::string(kInstall) + R"sh(
    ls "$(pkg-config --variable=prefix jfr)"/share/{man/man1/jfrdump.1,zsh/site-functions/_jfrgen} >&2
    jfrgen --namespace shop shop.json -o shop.hpp
    $cxx -std=c++20 write_orders.cpp $(pkg-config --cflags --libs jfr) -o write
    $cxx -std=c++20 record_orders.cpp $(pkg-config --cflags --libs jfr) -o record
    $cxx -std=c++20 top_methods.cpp $(pkg-config --cflags --libs jfr-read) -o top
    $cc -std=c99 -Wall -Wextra -Wpedantic -Werror record_events.c $(pkg-config --cflags --libs jfr) -o events
    $cc -std=c99 profile_self.c $(pkg-config --cflags --libs jfr-native) -o profile
    $cc -std=c99 -Wall -Wextra -Wpedantic -Werror sum_durations.c $(pkg-config --cflags --libs jfr-read) -o sum
    ./write a.jfr && count shop.Order a.jfr
    [[ $(./sum Order a.jfr) == "$(jfrdump view Order --show 'sum(duration)' --format csv a.jfr | tail -n 1 | tr -d '\r') ns" ]]
    ./record filename=b.jfr && count shop.Order b.jfr
    ./events filename=c.jfr && count db.Query c.jfr
    ./top "$source/testdata/cases/ok-two-chunks.jfr"
    rm -f "$LD_LIBRARY_PATH"/libjfr-{agent,preload}.so # these are not linked with
    nm -DC --defined-only "$LD_LIBRARY_PATH"/libjfr*.so | grep ' [A-Za-z] ' | grep -cv ' jfr::\| jfr_\| JFR_' || true
  )sh"),
            "2\n1\n4000\n6 work\n0\n");
}

// Not under a sanitizer, whose run-time library a JVM or another build would lack.
#ifndef JFR_SANITIZED

TEST(Install, CMakeFindsItSharedAndPlainCLinksItStatic) {
  EXPECT_EQ(run_script(Scratch(), std::string(kInstall) + R"sh(
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.16)
project(queries C)
find_package(jfr ${version} REQUIRED COMPONENTS ${parts})
add_executable(events record_events.c)
target_link_libraries(events jfr::jfr)
add_executable(alone record_events.c)
target_link_libraries(alone jfr::static)
add_custom_target(header ALL jfr::jfrgen ${CMAKE_SOURCE_DIR}/shop.json -o shop.hpp)
END
    prefix=$(pkg-config --variable=prefix jfr)
    configure() { env -u PKG_CONFIG_PATH cmake -B made -DCMAKE_PREFIX_PATH="$prefix" "$@" >&2; }
    configure -Dversion=99 && exit 1
    configure -Dversion=0.1 -Dparts=write && exit 1
    configure -Dparts='read;native' && cmake --build made >&2 && test -s made/shop.hpp || exit 1
    env -u LD_LIBRARY_PATH made/events filename=a.jfr && count db.Query a.jfr
    rm "$LD_LIBRARY_PATH"/libjfr*.so*
    made/alone filename=c.jfr && count db.Query c.jfr
    $cc record_events.c $(pkg-config --static --cflags --libs jfr) -o static
    ./static filename=b.jfr && count db.Query b.jfr
  )sh"),
            "4000\n4000\n4000\n");
}

TEST(Install, CMakeAsksForCxx20) {
  EXPECT_EQ(run_script(Scratch(), std::string(kInstall) + R"sh(
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.16)
project(top CXX)
find_package(jfr REQUIRED)
add_executable(top top_methods.cpp)
target_link_libraries(top jfr::read)
END
    cmake -B made -DCMAKE_PREFIX_PATH="$(pkg-config --variable=prefix jfr)" >&2
    cmake --build made >&2
    made/top "$source/testdata/cases/ok-two-chunks.jfr"
  )sh"),
            "6 work\n");
}

TEST(Install, TheManualsCommandsProfileAndLinkAnAgentThatNeedsOnlyLibc) {
  JFR_NEEDS_JDK(jdk, 17);
  EXPECT_EQ(run_script(Scratch(), "export JAVA_HOME=" + shell_word(jdk.home) + kInstall + R"sh(
    PATH=$JAVA_HOME/bin:$PATH "$source/tests/packages/follow-the-manual" "$source/docs"
  )sh"),
            "The manual's commands work\n");
}

TEST(Install, AnAgentOfOnesOwnBuildsAgainstIt) {
  JFR_NEEDS_JDK(jdk, 21);
  EXPECT_EQ(run_script(Scratch(), "jdk=" + shell_word(jdk.home) + kInstall + R"sh(
    $cc -std=c99 -shared -fPIC -I"$jdk"/include{,/linux} exception_agent.c $(pkg-config --cflags --libs jfr-jvm) -o own.so
    echo 'class T { public static void main(String[] a) { System.out.println(WordGames.isNumber("x")); } }' >T.java
    "$jdk/bin/javac" T.java
    "$jdk/bin/java" -agentpath:"$PWD"/own.so=filename=app.jfr,cpu=1ms T
    jfrdump validate --strict app.jfr >&2
    jfrdump merge --join correlationId app.jfr -o joined.jfr
    "$jdk/bin/jfr" print --events demo.Thrown joined.jfr | grep -c -m 1 'WordGames.isNumber(String)'
  )sh"),
            "false\n1\n");
}

TEST(Install, AnAgentKeepsItsCallbacksAndCanExcludeAThread) {
  JFR_NEEDS_JDK(jdk, 11);
  EXPECT_EQ(run_script(Scratch(), "jdk=" + shell_word(jdk.home) + kInstall + R"sh(
    cat >own.c <<'END'
#include <jfr/jvm.h>
static void JNICALL ask(jvmtiEnv* env, JNIEnv* jni, jthread self) {
  for (int out = 1; out >= 0; --out) {
    printf("%d ", jfr_jvm_exclude(NULL, out));
    printf("%d ", jfr_jvm_request_stack_trace(env, NULL, NULL, 0));
  }
}
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options, void* reserved) {
  jvmtiEnv* env;
  jfr_recorder *first, *other;
  (*vm)->GetEnv(vm, (void**)&env, JVMTI_VERSION_1_2);
  (*env)->SetEventCallbacks(env, &(jvmtiEventCallbacks){.VMInit = ask}, sizeof(jvmtiEventCallbacks));
  jfr_jvm_open(vm, "settings=profile", &first);
  for (int i = 2; i <= 5; ++i) {
    char name[20];
    sprintf(name, "filename=%d.jfr", i);
    if (jfr_jvm_open(vm, name, &other) != JFR_OK) printf("%d: %s\n", i, jfr_last_error());
  }
  printf("%d ", jfr_jvm_request_stack_trace(env, NULL, NULL, 0));
  return (*env)->SetEventNotificationMode(env, JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, NULL);
}
END
    $cc -shared -fPIC -I"$jdk"/include{,/linux} own.c $(pkg-config --cflags --libs jfr-jvm) -o own.so
    "$jdk/bin/java" -agentpath:"$PWD"/own.so -version
    count jdk.StackTraceRequest libjfr-*.jfr
  )sh"),
            "5: this JVM has four recordings already\n10 0 98 0 0 1\n");
}

TEST(Install, RecordFindsItsLibrariesAndCtypesFindsTheValues) {
  EXPECT_EQ(run_script(Scratch(), std::string(kInstall) + R"sh(
    cat >values.py <<'END'
import ctypes
class Value(ctypes.Structure):
    _fields_ = [("kind", ctypes.c_int), ("data", ctypes.c_char_p), ("integer", ctypes.c_int64)]
jfr = ctypes.CDLL("libjfr.so")
for name in "value_of null int real text text_n list stack current_stack interrupted_stack class thread_value".split():
    getattr(jfr, "jfr_" + name).restype = Value
print(jfr.jfr_int(ctypes.c_int64(-5)).integer, jfr.jfr_class(b"[B").data)
END
    jfrdump record -o r.jfr -- python3 values.py
    jfrdump validate r.jfr
    unzip -Z1 "$(pkg-config --variable=prefix jfr)"/share/java/libjfr-context.jar '*.class'
  )sh"),
            "-5 b'[B'\nr.jfr: valid\nlibjfr/Context.class\n");
}

// The checkout may have changes that are not committed, or be an unpacked archive.
constexpr const char* kRepository = R"sh(
  mkdir origin && cp -r "$source"/{meson*,java,libjfr,packaging,schemas,tools,tests,docs,web} origin
  git -C origin init -q && git -C origin add .
  git -C origin -c user.name=test -c user.email=test@localhost commit -qm all
  quick=(-Doptimization=0 -Dunity=on -Dunity_size=1000)
)sh";

TEST(Install, ItWorksAsASubprojectFromAGitUrl) {
  EXPECT_EQ(run_script(Scratch(), std::string(kRepository) + R"sh(
    mkdir -p app/subprojects && cp origin/docs/examples/{record_events.c,record_orders.cpp,shop.json} app
    printf '[wrap-git]\nurl = file://%s\nrevision = HEAD\n[provide]\ndependency_names = jfr\n' "$PWD/origin" \
      >app/subprojects/libjfr.wrap
    cat >app/meson.build <<'END'
project('app', 'c', 'cpp', default_options: 'cpp_std=c++20')
jfr = dependency('jfr', default_options: ['tools=disabled', 'native=disabled', 'jdk=none'])
shop = custom_target(input: 'shop.json', output: 'shop.hpp',
                     command: [find_program('jfrgen'), '--namespace', 'shop', '@INPUT@', '-o', '@OUTPUT@'])
executable('events', 'record_events.c', dependencies: jfr)
executable('orders', 'record_orders.cpp', shop, dependencies: jfr)
END
    { meson setup made app --force-fallback-for=jfr -Ddebug=false "${quick[@]}" && ninja -C made events orders; } >&2
    made/events filename=a.jfr && made/orders filename=b.jfr
    jfr2json --lines --events db.Query a.jfr | wc -l
    jfr2json --lines --events shop.Order b.jfr | wc -l
  )sh"),
            "4000\n1\n");
}

// With all of its options on, it would run this test again.
TEST(Install, ADistributionArchiveBuildsAndInstalls) {
  EXPECT_EQ(run_script(Scratch(), std::string(kRepository) + R"sh(
    meson setup made origin "${quick[@]}" -D{tools,tests,native}=disabled -Djdk=none -Djfrgen="$build/tools/jfrgen/jfrgen" >&2
    meson dist -C made --formats gztar >&2
    tar tf made/meson-dist/*.tar.gz | grep -c '/libjfr/include/jfr/recorder.h$'
  )sh"),
            "1\n");
}

#endif

}  // namespace
}  // namespace test
