#!/usr/bin/env bash
# Runs the tests under AddressSanitizer and UBSan, or the job runner's under ThreadSanitizer.
# Usage: scripts/sanitize.sh address|thread [ctest options...]
set -euo pipefail
cd "$(dirname "$0")/.."

case "${1:-}" in
address) sanitizers=address,undefined,float-cast-overflow target=all tests=. ;;
thread) sanitizers=thread target=jobs_runner tests=^jobs_ ;;
*)
    echo "Usage: scripts/sanitize.sh address|thread [ctest options...]" >&2
    exit 2
    ;;
esac
build=build-$1
shift

scripts/install-packages.sh scripts/packages/*.txt
cmake -S . -B "$build" -G Ninja --log-level=WARNING -DSANITIZE="$sanitizers" -DCMAKE_UNITY_BUILD=ON
cmake --build "$build" --target "$target" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"

export ASAN_OPTIONS=detect_stack_use_after_return=1
export LSAN_OPTIONS=suppressions=$PWD/tests/support/leaks.supp:print_suppressions=0
export UBSAN_OPTIONS=print_stacktrace=1
export QTEST_FUNCTION_TIMEOUT=3600000 # Qt Test would abort a case after five minutes
export TSAN_OPTIONS=halt_on_error=1:suppressions=$PWD/tests/support/races.supp
ctest --test-dir "$build" --output-on-failure --no-tests=error --parallel "$(nproc)" -R "$tests" "$@"
