// Unwinding and naming the frames of this process. This file is compiled without optimisation.
#include <elf.h>
#include <sys/auxv.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <random>
#include <set>

#include "runtime/plugin.hpp"
#include "runtime/rig.hpp"
#include "unwind/symbols.hpp"
#include "unwind/unwinder.hpp"

namespace test {
namespace {

namespace os = jfr::detail::os;
namespace unwind = jfr::detail::unwind;
using testing::Contains;
using testing::StartsWith;

/// A walk to the end, which a signal handler can make.
struct Trace {
  void walk(const unwind::Libraries& libraries, const os::Registers& start) {
    unwind::Memory memory;
    unwind::NativeFrame frame{.registers = start, .interrupted = true};
    count = 0;
    for (end = unwind::Step::caller; end == unwind::Step::caller && count < addresses.size();) {
      addresses[count++] = frame.code_address();
      end = unwind::unwind_frame(libraries, memory, frame);
    }
  }

  /// As in "leaf;caller;root;".
  std::string names(unwind::Symbols& symbols) const {
    symbols.refresh();
    std::string text;
    for (std::size_t i = 0; i < count; ++i) text += symbols.place_of(addresses[i]).function + ';';
    return text;
  }

  std::array<std::uintptr_t, 96> addresses{};
  std::size_t count = 0;
  unwind::Step end = unwind::Step::failed;
};

// It walks twice, so that the second walk uses the cache.
Trace trace_with(const unwind::Libraries& libraries) {
  std::array<Trace, 2> traces;
  for (Trace& trace : traces) trace.walk(libraries, os::current_registers());
  EXPECT_EQ(traces[0].addresses, traces[1].addresses);
  return traces[1];
}

Trace trace_here() {
  unwind::Libraries libraries;
  libraries.refresh();
  return trace_with(libraries);
}

std::string whole_stack(const Trace& trace) {
  unwind::Symbols symbols;
  EXPECT_EQ(trace.end, kLibcHasUnwindTables ? unwind::Step::root : unwind::Step::failed)
      << trace.names(symbols);
  return trace.names(symbols);
}

Trace trace_under(const Plugin& plugin, const char* entry = "plugin_call") {
  Trace trace;
  plugin.call([&] { trace = trace_here(); }, entry);
  return trace;
}

/// An address in plugin_inner, which is a static function, and one in plugin_call.
std::pair<std::uintptr_t, std::uintptr_t> addresses_in(const Plugin& plugin) {
  const Trace trace = trace_under(plugin);
  const auto entry = reinterpret_cast<std::uintptr_t>(plugin.function("plugin_call"));
  for (std::size_t i = trace.count; i-- > 1;) {
    if (trace.addresses[i] - entry < 128) return {trace.addresses[i - 1], trace.addresses[i]};
  }
  throw std::runtime_error("plugin_call is not on the stack");
}

TEST(Unwind, ReachesTheRootWithOrWithoutFramePointersOrTables) {
  for (const char* name : {"plugin", "plugin-frame-pointers", "plugin-no-tables"}) {
    const Plugin plugin(plugin_path(name));
    EXPECT_THAT(
        whole_stack(trace_under(plugin)),
        AllOf(StartsWith("test::(anonymous namespace)::trace_with;"),
              HasSubstr(";plugin_inner;plugin_call;test::Plugin::call;"), HasSubstr(";main;"),
              testing::EndsWith(kLibcHasUnwindTables ? ";_start;" : ";")));
    std::jthread([&] {
      EXPECT_THAT(whole_stack(trace_under(plugin)), HasSubstr(";plugin_inner;plugin_call;"));
    });
  }
}

TEST(Unwind, PassesARealignedFrame) {
  const Plugin plugin(plugin_path("plugin"));
  EXPECT_THAT(whole_stack(trace_under(plugin, "plugin_call_realigned")),
              HasSubstr(";plugin_inner;plugin_call_realigned;test::Plugin::call;"));
}

Trace handler_trace;

void sort_and_raise() {
  std::array<int, 2> numbers = {1, 2};
  std::qsort(numbers.data(), numbers.size(), sizeof(int),
             [](const void*, const void*) { return std::raise(SIGURG); });
}

TEST(Unwind, PassesLibcAndASignalFrameOnEitherStack) {
  JFR_NEEDS_LIBC_TABLES();
  static unwind::Libraries libraries;
  libraries.refresh();
  std::vector<char> room(1 << 20);
  const stack_t alternate{.ss_sp = room.data(), .ss_flags = 0, .ss_size = room.size()};
  stack_t before{};
  ::sigaltstack(&alternate, &before);
  for (const int flags : {0, SA_ONSTACK}) {
    const Handler handler([](int, siginfo_t*, void*) { handler_trace = trace_with(libraries); });
    struct sigaction action{};
    ::sigaction(SIGURG, nullptr, &action);
    action.sa_flags |= flags;
    ::sigaction(SIGURG, &action, nullptr);
    sort_and_raise();
    EXPECT_THAT(
        whole_stack(std::exchange(handler_trace, {})),
        testing::ContainsRegex(R"(;\[signal\];.*raise;.*qsort.*::sort_and_raise;.*;main;)"));
  }
  ::sigaltstack(&before, nullptr);
}

#if defined(__x86_64__) && !defined(JFR_SANITIZED)
// The processor's trap flag raises SIGTRAP after each instruction.
TEST(Unwind, IsRightAtEveryInstruction) {
  JFR_NEEDS_LIBC_TABLES();
  constexpr greg_t kTrapFlag = 0x100;
  static unwind::Libraries libraries;
  static std::vector<Trace> traces;
  static std::atomic<bool> stepping;
  const Plugin plugin(plugin_path("plugin"));
  auto* const measure = plugin.function<std::uint64_t(const char*, int)>("plugin_measure");
  libraries.refresh();
  traces.clear();
  traces.reserve(100'000);
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int, siginfo_t*, void* ucontext) {
    greg_t& flags = static_cast<ucontext_t*>(ucontext)->uc_mcontext.gregs[REG_EFL];
    flags = stepping ? flags | kTrapFlag : flags & ~kTrapFlag;
    traces.emplace_back().walk(libraries, os::registers_of(ucontext));
  };
  struct sigaction before{};
  ::sigaction(SIGTRAP, &action, &before);
  stepping = true;
  asm volatile("int3" ::: "memory");
  measure("abc", 2);
  timespec now{};
  ::clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  stepping = false;
  ::sigaction(SIGTRAP, &before, nullptr);

  unwind::Symbols symbols;
  const std::string expected = traces.at(0).names(symbols);
  std::set<std::string> leaves;
  for (const Trace& trace : traces) {
    EXPECT_EQ(trace.end, unwind::Step::root);
    EXPECT_THAT(trace.names(symbols), testing::EndsWith(expected));
    const unwind::Symbols::Place& leaf = symbols.place_of(trace.addresses[0]);
    leaves.insert({leaf.library, leaf.function});
  }
  EXPECT_THAT(leaves, testing::IsSupersetOf({"plugin_measure", "strlen@plt", "[vdso]"}));
}
#endif

TEST(Unwind, FollowsLibrariesAsTheyComeAndGo) {
#ifndef __GLIBC__
  GTEST_SKIP() << "needs a dlclose that unloads, which musl lacks";
#endif
  unwind::Libraries libraries;
  EXPECT_FALSE(libraries.contains(reinterpret_cast<std::uintptr_t>(&trace_here)));
  // The two have frames of different sizes, and usually get the same addresses.
  for (const char* name : {"plugin", "plugin-other-frames", "plugin"}) {
    std::uintptr_t code = 0;
    {
      const Plugin plugin(plugin_path(name));
      code = reinterpret_cast<std::uintptr_t>(plugin.function("plugin_call"));
      EXPECT_FALSE(libraries.contains(code));
      libraries.refresh();
      EXPECT_TRUE(libraries.contains(code));
      Trace trace;
      plugin.call([&] { trace.walk(libraries, os::current_registers()); });
      EXPECT_THAT(whole_stack(trace), HasSubstr(";plugin_inner;plugin_call;test::Plugin::call;"));
    }
    // The tables of the library are gone, and the snapshot does not know yet.
    unwind::Memory memory;
    unwind::NativeFrame frame{.registers = os::current_registers(), .interrupted = true};
    frame.registers.pc = code + 1;
    EXPECT_EQ(unwind::unwind_frame(libraries, memory, frame), unwind::Step::failed);
    libraries.refresh();
    EXPECT_FALSE(libraries.contains(code));
  }
}

TEST(Unwind, GarbageRegistersAndStacksEndTheWalk) {
  const unwind::FaultGuard guard = must(unwind::FaultGuard::install(unwind::GuardMode::handler));
  unwind::Libraries libraries;
  libraries.refresh();
  const Trace real = trace_here();
  std::mt19937_64 random(1);
  std::vector<std::uintptr_t> stack(4096);
  const auto code = [&] { return real.addresses[random() % real.count] + random() % 20'000; };
  const auto data = [&] {
    return reinterpret_cast<std::uintptr_t>(&stack[random() % stack.size()]);
  };
  const auto any = [&] {
    return random() % 5 == 0 ? random() : random() % 2 == 0 ? code() : data();
  };
  std::size_t steps = 0;
  for (int round = 0; round < 5000; ++round) {
    if (round % 500 == 0) std::ranges::generate(stack, any);
    Trace trace;
    trace.walk(libraries, {code(), round % 4 == 0 ? any() : data(), any(), any()});
    EXPECT_NE(trace.end, unwind::Step::caller);
    steps += trace.count - 1;
  }
  EXPECT_GT(steps, 200U);
}

TEST(Unwind, DamagedTablesDoNoHarm) {
  const unwind::FaultGuard guard = must(unwind::FaultGuard::install(unwind::GuardMode::handler));
  const Plugin plugin(plugin_path("plugin"));
  const std::uintptr_t code = addresses_in(plugin).first;
  unwind::Libraries libraries;
  libraries.refresh();
  unwind::FdeIndex index;
  ASSERT_TRUE(libraries.find(code, index));
  // Every address in the tables is relative, so a copy describes code at the same distance from it.
  std::array<std::uint8_t, 512> tables{};
  unwind::Memory memory;
  for (std::size_t i = 0; i < tables.size(); ++i)
    tables[i] = memory.read<std::uint8_t>(index.header + i);
  std::mt19937_64 random(1);
  std::set<unwind::Lookup> outcomes;
  for (int round = 0; round < 20'000; ++round) {
    auto copy = tables;
    for (int i = 0; i < 12; ++i) copy[random() % copy.size()] = static_cast<std::uint8_t>(random());
    const auto header = reinterpret_cast<std::uintptr_t>(copy.data());
    unwind::FrameRule rule;
    outcomes.insert(unwind::find_rule(memory, {header, index.count},
                                      code - index.header + header + random() % 256, rule));
  }
  EXPECT_EQ(outcomes.size(), 3U);
}

unwind::Symbols::Place place_of(std::uintptr_t address, const std::string& debug_folder = "/none") {
  unwind::Symbols symbols(debug_folder);
  symbols.refresh();
  return symbols.place_of(address);
}

TEST(Symbols, StrippedCodeKeepsItsOffsetAndBuildIdUntilItHasADebugFile) {
  const Plugin plugin(plugin_path("plugin-stripped"));
  const auto [inner, outer] = addresses_in(plugin);
  const Scratch scratch;
  const std::string start = output_of(
      scratch, "readelf -sW " + shell_word(plugin_path("plugin")) +
                   R"( | awk '/ plugin_inner/ { sub(/^0+/, "", $2); printf "0x%s", $2 }')");
  EXPECT_EQ(place_of(outer).function, "plugin_call");
  EXPECT_EQ(place_of(inner).library, "libplugin-stripped.so");
  EXPECT_EQ(place_of(inner).function, start + " (build id ab12cd34)");
  EXPECT_EQ(place_of(inner - 4), place_of(inner));

  std::filesystem::create_directories(scratch.path(".build-id/ab"));
  scratch.write(".build-id/ab/12cd34.debug", read_file(plugin_path("plugin-other-frames")));
  EXPECT_THAT(place_of(inner, scratch.path("")).function, StartsWith("0x"));
  scratch.write(".build-id/ab/12cd34.debug", read_file(plugin_path("plugin")));
  EXPECT_EQ(place_of(inner, scratch.path("")).function, "plugin_inner");
}

TEST(Symbols, AFileThatIsDeletedOrReplacedGivesNoWrongNames) {
  const Scratch scratch;
  const std::string path = scratch.write("copy.so", read_file(plugin_path("plugin")));
  const Plugin plugin(path);
  const auto [inner, outer] = addresses_in(plugin);
  const std::size_t descriptors = open_descriptors();
  unwind::Symbols early("/none");
  early.refresh();
  EXPECT_EQ(early.place_of(inner).function, "plugin_inner");
  EXPECT_EQ(open_descriptors(), descriptors);

  std::filesystem::remove(path);
  EXPECT_EQ(place_of(outer), (unwind::Symbols::Place{"copy.so", "plugin_call"}));
  scratch.write("copy.so", read_file(plugin_path("plugin-other-frames")));
  EXPECT_THAT(place_of(inner).function, StartsWith("0x"));
  EXPECT_EQ(early.place_of(outer).function, "plugin_call");
}

TEST(Symbols, ADamagedDebugFileDoesNoHarm) {
  const Plugin plugin(plugin_path("plugin-stripped"));
  const std::uintptr_t inner = addresses_in(plugin).first;
  const std::string whole = read_file(plugin_path("plugin"));
  const Scratch scratch;
  std::filesystem::create_directories(scratch.path(".build-id/ab"));
  std::mt19937_64 random(1);
  std::set<std::string> names;
  for (int round = 0; round < 200; ++round) {
    std::string damaged = whole.substr(0, round % 10 == 0 ? random() % whole.size() : whole.size());
    // The symbols and the section headers are at the end.
    for (int i = 0; i < 100 && damaged.size() == whole.size(); ++i)
      damaged[whole.size() - 1 - random() % 4000] = static_cast<char>(random());
    scratch.write(".build-id/ab/12cd34.debug", damaged);
    names.insert(place_of(inner, scratch.path("")).function);
  }
  EXPECT_THAT(names,
              AllOf(Contains("plugin_inner"), Contains(StartsWith("0x")), Not(Contains(""))));
}

TEST(Symbols, ALoadedFileThatIsCutShortRaisesNoSignal) {
  const Scratch scratch;
  const std::string path = scratch.write("copy.so", read_file(plugin_path("plugin")));
  // The library can no longer be unloaded, so this takes a process of its own.
  const auto cut_and_look_up = [&] {
    const Plugin plugin(path);
    const std::uintptr_t inner = addresses_in(plugin).first;
    std::filesystem::resize_file(path, 2048);
    unwind::Libraries().refresh();
    ::_exit(place_of(inner).library == "copy.so" ? 0 : 1);
  };
  EXPECT_EXIT(cut_and_look_up(), testing::ExitedWithCode(0), "");
}

TEST(Symbols, NamesLinkerStubsAndTheVdsoButNotData) {
  const Plugin plugin(plugin_path("plugin"));
  unwind::Symbols symbols;
  symbols.refresh();
  const auto names_in = [&](std::uintptr_t start, std::uintptr_t end) {
    std::set<std::string> names;
    for (; start < end; start += 4) names.insert(symbols.place_of(start).function);
    return names;
  };
  const std::uintptr_t inner = addresses_in(plugin).first;
  // GNU's linker puts the stubs before the code, and LLVM's after it.
  EXPECT_THAT(names_in(inner - 1024, inner + 1024), Contains("strlen@plt"));
  if (const std::uintptr_t vdso = ::getauxval(AT_SYSINFO_EHDR); vdso != 0) {
    EXPECT_THAT(names_in(vdso, vdso + 8192), Contains(HasSubstr("clock_gettime")));
  }
  EXPECT_EQ(symbols.place_of(reinterpret_cast<std::uintptr_t>(&symbols)), unwind::Symbols::Place{});
}

// Nearly every sample stops at an address that no earlier one had.
TEST(Symbols, NewAddressesInKnownCodeTakeNoMoreMemory) {
  unwind::Symbols symbols;
  symbols.refresh();
  const unwind::Symbols::Place* const nowhere = &symbols.place_of(1);
  const std::size_t before = heap_in_use();
  for (std::uintptr_t address = 2; address < 20'000; ++address)
    ASSERT_EQ(&symbols.place_of(address), nowhere);
  EXPECT_LT(heap_in_use(), before + 65'536);
}

}  // namespace
}  // namespace test
