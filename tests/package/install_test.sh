#!/usr/bin/env bash
# Installs a build outside the checkout, by `cmake --install` or from its .deb, and uses it there.
# Usage: install_test.sh prefix|deb BUILD
set -euo pipefail
way=$1 build=$2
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
if [ "$way" = deb ]; then
    command -v dpkg-shlibdeps >/dev/null || exit 77
    installFromDeb
else
    cmake --install "$build" --prefix "$prefix" >/dev/null
fi

for file in "$prefix"/bin/* "$prefix"/lib/libmyofield.so; do
    needs=$(readelf --dynamic "$file")
    if grep -qE "libcu|$build" <<<"$needs"; then fail "$file needs CUDA or the build folder"; fi
done
"$cli" phantom -o heart --size 96 --slices 8 --phases 6 >/dev/null
"$cli" analyze heart/dicom -o result >analysis.txt
[ -s result/report.pdf ] || fail "there is no report"
checkDesktop
checkCompletion
checkExample
