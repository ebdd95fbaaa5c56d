#!/usr/bin/env bash
# Installs the Debian packages that the given lists name and this machine lacks.
set -euo pipefail

if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu: install your system's equivalents of $*." >&2
    exit 0
fi

missing=()
while read -r package; do
    status=$(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null || true)
    grep -qx installed <<<"$status" || missing+=("$package")
done < <(grep -hvE '^(#|$)' "$@" | sort -u)
[ ${#missing[@]} -gt 0 ] || exit 0

echo "Installing ${missing[*]}" >&2
apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
[ "$(id -u)" -eq 0 ] || apt=(sudo "${apt[@]}")
"${apt[@]}" update || true # one dead source need not stop the others
if ! "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2; then
    echo "Could not install: ${missing[*]}" >&2
    exit 1
fi
