#!/usr/bin/env bash
# ./dev bench [PHOTOS] [--check], or ./dev bench NAME [ARGUMENTS]. A benchmark is a folder of bench/
# with a run.sh. Each rewrites its page, and with it docs/performance.md and the README's figures.
set -euo pipefail
source "$(dirname "$0")/common.sh"

export PYTHONPATH=$root/bench${PYTHONPATH:+:$PYTHONPATH}

names=()
for script in "$root"/bench/*/run.sh; do names+=("$(basename "$(dirname "$script")")"); done

run_all() {
  local name start failed=()
  for name in "${names[@]}"; do
    say "benchmark: $name"
    start=$SECONDS
    bash "$root/bench/$name/run.sh" "$@" || failed+=("$name")
    say "$name took $((SECONDS - start)) s"
  done
  ((${#failed[@]} == 0)) || die "these did not finish${1:+, or missed a target}: ${failed[*]}"
}

if [[ $# -eq 0 || $* == --check ]]; then
  run_all "$@"
elif [[ $1 == --list ]]; then
  printf '%s\n' "${names[@]}"
elif [[ $1 == --help || $1 == -h ]]; then
  echo "Usage: ./dev bench [PHOTOS]          all of them, on a folder of class folders of JPEGs"
  echo "       ./dev bench NAME [--help]     one of: ${names[*]}"
  echo "With --check, each also judges its targets, and the exit status is 1 if one is missed."
elif [[ " ${names[*]} " == *" $1 "* ]]; then
  exec bash "$root/bench/$1/run.sh" "${@:2}"
elif [[ -d $1 && ($# -eq 1 || ${*:2} == --check) ]]; then
  [[ -n $(find -L "$1" -mindepth 2 -maxdepth 2 -iregex '.*\.jpe?g' -print -quit) ]] ||
    die "$1 is not a folder of class folders with JPEGs in them"
  LANEFEED_BENCH_PHOTOS=$(realpath "$1") run_all "${@:2}"
else
  die "'$*' is neither a folder of photos nor a benchmark: choose from ${names[*]}"
fi
