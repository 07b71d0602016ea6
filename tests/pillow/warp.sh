#!/usr/bin/env bash
# 20,000 seeded affine warps and as many in perspective, from each of Pillow 12 and 13.
# With --record, it rewrites the quick share that the ordinary tests read instead.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"

record() { "$root/dev" python "$1" "$root/tests/pillow/record_warp.py" "${@:2}"; }

if [[ ${1:-} == --record ]]; then
  { record 12 100 1 100 && record 13 300 2 120; } >"$root/tests/kernels/warp_digests.txt"
  exit
fi

build release test_kernels
cases=$root/build/pillow_warps.txt
for pillow in 12 13; do
  say "asking Pillow $pillow"
  record $pillow 19900 $pillow 150
  record $pillow 100 1$pillow 1200
done >"$cases"
LANEFEED_WARP_CASES=$cases "$root/build/release/tests/test_kernels" --test-case='warps have the bytes*'
