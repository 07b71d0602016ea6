#!/usr/bin/env bash
# ./dev bench python [PHOTOS] [--rounds N] [--pairs N] [--page FILE]
# PHOTOS, a folder of class folders, defaults to $LANEFEED_TEST_DATA/imagenet-250.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"
source "$root/scripts/python-package.sh"

if [[ ${1:--} == -* ]]; then
  [[ -n ${LANEFEED_TEST_DATA:-} ]] || die "give a folder of photos, or set LANEFEED_TEST_DATA"
  set -- "$LANEFEED_TEST_DATA/imagenet-250" "$@"
fi
build release lanefeed-load
use_python_package
PYTHONPATH=$root/bench:$PYTHONPATH exec "$root/dev" python "$root/bench/python/compare.py" "$root/build/release/bin/lanefeed-load" \
  --page "$root/docs/performance/python.md" "$@"
