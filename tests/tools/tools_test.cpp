#include "support/checks.hpp"

namespace test {
namespace {

class Tools : public testing::Test {
 protected:
  Tools() {
    scratch_.write("a.jfr", case_bytes("ok-two-chunks"));
    scratch_.write("cut.jfr", case_bytes("truncated"));
    scratch_.write("strings.jfr", case_bytes("ok-strings"));
  }

  Outcome run(const std::string& command) const { return scratch_.run(command); }
  // The output of a command that must succeed in silence.
  std::string output(const std::string& command) const {
    const Outcome outcome = run(command);
    EXPECT_EQ(outcome.exit_code, 0) << command;
    EXPECT_EQ(outcome.err, "") << command;
    return outcome.out;
  }
  void expect_failure(const std::string& command, int exit_code, const std::string& message) const {
    const Outcome outcome = run(command);
    EXPECT_EQ(outcome.exit_code, exit_code) << command;
    EXPECT_THAT(outcome.err, HasSubstr(message)) << command;
  }

 private:
  Scratch scratch_;
};

TEST_F(Tools, AFileAloneMeansSummary) {
  const std::string summary = read_file(source_path("testdata/expected/ok-two-chunks.summary.txt"));
  for (const char* command : {"jfrdump a.jfr", "jfrdump summary a.jfr", "jfrdump - < a.jfr",
                              "cat a.jfr | jfrdump -", "jfrdump <(cat a.jfr)"}) {
    EXPECT_EQ(output(command), summary) << command;
  }
}

TEST_F(Tools, ReadEveryCompressionFromAFileOrAPipe) {
  JFR_NEEDS(run("type gzip xz zstd lz4 zip").exit_code == 0, "gzip, xz, zstd, lz4 and zip");
  const std::string plain = output("jfr2json a.jfr");
  for (const std::string pack :
       {"gzip -c a.jfr", "xz -c a.jfr", "zstd -qc a.jfr", "lz4 -qc a.jfr",
        "echo hello > README; zip -q - README a.jfr | cat",
        "{ head -c 1750 a.jfr | zstd -q; tail -c +1751 a.jfr | zstd -q; }"}) {
    EXPECT_EQ(output(pack + " > packed.jfr; jfr2json packed.jfr"), plain) << pack;
    EXPECT_EQ(output("cat packed.jfr | jfr2json -"), plain) << pack;
    expect_failure("head -c 600 packed.jfr | jfr2json -", 1, "standard input: ");
  }
}

TEST_F(Tools, AnOffsetFromTheEndWorksOnAPipe) {
  EXPECT_EQ(output("gzip -c a.jfr | jfr2json --lines --from -1s - | wc -l"), "3\n");
}

TEST_F(Tools, ExitCodesSayWhoIsAtFault) {
  expect_failure("jfrdump", 2, "--help");
  expect_failure("jfrdump prnt a.jfr", 2, "\"prnt\" is neither a command nor a file");
  expect_failure("jfrdump print", 2, "FILE is required. See jfrdump print --help");
  expect_failure("jfrdump print --json --xml a.jfr", 2, "only one of");
  expect_failure("jfrdump print --stack-depth -1 a.jfr", 2, "not zero or a positive integer");
  expect_failure("jfr2json --from yesterday a.jfr", 2, "\"yesterday\" is not a time");
  expect_failure("jfr2json --jdk --lines a.jfr", 2, "--jdk");
  expect_failure("jfrdump missing.jfr", 2, "jfrdump: missing.jfr: cannot open: No such file");
  expect_failure("jfr2json a.jfr > /dev/full", 2, "standard output: cannot write: No space left");
  expect_failure("echo hello > b.jfr; jfrdump b.jfr", 1, "jfrdump: b.jfr: not a JFR recording");
  expect_failure(": > b.jfr; jfrdump b.jfr", 1, "not a JFR recording");
}

TEST_F(Tools, SuggestTheNearestName) {
  expect_failure("jfrdump sumary", 2, "neither a command nor a file; did you mean summary?");
  expect_failure("jfrdump print --evnts=A a.jfr", 2, "no flag --evnts; did you mean --events?");
  expect_failure("jfr2json --line a.jfr", 2, "did you mean --lines?");
  expect_failure("jfrdump top --profile aloc a.jfr", 2, "did you mean alloc?");
  for (const std::string command : {"print", "summary", "metadata", "scrub -o b.jfr", "tail"}) {
    expect_failure("jfrdump " + command + " --events StackTraceReqest a.jfr", 0,
                   "did you mean StackTraceRequest?");
  }
}

TEST_F(Tools, ABadConditionIsWrongUsageInAFileAndInAPipe) {
  for (const std::string command : {"jfr2json", "jfrdump summary", "jfrdump scrub -o b.jfr"}) {
    expect_failure(command + " --where 'userData>' a.jfr", 2, "\n  userData>\n           ^\n");
    expect_failure(command + " --where 'usrData>1' a.jfr", 2, "did you mean userData?");
    expect_failure("cat a.jfr | " + command + " --where 'usrData>1' -", 2,
                   "did you mean userData?");
  }
  EXPECT_EQ(run("test -e b.jfr").exit_code, 1);
}

TEST_F(Tools, TakeManyInputsAndGoOnAfterADamagedOne) {
  EXPECT_EQ(output("jfr2json --lines --from 0s a.jfr <(gzip -c strings.jfr)"),
            output("jfr2json --lines a.jfr; jfr2json --lines strings.jfr"));
  EXPECT_THAT(output("jfrdump a.jfr strings.jfr"), HasSubstr("Chunks: 3\n"));
  const Outcome outcome = run("jfr2json cut.jfr strings.jfr");
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.out, HasSubstr("demo.Thing"));
  EXPECT_THAT(outcome.err, HasSubstr("jfrdump repair cut.jfr -o"));
  expect_failure("jfrdump summary a.jfr a.jfr", 0, "a.jfr: chunk 1 and 1 more repeat events");
  expect_failure("jfrdump summary - - < a.jfr", 2, "only one input can be standard input");
}

TEST_F(Tools, WriteWhatIsSoundBeforeTheyReportDamage) {
  for (const std::string command :
       {"jfrdump summary", "jfrdump print", "jfrdump metadata", "jfrdump inspect", "jfr2json"}) {
    const Outcome outcome = run(command + " cut.jfr");
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_THAT(outcome.out, HasSubstr("StackTraceRequest"));
    EXPECT_THAT(outcome.err, HasSubstr(": cut.jfr: chunk 2 is cut short at byte 3471"));
  }
  EXPECT_TRUE(run("jfr2json cut.jfr").out.ends_with("}}\n]\n"));
}

TEST_F(Tools, AClosedPipeEndsThemQuietly) {
  EXPECT_EQ(output("for i in $(seq 500); do echo a.jfr; done | xargs cat > long.jfr; jfr2json "
                   "long.jfr | head -1"),
            "[\n");
}

TEST_F(Tools, AFileThatShrinksIsAnErrorNotACrash) {
  expect_failure(
      "for i in $(seq 3000); do echo a.jfr; done | xargs cat > long.jfr\n"
      "jfr2json long.jfr | { head -c 1000; : > long.jfr; cat; } > /dev/null",
      1, "long.jfr: the file shrank");
}

TEST_F(Tools, ControlCharactersNeverReachATerminal) {
  JFR_NEEDS(run("type script").exit_code == 0, "script");
  EXPECT_THAT(output("jfrdump print strings.jfr"), HasSubstr("\x1b[31m"));
  const std::string shown = output("script -qec 'jfrdump print strings.jfr' /dev/null");
  EXPECT_THAT(shown, HasSubstr("a\\u0000b\\u001b[31m"));
  EXPECT_THAT(shown, Not(HasSubstr("\x1b")));
  expect_failure(R"(jfrdump $'\e[31m\xc2\x9b.jfr')", 2, "\\u001b[31m\\u009b.jfr");
}

TEST_F(Tools, EveryHelpHasAnExample) {
  for (const std::string command :
       {"jfrdump", "jfrdump summary", "jfrdump print", "jfrdump metadata", "jfrdump inspect",
        "jfrdump encode", "jfr2json", "jfrgen"}) {
    EXPECT_THAT(output(command + " --help"), HasSubstr("Example:\n  " + command));
  }
  EXPECT_EQ(output("jfrdump help print"), output("jfrdump print --help"));
}

TEST_F(Tools, ProfilesSayWhatTheyAreAndAreNeverEmpty) {
  EXPECT_THAT(output("gzip -c a.jfr | jfrdump top --by USERDATA -n 1 -"),
              testing::MatchesRegex("request profile: 6 samples.*userData\n.*and [0-9] more\n"));
  const Outcome collapsed =
      run("jfrdump convert --format collapsed a.jfr | awk '{ n += $NF } END { print n }'");
  EXPECT_EQ(collapsed.out, "6\n");
  EXPECT_THAT(collapsed.err, HasSubstr("jfrdump: request profile: 6 samples"));
  expect_failure("jfrdump flame --profile lock a.jfr -o none.html", 1,
                 "a.jfr: no lock samples; it holds 6 jdk.StackTraceRequest (request)");
  expect_failure("jfrdump flame --diff strings.jfr a.jfr -o none.html", 1,
                 "strings.jfr: no request");
  EXPECT_EQ(output("ls | grep -c html || true"), "0\n");
  expect_failure("jfrdump flame --diff cut.jfr a.jfr -o cut.jfr", 2, "would replace an input");
  expect_failure("jfrdump flame --diff cut.jfr a.jfr -o some.html", 1, "is cut short");
  EXPECT_EQ(output("tail -n 1 some.html"), "</html>\n");
  expect_failure("jfrdump convert a.jfr", 2, "--format is required");
  expect_failure("jfrdump top --profile cpu --by userData a.jfr", 2,
                 "no cpu samples have the field userData");
  expect_failure("jfrdump top --profile lock --by userData a.jfr", 2, "only the profiles request");
}

TEST_F(Tools, TailTakesWhatTheOthersTake) {
  const std::string lines = output("jfr2json --lines a.jfr");
  for (const char* command : {"jfrdump tail --json a.jfr", "cat a.jfr | jfrdump tail --json -",
                              "gzip -k a.jfr; jfrdump tail --json a.jfr.gz"})
    EXPECT_EQ(output(command), lines) << command;
  EXPECT_EQ(output("jfrdump tail a.jfr"), output("jfrdump print a.jfr"));
  expect_failure("jfrdump tail missing.jfr", 2, "missing.jfr: cannot open");
  expect_failure("jfrdump tail --from soon a.jfr", 2, "is not a time");
  expect_failure("seq 100 > text; jfrdump tail text", 1, "not a JFR recording");
}

TEST_F(Tools, TheManPagesHaveEveryOptionOfTheHelp) {
  JFR_NEEDS(run("type groff").exit_code == 0, "groff");
  EXPECT_EQ(output("cd " + shell_word(JFR_BUILD_DIR "/tools") + R"sh(
      flags() { grep -o -- '--[a-z][a-z0-9-]*' | sort -u; }
      commands=$(jfrdump --help | sed -n '/^Subcommands/,/^$/s/^  \([a-z]\+\) .*/\1/p')
      for name in jfrdump jfr2json jfrgen; do
        diff <(groff -man -Tascii -P-cbou -ww $name.1 | flags) \
             <({ $name --help; [ $name != jfrdump ] || xargs -I{} $name {} --help <<<$commands; } | flags)
      done
      groff -man -Tascii -P-cbou jfrdump.1 | grep -c '^ *jfrdump merge .OPTION.... IN... -o FILE$')sh"),
            "1\n");
}

TEST_F(Tools, ShellsCompleteCommandsOptionsAndChoices) {
  JFR_NEEDS(run("type zsh fish").exit_code == 0, "zsh and fish");
  const std::string start = "export HOME=$PWD TOOLS=" + shell_word(JFR_BUILD_DIR "/tools") + R"sh(
      set -- 'jfrdump fl' 'jfrdump top --so' 'jfrdump top --profile wa' 'jfr2json --int'
  )sh";
  const std::string expected = "flame\n--sort\nwall\n--int64-as-string\n";
  EXPECT_EQ(output(start + R"sh(. "$TOOLS/jfrdump.bash"; . "$TOOLS/jfr2json.bash"
      for line; do
        COMP_WORDS=($line); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _$COMP_WORDS $COMP_WORDS ${COMP_WORDS[-1]} ${COMP_WORDS[-2]}; echo "${COMPREPLY[@]}"
      done)sh"),
            expected);
  EXPECT_EQ(output(start + R"sh(fish --no-config -c '
      set fish_function_path $__fish_data_dir/functions
      source $TOOLS/jfrdump.fish; source $TOOLS/jfr2json.fish
      for line in $argv; complete -C $line; end' "$@" | cut -f1)sh"),
            expected);
  // It completes only on a terminal. Each line is typed there, and its last word printed.
  EXPECT_EQ(output(start + R"sh(cat > .zshrc <<'END'
      fpath=($TOOLS $fpath); autoload compinit; compinit -u -D
      jfrdump jfr2json() { print -r -- $@[-1] >> completed }
END
      timeout 100 zsh -f -c 'zmodload zsh/zpty; zpty shell zsh -d -i
          for line; do zpty -w shell "$line$(printf "\t")"; done
          zpty -w shell exit; zpty -r shell > /dev/null' zsh "$@"; cat completed)sh"),
            expected);
}

TEST_F(Tools, Jfr2jsonGivesTheJdksDocumentOnRequest) {
  EXPECT_EQ(output("jfr2json --jdk a.jfr"), output("jfrdump print --json a.jfr"));
}

TEST_F(Tools, MetadataWithoutAFileShowsTheBuiltInTypes) {
  EXPECT_THAT(output("jfrdump metadata --events StackTraceRequest"),
              HasSubstr("@Experimental\nclass StackTraceRequest extends jdk.jfr.Event {"));
}

TEST_F(Tools, EncodeTakesBackWhatJfr2jsonGives) {
  const std::string text = output("jfr2json strings.jfr | tee events.json");
  output("jfrdump metadata --schema strings.jfr > schema.json");
  EXPECT_EQ(output("gzip -c events.json | jfrdump encode --schema schema.json - -o - | jfr2json -"),
            text);
  EXPECT_EQ(output("jfrdump encode --schema schema.json events.json -o b.jfr.zst && zstd -qd "
                   "b.jfr.zst && jfr2json b.jfr"),
            text);
  expect_failure("jfrdump encode events.json -o b.jfr", 1,
                 "events.json: line 2: demo.Thing: no schema declares");
  EXPECT_EQ(output("jfr2json b.jfr"), text);
  expect_failure("ln -s events.json link; jfrdump encode --schema schema.json events.json -o link",
                 2, "would replace an input");
  expect_failure("jfrdump encode --schema missing.json events.json -o b.jfr", 2,
                 "missing.json: cannot read");
}

TEST_F(Tools, JfrgenNamesWhatItCannotGenerate) {
  const auto with_fields = [](const std::string& fields) {
    return R"(echo '{"types": [{"name": "a.E", "kind": "event", "fields": [)" + fields +
           "]}]}' > s.json; jfrgen s.json";
  };
  EXPECT_THAT(output(with_fields(R"({"name": "httpURLCount", "type": "int"})")),
              HasSubstr("std::int32_t http_url_count = {};"));
  expect_failure(with_fields(R"({"name": "x", "type": "lnog"})"), 1,
                 "a.E.x: its type \"lnog\" is not declared");
  expect_failure(with_fields(R"({"name": "aB", "type": "int"}, {"name": "a_b", "type": "int"})"), 1,
                 "a.E.a_b: it and a.E.aB would both be E::a_b");
  expect_failure(with_fields("") + " --namespace my-app", 2, "cannot name a C++ namespace");
}

TEST_F(Tools, TheExamplesRun) {
  EXPECT_EQ(output("write_requests r.jfr && top_methods r.jfr"), "3 work\n");
  EXPECT_THAT(
      output("write_orders o.jfr && jfr2json o.jfr"),
      HasSubstr(
          R"("customer":{"name":"Grace","member":false},"items":[{"sku":"pot","count":1}],"payload":512)"));
}

}  // namespace
}  // namespace test
