#!/usr/bin/env bash
# ./dev bench augment [PHOTOS] [FLAGS]: whole samples of today's recipes, beside PyTorch's loader.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"
source "$root/scripts/python-package.sh"

packages=$(bash "$root/bench/recipes/albumentations.sh")
need time
build release lanefeed-load
use_python_package
NO_ALBUMENTATIONS_UPDATE=1 PYTHONPATH=$root/bench:$PYTHONPATH \
  exec "$root/dev" python "$root/bench/augment/compare.py" --packages "$packages" "$@"
