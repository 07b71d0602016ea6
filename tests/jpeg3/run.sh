#!/usr/bin/env bash
# ./dev test jpeg3: the codec's tests with libjpeg-turbo 3, from conda-forge. Debian has 2.1.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"

need_libraries
out=$root/build/jpeg3
prefix=$out/libjpeg-turbo
if [[ ! -f $prefix/include/jpeglib.h ]]; then
  from_conda_forge "$prefix" --no-deps 'libjpeg-turbo>=3'
fi
if [[ ! -f $out/build/build.ninja ]]; then
  cmake -S "$root/tests/jpeg3" -B "$out/build" -G Ninja -DJPEG_INCLUDE_DIR="$prefix/include" \
    -DJPEG_LIBRARY="$prefix/lib/libjpeg.so" >&2
fi
cmake --build "$out/build" --parallel "$cpus" >&2
"$out/build/test_codec"
