#!/usr/bin/env bash
# ./dev bench data [PHOTOS] [FLAGS]: listing, shards, the scaled decode and refusals.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"

build release lanefeed-load lanefeed-bench-data
exec "$root/dev" python "$root/bench/data/measure_data.py" "$@"
