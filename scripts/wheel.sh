#!/usr/bin/env bash
# ./dev wheel [arm]
#
# Builds a wheel that carries its libraries, and prints its path. It is for $PYTHON (by default
# python3). With `arm` it is cross-built, for aarch64 and the distribution's own Python.
set -euo pipefail
source "$(dirname "$0")/common.sh"

[[ $# -eq 0 || $* == arm ]] || die "usage: ./dev wheel [arm]"
need g++ cmake ninja-build libhwy-dev libsleef-dev libjpeg-dev libpng-dev libwebp-dev
python=${PYTHON:-python3}
if (($#)); then python=/usr/bin/python3; fi
if [[ $(command -v "$python") == /usr/bin/* ]]; then need python3-dev python3-venv; fi
version=$("$python" -c 'import sysconfig; print(sysconfig.get_python_version())')
work=$root/build/wheel/$version-${1:-native}

tools=$work/tools/bin
stamp=$(cat "$root/scripts/wheel-requirements.txt" && "$python" -c 'import sys; print(sys.prefix)')
if [[ ! -f $work/tools.done || $(<"$work/tools.done") != "$stamp" ]]; then
  rm -rf "$work"
  "$python" -m venv "$work/tools"
  "$tools/pip" install --quiet --disable-pip-version-check --no-compile \
    -r "$root/scripts/wheel-requirements.txt" >&2
  echo "$stamp" >"$work/tools.done"
fi

settings=(build-dir="$work/cmake" cmake.define.LANEFEED_PYTHON_WERROR=ON)
repair=()

# The licences of what the wheel carries go with it.
mkdir -p "$work/notices"
cp "$work"/tools/lib/*/site-packages/nanobind-*.dist-info/licenses/LICENSE "$work/notices/nanobind"
for package in libhwy-dev libsleef-dev libjpeg-dev libpng-dev libwebp-dev; do
  cp "/usr/share/doc/$package/copyright" "$work/notices/${package%-dev}" ||
    say "add the licence of ${package%-dev} to the wheel before you pass it on"
done
settings+=(cmake.define.LANEFEED_PYTHON_NOTICES="$work/notices")

if (($#)); then
  need_arm
  sysroot=$(realpath "${LANEFEED_SYSROOT:-$root/build/sysroot}")
  target=$("$root/toolchains/arm-python.sh")
  export _PYTHON_HOST_PLATFORM=linux-aarch64
  export SETUPTOOLS_EXT_SUFFIX=.cpython-${version/./}-aarch64-linux-gnu.so
  settings+=(
    cmake.define.CMAKE_TOOLCHAIN_FILE="$root/toolchains/aarch64.cmake"
    cmake.define.Python_INCLUDE_DIR="$target/usr/include/python$version"
    cmake.define.CMAKE_CXX_FLAGS="-march=armv8-a -idirafter $target/usr/include"
  )
  repair=(--ldpaths "/usr/aarch64-linux-gnu/lib:$sysroot/usr/lib/aarch64-linux-gnu:$sysroot/lib/aarch64-linux-gnu")
fi

rm -rf "$work/bare" "$work/dist"
CMAKE_BUILD_PARALLEL_LEVEL=$cpus "$tools/pip" wheel --disable-pip-version-check --no-deps \
  --no-build-isolation --wheel-dir "$work/bare" "${settings[@]/#/--config-settings=}" "$root" >&2
# It copies in the libraries that a manylinux system lacks, under names that clash with no others.
PATH=$tools:$PATH auditwheel repair "${repair[@]}" --wheel-dir "$work/dist" "$work"/bare/*.whl \
  2>"$work/repair.log" || {
  cat "$work/repair.log" >&2
  exit 1
}
echo "$work"/dist/*.whl
