#!/usr/bin/env bash
# Checks that Myofield installs and works on a machine that has nothing on it. It needs root and
# debootstrap, and makes its Debian 12 systems in FOLDER, where a later run finds them again.
#
# Usage: scripts/check-bare-root.sh FOLDER [CHECK...]
#   configure       In a clone of the last commit, install the packages and run CMake, without
#                   this machine's CUDA toolkit and then with it
#   readme          There, run the README's two commands: run.sh and test.sh (the default)
#   git             There, run install.sh, and analyse a series with the clone out of sight
#   package         There, run package.sh with this machine's CUDA toolkit, and check both files
#   FILE.deb        Install it on a system without the build's packages, and analyse a series
#   FILE.tar.xz     Unpack it beside a shell and nothing else, and analyse a series as `nobody`
#
# MYOFIELD_DATA is the public data, and MYOFIELD_SERIES a folder with a DICOM cine to analyse.
# Packages come from the mirror that this machine's apt uses, or from DEBIAN_MIRROR.
set -euo pipefail

fail() {
    echo "check-bare-root.sh: $*" >&2
    exit 1
}

if [ $# -eq 0 ] || [[ $1 == -* ]]; then
    sed -n '2,/^[^#]/s/^# \?//p' "$0" >&2
    exit 2
fi
[ "$(id -u)" -eq 0 ] || fail "debootstrap and chroot need root"
repository=$(cd "$(dirname "$0")/.." && pwd)
folder=$(realpath -m "$1")
shift
data=$(realpath -m "${MYOFIELD_DATA:-$repository/../shared/data}")
series=$(realpath -m "${MYOFIELD_SERIES:-$data/sunnybrook/SCD0000101/dicom}")
clone=$folder/home/myofield
cuda=$(realpath -m "${CUDA_HOME:-/usr/local/cuda}")
toolkit="" # the CUDA toolkit that the systems see, if any

# The script deletes what it finds out of date in FOLDER, so it takes no folder of someone else's.
if [ -n "$(ls -A "$folder" 2>/dev/null)" ] && [ ! -e "$folder/.bare-roots" ]; then
    fail "$folder is not empty, and this script did not make it"
fi
mkdir -p "$folder/home" "$folder/downloads/partial"
touch "$folder/.bare-roots"

# within SYSTEM USER COMMAND: runs a shell command there, with none of this machine's variables.
# Its mounts and processes live in namespaces of their own, so that they end with it.
within() {
    # shellcheck disable=SC2016  # the inner shell expands these
    unshare --mount --pid --fork --kill-child bash -euc '
        root=$1 user=$2 command=$3 folder=$4 data=$5 series=$6 toolkit=$7
        share() { mkdir -p "$root$2" && mount --rbind "$1" "$root$2"; }
        show() { if [ -d "$1" ]; then share "$1" "$2"; mount -o remount,bind,ro "$root$2"; fi; }
        share /dev /dev
        mkdir -p "$root/proc" && mount -t proc proc "$root/proc"
        share "$folder/downloads" /var/cache/apt/archives
        show "$data" /data
        show "$series" /series
        show "$toolkit" /usr/local/cuda
        case $command in "cd /home/"*) share "$folder/home" /home ;; esac
        exec env -i PATH=/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin HOME=/tmp \
            DEBIAN_FRONTEND=noninteractive MYOFIELD_DATA=/data \
            "$(command -v chroot)" --userspec="$user" "$root" /bin/sh -euc "$command"
    ' within "$folder/$1" "$2" "$3" "$folder" "$data" "$series" "$toolkit"
}

aptSources() {
    if [ -n "${DEBIAN_MIRROR:-}" ]; then
        echo "deb $DEBIAN_MIRROR bookworm main"
        return
    fi
    # shellcheck disable=SC2016  # apt expands these
    apt-get indextargets --no-release-info --format 'deb $(REPO_URI) $(RELEASE) $(COMPONENT)' |
        { grep -E ' bookworm(-updates|-security)? main$' || true; } | sort -u
}

makeBase() {
    local base=$folder/base sources mirror more=()
    [ ! -e "$base/etc/bare-root" ] || return 0
    sources=$(aptSources)
    mirror=$(awk '$3 == "bookworm" { print $2; exit }' <<<"$sources")
    [ -n "$mirror" ] || fail "this machine's apt has no mirror of Debian 12: set DEBIAN_MIRROR"
    if [[ $sources == *https:* ]]; then more=(--include=ca-certificates); fi
    "$repository/scripts/install-packages.sh" <(printf '%s\n' debootstrap debian-archive-keyring)
    rm -rf "$base"
    debootstrap --variant=minbase --cache-dir="$folder/downloads" "${more[@]}" bookworm "$base" \
        "$mirror" >"$folder/debootstrap.log" 2>&1 || fail "debootstrap failed: see $folder/debootstrap.log"
    rm -f "$base"/var/cache/apt/archives/*.deb
    echo "$sources" >"$base/etc/apt/sources.list"
    echo force-unsafe-io >"$base/etc/dpkg/dpkg.cfg.d/no-sync"
    printf '#!/bin/sh\nexit 101\n' >"$base/usr/sbin/policy-rc.d" # start no service
    chmod +x "$base/usr/sbin/policy-rc.d"
    touch "$base/etc/bare-root"
}

# makeSystem NAME: a copy of the base that reaches its mirror as this machine does.
makeSystem() {
    makeBase
    if [ ! -d "$folder/$1" ]; then
        rm -rf "$folder/copying"
        cp -a "$folder/base" "$folder/copying"
        mv "$folder/copying" "$folder/$1"
    fi
    cp /etc/resolv.conf /etc/hosts "$folder/$1/etc"
    apt-config dump | { grep -iE '^Acquire::(Check-|https?::Proxy)' || true; } \
        >"$folder/$1/etc/apt/apt.conf.d/from-host"
}

# Only files that changed are touched, so that the last run's build is still of use.
updateClone() {
    [ -d "$clone" ] || git clone --quiet "file://$repository" "$clone"
    git -C "$clone" fetch --quiet "file://$repository" HEAD
    git -C "$clone" checkout --quiet --force --detach FETCH_HEAD
    git -C "$clone" clean --quiet --force -dx --exclude=/build/
}

# inClone COMMAND
inClone() {
    local record=$folder/builder.packages wanted
    updateClone
    # A package that the lists no longer name would hide the fault that this script looks for.
    wanted=$(grep -hvE '^(#|$)' "$clone"/scripts/packages/*.txt | sort -u)
    if [ -e "$record" ] && [ -n "$(comm -23 "$record" - <<<"$wanted")" ]; then
        rm -rf "$folder/builder" "$clone/build/CMakeCache.txt"
    fi
    echo "$wanted" >"$record"
    makeSystem builder
    within builder 0:0 "cd /home/myofield; $1"
}

# analyse SYSTEM USER BIN: the programs in the folder BIN must measure the series and start.
analyse() {
    local result=$folder/$1/tmp/result ef
    [ -d "$series" ] || fail "there is no series in $series: set MYOFIELD_SERIES"
    rm -rf "$result"
    within "$1" "$2" "
        '$3/myofield-cli' analyze /series -o /tmp/result
        '$3/myofield-cli' export /tmp/result/study.myofield --format seg -o /tmp/result/seg.dcm
        QT_QPA_PLATFORM=offscreen '$3/myofield' --version"
    for file in labels.nii.gz report.pdf seg.dcm; do
        [ -s "$result/$file" ] || fail "there is no $result/$file"
    done
    grep -qa FontFile "$result/report.pdf" || fail "$result/report.pdf has no font"
    ef=$(grep -m 1 -oP '"ef_percent": *\K[0-9]+' "$result/report.json" || echo 0)
    ((ef >= 5 && ef <= 95)) || fail "$result/report.json has no plausible ejection fraction"
}

checkConfigure() {
    inClone scripts/configure.sh
    [ -x "$cuda/bin/nvcc" ] || return 0
    toolkit=$cuda inClone "cmake --fresh -S . -B /tmp/with-cuda -G Ninja --log-level=NOTICE"
}

checkReadme() {
    inClone "scripts/run.sh; test -s myofield-sample/result/report.pdf; scripts/test.sh"
}

checkGit() {
    inClone "rm -rf /opt/myofield; scripts/install.sh /opt/myofield"
    analyse builder 65534:65534 /opt/myofield/bin
}

checkDeb() {
    makeSystem customer
    cp "$1" "$folder/customer/tmp/myofield.deb"
    # autoremove takes away what only an earlier package depended on.
    within customer 0:0 "
        apt-get -qq update
        apt-get -qq install --reinstall --allow-downgrades --no-install-recommends /tmp/myofield.deb
        apt-get -qq autoremove -o APT::AutoRemove::RecommendsImportant=false \
            -o APT::AutoRemove::SuggestsImportant=false" >"$folder/deb.log"
    analyse customer 65534:65534 /usr/bin
    within customer 65534:65534 \
        "myofield-cli export /tmp/result/study.myofield --format mp4 -o /tmp/result/beat.mp4"
}

# This system has no C library either, so whatever the tarball leaves out is missed.
checkTarball() {
    local root=$folder/empty place="/opt/a folder"
    if [ ! -x "$folder/busybox/bin/busybox" ]; then
        makeSystem customer
        within customer 0:0 "apt-get -qq update; cd /tmp; apt-get -qq download busybox-static"
        dpkg-deb --extract "$folder"/customer/tmp/busybox-static_*.deb "$folder/busybox"
    fi
    rm -rf "$root"
    install -d "$root/bin" "$root$place"
    install -d -m 1777 "$root/tmp"
    for tool in sh readlink; do cp "$folder/busybox/bin/busybox" "$root/bin/$tool"; done
    tar --extract --file "$1" --directory "$root$place" --strip-components 1
    analyse empty 65534:65534 "$place/bin"
}

checkPackages() {
    rm -f "$clone"/build/myofield_*.deb "$clone"/build/myofield-*.tar.xz
    toolkit=$cuda inClone scripts/package.sh
    checkTarball "$clone"/build/myofield-*.tar.xz
    checkDeb "$clone"/build/myofield_*.deb
    ls -sh "$clone"/build/myofield_*.deb "$clone"/build/myofield-*.tar.xz
}

for check in "${@:-readme}"; do
    echo "== $check"
    case $check in
    configure) checkConfigure ;;
    readme) checkReadme ;;
    git) checkGit ;;
    package) checkPackages ;;
    *.deb) checkDeb "$check" ;;
    *.tar.xz) checkTarball "$check" ;;
    *) fail "there is no check '$check'" ;;
    esac
done
echo "Every check passed."
