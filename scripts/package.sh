#!/usr/bin/env bash
# Builds build/myofield_VERSION_ARCH.deb, and build/myofield-VERSION-linux-x86_64.tar.xz, which
# needs neither root nor packages. Both hold machine code for every supported GPU.
# Usage: scripts/package.sh [CMake options...]
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/build.sh -DEVERY_GPU=ON "$@"
scripts/make-tarball.sh build build
cpack --config build/CPackConfig.cmake -B build
