#!/usr/bin/env bash
# The colour kernels against each of Pillow 12 and 13: hue, grey and saturation on all 16.7 million
# colours, and 20,000 seeded cases of every kernel.
# With --record, it rewrites the quick share that the ordinary tests read instead.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"

record() { "$root/dev" python "$1" "$root/tests/pillow/record_color.py" "${@:2}"; }

if [[ ${1:-} == --record ]]; then
  { record 12 10 1 && record 13 30 2 && record 13 cube 170; } \
    >"$root/tests/kernels/color_digests.txt"
  exit
fi

build release test_kernels
cases=$root/build/pillow_color_cases.txt
for pillow in 12 13; do
  say "asking Pillow $pillow"
  record $pillow 20000 $pillow
  record $pillow cube 1
done >"$cases"
LANEFEED_COLOR_CASES=$cases "$root/build/release/tests/test_kernels" --test-case="*Pillow's colours*"
