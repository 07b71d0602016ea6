#!/usr/bin/env bash
# ./dev test compilers: the kernel tests with other compilers and with the newest Highway, as rows
# of the table in docs/kernels.md, then compile times. It needs micromamba, for conda-forge.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"
need clang-14 clang-19
build release test_kernels test_simd
build arm test_kernels test_simd

out=$root/build/compilers
mkdir -p "$out"
cd "$out"
fetch() { [[ -d $1 ]] || from_conda_forge "$out/$1" "$2"; }
fetch gcc10 'gxx_linux-64=10'
fetch gcc gxx_linux-64
fetch highway libhwy
# A folder with nothing else in it, so that conda's compilers keep their own C library.
mkdir -p debian && ln -sfn /usr/include/hwy debian/hwy
sysroot=${LANEFEED_SYSROOT:-$root/build/sysroot}
arm_libraries=$sysroot/usr/lib/aarch64-linux-gnu

# row PRESET HIGHWAY_FOLDER COMPILER...: builds the definitions, and links the suites to them.
row() {
  local cxx=("${@:3}" -std=c++17 -O2 -I"$root/include" -isystem "$2" -Wall -Wextra -Werror)
  local link=(g++) run=() suite version isas
  if [[ $1 == arm ]]; then
    link=(aarch64-linux-gnu-g++ -L"$arm_libraries")
    run=(qemu-aarch64 -L /usr/aarch64-linux-gnu -E "LD_LIBRARY_PATH=$arm_libraries"
      -cpu "max,pauth-impdef=on,sve-default-vector-length=16")
  fi
  "${cxx[@]}" -fPIC -DLANEFEED_IMPLEMENTATION -xc++ - -c -o kernels.o <<<'#include <lanefeed/kernels.hpp>'
  for suite in kernels simd; do
    "${link[@]}" "$root/build/$1/tests/CMakeFiles/test_$suite.dir/$suite"/*.o kernels.o \
      "$root/build/$1/tests/libtest_main.a" -lsleef -o "test_$suite"
  done
  "${run[@]}" ./test_kernels --minimal >&2
  isas=$("${run[@]}" ./test_simd --test-case='*known to have' | sed -n 's/.*testing \(.*\);.*/\1/p' || true)
  version=$("${cxx[@]}" -E -P -xc++ - <<<$'#include <hwy/highway.h>\nHWY_MAJOR HWY_MINOR HWY_PATCH' | tail -n 1)
  echo "| $("${@:3}" --version | head -n 1) | $1 | ${version// /.} | $isas |"
}

newest=$out/highway/include
clang_arm=--target=aarch64-linux-gnu
row release debian gcc10/bin/x86_64-conda-linux-gnu-g++
row release "$newest" g++
row release "$newest" gcc/bin/x86_64-conda-linux-gnu-g++
row release debian clang++-14
row release "$newest" clang++-19
row arm "$newest" aarch64-linux-gnu-g++
row arm debian clang++-14 $clang_arm
row arm "$newest" clang++-19 $clang_arm

TIMEFORMAT='%1U s'
for example in own_loader training_loop; do
  for mode in -U -D; do
    echo "$example.cpp, ${mode}LANEFEED_DECLARATIONS_ONLY:"
    time g++ -std=c++17 -O2 -I"$root/include" "${mode}LANEFEED_DECLARATIONS_ONLY" -c \
      "$root/examples/$example.cpp" -o example.o
  done
done
