#!/usr/bin/env bash
# Builds build/bin/myofield and build/bin/myofield-cli, installing what is missing first.
# Usage: scripts/build.sh [--tests] [CMake options...]
set -euo pipefail
cd "$(dirname "$0")/.."

target=programs
if [ "${1:-}" = --tests ]; then
    target=all
    shift
fi

scripts/install-packages.sh scripts/packages/*.txt

if [ ! -f build/CMakeCache.txt ]; then
    set -- -DCMAKE_UNITY_BUILD=ON "$@"
    if command -v ninja >/dev/null; then set -- -G Ninja "$@"; fi
fi
cmake -S . -B build --log-level=WARNING "$@"
cmake --build build --target "$target" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
