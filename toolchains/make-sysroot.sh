#!/usr/bin/env bash
# Usage: make-sysroot.sh [FOLDER]
#
# Unpacks the arm64 builds of Lanefeed's dependencies into FOLDER (by default $LANEFEED_SYSROOT, or
# build/sysroot). apt works on private lists and a private package database, so this needs no root
# and leaves the host's packages alone. Does nothing if FOLDER is up to date.
set -euo pipefail

packages=(libhwy-dev libsleef-dev libjpeg-dev libpng-dev libwebp-dev libbenchmark-dev doctest-dev)

sysroot=$(realpath -m "${1:-${LANEFEED_SYSROOT:-$(dirname "$0")/../build/sysroot}}")
stamp=$sysroot/.lanefeed-packages
if [[ -f $stamp && $(<"$stamp") == "${packages[*]}" ]]; then exit 0; fi
if [[ ! -f $stamp && -d $sysroot && -n $(ls -A "$sysroot") ]]; then
  echo "$sysroot is not empty, and is not this script's work: name a new folder" >&2
  exit 1
fi
if ! command -v apt-get >/dev/null; then
  echo "$0 needs Debian's or Ubuntu's apt. Elsewhere, set LANEFEED_SYSROOT to a folder whose" \
    "usr/ holds the arm64 builds of: ${packages[*]}" >&2
  exit 1
fi
echo "Unpacking for arm64, into $sysroot: ${packages[*]}" >&2

source "$(dirname "$0")/private-apt.sh"
mkdir -p "$sysroot"
echo incomplete >"$stamp"
private_apt install --yes --download-only --no-install-recommends "${packages[@]}"
for archive in "$work"/cache/archives/*.deb; do dpkg-deb -x "$archive" "$sysroot"; done

# An absolute link would lead into the host.
while IFS= read -r -d '' link; do
  ln -sfnr "$sysroot$(readlink "$link")" "$link"
done < <(find "$sysroot" -type l -lname '/*' -print0)

echo "${packages[*]}" >"$stamp"
