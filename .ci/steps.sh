# shellcheck shell=bash
# Runs steps and adds up their results, for .ci/run and .ci/long. Each of those declares `commands`,
# which has the command line for each step's name.
declare -A commands

# With CI set, a test that lacks a JDK or a package fails instead of being skipped.
export CI=true
corpus=$PWD/../shared/corpus
[[ ! -d $corpus ]] || export JFR_CORPUS=${JFR_CORPUS:-$corpus}

logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT

# Ends the script unless every argument is the name of a step.
check_names() {
  local name
  for name in "$@"; do
    [[ -v commands[$name] ]] && continue
    echo "There is no step '$name'. The steps are: ${!commands[*]}" >&2
    exit 2
  done
}

# step NAME. A step that counts its tests adds its counts, and any other step is one check.
step() {
  local name=$1 status=0 passed=0 failed=0 TIMEFORMAT='%0R s, with %0U + %0S s of CPU time'
  echo "==== $name: ${commands[$name]}"
  { time bash -c "${commands[$name]}" 2>&1 | tee "$logs/$name.log"; } 2>"$logs/$name.time" || status=$?
  if [[ $(tail -n 1 "$logs/$name.log") =~ ^([0-9]+)\ passed,\ ([0-9]+)\ failed ]]; then
    passed=${BASH_REMATCH[1]} failed=${BASH_REMATCH[2]}
  elif ((status == 0)); then
    passed=1
  fi
  ((status == 0 || failed > 0)) || failed=1
  echo "$passed $failed $name took $(<"$logs/$name.time")" >>"$logs/results"
}

# Prints the skipped tests, each step's result, the failed tests and the totals. It fails if anything
# failed.
report() {
  echo "==== results"
  grep -h '^skipped: ' "$logs"/*.log | sort -u
  awk '{ sub(/^[0-9]+ [0-9]+/, $2 ? "FAILED:" : "ok:"); print }' "$logs/results"
  grep -h '^failed: ' "$logs"/*.log
  awk '
    { passed += $1; failed += $2 }
    END { printf "%d passed, %d failed\n", passed, failed; exit failed > 0 }' "$logs/results"
}
