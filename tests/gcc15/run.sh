#!/usr/bin/env bash
# ./dev test gcc15: the library with conda-forge's GCC 15, for x86-64 and aarch64. Debian has 12, and
# from 14 on, GCC's target pragmas change the macros that name the CPU's features.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"
source "$root/tests/compilers/rows.sh"

fetch gcc15 gxx_impl_linux-64=15 gxx_impl_linux-aarch64=15
row release "$out/gcc15/bin/x86_64-conda-linux-gnu-g++"
row arm "$out/gcc15/bin/aarch64-conda-linux-gnu-g++"
echo "gcc15: 2 passed, 0 failed"
