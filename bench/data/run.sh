#!/usr/bin/env bash
# ./dev bench data [PHOTOS] [--only PART...] [--scratch FOLDER]
# PHOTOS, a folder of class folders, defaults to $LANEFEED_TEST_DATA/imagenet-250.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"

if [[ ${1:--} == -* ]]; then
  [[ -n ${LANEFEED_TEST_DATA:-} ]] || die "give a folder of photos, or set LANEFEED_TEST_DATA"
  set -- "$LANEFEED_TEST_DATA/imagenet-250" "$@"
fi
build release lanefeed-load lanefeed-bench-data
exec "$root/dev" python "$root/bench/data/measure_data.py" "$root/build/release/bin" \
  --page "$root/docs/performance/data.md" --scratch "$root/build/bench-data" "$@"
