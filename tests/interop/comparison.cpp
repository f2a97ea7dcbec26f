#include "interop/comparison.hpp"

#include "read/recording_state.hpp"
#include "support/checks.hpp"

namespace test {

std::vector<std::string> every_form() {
  return {"summary", "metadata", "print", "print --exact", "print --json", "print --xml"};
}

bool expect_same_output(const Scratch& scratch, const Jdk& jdk, const std::string& arguments) {
  const Outcome ours = scratch.run("jfrdump " + arguments + " > ours");
  EXPECT_EQ(ours.exit_code, 0) << arguments << ": " << ours.err;
  if (scratch.run(jdk.tool("jfr") + " " + arguments + " > theirs").exit_code != 0) return false;
  const Outcome difference = scratch.run("cmp theirs ours || diff -a theirs ours | head -20");
  EXPECT_EQ(difference.out + difference.err, "") << arguments;
  return true;
}

bool expect_remembered_output(const Scratch& scratch, const Jdk& jdk, const std::string& form,
                              const std::string& file) {
  // Exit code 1 is the JDK's refusal or crash, which is remembered too. A short run is quicker
  // without the optimising compiler.
  const Outcome outcome = scratch.run("jfr=" + jdk.tool("jfr") + " form=" + shell_word(form) +
                                      " file=" + shell_word(file) + R"sh(
      digest() { xxh128sum | cut -c-32; }
      folder=${XDG_CACHE_HOME:-$HOME/.cache}/libjfr/digests
      kept=$folder/$({ stat -Lc '%n %s %Y' "${jfr%/bin/jfr}/lib/modules"; echo "$form"; cat "$file"; } | digest) || exit
      if [[ ! -s $kept ]]; then
        flags=(-J-XX:+UseSerialGC -J-XX:-UsePerfData)
        [[ $form == print* ]] && (($(stat -c %s "$file") > 300000)) || flags+=(-J-XX:TieredStopAtLevel=1)
        theirs=$("$jfr" "${flags[@]}" $form "$file" 2>/dev/null | digest) || { (($? == 1)) || exit; theirs=fails; }
        mkdir -p "$folder" && echo "$theirs" > "$kept.$$" && mv "$kept.$$" "$kept" || exit
      fi
      ours=$(jfrdump $form "$file" | digest) || exit
      [[ $ours == $(<"$kept") ]] && echo same || cat "$kept")sh");
  EXPECT_EQ(outcome.exit_code, 0) << form << " " << file << ": " << outcome.err;
  if (outcome.out == "fails\n") return false;
  return outcome.out == "same\n" || expect_same_output(scratch, jdk, form + " " + file);
}

std::vector<std::string> split_into_chunks(const Scratch& scratch, const std::string& path) {
  const jfr::Recording recording = must(jfr::Recording::open(path));
  auto chunks = jfr::detail::RecordingState::of(recording).chunks();
  std::vector<std::string> names;
  while (const auto chunk = chunks.next()) {
    names.push_back("chunk" + std::to_string(names.size() + 1) + ".jfr");
    scratch.write(names.back(), jfr::detail::as_text({chunk->begin(), chunk->end()}));
  }
  return names;
}

void expect_json_round_trip(const Scratch& scratch, const std::string& path) {
  const Outcome outcome = scratch.run("set -e; file=" + shell_word(path) + R"(
      jfr2json "$file" > first.json
      jfrdump metadata --schema "$file" > schema.json
      jfrdump encode --schema schema.json first.json -o encoded.jfr
      jfr2json encoded.jfr | cmp - first.json)");
  EXPECT_EQ(outcome.exit_code, 0) << outcome.out << outcome.err;
}

}  // namespace test
