#!/usr/bin/env bash
# ./dev bench kernels [FLAGS]: the page for the default instruction set. With Google Benchmark's
# flags (--benchmark_...), it runs that program instead, on every instruction set present.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"

if [[ ${1:-} == --benchmark_* ]]; then
  build release bench-kernels
  exec "$root/build/release/bin/bench-kernels" "$@"
fi
need python3
build release bench-kernels lanefeed-load
exec python3 "$root/bench/kernels/write_page.py" "$@"
