#!/usr/bin/env bash
# Kills a batch of 100 generated studies, three of them broken, half-way, resumes it, and compares
# its table with an unbroken run's. Also prints the peak memory at 10 and at 100 studies.
# Arguments go to the batches: scripts/check-cohort.sh --threads 1
set -euo pipefail
cli=${MYOFIELD_CLI:-$(dirname "$0")/../build/bin/myofield-cli}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir "$work/10" "$work/100"
for number in $(seq 100); do
    "$cli" phantom -o "$work/phantom" --size 64 --slices 5 --phases 3 --threads 1 \
        --noise-seed "$number" --ef $((30 + number % 40)) >/dev/null
    mv "$work/phantom/dicom" "$work/100/p$number"
done
truncate --size 500 "$work"/100/p7/*
rm "$work"/100/p40/*
rm -r "$work/100/p83" && echo "not an image" >"$work/100/p83.nii.gz"
cp -r "$work"/100/p{1..10} "$work/10"

for count in 10 100; do
    env time -o "$work/memory" -f %M "$cli" batch "$work/$count" -o "$work/unbroken-$count" "$@" 2>/dev/null
    echo "Peak memory at $count studies: $(($(cat "$work/memory") / 1024)) MiB"
done

mkfifo "$work/progress"
"$cli" batch "$work/100" -o "$work/killed" "$@" 2>"$work/progress" &
exec 3<"$work/progress"
grep -q -F '[50/100]' <&3
kill -KILL $!
wait $! 2>/dev/null || true
test ! -e "$work/killed/table.csv"
"$cli" batch "$work/100" -o "$work/killed" "$@" 2>&1 | grep -E '^(Resuming|Warning)'

test "$(grep -c '^p[0-9]*,ok,' "$work/killed/table.csv")" = 97
diff -r "$work/unbroken-100" "$work/killed"
echo "The resumed run has the unbroken run's table and sheets, byte for byte"
