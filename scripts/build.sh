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

scripts/configure.sh "$@"
cmake --build build --target "$target" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
