#!/usr/bin/env bash
# ./dev bench kernels [FLAGS]: every kernel on every instruction set present, with Google
# Benchmark's flags. Without flags it rewrites the page in docs/ for the default instruction set.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"

build release bench-kernels
program=$root/build/release/bin/bench-kernels
(($# == 0)) || exec "$program" "$@"
need python3
python3 "$root/bench/kernels/write_page.py" "$program" "$root/docs/performance/kernels.md"
