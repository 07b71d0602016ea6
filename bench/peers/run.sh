#!/usr/bin/env bash
# ./dev bench peers [FLAGS]: resize beside its peers.
set -euo pipefail
source "$(dirname "$0")/../../scripts/common.sh"

packages=$(realpath -m "${LANEFEED_PYTHON_ENV:-$root/build/python}")/peers
if [[ ! -f $packages/done ]]; then
  need_libraries
  install=("$root/dev" python -m pip install --quiet --root-user-action ignore --no-deps --upgrade)
  "${install[@]}" --target "$packages/wheels" pic-scale opencv-python-headless >&2
  if [[ $(uname -m) == x86_64 ]]; then
    "${install[@]}" --target "$packages/wheels" cykooz.resizer >&2
    CC="cc -mavx2" "${install[@]}" --no-cache-dir --target "$packages/simd" pillow-simd >&2
  fi
  touch "$packages/done"
fi
build release peer_bridge lanefeed-load

LANEFEED_BRIDGE=$root/build/release/bin/libpeer_bridge.so \
  exec "$root/dev" python "$root/bench/peers/compare.py" --packages "$packages" "$@"
