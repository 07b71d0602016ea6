#!/usr/bin/env bash
# ./dev bench views [PHOTOS] [FLAGS]: DINOv2's ten views of a sample, beside PyTorch's loader.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"
source "$root/scripts/python-package.sh"

need time
build release lanefeed-load
use_python_package
PYTHONPATH=$root/bench:$PYTHONPATH exec "$root/dev" python "$root/bench/views/measure_views.py" "$@"
