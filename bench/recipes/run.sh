#!/usr/bin/env bash
# ./dev bench recipes [PHOTOS] [FLAGS]: real recipes with the manylinux wheel, beside the peers.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"
source "$root/scripts/python-package.sh"

build release lanefeed-load
use_manylinux_package
export PYTHONPATH=$root/bench:$PYTHONPATH
exec "$root/dev" python "$root/bench/recipes/measure_recipes.py" "$@"
