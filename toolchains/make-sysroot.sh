#!/usr/bin/env bash
# Usage: make-sysroot.sh [FOLDER]
#
# Unpacks the arm64 builds of Lanefeed's dependencies into FOLDER (by default $LANEFEED_SYSROOT, or
# build/sysroot). apt works on private lists and a private package database, so this needs no root
# and leaves the host's packages alone. Does nothing if FOLDER is up to date.
set -euo pipefail

packages=(libhwy-dev libsleef-dev libjpeg-dev libpng-dev libwebp-dev libbenchmark-dev doctest-dev)
# The cross compiler brings its own, and two copies of a C library do not mix.
runtimes=(libc6 libc6-dev libc-dev libgcc-s1 libstdc++6)

sysroot=$(realpath -m "${1:-${LANEFEED_SYSROOT:-$(dirname "$0")/../build/sysroot}}")
stamp=$sysroot/.lanefeed-packages
if [[ -f $stamp && $(<"$stamp") == "${packages[*]}" ]]; then exit 0; fi
if ! command -v apt-get >/dev/null; then
  echo "$0 needs Debian's or Ubuntu's apt. Elsewhere, set LANEFEED_SYSROOT to a folder whose" \
    "usr/ holds the arm64 builds of: ${packages[*]}" >&2
  exit 1
fi
echo "Unpacking for arm64, into $sysroot: ${packages[*]}" >&2

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/{lists/partial,cache/archives/partial,sources} "$sysroot"

# Ubuntu keeps arm64 on its ports server.
for file in /etc/apt/sources.list /etc/apt/sources.list.d/*.{list,sources}; do
  [[ -f $file ]] || continue
  sed -E 's#//([a-z0-9.-]+\.)?(archive|security)\.(ubuntu\.[a-z]+)/ubuntu#//ports.\3/ubuntu-ports#' \
    "$file" >"$work/sources/${file##*/}"
done
for package in "${runtimes[@]}"; do
  printf 'Package: %s\nStatus: install ok installed\nArchitecture: arm64\nVersion: 9:99\n\n' "$package"
done >"$work/status"

private_apt() {
  apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Acquire::Languages=none \
    -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$work/sources" \
    -o Dir::State="$work" -o Dir::State::Lists="$work/lists" -o Dir::State::status="$work/status" \
    -o Dir::Cache="$work/cache" -o Debug::NoLocking=true -o APT::Sandbox::User="$(id -un)" "$@" >&2
}
# A third party's source may lack arm64. If one that we need does, the download says so.
private_apt update || true
private_apt install --yes --download-only --no-install-recommends "${packages[@]}"
for archive in "$work"/cache/archives/*.deb; do dpkg-deb -x "$archive" "$sysroot"; done

# An absolute link would lead into the host.
while IFS= read -r -d '' link; do
  ln -sfnr "$sysroot$(readlink "$link")" "$link"
done < <(find "$sysroot" -type l -lname '/*' -print0)

echo "${packages[*]}" >"$stamp"
