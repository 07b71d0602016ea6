#!/usr/bin/env bash
# ./dev bench loader [steps|threads] [PHOTOS] [--rounds N]
# PHOTOS, a folder of class folders, defaults to $LANEFEED_TEST_DATA/imagenet-250.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"

parts=(steps threads)
if [[ ${1:-} == steps || ${1:-} == threads ]]; then
  parts=("$1")
  shift
fi
if [[ ${1:--} == -* ]]; then
  [[ -n ${LANEFEED_TEST_DATA:-} ]] || die "give a folder of photos, or set LANEFEED_TEST_DATA"
  set -- "$LANEFEED_TEST_DATA/imagenet-250" "$@"
fi
need time
build release lanefeed-load bench_scheduling
for part in "${parts[@]}"; do
  "$root/dev" python "$root/bench/loader/$part.py" --programs "$root/build/release/bin" \
    --page "$root/docs/performance/loader-$part.md" "$@"
done
