# What the scripts behind `dev` share. Source it. Everything here prints to standard error, and
# leaves the working directory alone, so that a caller's relative paths hold.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cpus=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)}

say() { echo "dev: $*" >&2; }

die() {
  say "$@"
  exit 1
}

is_debian() { [[ -f /etc/debian_version ]] && command -v apt-get >/dev/null; }

# need PACKAGE...: installs those of Debian's packages that are missing. Other systems name theirs
# differently, so there it lists them once and leaves the checking to the step that needs them.
need() {
  if ! is_debian; then
    say "this needs your system's equivalents of Debian's $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    if [[ $(dpkg-query -W -f '${db:Status-Status} ' "$package" 2>/dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]})) || return 0
  if [[ -n ${LANEFEED_NO_INSTALL:-} ]]; then
    say "not installing ${missing[*]}, since LANEFEED_NO_INSTALL is set"
    return
  fi
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "installing ${missing[*]}"
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  # One unreachable source must not stop us. If it is one that we need, the next line says so.
  "${apt[@]}" update >&2 || true
  "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >&2 </dev/null ||
    die "could not install ${missing[*]}"
}

# from_conda_forge FOLDER ARGUMENTS...: makes an environment there, of those packages.
from_conda_forge() {
  local conda
  conda=$(command -v micromamba || command -v mamba || command -v conda) ||
    die "this needs micromamba, mamba or conda on PATH, to get from conda-forge: ${*:2}"
  "$conda" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}" >&2
}

need_libraries() {
  need g++ cmake ninja-build libhwy-dev libsleef-dev libjpeg-dev libpng-dev libwebp-dev \
    doctest-dev libbenchmark-dev
}

# Clang, with the runtimes of its sanitizers and of libFuzzer.
need_clang() { need clang libclang-rt-dev llvm; }

# The aarch64 compiler, qemu and the sysroot.
need_arm() {
  need qemu-user
  [[ $(uname -m) == aarch64 ]] || need g++-aarch64-linux-gnu
  # A sysroot that the caller made is theirs to fill.
  local own=${LANEFEED_SYSROOT:-}
  if [[ $own && -d $own/usr/include && ! -f $own/.lanefeed-packages ]]; then return; fi
  "$root/toolchains/make-sysroot.sh"
}

# configure PRESET: after the first time, Ninja reruns CMake when it must.
configure() {
  need_libraries
  case $1 in
    asan | tsan) need_clang ;;
    arm | graviton? | kunpeng920) need_arm ;;
  esac
  command -v cmake >/dev/null || die "CMake 3.21 or later is missing"
  if [[ ! $root/build/$1/build.ninja -nt $root/CMakePresets.json ]]; then
    cmake -S "$root" --preset "$1" >&2
  fi
}

# build PRESET [TARGET...]
build() {
  local targets=("${@:2}")
  configure "$1"
  cmake --build "$root/build/$1" --parallel "$cpus" --target "${targets[@]:-all}" >&2
}
