#!/usr/bin/env bash
# Installs the packages that are missing, and has CMake prepare build/.
# Usage: scripts/configure.sh [CMake options...]
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-packages.sh scripts/packages/*.txt

if [ ! -f build/CMakeCache.txt ]; then
    set -- -DCMAKE_UNITY_BUILD=ON "$@"
    if command -v ninja >/dev/null; then set -- -G Ninja "$@"; fi
fi
# package.sh turns EVERY_GPU on. It must not stay on, since it makes the GPU code slow to build.
cmake -S . -B build --log-level=NOTICE -DEVERY_GPU=OFF "$@"
