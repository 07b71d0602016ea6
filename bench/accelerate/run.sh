#!/usr/bin/env bash
# ./dev bench accelerate [PHOTOS] [FLAGS]: data sets of many kinds, with and without `accelerate`.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"
source "$root/scripts/python-package.sh"

build release lanefeed-load
use_python_package
use_ecosystem
export PYTHONPATH=$root/bench:$PYTHONPATH HF_HUB_OFFLINE=1
exec "$root/dev" python "$root/bench/accelerate/measure_accelerate.py" "$@"
