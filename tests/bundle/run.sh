#!/usr/bin/env bash
# ./dev test bundle: the folder of `./dev bundle` runs under qemu with no other arm64 library, and
# the commands of docs/graviton.md and docs/arm.md work as they are written. tests/wheel installs
# the wheel, so the folder's lanefeed-load stands in for the wheel's here.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"
source "$root/tests/support/checks.sh"

bundle=$("$root/dev" bundle)
sysroot=$(realpath "${LANEFEED_SYSROOT:-$root/build/sysroot}")
unset LANEFEED_ISA
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir host fakes project
export host=$work/host BENCHMARK_MIN_TIME=0.001

# The page's Arm host is the folder $host. These stand in for the commands that reach it.
cat >fakes/scp <<'END'
#!/usr/bin/env bash
exec cp "${@:1:$#-1}" "$host/${!##graviton:}"
END
cat >fakes/ssh <<'END'
#!/usr/bin/env bash
cd "$host" && PATH=$host/bin:$PATH exec "${@:2}"
END
mkdir host/bin
printf '#!/bin/sh\necho Linux aarch64\n' >host/bin/uname
chmod +x fakes/* host/bin/uname
ln -s ../lanefeed-arm/lanefeed-load host/bin/
PATH=$work/fakes:$PATH
on_host() { "$work/fakes/ssh" graviton "$@"; }

# follow_on_host TEXT [FLAGS]: runs that command of docs/graviton.md on the host.
follow_on_host() {
  local command
  command=$(documented graviton.md sh "$1") && on_host bash -ec "$command ${2:-}"
}

# exits STATUS TEXT COMMAND...: the command ends with that status, and prints the text.
exits() {
  local status=0
  "${@:3}" >"$work/said" 2>&1 || status=$?
  cat "$work/said"
  ((status == $1)) && grep -qE -- "$2" "$work/said"
}

check_copying() {
  (cd "$root" && follow graviton.md 'dev bundle' && follow graviton.md 'dev bundle')
  diff -r "$bundle" host/lanefeed-arm
  # From here on, the copy's loader starts under qemu.
  local loader=$host/lanefeed-arm/lib/ld-linux-aarch64.so.1
  mv "$loader" "$loader.real"
  cat >"$loader" <<'END'
#!/bin/sh
exec qemu-aarch64 -L /nonexistent -cpu "${cpu:-neoverse-n1}" "$0.real" --inhibit-cache "$@"
END
  chmod +x "$loader"
}

check_notices() {
  local library
  for library in "$bundle"/lib/*.so*; do [[ -s $bundle/licences/${library##*/}.txt ]]; done
  ls "$bundle"/{README,licences/lanefeed.txt,licences/common-licenses/LGPL-2.1}
}

check_refusals() {
  exits 1 'choose from arm graviton2' "$root/dev" bundle graviton
  exits 1 'is in use' "$root/dev" bundle arm "$work"
  [[ $(uname -m) == aarch64 ]] || exits 126 'is for 64-bit Arm' "$bundle/bench-kernels"
}

check_measuring() {
  mkdir host/imagenet
  cp -R "$root/tests/interface/stored/photos" host/imagenet/train
  exits 0 '^instructions +neon_dot' follow_on_host '--doctor\n'
  grep -E '^warnings +none' said
  if grep -E 'not SVE|with sve' said; then return 1; fi
  exits 0 '^local rank +0 of 2' follow_on_host --local-rank
  exits 0 '^epoch 1 +4 images .* images/s' follow_on_host '--batch-size 256'
  exits 0 '^loader +1 thread, neon_dot' follow_on_host '--threads 1'
  exits 0 x_memcpy follow_on_host bench-kernels
  grep -E 'portable +neon +\*neon_dot +x_memcpy$' said
  grep -E '^resize/bilinear/rgb/500x375_to_224x224( +[0-9.]+){3}$' said
  if grep -E 'WARNING.*DEBUG' said; then return 1; fi
  cpu=max,pauth-impdef=on,sve-default-vector-length=32 \
    exits 0 'with sve for flips' on_host lanefeed-arm/lanefeed-load --doctor
  cpu=max,pauth-impdef=on,sve-default-vector-length=16 \
    exits 0 'not SVE' on_host lanefeed-arm/lanefeed-load --doctor
}

check_sweep() {
  # Which verdict it gives depends on what else the machine is doing.
  exits 0 'Scaling (stops|holds)|cannot be trusted' \
    follow_on_host --sweep '--sweep-seconds 0.01 --threads 2 --batch-size 1'
  grep -E '^ +2  core +[0-9]+ ' said
  grep '</svg>' host/sweep.svg
}

check_bench_kernels() {
  local bench=(on_host lanefeed-arm/bench-kernels) flips='--benchmark_filter=flip/.*/grey/neon'
  exits 0 'built as DEBUG' "${bench[@]}" --help
  exits 2 'matches nothing' "${bench[@]}" --benchmark_filter=nothing
  exits 0 '"name": "flip/vertical/grey/neon_dot/' "${bench[@]}" "$flips" --benchmark_format=json
  exits 0 '^flip/vertical/grey/neon_dot/' "${bench[@]}" "$flips" --benchmark_format=console
  exits 0 x_memcpy "${bench[@]}" "$flips" --benchmark_repetitions=2 --benchmark_out=out.json \
    --benchmark_enable_random_interleaving
  (($(grep -cE '^flip/[a-z]+/grey +-( +[0-9.]+){3}$' said) == 2))
  grep pixels_per_second host/out.json
}

check_own_program() {
  cmake -S "$root" -B install -DLANEFEED_KERNELS_ONLY=ON
  cmake --install install --prefix "$work/.local"
  cd project
  documented arm.md cmake find_package >CMakeLists.txt
  cp "$root/examples/own_loader.cpp" main.cpp
  export HOME=$work
  unset LANEFEED_SYSROOT
  # The script finds this one up to date, and downloads nothing. It refuses one made by other means.
  ln -s "$sysroot" sysroot
  [[ ! -f sysroot/.lanefeed-packages ]] || follow arm.md make-sysroot.sh
  [[ -f $work/.local/share/lanefeed/toolchains/private-apt.sh ]]
  follow arm.md CMAKE_TOOLCHAIN_FILE
  # (120 / 255 - 0.485) / 0.229
  exits 0 'on neon_dot.* -0.0629' follow arm.md qemu-aarch64
  exits 0 'on neon_dot.* -0.0629' follow graviton.md lanefeed-arm/run
}

run_checks bundle copying notices refusals measuring sweep bench_kernels own_program
