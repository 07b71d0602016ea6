#!/usr/bin/env bash
# ./dev bench masks [PHOTOS] [FLAGS]: segmentation's images and masks, beside PyTorch's loader.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"
source "$root/scripts/python-package.sh"

build release lanefeed-load
use_python_package
PYTHONPATH=$root/bench:$PYTHONPATH exec "$root/dev" python "$root/bench/masks/measure_masks.py" "$@"
