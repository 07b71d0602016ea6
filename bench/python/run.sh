#!/usr/bin/env bash
# ./dev bench python [PHOTOS] [FLAGS]: the ImageNet loop, with and without Lanefeed.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"
source "$root/scripts/python-package.sh"

build release lanefeed-load
use_python_package
PYTHONPATH=$root/bench:$PYTHONPATH exec "$root/dev" python "$root/bench/python/compare.py" "$@"
