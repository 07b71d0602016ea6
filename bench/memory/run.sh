#!/usr/bin/env bash
# ./dev bench memory [FLAGS]: whether memory returns after a large image.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"
source "$root/scripts/python-package.sh"

build release lanefeed-load
use_python_package
PYTHONPATH=$root/bench:$PYTHONPATH exec "$root/dev" python "$root/bench/memory/measure_memory.py" "$@"
