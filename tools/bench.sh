#!/usr/bin/env bash
# Runs Segue beside its peers and floors, and prints each ratio against its target. The exit status
# is 1 if one is missed. Options go to Google Benchmark, as in --benchmark_filter=round_trip.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/install-deps.sh bench
cmake --preset release --log-level=WARNING
cmake --build --preset release --target segue_bench
cp bench/peers/package.json build/release/bench/
npm install --prefix build/release/bench --engine-strict --ignore-scripts --no-audit --no-fund --loglevel=error
exec build/release/bench/segue_bench "$@"
