#!/usr/bin/env bash
# Runs the libFuzzer targets, with AddressSanitizer and UndefinedBehaviorSanitizer.
#
#   tests/fuzz/run.sh                          each target briefly, from a fixed seed
#   tests/fuzz/run.sh --seconds N [TARGET...]  a search for N seconds each, which keeps its corpus
#   tests/fuzz/run.sh --pack                   puts the best of seek's corpus in the repository
#
# An input that fails is saved in build/fuzz/. Give it to build/fuzz/TARGET_fuzzer to see it again.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"

seek_corpus=$root/tests/fuzz/seek_corpus.tar.gz
seconds=
pack=
if [[ ${1:-} == --pack ]]; then
  pack=yes
  set -- seek
elif [[ ${1:-} == --seconds ]]; then
  seconds=${2:?--seconds needs a number}
  shift 2
fi
targets=("$@")
if ((${#targets[@]} == 0)); then
  for source in "$root"/tests/fuzz/*_fuzzer.cpp; do
    targets+=("$(basename "$source" _fuzzer.cpp)")
  done
fi

need_libraries
need_clang
out=$root/build/fuzz
if [[ ! -f $out/build.ninja ]]; then
  cmake -S "$root/tests/fuzz" -B "$out" -G Ninja -DCMAKE_CXX_COMPILER=clang++ >&2
fi
cmake --build "$out" --parallel "$cpus" --target make_seeds "${targets[@]/%/_fuzzer}" >&2
rm -rf "$out/seeds"
"$out/make_seeds" "$out/seeds"
tar -x -f "$seek_corpus" -C "$out/seeds/seek"

# The fewest inputs that reach the same code, since the Arm tests replay them all.
if [[ -n $pack ]]; then
  rm -rf "$out/packed"
  mkdir -p "$out/packed" "$out/corpus/seek"
  "$out/seek_fuzzer" -set_cover_merge=1 "$out/packed" "$out"/{seeds,corpus}/seek
  tar -c --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner -C "$out/packed" . |
    gzip -9n >"$seek_corpus"
  exit
fi

for target in "${targets[@]}"; do
  mkdir -p "$out/seeds/$target" "$out/corpus/$target"
  flags=(-timeout=20 -rss_limit_mb=2048 -malloc_limit_mb=1024 "-artifact_prefix=$out/$target-")
  if [[ -n $seconds ]]; then
    flags+=("-max_total_time=$seconds" "$out/corpus/$target")
  else
    flags+=(-seed=1 -runs=10000 -reload=0)
  fi
  if ! "$out/${target}_fuzzer" "${flags[@]}" "$out/seeds/$target" 2>"$out/$target.log"; then
    tail -n 60 "$out/$target.log" >&2
    die "the $target fuzzer found a fault"
  fi
  say "$target: $(tail -n 1 "$out/$target.log")"
done
