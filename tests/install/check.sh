#!/usr/bin/env bash
# Takes Segue as a stranger would: from its packages, from cmake --install, and from a git URL.
# It installs the packages on this machine for a minute, and so needs root or sudo.
set -euo pipefail
cd "$(dirname "$0")/../.."
root=$PWD

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

if [[ -e /etc/segue || -e /var/lib/segue ]]; then
  echo "Segue is or was installed here, and this check would remove it and its data" >&2
  exit 1
fi
tools/install-deps.sh fuzz # For clang.
tools/package.sh
work=$(mktemp -d)
trap 'as_root dpkg --purge segue libsegue-dev; as_root rm -rf "$work" /var/lib/segue' EXIT
cp -r tests/install/outside "$work"
cd "$work"

build_outside() {
  cmake -S outside -B "$1" -G Ninja --log-level=WARNING -DCMAKE_CXX_FLAGS=-Werror "${@:2}"
  cmake --build "$1"
  [[ $("$1/outside") == relayed ]]
}

cmake --install "$root/build/release" --prefix elsewhere >/dev/null
mv elsewhere moved
build_outside found -DCMAKE_PREFIX_PATH="$work/moved"

build_outside fetched -DSEGUE_URL="file://$root" -DSEGUE_TAG="$(git -C "$root" rev-parse HEAD)" \
  -DCMAKE_CXX_COMPILER=clang++-22
[[ $(find fetched -name 'libsegue_*.a' -printf '%f\n' | sort | xargs) == "libsegue_io.a libsegue_kernel.a libsegue_perf.a" ]]
if grep -iE '^[^/#]*(boost|openssl|sqlite|esbuild|gtest|cli11)' fetched/CMakeCache.txt; then exit 1; fi

as_root dpkg --install "$root"/build/packages/*.deb
ld.so --inhibit-cache /usr/bin/segue --version # With only the distribution's libraries and its own.
read -ra flags < <(pkg-config --cflags --libs segue-io)
g++ -std=c++23 -Werror outside/main.cpp "${flags[@]}" -o by_flags
[[ $(./by_flags) == relayed ]]
cp "$root/tests/install/service.py" "$root/tests/end_to_end/harness.py" .
as_root env SEGUE_PROGRAM=/usr/bin/segue /usr/bin/python3 -B -m unittest -v service
echo "Installing: passed"
