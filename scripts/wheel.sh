#!/usr/bin/env bash
# ./dev wheel [arm|local]
#
# Builds a wheel that carries its libraries, for $PYTHON (by default python3), and prints its path.
# It is a manylinux_2_28 wheel for this machine, or with `arm` for aarch64. `local` is the quicker
# one that the tests use: it has this system's compiler and libraries, and no lanefeed-load.
set -euo pipefail
source "$(dirname "$0")/common.sh"
source "$root/scripts/wheel-manylinux.sh"

case $* in
  '') kind=$(uname -m) ;;
  arm) kind=aarch64 ;;
  local) kind=native ;;
  *) die "usage: ./dev wheel [arm|local]" ;;
esac
need cmake ninja-build
python=${PYTHON:-python3}
if [[ $(command -v "$python") == /usr/bin/* ]]; then need python3-dev python3-venv; fi
version=$("$python" -c 'import sysconfig; print(sysconfig.get_python_version())')
work=$root/build/wheel/$version-$kind

tools=$work/tools/bin
stamp=$(cat "$root/scripts/wheel-requirements.txt" && "$python" -c 'import sys; print(sys.prefix)')
if [[ ! -f $work/tools.done || $(<"$work/tools.done") != "$stamp" ]]; then
  rm -rf "$work"
  "$python" -m venv "$work/tools"
  "$tools/pip" install --quiet --disable-pip-version-check --no-compile \
    -r "$root/scripts/wheel-requirements.txt" >&2
  echo "$stamp" >"$work/tools.done"
fi

# The licences of what the wheel carries go with it.
rm -rf "$work/notices"
mkdir "$work/notices"
cp "$work"/tools/lib/python"$version"/site-packages/nanobind-*.dist-info/licenses/LICENSE \
  "$work/notices/nanobind"
defines=(LANEFEED_PYTHON_NOTICES="$work/notices")
repair=()

use_this_system() {
  local package packages=(libhwy-dev libsleef-dev libjpeg-dev libpng-dev libwebp-dev)
  need g++ "${packages[@]}"
  for package in "${packages[@]}"; do
    cp "/usr/share/doc/$package/copyright" "$work/notices/${package%-dev}" ||
      say "add the licence of ${package%-dev} to the wheel before you pass it on"
  done
  defines+=(LANEFEED_PYTHON_WERROR=ON LANEFEED_BUILD_TOOLS=OFF)
}

use_manylinux() {
  use_libraries "$kind" "$version"
  cp -r "$libraries/notices/." "$work/notices"
  # The C++ library of such a system is too old, so the wheel has its own, which nothing else sees.
  local link="-static-libstdc++ -Wl,--exclude-libs,ALL,-Bsymbolic,--as-needed,--gc-sections"
  link+=" \"-Wl,-rpath-link,$libraries/lib\""
  if [[ $kind == x86_64 ]]; then link+=" -Wl,--wrap=png_read_filter_row"; fi
  unset CXXFLAGS LDFLAGS
  defines+=(
    CMAKE_CXX_COMPILER="$gnu-g++"
    CMAKE_FIND_ROOT_PATH="$libraries"
    CMAKE_FIND_ROOT_PATH_MODE_{INCLUDE,LIBRARY}"=ONLY"
    CMAKE_{EXE,MODULE}_LINKER_FLAGS="$link"
    PNG_LIBRARY="$libraries/lib/libpng-on-ng.a"
    ZLIB_LIBRARY="$libraries/lib/libz-ng-names.so"
    Python_INCLUDE_DIR="$libraries/include/python$version"
  )
  if [[ $kind != "$(uname -m)" ]]; then
    export _PYTHON_HOST_PLATFORM=linux-$kind
    export SETUPTOOLS_EXT_SUFFIX=.cpython-${version/./}-$kind-linux-gnu.so
    defines+=(CMAKE_SYSTEM_NAME=Linux CMAKE_SYSTEM_PROCESSOR="$kind")
  fi
  repair=(--ldpaths "$libraries/lib:$system/lib64")
}

# auditwheel names the oldest system that the wheel suits, and takes no other for a foreign CPU. The
# name must not promise an older one than the tests run on.
name_for_glibc() {
  local wheel=("$work"/dist/*.whl)
  if [[ ! ${wheel[0]} =~ manylinux_2_([0-9]+)_[^/]*$ ]] || ((BASH_REMATCH[1] > ${glibc#2.})); then
    die "auditwheel finds that ${wheel[0]} needs more than a system with glibc $glibc has"
  fi
  "$tools/pip" install --quiet --disable-pip-version-check wheel >&2
  "$tools/wheel" tags --remove --platform-tag "manylinux_${glibc/./_}_$kind" "${wheel[0]}" >&2
}

if [[ $kind == native ]]; then use_this_system; else use_manylinux; fi

rm -rf "$work/bare" "$work/dist"
CMAKE_BUILD_PARALLEL_LEVEL=$cpus "$tools/pip" wheel --disable-pip-version-check --no-deps \
  --no-build-isolation --wheel-dir "$work/bare" --config-settings=build-dir="$work/cmake" \
  "${defines[@]/#/--config-settings=cmake.define.}" "$root" >&2
# It copies in the libraries that a manylinux system lacks, under names that clash with no others.
PATH=$tools:$PATH auditwheel repair "${repair[@]}" --wheel-dir "$work/dist" "$work"/bare/*.whl \
  2>"$work/repair.log" || {
  cat "$work/repair.log" >&2
  exit 1
}
[[ $kind == native ]] || name_for_glibc
echo "$work"/dist/*.whl
