#!/usr/bin/env bash
# Takes the manual's pictures again, from the tests' tour of the window. Needs pngquant.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
shots=$(mktemp -d)
trap 'rm -rf "$shots"' EXIT

# The manual shows generated images only.
unset MYOFIELD_TEST_INPUT QT_SCALE_FACTOR
export QT_QPA_PLATFORM=offscreen MYOFIELD_TEST_SCREENSHOTS=$shots
MYOFIELD_TEST_BENCHMARK=filters-equalise "$root/build/testbin/ui_tour"
"$root/build/testbin/ui_levelset"
"$root/build/testbin/ui_views"
"$root/build/testbin/ui_signing" theManualsWalk

keep() {
    pngquant --force --strip --nofs --speed 1 --output "$root/docs/images/$2.png" "$shots/$1.png"
}
keep read-analysed window
for step in open flag settings report; do keep "read-$step" "read-$step"; done
keep segment-shape-prior-1366x768 segment
keep motion-arrows-1366x768 motion
keep filters-edges-1366x768 filters
keep benchmarks-1366x768 benchmarks
keep level-set-running level-set
keep views-phantom views
