#!/usr/bin/env bash
# Builds build/myofield_VERSION_ARCH.deb.
# Usage: scripts/package.sh [CMake options...]
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/build.sh "$@"
cpack --config build/CPackConfig.cmake -B build
