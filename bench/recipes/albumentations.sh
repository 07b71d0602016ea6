#!/usr/bin/env bash
# Installs albumentations and OpenCV for `./dev python` if need be, and prints their folder.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"

packages=$(realpath -m "${LANEFEED_PYTHON_ENV:-$root/build/python}")/albumentations
if [[ ! -f $packages/done ]]; then
  PYTHONPATH='' "$root/dev" python -m pip install --quiet --disable-pip-version-check \
    --root-user-action ignore --upgrade --target "$packages" albumentations >&2
  touch "$packages/done"
fi
echo "$packages"
