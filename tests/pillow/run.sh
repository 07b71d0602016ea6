#!/usr/bin/env bash
# ./dev test pillow: 20,000 seeded resizes for each of Pillow 12 and 13, with sides up to 4,000,
# and then the scripts beside this one, for the other kernels.
# With --record, it rewrites the quick share of resizes that the ordinary tests read instead.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"

record() { "$root/dev" python "$1" "$root/tests/pillow/record.py" "${@:2}"; }

if [[ ${1:-} == --record ]]; then
  { record 12 100 1 1000 12000 && record 13 250 2 300 12000 && record 13 50 3 4000 20000; } \
    >"$root/tests/kernels/pillow_digests.txt"
  exit
fi

build release test_kernels
cases=$root/build/pillow_cases.txt
for pillow in 12 13; do
  say "asking Pillow $pillow"
  record $pillow 19800 $pillow 4000 500000
  record $pillow 200 1$pillow 4000 16000000
done >"$cases"
LANEFEED_RESIZE_CASES=$cases "$root/build/release/tests/test_kernels" --test-case='*real Pillow*'

for kernels in color blur warp; do bash "$root/tests/pillow/$kernels.sh"; done
