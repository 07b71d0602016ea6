#!/usr/bin/env bash
# ./dev bench recipe [PHOTOS] [--rounds N] [--page FILE]
# PHOTOS, a folder of class folders, defaults to $LANEFEED_TEST_DATA/imagenet-250.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"

if [[ ${1:--} == -* ]]; then
  [[ -n ${LANEFEED_TEST_DATA:-} ]] || die "give a folder of photos, or set LANEFEED_TEST_DATA"
  set -- "$LANEFEED_TEST_DATA/imagenet-250" "$@"
fi
need time
build release lanefeed-load
exec "$root/dev" python "$root/bench/recipe/compare.py" "$root/build/release/bin/lanefeed-load" \
  --page "$root/docs/performance/recipe.md" "$@"
