#!/usr/bin/env bash
# ./dev test bundle: the folder of `./dev bundle` runs under qemu with no other arm64 library.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"

lib=$("$root/dev" bundle)/lib
run() {
  qemu-aarch64 -L /nonexistent -cpu neoverse-n1 "$lib/ld-linux-aarch64.so.1" --inhibit-cache \
    --library-path "$lib" "$lib/$1" "${@:2}"
}
[[ $(run bench-kernels --benchmark_filter=flip/horizontal/rgb/ --benchmark_min_time=0.001) == *rgb/neon_dot* ]]
[[ $(run lanefeed-load --doctor) == *neon_dot* ]]
echo "bundle: 2 passed, 0 failed"
