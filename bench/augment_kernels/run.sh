#!/usr/bin/env bash
# ./dev bench augment_kernels [PHOTOS] [FLAGS]: colour, blurs and warps beside Pillow and OpenCV.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"
source "$root/scripts/python-package.sh"

opencv=$root/build/opencv
if [[ ! -f $opencv/done ]]; then
  "$root/dev" python -m pip install --quiet --root-user-action ignore --no-deps --upgrade \
    --target "$opencv" opencv-python-headless >&2
  touch "$opencv/done"
fi
build release lanefeed-load
use_python_package
PYTHONPATH=$root/bench:$PYTHONPATH:$opencv \
  exec "$root/dev" python "$root/bench/augment_kernels/compare.py" "$@"
