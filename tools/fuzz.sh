#!/usr/bin/env bash
# Builds the fuzzers, and runs each from the same seed. What one finds is left in build/fuzz.
# Usage: fuzz.sh [seconds for each] [fuzzer ...]
set -euo pipefail
cd "$(dirname "$0")/.."

seconds=${1:-5}
fuzzers=("${@:2}")
((${#fuzzers[@]} > 0)) || fuzzers=(journal hl7 documents framing http destinations)

tools/install-deps.sh fuzz
cmake --preset fuzz --log-level=WARNING
cmake --build --preset fuzz

# A journal that claims two million names takes ten seconds and a gigabyte under the sanitizers.
fuzz() {
  local corpus=build/fuzz/corpus/$2 log=build/fuzz/$2.log
  mkdir -p "$corpus"
  if [[ $2 == hl7 ]]; then cp examples/*/messages/*.hl7 "$corpus"; fi
  if ! TMPDIR=/dev/shm "build/fuzz/tests/fuzz/fuzz_$2" -seed=1 -max_total_time="$1" \
    -timeout=60 -rss_limit_mb=4096 -max_len=4096 -len_control=20 -print_funcs=0 \
    -dict=tests/fuzz/words.dict -artifact_prefix="build/fuzz/$2-" "$corpus" 2>"$log"; then
    tail -n 60 "$log"
    return 1
  fi
  echo "$2: $(tail -n 1 "$log")"
}
export -f fuzz
ASAN_SYMBOLIZER_PATH=$(command -v addr2line)
export ASAN_SYMBOLIZER_PATH
printf '%s\n' "${fuzzers[@]}" | xargs -n 1 -P "$(nproc)" bash -c 'fuzz "$@"' fuzz "$seconds"
