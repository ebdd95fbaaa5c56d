#!/usr/bin/env bash
# Packs a finished build, with every library and file that it uses, as NAME.tar.xz in OUTPUT. The
# tarball runs wherever it is unpacked. package.sh calls this, on Debian.
# Usage: scripts/make-tarball.sh BUILD OUTPUT
set -euo pipefail
if [ $# -ne 2 ]; then
    echo "Usage: scripts/make-tarball.sh BUILD OUTPUT" >&2
    exit 2
fi
build=$1 output=$(realpath -m "$2")
resources=$(cd "$(dirname "$0")/../resources/tarball" && pwd)
system=/usr/lib/x86_64-linux-gnu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

version=$("$build/bin/myofield-cli" --version)
name=myofield-${version#* }-linux-x86_64
root=$scratch/$name
cmake --install "$build" --prefix "$root" --strip >/dev/null
cd "$root"

# bundle FOLDER FILE...: copies files of this machine, and notes them for the list of licences.
bundle() {
    mkdir -p "$1"
    cp --dereference --recursive "${@:2}" "$1"
    realpath "${@:2}" >>"$scratch/bundled"
}

bundleQtPlugins() {
    local plugin
    for plugin in platforms/libq{xcb,offscreen} {iconengines/libqsvgicon,imageformats/libqsvg} \
        platforminputcontexts/libcomposeplatforminputcontextplugin; do
        bundle "lib/myofield/qt/${plugin%/*}" "$system/qt6/plugins/$plugin.so"
    done
    cp "$resources/qt.conf" libexec
}

# The GPU module is not asked, since it needs only NVIDIA's libraries beyond those of the programs.
bundleLibraries() {
    local needs libraries
    needs=$(find bin lib -type f \( -path 'bin/*' -o -name 'lib*.so*' \) -exec ldd {} +)
    if grep 'not found' <<<"$needs" >&2; then exit 1; fi
    mapfile -t libraries < <(awk '$2 == "=>" { print $3 }' <<<"$needs" | sort -u)
    bundle lib/myofield/runtime "${libraries[@]}"

    # The C library lies apart. The programs use it, but a program that links libmyofield.so has
    # the machine's. NVIDIA's libraries ask for the last four, which must be of the same release.
    local glibc=(libc.so.6 libm.so.6 libresolv.so.2 libmvec.so.1
        libdl.so.2 libpthread.so.0 librt.so.1 libutil.so.1)
    (cd lib/myofield/runtime && rm -f "${glibc[@]}" ld-linux*)
    bundle lib/myofield/glibc "${glibc[@]/#/$system/}" "$system/gconv"
    # No DICOM file is in one of the mainframes' character sets.
    rm lib/myofield/glibc/gconv/{IBM,EBCDIC}*.so
    cp --dereference "$system/ld-linux-x86-64.so.2" libexec/myofield-loader

    # shellcheck disable=SC2016  # the loader expands $ORIGIN
    {
        patchelf --set-rpath '$ORIGIN' lib/myofield/runtime/*
        patchelf --set-rpath '$ORIGIN/myofield/runtime' "$(realpath lib/libmyofield.so)"
    }
}

bundleData() {
    bundle share/myofield /usr/share/libdcmtk*/{dicom,private}.dic
    bundle share/myofield/fonts /usr/share/fonts/opentype/inter/Inter-{Regular,SemiBold,Bold}.otf \
        /usr/share/fonts/truetype/dejavu/DejaVuSans{,-Bold}.ttf
    cp "$resources/fonts.conf" share/myofield
}

# Each bundled file's Debian package says who wrote it and on what terms.
listLicences() {
    local folder=share/doc/myofield/licences file package packages=()
    while read -r file; do
        # Some packages still list their files below /lib, which is a link to /usr/lib.
        package=$(dpkg-query --search "$file" 2>/dev/null || dpkg-query --search "${file#/usr}")
        packages+=("${package%%:*}")
    done < <(sort -u "$scratch/bundled")
    mapfile -t packages < <(printf '%s\n' "${packages[@]}" | sort -u)
    mkdir -p "$folder"
    for package in "${packages[@]}"; do
        cp "/usr/share/doc/$package/copyright" "$folder/$package.txt"
    done
    cp --recursive /usr/share/common-licenses "$folder"
    {
        echo "The tarball holds files of these Debian packages. Each line gives the package, then"
        echo "the name and version of its source. Its terms are in PACKAGE.txt, beside this list."
        echo
        # shellcheck disable=SC2016  # dpkg-query expands these
        dpkg-query --show --showformat '${Package;-28} ${source:Package} ${source:Version}\n' \
            "${packages[@]}"
    } >"$folder/PACKAGES.txt"
    ln -s share/doc/myofield/docs/licences.md LICENCES.md
}

mkdir libexec
if [ -e bin/myofield ]; then bundleQtPlugins; fi
bundleLibraries
bundleData
listLicences
for program in bin/*; do
    mv "$program" libexec
    install -m 755 "$resources/launcher.sh" "$program"
done

mkdir -p "$output"
export XZ_OPT=${XZ_OPT:---threads=0 --x86 --lzma2=preset=6,dict=32MiB}
tar --create --xz --sort=name --owner=0 --group=0 \
    --mode=go+rX,go-w --file "$output/$name.tar.xz" --directory "$scratch" "$name"
echo "$output/$name.tar.xz"
