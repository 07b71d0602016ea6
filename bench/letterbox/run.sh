#!/usr/bin/env bash
# ./dev bench letterbox [FLAGS]: a resize with padding, against its kernels alone.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"

need python3
build release bench-letterbox lanefeed-load
exec python3 "$root/bench/letterbox/write_page.py" "$@"
