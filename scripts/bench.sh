#!/usr/bin/env bash
# ./dev bench [NAME [ARGUMENTS]]. A benchmark is a folder of bench/ with a run.sh.
set -euo pipefail
source "$(dirname "$0")/common.sh"

export PYTHONPATH=$root/bench${PYTHONPATH:+:$PYTHONPATH}

names=()
for script in "$root"/bench/*/run.sh; do names+=("$(basename "$(dirname "$script")")"); done

if [[ $# -eq 0 ]]; then
  failed=()
  for name in "${names[@]}"; do
    say "benchmark: $name"
    bash "$root/bench/$name/run.sh" || failed+=("$name")
  done
  ((${#failed[@]} == 0)) || die "these benchmarks did not finish: ${failed[*]}"
elif [[ $1 == --list ]]; then
  printf '%s\n' "${names[@]}"
elif [[ -f $root/bench/$1/run.sh ]]; then
  exec bash "$root/bench/$1/run.sh" "${@:2}"
else
  die "there is no benchmark '$1': choose from ${names[*]}"
fi
