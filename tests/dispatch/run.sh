#!/usr/bin/env bash
# ./dev test dispatch [CHECK...]: the headers under callers' compiler flags, and beside their code.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"
need_libraries
need_clang
need_arm

here=$root/tests/dispatch
out=$root/build/dispatch
mkdir -p "$out"
flags=(-I"$root/include" -I"$root/tests" -Wall -Wextra -Wpedantic -Wshadow -Werror)
sysroot=${LANEFEED_SYSROOT:-$root/build/sysroot}
arm_libraries=$sysroot/usr/lib/aarch64-linux-gnu
arm=(aarch64-linux-gnu-g++ -std=c++17 "${flags[@]}" -idirafter "$sysroot/usr/include")
qemu=(qemu-aarch64 -L /usr/aarch64-linux-gnu -E "LD_LIBRARY_PATH=$arm_libraries")
native=-march=native
[[ $(uname -m) == x86_64 ]] || native=-mcpu=native

# prints TEXT COMMAND...: it succeeds, and its first line is TEXT.
prints() {
  local output
  output=$("${@:2}")
  [[ ${output%%$'\n'*} == "$1" ]] || die "expected '$1', got '$output' from ${*:2}"
}

# refuses TEXT COMMAND...: it fails, and says TEXT.
refuses() {
  local output
  if output=$("${@:2}" 2>&1); then die "this should have failed: ${*:2}"; fi
  [[ $output == *"$1"* ]] || die "expected '$1' in: $output"
}

# No function that tuned.o shares with another file may need more than Nehalem has, whether or not
# this run reaches it. core/detail/unshared.hpp has the remedies.
shares_nothing_tuned() {
  objdump --disassemble --no-show-raw-insn tuned.o | awk '
    NR == FNR { if ($2 == "W") shared["<" $3 ">:"] = 1; next }
    /^[0-9a-f]+ </ { name = $2; next }
    name in shared &&
      $2 ~ /^(v[a-z]|k[a-z]|(s[ah][lr]|mul|ror)x|andn$|bzhi|bextr|bls|lzcnt|movbe|pdep|pext$)/ {
      print "a shared function has " $2 ": " name
      delete shared[name]
      bad++
    }
    END { exit bad > 0 }' <(nm plain.o main.o) - | c++filt
}

# mixed COMPILER FLAGS...: one file is built for this CPU, and one for any. In either link order,
# the second must still run on an old CPU.
mixed() {
  local cxx=("$@" "${flags[@]}") order
  # At -O0 nothing of the standard library is inlined, and the files share too much of it for the
  # loader to be kept apart.
  if [[ " $* " != *" -O0 "* ]]; then
    cxx+=("-DFOLDER=\"$PWD\"")
    "${cxx[@]}" "$here/photos.cpp" -O0 -ljpeg -o photos
    ./photos .
  fi
  "${cxx[@]}" -c "$here/main.cpp" -O0
  "${cxx[@]}" -c "$here/work.cpp" -o plain.o
  "${cxx[@]}" -c "$here/work.cpp" -o tuned.o -DWORK=tuned_work $native
  if [[ $native == -march* && " $* " != *" -O0 "* ]]; then shares_nothing_tuned; fi
  for order in "tuned.o plain.o main.o" "main.o plain.o tuned.o"; do
    # shellcheck disable=SC2086  # three words
    "$1" $order -lhwy -lsleef -ljpeg -pthread -o mixed
    ./mixed both >/dev/null
    if [[ $native == -march* ]]; then prints portable qemu-x86_64 -cpu Nehalem ./mixed plain; fi
  done
  LANEFEED_ISA=portable prints portable ./mixed both
  LANEFEED_ISA=mmx refuses '"mmx", but those available are: portable' ./mixed both
}
check_gcc17() { mixed g++ -std=c++17 -O2; }
check_gcc20() { mixed g++ -std=c++20 -O0; }
check_clang17() { mixed clang++ -std=c++17 -O0; }
check_clang20() { mixed clang++ -std=c++20 -O2; }

# Two files that disagree on the optional formats can share a decoder.
check_formats() {
  local cxx=(g++ -std=c++17 -O1 "${flags[@]}") order
  "${cxx[@]}" -c "$here/formats.cpp" -o with.o -DLANEFEED_WITH_PNG -DLANEFEED_WITH_WEBP
  "${cxx[@]}" -c "$here/formats.cpp" -o without.o
  for order in "with.o without.o" "without.o with.o"; do
    # shellcheck disable=SC2086  # two words
    g++ $order -ljpeg -lpng -lwebpdemux -lwebp -o mixed
    prints same ./mixed
  done
}

check_arm() {
  local order
  "${arm[@]}" -c "$here/main.cpp" -ffp-contract=off
  "${arm[@]}" -O3 -c "$here/work.cpp" -o plain.o
  "${arm[@]}" -O3 -c "$here/work.cpp" -o tuned.o -DWORK=tuned_work -mcpu=neoverse-v1
  for order in "tuned.o plain.o main.o" "main.o plain.o tuned.o"; do
    # shellcheck disable=SC2086  # three words
    "${arm[@]}" $order -L"$arm_libraries" -lsleef -o mixed
    prints neon "${qemu[@]}" -cpu cortex-a72 ./mixed plain
    prints neon_dot "${qemu[@]}" -cpu neoverse-n1 ./mixed plain
    LANEFEED_ISA=sve prints sve "${qemu[@]}" -cpu max,pauth-impdef=on ./mixed both
  done

  # SVE, dot products and AES each appear only where dispatch has checked for them: AES nowhere.
  # `detect_cpu` reads the vector length, after its own check.
  aarch64-linux-gnu-objdump --disassemble --demangle --no-show-raw-insn plain.o | awk '
    /^[0-9a-f]+ </ { name = $0; next }
    /[ \t{][zp][0-9]+[.\/,]|\t(cnt|inc|dec)[bhwd]\t|\taddvl/ {
      sve++
      if (name !~ /::sve2?::/ && $0 !~ /cntb\tx0$/) { print "SVE in " name $0; bad++ }
    }
    /\t[su]dot\tv/ { dot++; if (name !~ /::neon_dot::/) { print "dot product in " name $0; bad++ } }
    /\t(aes|pmull|sha)/ { print "AES in " name $0; bad++ }
    END { exit bad > 0 || sve < 100 || dot < 10 }'
}

# Highway's preprocessor checks depend on the caller's CPU flag, and $native tries only this host's.
check_cpus() {
  local cpu preprocess=(-E -o /dev/null "$here/work.cpp")
  for cpu in cortex-a72 tsv110 a64fx neoverse-{n1,v1,n2}; do
    "${arm[@]}" "${preprocess[@]}" -mcpu="$cpu"
  done
  if [[ $native == -march* ]]; then
    for cpu in x86-64-v{2,3,4} cascadelake icelake-server alderlake sapphirerapids znver3; do
      g++ -std=c++17 "${flags[@]}" "${preprocess[@]}" -march="$cpu"
    done
  fi
}

# The whole kernel suite, on definitions built with every liberty short of -ffast-math.
check_flags() {
  local cxx=(g++ -std=c++17 "${flags[@]}")
  local implementation=(-DLANEFEED_IMPLEMENTATION -xc++ - -c -o implementation.o)
  local source='#include <lanefeed/kernels.hpp>'
  "${cxx[@]}" -O3 -ffp-contract=fast $native "${implementation[@]}" <<<"$source"
  g++ "$root"/build/release/tests/CMakeFiles/test_kernels.dir/kernels/*.o implementation.o \
    "$root/build/release/tests/libtest_main.a" -lsleef -o test_kernels
  ./test_kernels --minimal

  # Under -ffast-math the definitions refuse, and the declarations give the same results.
  refuses "under -ffast-math" "${cxx[@]}" -ffast-math -fsyntax-only "$here/work.cpp"
  cxx+=(-DLANEFEED_DECLARATIONS_ONLY)
  "${cxx[@]}" -O3 -ffast-math -c "$here/work.cpp"
  "${cxx[@]}" "$here/main.cpp" -Dtuned_work=plain_work work.o implementation.o -lsleef -o fast
  ./fast >/dev/null

  "${cxx[@]}" "$here/own_highway.cpp" implementation.o -lhwy -lsleef -o own_highway
  ./own_highway
  for order in -DHIGHWAY_FIRST -UHIGHWAY_FIRST; do
    refuses "This file uses Highway itself" g++ -std=c++17 "${flags[@]}" -E -o /dev/null $order \
      "$here/own_highway.cpp"
  done
}

if [[ ${1:-} == --one ]]; then
  rm -rf "${out:?}/$2"
  mkdir "$out/$2"
  cd "$out/$2"
  "check_$2"
  say "dispatch: $2 passed"
  exit
fi
(($#)) || set -- gcc17 clang20 arm flags formats cpus
if [[ " $* " == *" flags "* ]]; then build release test_kernels; fi
printf '%s\n' "$@" | xargs -n 1 -P "$cpus" bash "$0" --one
echo "dispatch: $# passed, 0 failed"
