#!/usr/bin/env bash
# Installs a build outside the checkout, by `cmake --install` or from a package, and uses it there.
# Usage: install_test.sh prefix|deb|tarball BUILD
set -euo pipefail
way=$1 build=$2
scripts=$(cd "$(dirname "$0")/../../scripts" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "FAIL: $*" >&2
    exit 1
}

installFromDeb() {
    cpack --config "$build/CPackConfig.cmake" -B deb -D CPACK_DEBIAN_COMPRESSION_TYPE=zstd >/dev/null
    local depends
    depends=$(dpkg-deb --field deb/myofield_*.deb Depends)
    grep -q 'libgomp1' <<<"$depends" || fail "the libraries are missing from: $depends"
    if grep -qiE 'cuda|cublas|nvidia' <<<"$depends"; then fail "NVIDIA is a must in: $depends"; fi
    dpkg-deb --extract deb/myofield_*.deb root
    mv root/usr "$prefix"
}

installFromTarball() {
    mkdir "$prefix"
    tar -xf "$(XZ_OPT=-0 "$scripts/make-tarball.sh" "$build" .)" -C "$prefix" --strip-components 1
    local loaded
    loaded=$(LD_DEBUG=libs QT_QPA_PLATFORM=offscreen "$prefix/bin/myofield" --version 2>&1 |
        sed -n '/calling init: .*myofield-loader/,$s/.*calling init: //p')
    grep -q libqoffscreen <<<"$loaded" || fail "the loader did not say what it loaded"
    if grep -vF "$prefix/" <<<"$loaded"; then fail "the window loads those from this machine"; fi
    [ -s "$prefix/share/doc/myofield/licences/libc6.txt" ] || fail "a bundled library has no notice"
}

checkDesktop() {
    QT_QPA_PLATFORM=offscreen "$prefix/bin/myofield" --version | grep -q Myofield ||
        fail "the window does not start"
    local entry=$prefix/share/applications/myofield.desktop
    [ -s "$prefix/share/icons/hicolor/scalable/apps/$(sed -n 's/^Icon=//p' "$entry").svg" ] ||
        fail "the desktop entry's icon is missing"
    if command -v desktop-file-validate >/dev/null; then desktop-file-validate "$entry"; fi
}

# checkOffers EXPECTED WORD...
checkOffers() {
    local expected=$1
    shift
    COMP_WORDS=("$cli" "$@") COMP_CWORD=$#
    _myofield_cli "$cli"
    [ "${COMPREPLY[*]}" = "$expected" ] || fail "'$*' completes to '${COMPREPLY[*]}'"
}

checkCompletion() {
    # shellcheck source=resources/completion/myofield-cli.bash
    source "$prefix/share/bash-completion/completions/myofield-cli"
    checkOffers analyze ana
    checkOffers --papillary analyze study --pap
    checkOffers "auto cpu gpu" analyze --backend ""
    checkOffers level-set segment --method = l
    checkOffers "dct-decode dct-encode" filter --threads 2 dct
    checkOffers "" filter edges ""
    checkOffers "" analyze -o ""
    checkOffers "" nonsense --
}

checkExample() {
    cmake -S "$prefix/share/doc/myofield/examples/ejection-fraction" -B example \
        -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
    cmake --build example >/dev/null
    local ef
    ef=$(example/ejection-fraction heart/dicom | grep '^EF ')
    grep -q "^LV: .*$ef" analysis.txt || fail "the example's $ef is not the command line's"
}

prefix="$scratch/a prefix"
cli=$prefix/bin/myofield-cli
if [ "$way" != prefix ] && ! command -v dpkg-shlibdeps >/dev/null; then exit 77; fi
programs=bin
case $way in
prefix) cmake --install "$build" --prefix "$prefix" >/dev/null ;;
deb) installFromDeb ;;
tarball)
    installFromTarball
    programs=libexec
    ;;
esac

grep -q 'non-commercial' "$prefix/share/doc/myofield/copyright" || fail "the model's terms are missing"
if [ -d "$build/share/myofield/model" ]; then
    diff -r "$build/share/myofield/model" "$prefix/share/myofield/model" || fail "the model differs"
fi
for file in "$prefix/$programs"/myofield{,-cli} "$prefix"/lib/libmyofield.so; do
    needs=$(readelf --dynamic "$file")
    if grep -qE "libcu|$build" <<<"$needs"; then fail "$file needs CUDA or the build folder"; fi
done
"$cli" phantom -o heart --size 96 --slices 8 --phases 6 >/dev/null
"$cli" analyze heart/dicom -o result >analysis.txt
[ -s result/report.pdf ] || fail "there is no report"
checkDesktop
checkCompletion
checkExample
