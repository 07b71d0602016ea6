#!/usr/bin/env bash
# ./dev bench augment [PHOTOS] [FLAGS]: whole samples of today's recipes, beside PyTorch's loader.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"
source "$root/scripts/python-package.sh"

packages=$(realpath -m "${LANEFEED_PYTHON_ENV:-$root/build/python}")/albumentations
if [[ ! -f $packages/done ]]; then
  "$root/dev" python -m pip install --quiet --root-user-action ignore --upgrade \
    --target "$packages" albumentations >&2
  touch "$packages/done"
fi
need time
build release lanefeed-load
use_python_package
NO_ALBUMENTATIONS_UPDATE=1 PYTHONPATH=$root/bench:$PYTHONPATH \
  exec "$root/dev" python "$root/bench/augment/compare.py" --packages "$packages" "$@"
