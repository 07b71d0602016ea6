#!/usr/bin/env bash
# ./dev bench recipe [PHOTOS] [FLAGS]: what a second thread gains, and the memory for each thread.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"

need time python3
build release lanefeed-load
exec python3 "$root/bench/recipe/compare.py" "$@"
