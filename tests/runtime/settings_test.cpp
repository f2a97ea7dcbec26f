// Options, .jfc files and the settings that are recorded.
#include "recorder/threads/shared_state.hpp"
#include "runtime/rig.hpp"

namespace test {
namespace {

// "NAME=VALUE" of one event type's jdk.ActiveSetting events, in order.
std::vector<std::string> settings_of(const Rig& rig, const std::string& type) {
  const Json id = jfr::detail::threads::id_of(must(rig.recorder.find_type(type)));
  std::vector<std::string> found;
  for (const Json& event : rig.events("jdk.ActiveSetting")) {
    if (event["id"] == id)
      found.push_back(event["name"].get<std::string>() + "=" + event["value"].get<std::string>());
  }
  return found;
}

TEST(Settings, ThePresetsAndEachChangeAreRecorded) {
  const Rig rig;
  must(rig.recorder.configure("settings=profile"));
  must(rig.recorder.configure(" stacktracerequest # Throttle = 500/s ,"));
  EXPECT_THAT(settings_of(rig, "jdk.StackTraceRequest"),
              ElementsAre("enabled=false", "throttle=off", "enabled=true", "throttle=100/s",
                          "enabled=true", "throttle=500/s"));
}

TEST(Settings, AChangeIsWholeOrNone) {
  const Rig rig;
  EXPECT_THAT(error_of(rig.recorder.configure("settings=profile,cpu=fast")), HasSubstr("cpu=fast"));
  EXPECT_THAT(error_of(rig.recorder.configure("settings=profile,filename=x")),
              HasSubstr("the options are settings, cpu"));
  EXPECT_EQ(must(rig.recorder.attach()).request_stack_trace(nullptr, 0), JFR_NOT_AVAILABLE);
}

TEST(Settings, TheJdksOwnFilesAreRead) {
  for (const int version : {8, 11, 17, 21, 25}) {
    JFR_NEEDS_JDK(jdk, version);
    for (const char* name : {"default", "profile"}) {
      const Rig rig("settings=" + jdk.home + (version == 8 ? "/jre" : "") + "/lib/jfr/" + name +
                    ".jfc");
      EXPECT_THAT(settings_of(rig, "jdk.ExecutionSample"), ElementsAre("enabled=true"));
    }
  }
}

TEST(Settings, AFileIsReadAsPeopleSaveIt) {
  const Scratch scratch;
  scratch.write("plain.jfc", R"(<?xml version="1.0"?>
<Configuration version="2.0">
  <event name="jdk.NoSuchEvent"><setting name="period">everyChunk</setting></event>
  <event name="jdk.ActiveSetting"><setting name="enabled">true</setting></event>
  <event name = 'jdk.StackTraceRequest'>
    <setting name="Enabled" control="x"> TRUE </setting> <!-- a comment -->
    <setting name="throttle">
      20 / s
    </setting>
  </event>
</Configuration>
)");
  output_of(
      scratch,
      R"((printf '\xef\xbb\xbf'; sed 's/$/\r/' plain.jfc) >'with, mark.jfc'; iconv -t UTF-16 plain.jfc >wide.jfc)");
  for (const char* name : {"plain.jfc", "with, mark.jfc", "wide.jfc"}) {
    const Rig rig("settings='" + scratch.path(name) + "'");
    EXPECT_THAT(settings_of(rig, "jdk.StackTraceRequest"),
                ElementsAre("enabled=true", "throttle=20 / s"))
        << name;
  }
}

TEST(Settings, EachMistakeIsNamed) {
  const Scratch scratch;
  const std::string cut = scratch.write("cut.jfc", "<configuration><event name='a'>");
  const std::string other = scratch.write("other.jfc", "<project/>");
  const std::string bad = scratch.write("bad.jfc",
                                        "<configuration><event name='jdk.CPUTimeSample'><setting "
                                        "name='enabled'>yes</setting></event></configuration>");
  for (const auto& [options, message] : std::vector<std::pair<std::string, std::string>>{
           {"colour=red",
            R"(unknown option "colour"; the options are filename, repository, maxsize)"},
           {"maxchunksize=1k", "maxchunksize=1k: the least is 16k"},
           {"disk=false,repository=r", "disk=false: a repository is always on disk"},
           {"log=", "expected stderr, off or a path"},
           {"name=\xff", "expected a name, in UTF-8"},
           {"jdk.ExecutionSample#period=often", "expected a time with a unit"},
           {"flushinterval=5", "expected a time with a unit"},
           {"stackdepth=0", "expected a number from 1 to 2048"},
           {"signal=SIGSEGV", "expected SIGSTKFLT"},
           {"settings='open", "a quote is not closed"},
           {"jdk.StackTraceReqest#enabled=true", "the built-in ones are jdk.StackTraceRequest"},
           {"jdk.StackTraceRequest#period=1s", "it has enabled and throttle"},
           {"settings=/dev/zero", "it has more than 4194304 bytes"},
           {"settings=" + cut, "cut.jfc: not a .jfc file"},
           {"settings=" + other, "it has no <configuration>"},
           {"settings=" + bad, "bad.jfc: jdk.CPUTimeSample#enabled=yes: expected true or false"}}) {
    EXPECT_THAT(error_of(jfr::Recorder::open("filename=" + scratch.path("r.jfr") + "," + options)),
                HasSubstr(message));
  }
  EXPECT_THAT(error_of(jfr::Recorder::open("")), HasSubstr("need a filename or a repository"));
  EXPECT_THAT(error_of(jfr::Recorder::open("maxage=1h", [](auto) { return jfr::Status(); })),
              HasSubstr("need a repository"));
}

}  // namespace
}  // namespace test
