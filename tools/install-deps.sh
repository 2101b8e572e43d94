#!/usr/bin/env bash
# Installs whichever of the needed Debian or Ubuntu packages are missing.
# Usage: install-deps.sh [test] [bench] [fuzz] [lint] [package] [emulator]
# Without any, what building needs besides GCC 16 and CMake 4.4.
set -euo pipefail

packages=(
  ninja-build pkg-config liburing-dev libconcurrentqueue-dev libmimalloc-dev
  libxxhash-dev libtomlplusplus-dev libcli11-dev libspdlog-dev libboost-dev nlohmann-json3-dev
  libre2-dev libhwloc-dev libsimdjson-dev libpugixml-dev libcsv-dev libjavascriptcoregtk-4.1-dev
  libsqlite3-dev libsodium-dev libssl-dev libcurl4-openssl-dev libnats-dev libsystemd-dev
  esbuild node-react node-react-dom node-dagre-layout node-diff libjs-chart.js
  libgtest-dev libgmock-dev librapidcheck-dev python3
)
for group in "$@"; do
  case $group in
    test)
      packages+=(python3-hl7 spin graphviz openssl chromium chromium-driver python3-selenium
        prometheus python3-jsonschema openapi-specification curl nginx-light nats-server)
      ;;
    bench)
      packages+=(libbenchmark-dev libzmq3-dev libtbb-dev libatomic-queue-dev
        libreaderwriterqueue-dev nats-server haproxy nginx-light openssl)
      ;;
    fuzz) packages+=(clang-22 libclang-rt-22-dev) ;;
    lint) packages+=(git clang-format-22 clang-tidy-22 shellcheck mypy node-typescript) ;;
    package) packages+=(dpkg-dev file) ;;
    emulator) packages+=(qemu-user) ;;
    *)
      echo "usage: $0 [test] [bench] [fuzz] [lint] [package] [emulator]" >&2
      exit 2
      ;;
  esac
done

if ! command -v apt-get >/dev/null; then
  echo "There is no apt-get here, so these must be installed already: ${packages[*]}" >&2
  exit 0
fi

missing=()
for package in "${packages[@]}"; do
  status=$(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null || true)
  grep -qx installed <<<"$status" || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

echo "Installing ${missing[*]}"
as_root apt-get update -qq
as_root env DEBIAN_FRONTEND=noninteractive \
  apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null

# These packages start a service. Tests and benchmarks run their own copies, on loopback.
for package in "${missing[@]}"; do
  if [[ $package =~ ^(nats-server|haproxy|nginx|prometheus)(-light)?$ ]] && [[ -d /run/systemd/system ]]; then
    as_root systemctl disable --now "${BASH_REMATCH[1]}"
  fi
done
