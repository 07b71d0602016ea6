# Source it after common.sh, for `row`. It moves to build/compilers.
# shellcheck shell=bash disable=SC2154  # common.sh sets $root

build release test_kernels test_simd test_seek
build arm test_kernels test_simd test_seek

out=$root/build/compilers
sysroot=$(realpath "${LANEFEED_SYSROOT:-$root/build/sysroot}")
arm_libraries=$sysroot/usr/lib/aarch64-linux-gnu
mkdir -p "$out"
cd "$out" || exit

# fetch NAME PACKAGE...: into the folder of that name.
fetch() { [[ -d $1 ]] || from_conda_forge "$out/$1" "${@:2}"; }

# The libraries' headers and no others, so that conda's compilers keep their own C library.
link_headers() {
  local header
  mkdir -p "$1"
  for header in "$2"/{.,"$3"}/{hwy,sleef.h,jpeglib.h,jconfig.h,jerror.h,jmorecfg.h}; do
    [[ ! -e $header ]] || ln -sfn "$header" "$1/${header##*/}"
  done
}
link_headers headers-release /usr/include x86_64-linux-gnu
link_headers headers-arm "$sysroot/usr/include" aarch64-linux-gnu

# row PRESET COMPILER [FLAGS...]: builds the library in both of its modes, runs it, and prints a row
# of the table in docs/kernels.md.
row() (
  local cxx=("$2" -O2 "${@:3}" -std=c++17 -fPIC -I"$root/include" -isystem "$out/headers-$1")
  cxx+=(-Wall -Wextra -Werror)
  local link=(g++) run=() tests=$root/build/$1/tests suite version isas
  if [[ $1 == arm ]]; then
    link=(aarch64-linux-gnu-g++ -L"$arm_libraries")
    run=(qemu-aarch64 -L /usr/aarch64-linux-gnu -E "LD_LIBRARY_PATH=$arm_libraries"
      -cpu "max,pauth-impdef=on,sve-default-vector-length=16")
  fi
  local libraries=(-lsleef -ljpeg -pthread)
  # Debian's C++ runtime lacks some of what a newer GCC calls.
  if (($("${@:2}" -dumpversion | cut -d. -f1) > 12)); then
    libraries+=("$("${@:2}" -print-file-name=libstdc++.a)")
  fi
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  cd "$work" || exit

  "${cxx[@]}" -c "$root/examples/training_loop.cpp" &
  "${cxx[@]}" -DLANEFEED_IMPLEMENTATION -xc++ - -c -o library.o <<<'#include <lanefeed/lanefeed.hpp>'
  wait $!

  "${link[@]}" training_loop.o "${libraries[@]}" -o training_loop
  "${run[@]}" ./training_loop "$root/tests/interface/stored/photos" >&2
  for suite in kernels seek simd; do
    "${link[@]}" "$tests/CMakeFiles/test_$suite.dir/$suite"/*.o library.o "$tests/libtest_main.a" \
      "${libraries[@]}" -o "test_$suite"
  done
  LANEFEED_TEST_DATA='' "${run[@]}" ./test_seek --minimal >&2 &
  "${run[@]}" ./test_kernels --minimal >&2
  wait $!

  isas=$("${run[@]}" ./test_simd --test-case='*known to have' | sed -n 's/.*testing \(.*\);.*/\1/p' || true)
  version=$("${cxx[@]}" -E -P -xc++ - <<<$'#include <hwy/highway.h>\nHWY_MAJOR HWY_MINOR HWY_PATCH' | tail -n 1)
  echo "| $("${@:2}" --version | head -n 1) | $1 | ${version// /.} | $isas |"
)
