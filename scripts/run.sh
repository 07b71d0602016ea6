#!/usr/bin/env bash
# ./dev run [DATA] [FLAGS]. Standard output is lanefeed-load's alone.
set -euo pipefail
source "$(dirname "$0")/common.sh"

build release lanefeed-load
exec "$root/build/release/bin/lanefeed-load" "$@"
