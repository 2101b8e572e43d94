#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests.
# Usage: test.sh [release | debug | asan | tsan] [ctest options]
set -euo pipefail
cd "$(dirname "$0")/.."

preset=${1:-release}
tools/install-deps.sh test
cmake --preset "$preset" --log-level=WARNING
cmake --build --preset "$preset"
ctest --preset "$preset" --parallel "$(nproc)" "${@:2}"
