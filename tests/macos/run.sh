#!/usr/bin/env bash
# ./dev test macos: compiles the headers for Apple silicon, with Zig's Clang and its copy of macOS's
# C headers. It links and runs nothing.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"
need python3-venv

out=$root/build/macos
if [[ ! -f $out/zig.done ]]; then
  /usr/bin/python3 -m venv --clear "$out/zig"
  "$out/zig/bin/pip" install --quiet --disable-pip-version-check --no-compile 'ziglang>=0.14,<1'
  touch "$out/zig.done"
fi
# The libraries' headers depend on the CPU, and not on the system.
"$root/toolchains/make-sysroot.sh"
headers=${LANEFEED_SYSROOT:-$root/build/sysroot}/usr/include

for header in kernels lanefeed; do
  echo "#include <lanefeed/$header.hpp>" >"$out/$header.cpp"
  ZIG_GLOBAL_CACHE_DIR=$out/cache "$out/zig/bin/python" -m ziglang c++ -target aarch64-macos \
    -std=c++17 -O0 -g0 -fno-sanitize=undefined -Wall -Wextra -Werror -I"$root/include" \
    -idirafter "$headers" -idirafter "$headers/aarch64-linux-gnu" \
    -DLANEFEED_IMPLEMENTATION -DLANEFEED_WITH_{PNG,WEBP} -c "$out/$header.cpp" -o "$out/$header.o"
  # The magic number of a 64-bit Mach-O file, and the type of its CPU.
  [[ $(od -An -N8 -tx4 "$out/$header.o") == ' feedfacf 0100000c' ]] ||
    die "$out/$header.o is not for macOS on Arm"
done
echo "macos: 2 passed, 0 failed"
