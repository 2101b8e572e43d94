#!/usr/bin/env bash
# Builds segue_*.deb and libsegue-dev_*.deb in build/packages, for the distribution that it runs on.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/install-deps.sh package
cmake --preset release --log-level=WARNING
cmake --build --preset release --target segue
rm -rf build/packages
cpack --config build/release/CPackConfig.cmake -B build/packages
