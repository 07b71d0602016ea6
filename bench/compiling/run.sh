#!/usr/bin/env bash
# ./dev bench compiling [FLAGS]: the time to compile a file that uses Lanefeed, and the library.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"

need python3
build release lanefeed-load
exec python3 "$root/bench/compiling/measure_compiling.py" "$@"
