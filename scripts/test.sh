#!/usr/bin/env bash
# Builds and runs the tests. Arguments go to ctest: scripts/test.sh -L unit
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/build.sh --tests
ctest --test-dir build --output-on-failure --no-tests=error --parallel "$(nproc)" "$@"
