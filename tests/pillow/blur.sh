#!/usr/bin/env bash
# 20,000 seeded cases of sharpness and of Pillow's blur for each of Pillow 12 and 13, as many of
# torchvision's blur, and that blur on the photos of LANEFEED_TEST_DATA.
# With --record, it rewrites the quick share that the ordinary tests read instead.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"

record() { "$root/dev" python "$1" "$root/tests/pillow/record_blur.py" "${@:2}"; }

if [[ ${1:-} == --record ]]; then
  {
    for kernel in sharpness pillow_blur; do
      record 12 $kernel 50 1 300
      record 13 $kernel 100 2 300
    done
    record 13 torch_blur 40 3 13
  } >"$root/tests/kernels/blur_results.txt"
  exit
fi

record_all() {
  for pillow in 12 13; do
    say "asking Pillow $pillow"
    for kernel in sharpness pillow_blur; do record $pillow $kernel 20000 $pillow 1500; done
  done
  # Pillow has no part in this one.
  say "asking torchvision"
  record 13 torch_blur 20000 1 900
  if [[ -d ${LANEFEED_TEST_DATA:-}/imagenet-250 ]]; then
    record 13 photos "$LANEFEED_TEST_DATA/imagenet-250"
  else
    say "skipped the blurred photos: LANEFEED_TEST_DATA names no folder that has them"
  fi
}

build release test_kernels
# A pipe, since torchvision's results fill hundreds of megabytes.
record_all | LANEFEED_BLUR_CASES=/dev/stdin "$root/build/release/tests/test_kernels" \
  --source-file='*blur_test.cpp'
