#!/usr/bin/env bash
# Runs the program under reloads, kills and failing peers, and checks that nothing is lost or grows.
# Usage: soak.sh [minutes]    The default is 20.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/install-deps.sh test
cmake --preset release --log-level=WARNING
cmake --build --preset release --target segue
export SEGUE_PROGRAM=$PWD/build/release/segue SEGUE_SOAK_MINUTES=${1:-20}
cd tests/end_to_end
exec /usr/bin/python3 -B -m unittest soak
