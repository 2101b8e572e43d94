#!/usr/bin/env bash
# Checks the format of all C++, and runs clang-tidy, shellcheck, mypy and tsc on all code.
# Usage: lint.sh [analyser]    With that word, only clang-tidy's slowest checks.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/install-deps.sh test bench lint

files() { git ls-files -z --cached --others --exclude-standard "$@"; }

# Most of the time would go on headers, so each target's files are read together. The analyser looks
# into such files only if their path has this name.
joined=build/UnifiedSource
cmake --preset release -B "$joined" --log-level=WARNING >/dev/null
cp tests/.clang-tidy "$joined/tests/"

# The simulator's planted faults are left out.
tidy() {
  sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' "$joined/compile_commands.json" |
    grep -v "$joined/.*\.cpp$" |
    xargs -d '\n' -n 1 -P "$(nproc)" clang-tidy-22 -p "$joined" --quiet --checks="$1"
}

if [[ ${1:-} == analyser ]]; then
  tidy '-*,clang-analyzer-*,-clang-analyzer-optin.performance.Padding'

  # These two checks look only at the file that is compiled.
  cmake --preset release -B build/apart -DCMAKE_UNITY_BUILD=OFF --log-level=WARNING >/dev/null
  files '*.cpp' | xargs -0 grep -lE '^ *(using [a-z:][A-Za-z_:]*;|namespace \w+ =)' |
    xargs -n 1 -P "$(nproc)" clang-tidy-22 -p build/apart --quiet \
      --checks='-*,misc-unused-using-decls,misc-unused-alias-decls'
  echo "Analyser: no findings"
  exit
fi

files '*.cpp' '*.hpp' | xargs -0 clang-format-22 --dry-run --Werror
files '*.sh' '.ci/*' 'packaging/debian/p*' | xargs -0 shellcheck
files '*.py' | xargs -0 /usr/bin/python3 -m mypy
files '*.js' | xargs -0 -n 1 -P "$(nproc)" \
  tsc --allowJs --checkJs --strict --noEmit --target es2022 --lib es2022 --typeRoots io/script
tsc --project tools/console
tidy '-clang-analyzer-*'
echo "Lint: no findings"
