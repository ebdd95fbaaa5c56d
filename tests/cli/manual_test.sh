#!/usr/bin/env bash
# Runs every myofield-cli command that the README and the manual show in a block of shell commands.
# Each page gets a folder of its own, and generated files stand in for the reader's.
# Usage: manual_test.sh MYOFIELD_CLI [PAGE...]
set -euo pipefail
cli=$(realpath "$1")
shift
cd "$(dirname "$0")/../.."
manual=$PWD
[ $# -gt 0 ] || set -- README.md docs/*.md docs/methods/*.md
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
stock=$scratch/stock

# The examples' clicks lie in the default phantom's heart. Fewer phases keep the test short.
makeStock() {
    mkdir -p "$stock/studies" "$stock/two-stacks"
    cd "$stock"
    "$cli" phantom -o heart --phases 8
    "$cli" phantom -o small --size 64 --slices 5 --phases 3
    "$cli" analyze heart/dicom -o analysed --model none
    "$cli" segment heart/dicom --seed 138,128,6 -o mask.nii.gz --overlay scan.png
    "$cli" phantom -o still --size 64 --slices 5 --phases 1
    "$cli" convert still/dicom -o still.nii.gz
    cp -r small/dicom studies/first
    cp -r heart/dicom two-stacks/first
    cp -r small/dicom two-stacks/second
    cmake -E tar cf study.zip --format=zip two-stacks
    cmake -E tar cf scan.zip --format=zip heart/dicom
    printf 'id,path\ns01,%s\n' "$stock/small/dicom" >cohort.csv
}

# provide WORD: makes the reader's file of that name, unless an earlier example has.
provide() {
    local name=${1%/} from
    [ ! -e "$name" ] || return 0
    case $name in
    STUDY | INPUT | series | dicom | study) from=heart/dicom ;;
    STUDIES | studies) from=studies ;;
    cohort.csv | scan.png | scan.zip | study.zip) from=$name ;;
    es.nii.gz | ed.nii.gz) from=still.nii.gz ;;
    ed_labels.nii.gz) from=still/labels.nii.gz ;;
    */study.myofield | */labels.nii.gz) name=${name%/*} from=analysed ;;
    labels.nii.gz | theirs.nii.gz) from=heart/labels.nii.gz ;;
    *) return 0 ;;
    esac
    cp -r "$stock/$from" "$name"
}

# Whether it needs a PACS, a cluster or values of the reader's own, or is long and has its own test.
onlyParsed() {
    [[ " $* " =~ ^\ (pacs|selftest|bench)\ |\ (--shard|--merge|X,Y,SLICE)\  ]]
}

# shellcheck disable=SC2317  # the examples call it
myofield-cli() {
    # With --help the program checks the flags' names, and does nothing more.
    if onlyParsed "$@"; then set -- "$@" --help; fi
    local word previous=""
    for word in "${@:2}"; do
        [ "$previous" = -o ] || provide "$word"
        previous=$word
    done
    "$cli" "$@"
}

examplesOf() {
    sed -e ':join' -e '/\\$/{N;s/\\\n//;bjoin}' "$1" |
        awk '/^```/ { inside = !inside; next } inside' |
        sed -nE 's,^(build/bin/)?(myofield-cli .*),\2,p'
}

(makeStock) >"$scratch/log" 2>&1 &
wait $! || { cat "$scratch/log" && exit 1; }
count=0 failures=0
for page in "$@"; do
    cd "$(mktemp -d -p "$scratch")"
    while read -r example; do
        count=$((count + 1))
        # The PACS page keeps its server's flags in a variable, which stays empty here.
        if ! (set +u && eval "$example") >"$scratch/log" 2>&1 </dev/null; then
            echo "FAIL: $page: $example"
            tail -n 3 "$scratch/log"
            failures=$((failures + 1))
        fi
    done < <(examplesOf "$manual/$page")
done
echo "$count examples, $failures failed"
[ "$count" -gt 0 ] && [ "$failures" -eq 0 ]
