#!/usr/bin/env bash
# ./dev bench against [PHOTOS] [FLAGS]: this checkout beside an earlier commit. It writes no page.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"

need python3 git
build release lanefeed-load bench-kernels
exec python3 "$root/bench/against/compare.py" "$@"
