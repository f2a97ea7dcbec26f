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
  if (scratch.run(jdk.jfr() + " " + arguments + " > theirs").exit_code != 0) return false;
  const Outcome difference = scratch.run("cmp theirs ours || diff -a theirs ours | head -20");
  EXPECT_EQ(difference.out + difference.err, "") << arguments;
  return true;
}

bool expect_stored_output(const Scratch& scratch, const Jdk& jdk, const std::string& form,
                          const std::string& file) {
  // Exit code 1 is the JDK's refusal or crash.
  const Outcome outcome = scratch.run(
      "jfr=" + jdk.tool("jfr") + " form=" + shell_word(form) + " file=" + shell_word(file) +
      " table=" + shell_word(source_path("testdata/expected/corpus-digests.tsv")) + R"sh(
      digest() { xxh128sum | cut -c-32; }
      key=$(digest <"$file")$'\t'$form$'\t'
      if [[ -n $JFR_NEW_DIGESTS ]] || ! theirs=$(grep -F "$key" "$table" | cut -f3); then
        theirs=$("$jfr" -J-XX:+UseSerialGC $form "$file" 2>/dev/null | digest) || { (($? == 1)) || exit; theirs=fails; }
        echo "$key$theirs" >>"${JFR_NEW_DIGESTS:-/dev/null}" || exit
      fi
      ours=$(jfrdump $form "$file" | digest) || exit
      [[ $ours == "$theirs" ]] && echo same || echo "$theirs")sh");
  EXPECT_EQ(outcome.exit_code, 0) << form << " " << file << ": " << outcome.err;
  if (outcome.out == "fails\n") return false;
  return outcome.out == "same\n" || expect_same_output(scratch, jdk, form + " " + file);
}

std::vector<std::string> split_into_chunks(const Scratch& scratch, const std::string& path) {
  const jfr::Recording recording = must(jfr::Recording::open(path));
  auto chunks = jfr::detail::read::RecordingState::of(recording).chunks();
  std::vector<std::string> names;
  while (const auto chunk = chunks.next()) {
    names.push_back("chunk" + std::to_string(names.size() + 1) + ".jfr");
    scratch.write(names.back(), jfr::detail::base::as_text({chunk->begin(), chunk->end()}));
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
