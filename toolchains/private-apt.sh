# Source it for `private_apt`: an apt-get for arm64 with lists and a package database of its own, so
# that it needs no root and leaves the host's packages alone. They are in $work until the exit.
# shellcheck shell=bash

# The cross compiler brings its own, and two copies of a C library do not mix.
runtimes=(libc6 libc6-dev libc-dev libgcc-s1 libstdc++6)

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/{lists/partial,cache/archives/partial,sources}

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
