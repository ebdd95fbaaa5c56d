#!/usr/bin/env bash
# Prints the accuracy table of docs/validation.md, and fails if a figure misses its bar. The public
# data is read from MYOFIELD_DATA; rows that need it are skipped, visibly, where it is absent.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/build.sh --tests >&2
printf '| test | result |\n|---|---|\n'
status=0
for program in accuracy_learned accuracy_untrained accuracy_one_seed; do
  "build/testbin/$program" | grep --line-buffered -E '^(\||SKIP|FAIL|QFATAL)' || status=1
done
exit "$status"
