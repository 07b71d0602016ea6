#!/usr/bin/env bash
# ./dev bench recipe [PHOTOS] [FLAGS]: a whole training sample, beside torchvision.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"

need time
build release lanefeed-load
exec "$root/dev" python "$root/bench/recipe/compare.py" "$@"
