#!/usr/bin/env bash
# Builds Myofield and installs it below PREFIX, which is ~/.local by default.
# Usage: scripts/install.sh [PREFIX] [CMake options...]
set -euo pipefail

prefix=$HOME/.local
if [ $# -gt 0 ] && [[ $1 != -* ]]; then
    prefix=$(realpath -m "$1")
    shift
fi
cd "$(dirname "$0")/.."
scripts/build.sh "$@"
cmake --install build --prefix "$prefix" >/dev/null
echo "Installed in $prefix. The programs are in $prefix/bin."
