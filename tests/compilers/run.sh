#!/usr/bin/env bash
# ./dev test compilers: the library with other compilers and with the newest Highway, as rows of the
# table in docs/kernels.md.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"
source "$root/tests/compilers/rows.sh"
need clang-14 clang-19

fetch gcc10 gxx_impl_linux-64=10
fetch gcc13 gxx_impl_linux-64=13
fetch gcc14 gxx_impl_linux-64=14 gxx_impl_linux-aarch64=14
fetch gcc gxx_impl_linux-64
fetch highway libhwy

x86=bin/x86_64-conda-linux-gnu-g++
newest=(-isystem "$out/highway/include")
clang_arm=--target=aarch64-linux-gnu
row release "$out/gcc10/$x86"
row release g++ "${newest[@]}"
row release "$out/gcc13/$x86"
row release "$out/gcc14/$x86"
row release "$out/gcc/$x86" "${newest[@]}"
row release clang++-14
row release clang++-19 "${newest[@]}"
row arm aarch64-linux-gnu-g++ "${newest[@]}"
row arm "$out/gcc14/bin/aarch64-conda-linux-gnu-g++" "${newest[@]}" -O3 -mcpu=neoverse-v2
row arm clang++-14 $clang_arm
row arm clang++-19 $clang_arm "${newest[@]}"
