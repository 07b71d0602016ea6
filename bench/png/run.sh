#!/usr/bin/env bash
# ./dev bench png [PHOTOS] [FLAGS]: PNG photos with the manylinux wheel, beside PyTorch's loader.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"
source "$root/scripts/python-package.sh"

build release lanefeed-load
use_manylinux_package
PYTHONPATH=$root/bench:$PYTHONPATH exec "$root/dev" python "$root/bench/png/measure_png.py" "$@"
