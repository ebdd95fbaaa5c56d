#!/usr/bin/env bash
# Builds Myofield and opens the window on INPUT, or on the built-in sample. With no display, it
# analyses the sample into myofield-sample/.
# Usage: scripts/run.sh [INPUT]
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
"$root/scripts/build.sh"

if [ -n "${DISPLAY:-}${WAYLAND_DISPLAY:-}" ]; then
    exec "$root/build/bin/myofield" "${@:---sample}"
fi

cli=$root/build/bin/myofield-cli
if [ $# -gt 0 ]; then
    echo "There is no display for the window. Without one: $cli analyze INPUT -o DIR" >&2
    exit 1
fi
out=$root/myofield-sample
echo "There is no display, so the sample is analysed on the command line."
"$cli" phantom -o "$out"
"$cli" analyze "$out/dicom" -o "$out/result"
