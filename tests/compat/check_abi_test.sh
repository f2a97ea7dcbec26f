#!/usr/bin/env bash
# Shows that .ci/check_abi.py notices each kind of break, and ignores what breaks nothing.
# Usage: check_abi_test.sh FOLDER_WITH_THE_SHARED_LIBRARIES
set -euo pipefail
libraries=$(realpath "$1")
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

start_afresh() {
  rm -rf "${scratch:?}"/*
  cp -r libjfr/include "$scratch"
  ln -s "$libraries"/libjfr{,-native,-jvm,-read}.so "$scratch"
}

# edit SED_SCRIPT changes the copy of recorder.h.
edit() {
  sed -i "$1" "$scratch/include/jfr/recorder.h"
  ! cmp -s {libjfr,"$scratch"}/include/jfr/recorder.h
}

# replace_library SYMBOL VERSION puts a library that has only that symbol in place of jfr-native.
replace_library() {
  rm "$scratch/libjfr-native.so"
  echo "$2 { global: *; };" >"$scratch/versions"
  echo "void $1(void) {}" | cc -x c - -shared -o "$scratch/libjfr-native.so" \
    -Wl,-soname,libjfr-native.so.0,--version-script="$scratch/versions"
}

check() { .ci/check_abi.py "$scratch" --include "$scratch/include"; }

# expect_break LINE: the check must fail, and name the line of the baseline that starts so.
expect_break() {
  local report
  if report=$(check) || ! grep -qF "changed or gone: $1" <<<"$report"; then
    printf 'The ABI check missed a change to "%s". It said:\n%s\n' "$1" "$report" >&2
    exit 1
  fi
  echo "The ABI check notices a change to \"$1\""
  start_afresh
}

start_afresh
edit 's/^} jfr_frame;/  int64_t address;\n&/'
expect_break 'struct jfr_frame: size 48'
edit 's/^} jfr_thread_info;/  bool fits_in_the_padding;\n&/'
expect_break 'struct jfr_thread_info: size 48'
edit 's/int32_t line;/int32_t modifiers;/; t; s/int32_t modifiers;/int32_t line;/'
expect_break 'field jfr_frame.line: int32_t, offset 32'
edit 's/int64_t jfr_now(/int32_t jfr_now(/'
expect_break 'function jfr_now:'
edit 's/JFR_DROPPED = 32/JFR_DROPPED = 31/'
expect_break 'constant JFR_DROPPED: 32'
replace_library jfr_native_other JFR_0
expect_break 'symbol jfr_native_install@JFR_0'
replace_library jfr_native_install JFR_1
expect_break 'symbol jfr_native_install@JFR_0'

# Another body and other names of parameters leave the report as it was.
before=$(check || true)
edit 's/(const char\* text) { return jfr_text_n(text,/(const char* s) { return jfr_value_of(JFR_VALUE_TEXT, s,/'
[[ $(check || true) == "$before" ]]
echo "The ABI check ignores the body of an inline function"
