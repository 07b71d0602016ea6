#!/usr/bin/env bash
# ./dev bench seek [speed|model] [PHOTOS] [FLAGS]: the seek index beside the peers, its modelled cost
# on Arm, or both. Unless --no-dali is given, DALI is installed on first use.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"

run_speed() {
  local dali=
  if [[ ! " $* " =~ \ (--no-dali|--help|-h)\  ]]; then
    dali=$("$root/bench/recipes/peer_python.sh" dali)
  fi
  build release lanefeed-load
  "$root/dev" python "$root/bench/seek/seek_speed.py" --dali "$dali" "$@"
}

run_model() {
  need llvm-19-dev python3
  build arm trace-seek
  LANEFEED_SYSROOT=$(realpath "${LANEFEED_SYSROOT:-$root/build/sysroot}") \
  PYTHONPATH=$PYTHONPATH:$root/bench/model python3 "$root/bench/seek/seek_model.py" "$@"
}

if [[ ${1:-} == speed || ${1:-} == model ]]; then
  "run_$1" "${@:2}"
else
  for flag in "$@"; do
    [[ $flag != -* || $flag =~ ^--(print-only|check)$ ]] ||
      die "say 'seek speed' or 'seek model' before $flag"
  done
  status=0
  for part in speed model; do bash "$0" $part "$@" || status=$?; done
  exit $status
fi
