#!/usr/bin/env bash
# Compares pipelines with the real torchvision, on Pillow 13 and 12.
#
#   run.sh [PHOTOS] [--random N]   PHOTOS defaults to $LANEFEED_TEST_DATA/imagenet-250
#   run.sh --record                rewrites the expectations of the C++ tests
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"

here=$root/tests/torchvision
driver=$root/build/release/tests/torchvision_driver

if [[ ${1:-} == --record ]]; then
  build release torchvision_driver
  digests=$(for pillow in 13 12; do
    "$root/dev" python $pillow "$here/record.py" digests "$driver" || exit
  done)
  distributions=$("$root/dev" python "$here/record.py" distributions)
  echo "$digests" >"$root/tests/pipeline/torchvision_digests.txt"
  echo "$distributions" >"$root/tests/pipeline/torchvision_boxes.txt"
  exit
fi

if [[ ${1:--} == -* && -n ${LANEFEED_TEST_DATA:-} ]]; then
  set -- "$LANEFEED_TEST_DATA/imagenet-250" "$@"
fi
build release torchvision_driver lanefeed-load
for pillow in 13 12; do
  "$root/dev" python $pillow "$here/compare.py" "$driver" "$root/build/release/bin/lanefeed-load" "$@"
done
