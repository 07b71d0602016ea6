#!/usr/bin/env bash
# ./dev bench loader [steps|threads] [PHOTOS] [FLAGS]: both pages, or one.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"

parts=(steps threads)
if [[ ${1:-} == steps || ${1:-} == threads ]]; then
  parts=("$1")
  shift
fi
need time
build release lanefeed-load bench_scheduling
status=0
for part in "${parts[@]}"; do
  "$root/dev" python "$root/bench/loader/$part.py" "$@" || status=$?
done
exit $status
